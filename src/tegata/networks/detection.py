"""Read the answer of a single-shot detector: for each of its anchors a score, a box and some points."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats, Pixels, Points
from tegata.networks.runtime import run
from tegata.networks.table import Network
from tegata.networks.window import Pyramid, Window

_SAME = 0.3  # Intersection over union from which two boxes show one thing, as in MediaPipe.


class Box(NamedTuple):
    """Something that a detector saw: the chance that it is real, and its place in the photo."""

    score: float
    centre: complex
    size: float
    points: Points


def detect(network: Network, pixels: Pixels | Pyramid, window: Window, min_score: float = 0.5) -> list[Box]:
    """Return what a detector sees in a window of a photo, the likeliest first."""
    offsets, logits = run(network, window.cut(pixels, network.side))
    return decode(offsets.reshape(len(logits), -1) / network.side, logits, network.grids, window, min_score)


def decode(
    offsets: Floats, logits: Floats, grids: tuple[tuple[int, int], ...], window: Window, min_score: float
) -> list[Box]:
    """Merge the anchors that see the same thing into their mean, weighted by score.

    Args:
        offsets: (anchors, 4 + 2 points) in sides of the window: the box's centre, its size, and the points.
        logits: (anchors,) logs of the odds.
    """
    kept = np.flatnonzero(logits > np.log(min_score / (1 - min_score)))
    kept = kept[np.argsort(-logits[kept], kind="stable")]
    scores = 1 / (1 + np.exp(-logits[kept].astype(float)))
    pairs = offsets[kept].astype(float).view(complex)
    sizes = np.maximum(pairs[:, 1].real, pairs[:, 1].imag)
    places = np.delete(pairs, 1, axis=1) + _anchors(grids)[kept, None]
    boxes = []
    while len(scores):
        same = _overlaps(places[:, 0], sizes) > _SAME
        same[0] = True
        weights = scores[same] / scores[same].sum()
        mean = window.place(weights @ places[same])
        size = float(weights @ sizes[same]) * abs(window.across)
        boxes.append(Box(float(scores[0]), complex(mean[0]), size, mean[1:]))
        scores, sizes, places = scores[~same], sizes[~same], places[~same]
    return boxes


@cache
def _anchors(grids: tuple[tuple[int, int], ...]) -> Points:
    centres = (((np.arange(cells) + 0.5) / cells, repeats) for cells, repeats in grids)
    return np.concatenate([np.repeat(steps + 1j * steps[:, None], repeats) for steps, repeats in centres])


def _overlaps(centres: Points, sizes: Floats) -> Floats:
    """Return the intersection over the union of each square with the first."""
    apart = centres - centres[0]
    width, height = (
        np.clip((sizes + sizes[0]) / 2 - np.abs(gap), 0, np.minimum(sizes, sizes[0]))
        for gap in (apart.real, apart.imag)
    )
    return width * height / np.maximum(sizes**2 + sizes[0] ** 2 - width * height, 1e-12)
