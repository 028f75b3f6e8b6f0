"""The agreement score: how widely two regions show the same fine detail, once their pose is undone."""

import numpy as np
from numpy.typing import NDArray

from tegata.arrays import Flags, Floats
from tegata.compiling import inlined, kernel
from tegata.matching.poc.layout import Layout
from tegata.matching.poc.parameters import AGREEMENT
from tegata.matching.poc.pose import Pose, fit_pose, undo_pose
from tegata.matching.poc.search import Search
from tegata.matching.poc.spectra import UNIT, cross_spectra, describe, describe_surfaces, find_peaks
from tegata.matching.poc.support import find_support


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
            scores[reference] = _score_finely(search.spectra[reference], search, pose, layout)
    return scores


@inlined
def _score_finely(reference: NDArray[np.int8], search: Search, pose: Pose, layout: Layout) -> float:
    """Undo the pose, and pool the support of the fine blocks' peaks.

    Each height is taken in standard deviations of its own POC function. A bold line or a blurred sensor
    raises chance peaks and the rest of the function alike, so these heights mean the same on every
    sensor. A ridge is lowered further, since one straight line fits any other.
    """
    spectra = describe(undo_pose(search.texture, pose), layout.fine_corners, layout.fine_basis)
    cross = cross_spectra(reference, spectra)
    peaks = find_peaks(cross, layout.bending_lags)
    deviations, roundness = describe_surfaces(cross, layout.bearings)
    still, shown = np.empty(len(cross), np.bool_), 0
    for point, deviation in enumerate(deviations):
        in_place = np.int32(0)
        for k in range(reference.shape[1]):
            in_place = np.int32(in_place + reference[point, k] * search.own_spectra[point, k])
        still[point] = in_place / UNIT**2 >= AGREEMENT.still * peaks[0, point]
        peaks[0, point] *= roundness[point] ** AGREEMENT.ridge_discount / deviation if deviation else 0
        shown += deviation > 0
    return _pool(find_support(peaks, AGREEMENT.fine_floor, AGREEMENT.fine_slack, layout), still, shown)


@inlined
def _pool(support: Floats, still: Flags, shown: int) -> float:
    """Give the root of the mean support, leaving out the best supported of the points that both show.

    What strangers share, be it a principal line, a border or a watermark, covers only a part of them. A
    mark that was printed on both gives itself away by not moving at all, and then more is left out.
    """
    (suspected, certain), (fewest, most) = AGREEMENT.still_shares, AGREEMENT.left_out
    suspicion = (support[still].sum() / (support.sum() + 1e-9) - suspected) / (certain - suspected)
    for _ in range(int(shown * (fewest + (most - fewest) * min(max(suspicion, 0), 1)))):
        support[support.argmax()] = 0
    return np.sqrt(support.mean())
