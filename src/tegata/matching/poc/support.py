"""How far neighbouring points of the grid bear each other out."""

import numpy as np

from tegata._support.arrays import Floats
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import NEIGHBOURS, make_layout
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.spectra import Peaks

_POINTS, _MARGIN, _ZERO = POC.grid**2, max(NEIGHBOURS), np.float32(0)


def find_support(peaks: Peaks, floor: float, slack: float) -> Floats:
    """Give each point the sum, over its eight neighbours, of both peaks times the likeness of their moves.

    Skin moves smoothly, while chance peaks fall anywhere.

    Args:
        floor: Only what a peak has above this height counts.
        slack: Two displacements that differ by this much, on a grid step of 1, are not alike at all.
    """
    weights = make_layout().tightness / slack**2
    return _add_neighbours(peaks.heights.ravel(), peaks.shifts.ravel().view(np.float32), floor, weights)


@kernel
def _add_neighbours(heights: Floats, shifts: Floats, floor: float, weights: Floats) -> Floats:
    """With a margin round the points of all pairs, each neighbour lies a fixed step away."""
    size = len(heights) + 2 * _MARGIN
    excess, x, y = np.zeros(size, np.float32), np.zeros(size, np.float32), np.zeros(size, np.float32)
    for at in range(len(heights)):
        to = np.uintp(at + _MARGIN)
        excess[to] = max(heights[at] - np.float32(floor), _ZERO)
        x[to], y[to] = shifts[np.uintp(2 * at)], shifts[np.uintp(2 * at + 1)]
    support = np.zeros((len(heights) // _POINTS, _POINTS), np.float32)
    for pair in range(len(support)):
        for neighbour, step in enumerate(NEIGHBOURS):
            for point in range(_POINTS):
                own = pair * _POINTS + point + _MARGIN
                a, b, weight = np.uintp(own), np.uintp(own + step), weights[neighbour, point]
                gap = (x[a] - x[b]) * (x[a] - x[b]) + (y[a] - y[b]) * (y[a] - y[b])
                likeness = max(np.float32(weight > 0) - gap * weight, _ZERO)
                support[pair, point] += excess[a] * excess[b] * likeness * likeness
    return support


def pool_support(heights: Floats, support: Floats, left_out: float) -> Floats:
    """Give the root of the mean support, without a share of the points shown, from the best supported down.

    What strangers share, such as a principal line, covers only a part of them.
    """
    points = support.shape[1]
    kept = points - (np.count_nonzero(heights > 0, axis=1, keepdims=True) * left_out).astype(int)
    return np.sqrt((np.sort(support, axis=1) * (np.arange(points) < kept)).sum(axis=1) / points)
