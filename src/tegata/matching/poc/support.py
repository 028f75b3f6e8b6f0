"""How far neighbouring points of the grid bear each other out."""

import numpy as np

from tegata._support.arrays import Floats
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import Layout


@kernel
def find_support(peaks: Floats, floor: float, slack: float, layout: Layout) -> Floats:
    """Give each point the sum, over its eight neighbours, of both peaks times the likeness of their moves.

    Skin moves smoothly, while chance peaks fall anywhere.

    Args:
        peaks: (3, points) heights and displacements.
        floor: Only what a peak has above this height counts.
        slack: Two displacements that differ by this much, on a grid step of 1, are not alike at all.
    """
    support = np.zeros(peaks.shape[1], np.float32)
    height, over_slack = np.float32(floor), np.float32(1 / slack**2)
    for link in range(len(layout.links)):
        a, b = layout.links[link, 0], layout.links[link, 1]
        gap = (peaks[1, a] - peaks[1, b]) ** 2 + (peaks[2, a] - peaks[2, b]) ** 2
        likeness = max(np.float32(1) - gap * over_slack * layout.tightness[link], np.float32(0))
        both = max(peaks[0, a] - height, np.float32(0)) * max(peaks[0, b] - height, np.float32(0))
        support[a] += both * likeness * likeness
        support[b] += both * likeness * likeness
    return support


@kernel
def pool_support(peaks: Floats, support: Floats, left_out: float) -> float:
    """Give the root of the mean support, without a share of the points shown, from the best supported down.

    What strangers share, such as a principal line, covers only a part of them.
    """
    shown, total = 0, 0.0
    for height in peaks[0]:
        shown += height > 0
    for point, own in enumerate(support):
        better = np.int32(0)
        for other in range(len(support)):
            better = np.int32(better + ((support[other] > own) | (support[other] == own) & (other < point)))
        total += own * (better >= int(shown * left_out))
    return float(np.sqrt(total / len(support)))
