"""How far neighbouring points of the grid bear each other out."""

import numpy as np

from tegata._support.arrays import Floats, Integers, Points
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.spectra import Peaks


def find_support(peaks: Peaks, floor: float, slack: float) -> Floats:
    """Give each point the sum, over its eight neighbours, of both peaks times the likeness of their moves.

    Skin moves smoothly, while chance peaks fall anywhere.

    Args:
        floor: Only what a peak has above this height counts.
        slack: Two displacements that differ by this much, on a grid step of 1, are not alike at all.
    """
    layout = make_layout()
    excess = np.maximum(peaks.heights - floor, 0)
    return _add_links(excess, peaks.shifts, layout.links, layout.tightness / slack**2)


@kernel
def _add_links(heights: Floats, shifts: Points, links: Integers, tightness: Floats) -> Floats:
    support = np.zeros(heights.shape, np.float32)
    for pair in range(len(heights)):
        for link in range(len(links)):
            a, b = links[link, 0], links[link, 1]
            gap = shifts[pair, a] - shifts[pair, b]
            likeness = np.float32(1) - (gap.real * gap.real + gap.imag * gap.imag) * tightness[link]
            both = heights[pair, a] * heights[pair, b] * likeness * np.maximum(likeness, np.float32(0))
            support[pair, a] += both
            support[pair, b] += both
    return support


def pool_support(heights: Floats, support: Floats, left_out: float) -> Floats:
    """Give the root of the mean support, without a share of the points shown, from the best supported down.

    What strangers share, such as a principal line, covers only a part of them.
    """
    points = support.shape[1]
    kept = points - (np.count_nonzero(heights > 0, axis=1, keepdims=True) * left_out).astype(int)
    return np.sqrt((np.sort(support, axis=1) * (np.arange(points) < kept)).sum(axis=1) / points)
