"""Tell whether a frame shows the same picture as others, however that is tilted, bent or lit.

Landmarks alone cannot, since a network makes up some of what it sees. So one frame is bent onto the other
as smoothly as a sheet bends, and what still differs is measured. Fingers that pass one another, and a nose
that hides a cheek, leave much.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander2d

from tegata._support.arrays import Flags, Floats, Pixels, Points
from tegata.images import to_grey
from tegata.liveness.sighting import Sighting
from tegata.networks import Window
from tegata.regions.framing import resize
from tegata.regions.sampling import coordinates, within

_SIDE = 96  # Pixels of the square that is compared, like the lengths below.
_PADDING = 1.25  # Its side over that of the landmarks' box.
_BAND = (0.8, 3.0)  # Sigmas. Finer detail is noise or lost to blur, and coarser is light.
_CONTRAST = 5.0  # The sigma over which contrast is evened out.
_DARK = 16  # Levels added before the logarithm, so that noise in the dark stays small.
_FLOWS = ((1, 8, 3), (1, 8, 3), (0, 8, 6))  # Each round of optical flow: halvings, patch, and stride.
_ROUNDS = 3  # Of reweighting, by which a bending leaves out what does not follow it.
_GRID = np.dstack(np.meshgrid(*[np.arange(_SIDE, dtype=np.float32)] * 2))
_SQUARE = (_GRID @ (1, 1j) + 0.5 + 0.5j) / _SIDE


class Detail(NamedTuple):
    """A square around a hand or face.

    Attributes:
        values: Its detail, free of the lighting.
        plain: The same before the lighting is evened out, in which a dissolve is a sum.
        window: Where it lies in the frame.
        points: The landmarks in the frame.
        shown: 1 where the square lies within the frame, else 0.
        subject: Where it shows the hand or face.
    """

    values: Floats
    plain: Floats
    window: Window
    points: Points
    shown: Floats
    subject: Flags


def detail_of(pixels: Pixels, sighting: Sighting, outline: float) -> Detail:
    """Cut out what is compared: the hull of the landmarks, grown by `outline` sizes."""
    level = np.sign(sighting.window.across)
    upright = sighting.points / level
    low, high = (complex(end(upright.real), end(upright.imag)) for end in (np.min, np.max))
    window = Window((low + high) / 2 * level, _PADDING * max((high - low).real, (high - low).imag, 1) * level)
    grey = resize(to_grey(window.cut(pixels, 2 * _SIDE, extend=True)), _SIDE, _SIDE)

    hull = np.zeros((_SIDE, _SIDE), np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(_located(sighting.points, window)).astype(np.int32), (1,))
    brush = np.ones((1 + 2 * round(abs(outline * sighting.size / window.across) * _SIDE),) * 2, np.uint8)
    hull = (cv2.dilate if outline > 0 else cv2.erode)(hull, brush).astype(np.uint8)
    inside = within(pixels, window.place(_SQUARE)).astype(np.float32)
    shown = cv2.erode(inside, np.ones((7, 7))).astype(np.float32)

    relative, plain = _band(np.log(grey + np.float32(_DARK))), _band(grey.astype(np.float32))
    energy = cv2.GaussianBlur(relative**2, (0, 0), _CONTRAST)
    values = relative / np.sqrt(energy + (energy * hull).sum() / (2 * hull.sum() + 1) + 1e-8)
    return Detail(values.astype(np.float32), plain, window, sighting.points, shown, hull * shown > 0)


def off_plane(one: Sighting, other: Sighting) -> float:
    """Return the most, in sizes, by which a landmark moved otherwise than on a flat picture.

    This still holds for a picture that is cut out, whose changing background would pass for change.
    """
    before, after = coordinates(one.points), coordinates(other.points)
    tilt, _ = cv2.findHomography(before, after)
    errors = cv2.perspectiveTransform(before[None], tilt)[0] - after if tilt is not None else 0 * after
    return float(np.max(np.linalg.norm(errors, axis=1) * (one.in_view & other.in_view)) / other.size)


def unexplained(target: Detail, sources: Sequence[Detail], degree: int) -> Iterator[float]:
    """Yield the share of a view's detail, from 0 to 1, that no blend of the bent sources accounts for.

    The sources are first laid on it by their landmarks. As a dissolve misleads those, they are then laid as
    they lie in the frame. The higher the `degree` of the polynomial that bends them, the sharper the bends.
    """
    for lay, layer in ((_by_landmarks, attrgetter("values")), (_in_place, attrgetter("plain"))):
        compared, bent = target.subject, []
        for source in sources:
            places = _bending(target, source, lay(target, source), _terms(degree))
            bent.append(_sample(layer(source), places))
            compared = compared & (_sample(source.shown, places) > 0.5)
        wanted, offered = layer(target)[compared], np.dstack(bent)[compared]
        left = wanted - offered @ np.linalg.lstsq(offered, wanted, rcond=None)[0]
        yield float(left @ left / (wanted @ wanted + 1e-6))


def _by_landmarks(target: Detail, source: Detail) -> Floats:
    tilt, _ = cv2.findHomography(
        _located(target.points, target.window), _located(source.points, source.window)
    )
    return _GRID if tilt is None else np.asarray(cv2.perspectiveTransform(_GRID, tilt), np.float32)


def _in_place(target: Detail, source: Detail) -> Floats:
    return _located(target.window.place(_SQUARE), source.window)


def _located(points: Points, window: Window) -> Floats:
    """Return the (x, y) in a window's square of points in the frame."""
    places = ((points - window.centre) / window.across + 0.5 + 0.5j) * _SIDE - (0.5 + 0.5j)
    return coordinates(places).astype(np.float32)


def _bending(target: Detail, source: Detail, flat: Floats, terms: Floats) -> Floats:
    """Return the (x, y) in the source of each pixel of the target, bent smoothly from `flat` to fit best."""
    places = flat
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    for halvings, patch, stride in _FLOWS:
        flow.setFinestScale(halvings)
        flow.setPatchSize(patch)
        flow.setPatchStride(stride)
        steps = flow.calc(_levels(target.values), _levels(_sample(source.values, places)), np.zeros(0))
        fitted = (target.subject & (_sample(source.shown, places) > 0.5))[::2, ::2]
        offsets = (_sample(places, _GRID + steps) - flat)[::2, ::2][fitted]
        places = flat + terms @ _fit_robustly(terms[::2, ::2][fitted], offsets)
    return places


def _fit_robustly(terms: Floats, offsets: Floats) -> Floats:
    weighted, ridge = terms.T, 0.01 * np.eye(terms.shape[1], dtype=np.float32)
    for _ in range(_ROUNDS):
        coefficients = np.linalg.solve(weighted @ terms + ridge, weighted @ offsets)
        weighted = terms.T / (1 + ((terms @ coefficients - offsets) ** 2).sum(axis=1))
    return coefficients


@cache
def _terms(degree: int) -> Floats:
    x, y = np.moveaxis(2 * _GRID / _SIDE - 1, -1, 0)
    degrees = np.add.outer(range(degree + 1), range(degree + 1)).ravel()
    return np.ascontiguousarray(legvander2d(x, y, [degree] * 2)[..., degrees <= degree], np.float32)


def _band(image: Floats) -> Floats:
    fine, coarse = (cv2.GaussianBlur(image, (0, 0), sigma) for sigma in _BAND)
    return np.asarray(fine - coarse, np.float32)


def _sample(image: Floats, places: Floats) -> Floats:
    x, y = places[..., 0], places[..., 1]
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), np.float32)


def _levels(values: Floats) -> Pixels:
    return np.asarray(np.clip(128 + 50 * values, 0, 255), np.uint8)
