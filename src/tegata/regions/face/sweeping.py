"""Find faces roughly: sweep the photo with the cascade, then let nearby windows vote on each hit."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.regions.face.cascade import WINDOW, scan
from tegata.regions.face.parameters import FACE
from tegata.regions.face.pose import Pose, Pyramid, logarithm


@dataclass(frozen=True)
class Ballot:
    """The mean pose of the windows that passed around one place, and their number."""

    pose: Pose
    votes: int


def spans_to_search(pyramid: Pyramid) -> Floats:
    """Return the distances between the eyes at which to sweep the photo, from the largest down."""
    largest = FACE.max_span * min(pyramid.shape)
    smallest = max(FACE.min_span, FACE.min_span_share * max(pyramid.shape))
    return np.exp(np.arange(np.log(largest), np.log(smallest), -np.log(FACE.sweep_step)))


def sweep(pyramid: Pyramid, span: float) -> Iterator[Pose]:
    """Yield the pose of each window of this size that looks like a face, at any of the tilts."""
    height, width = pyramid.shape
    for tilt in np.radians(FACE.sweep_tilts):
        sin, cos = abs(np.sin(tilt)), np.cos(tilt)
        extent = np.array([width * cos + height * sin, width * sin + height * cos]) / span + FACE.overhang
        whole = Pose(complex(width - 1, height - 1) / 2, span * np.exp(1j * tilt))
        yield from _windows(pyramid, whole, extent, thorough=False)


def poll(pyramid: Pyramid, hit: Pose) -> Ballot:
    """Let the windows near a hit vote, and again around their mean, as a hit may lie at a face's fringe."""
    best = _count_votes(pyramid, hit)
    for least in FACE.poll_rounds:
        if best.votes < least:
            break
        again = _count_votes(pyramid, best.pose)
        if again.votes <= best.votes:
            break
        best = again
    return best


def _count_votes(pyramid: Pyramid, pose: Pose) -> Ballot:
    extent = np.full(2, WINDOW / FACE.window_span + 2 * FACE.poll_reach)
    centre = pose.at(1j * FACE.window_drop)
    votes = [
        vote
        for zoom in FACE.poll_zooms
        for tilt in np.radians(FACE.poll_tilts)
        for vote in _windows(
            pyramid, Pose(centre, pose.across * zoom * np.exp(1j * tilt)), extent, thorough=True
        )
    ]
    if not votes:
        return Ballot(pose, 0)
    middle, across = np.mean([(vote.middle, vote.across) for vote in votes], axis=0)
    return Ballot(Pose(middle, across), len(votes))


def _windows(pyramid: Pyramid, view: Pose, extent: Floats, *, thorough: bool) -> Iterator[Pose]:
    """Scan a rectangle about the middle of `view`, whose width and height are given in its spans.

    The cascade errs differently on a mirror image, and on one without shading, where it does better on
    dark skin and under light from the side. Only a face passes in all of them.
    """
    size = np.rint(extent * FACE.window_span).astype(int)
    centre = complex(*(size - 1)) / 2
    plain = pyramid.sample(view, FACE.window_span, centre, size)
    even = _without_shading(plain)
    for grey, side in [(plain, 1), (even, -1), (plain, -1), (even, 1)][: 4 if thorough else 2]:
        for x, y in scan(grey[:, ::side], FACE.stride):
            offset = complex(side * (x - centre.real), y - centre.imag) / FACE.window_span
            yield Pose(view.at(offset - 1j * FACE.window_drop), view.across)


def _without_shading(grey: Pixels) -> Pixels:
    light = logarithm(grey)
    shading = cv2.blur(light, (FACE.window_shading,) * 2)
    return np.asarray(cv2.addWeighted(light, 70, shading, -70, 128, dtype=cv2.CV_8U))
