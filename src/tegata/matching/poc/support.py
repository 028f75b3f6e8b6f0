"""How far neighbouring points of the grid bear each other out."""

import numpy as np

from tegata._support.arrays import Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import NEIGHBOURS, make_layout
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.spectra import Peaks

_POINTS, _MARGIN, _ZERO = POC.grid**2, max(NEIGHBOURS), np.float32(0)
_STEPS = np.array(NEIGHBOURS)


def find_support(peaks: Peaks, floor: float, slack: float) -> Floats:
    """Give each point the sum, over its eight neighbours, of both peaks times the likeness of their moves.

    Skin moves smoothly, while chance peaks fall anywhere.

    Args:
        floor: Only what a peak has above this height counts.
        slack: Two displacements that differ by this much, on a grid step of 1, are not alike at all.
    """
    support, weights = np.zeros(peaks.heights.shape, np.float32), make_layout().tightness / slack**2
    (excess, x, y), shifts = np.zeros((3, support.size + 2 * _MARGIN), np.float32), peaks.shifts.ravel()
    _add_neighbours(
        peaks.heights.ravel(), shifts.view(np.float32), floor, _STEPS, weights, excess, x, y, support
    )
    return support


@kernel
def _add_neighbours(
    heights: Floats,
    shifts: Floats,
    floor: float,
    steps: Integers,
    weights: Floats,
    excess: Floats,
    x: Floats,
    y: Floats,
    support: Floats,
) -> None:
    """With a margin round the points of all pairs, each neighbour lies a fixed step away."""
    for at in range(len(heights)):
        to = np.uintp(at + _MARGIN)
        excess[to] = max(heights[at] - np.float32(floor), _ZERO)
        x[to], y[to] = shifts[np.uintp(2 * at)], shifts[np.uintp(2 * at + 1)]
    for pair in range(len(support)):
        for neighbour in range(len(steps)):
            first, step = pair * _POINTS + _MARGIN, steps[neighbour]
            for point in range(_POINTS):
                a, b, weight = (
                    np.uintp(first + point),
                    np.uintp(first + step + point),
                    weights[neighbour, point],
                )
                gap = (x[a] - x[b]) * (x[a] - x[b]) + (y[a] - y[b]) * (y[a] - y[b])
                likeness = max(np.float32(weight > 0) - gap * weight, _ZERO)
                support[pair, point] += excess[a] * excess[b] * likeness * likeness


def pool_support(heights: Floats, support: Floats, left_out: float) -> Floats:
    """Give the root of the mean support, without a share of the points shown, from the best supported down.

    What strangers share, such as a principal line, covers only a part of them.
    """
    points = support.shape[1]
    kept = points - (np.count_nonzero(heights > 0, axis=1, keepdims=True) * left_out).astype(int)
    return np.sqrt((np.sort(support, axis=1) * (np.arange(points) < kept)).sum(axis=1) / points)
