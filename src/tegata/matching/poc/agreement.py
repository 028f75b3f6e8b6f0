"""The agreement score: how widely two regions show the same fine detail, once their pose is undone."""

import numpy as np
from numpy.typing import NDArray

from tegata.arrays import Floats
from tegata.matching.compiling import kernel
from tegata.matching.poc.layout import Layout
from tegata.matching.poc.parameters import AGREEMENT, POC
from tegata.matching.poc.pose import Pose, fit_pose, move, squared, undo_pose
from tegata.matching.poc.search import Search
from tegata.matching.poc.spectra import cross_spectra, describe, describe_surfaces, find_peaks
from tegata.matching.poc.support import find_support

_FINE_SIDE = POC.fine.side


@kernel
def score_agreement(search: Search, layout: Layout) -> Floats:
    """Score one probe against many references. Most impostors leave after the coarse level."""
    scores = np.empty(len(search.peaks), np.float32)
    for reference, coarse in enumerate(search.peaks):
        support = find_support(coarse, AGREEMENT.coarse_floor, AGREEMENT.coarse_slack, layout)
        if support.sum() < AGREEMENT.gate:
            scores[reference] = AGREEMENT.at_the_gate * np.sqrt(support.sum() / AGREEMENT.gate)
        else:
            pose = fit_pose(coarse, support, layout.centres)
            peaks = compare_finely(search.spectra[reference], search.texture, pose, layout)
            scores[reference] = pool(peaks, pose, layout)
    return scores


@kernel
def compare_finely(
    reference: NDArray[np.int8], texture: NDArray[np.int16], pose: Pose, layout: Layout
) -> Floats:
    """Give the (3, points) peaks of the fine blocks with the pose undone.

    Each height is in standard deviations of its own POC function. A bold line or a blurred sensor raises
    chance peaks and the rest of the function alike, so these heights mean the same on every sensor. A
    ridge is lowered further, since one straight line fits any other.
    """
    spectra = describe(undo_pose(texture, pose), layout.fine_corners, layout.fine_basis)
    cross = cross_spectra(reference, spectra)
    peaks = find_peaks(cross, layout.bending_lags)
    deviations, roundness = describe_surfaces(cross, layout.bearings)
    for point, deviation in enumerate(deviations):
        peaks[0, point] *= roundness[point] ** AGREEMENT.ridge_discount / deviation if deviation else 0
    return peaks


@kernel
def pool(peaks: Floats, pose: Pose, layout: Layout) -> float:
    """Give the root of the mean support, leaving out the best supported of the points that both show.

    What strangers share, be it a principal line, a border or a watermark, covers only a part of them. A
    mark that was printed on both gives itself away by not moving at all, and then more is left out.
    """
    support = find_support(peaks, AGREEMENT.fine_floor, AGREEMENT.fine_slack, layout)
    shown, still = 0, 0.0
    for point in range(len(support)):
        centre = complex(layout.centres[point, 0] - 0.5, layout.centres[point, 1] - 0.5)
        moved = move(pose, centre) * _FINE_SIDE + complex(peaks[1, point], peaks[2, point])
        shown += peaks[0, point] > 0
        still += support[point] * (squared(moved) < AGREEMENT.still**2)
    printed = still > AGREEMENT.still_share * support.sum()
    for _ in range(int(shown * (AGREEMENT.left_out_if_still if printed else AGREEMENT.left_out))):
        support[support.argmax()] = 0
    return np.sqrt(support.mean())
