"""The agreement score: how widely two regions show the same fine detail, once their pose is undone."""

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Floats
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import Layout
from tegata.matching.poc.parameters import AGREEMENT
from tegata.matching.poc.pose import RelativePose, fit_pose, undo_pose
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
            scores[reference] = _score_finely(search, reference, pose, layout)
    return scores


@kernel
def _score_finely(search: Search, column: int, pose: RelativePose, layout: Layout) -> float:
    """Undo the pose, and give the root of the fine blocks' mean support, without the best supported.

    Each height is taken in standard deviations of its own POC function. A bold line or a blurred sensor
    raises chance peaks and the rest of the function alike, so these heights mean the same on every
    sensor. A ridge is lowered further, since one straight line fits any other.
    """
    reference = search.spectra[column]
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
    support = find_support(peaks, AGREEMENT.fine_floor, AGREEMENT.fine_slack, layout)
    suspicion = _suspect_mark(support, still, search.textures[column], search.texture)
    # What strangers share, be it a principal line or a watermark, covers only a part of them.
    fewest, most = AGREEMENT.left_out
    for _ in range(int(shown * (fewest + (most - fewest) * suspicion))):
        support[support.argmax()] = 0
    return np.sqrt(support.mean())


@kernel
def _suspect_mark(
    support: Floats, still: Flags, reference: NDArray[np.int8], probe: NDArray[np.int16]
) -> float:
    """Tell, from 0 to 1, how sure it is that the support comes from a mark printed on both regions.

    A mark gives itself away by not moving at all. So does a copy of a photo, but the textures of a copy
    agree everywhere, while those under a mark disagree between its strokes.
    """
    suspected, certain = AGREEMENT.still_shares
    share = support[still].sum() / (support.sum() + 1e-9)
    if share <= suspected:
        return 0
    across = len(probe) // AGREEMENT.cell + 1
    cells = np.zeros((across, across), np.int64)
    for y in range(len(probe)):
        for x in range(len(probe)):
            cells[y // AGREEMENT.cell, x // AGREEMENT.cell] += reference[y, x] * probe[y, x]
    is_copy = np.count_nonzero(cells < 0) < AGREEMENT.copy_flaws * np.count_nonzero(cells)
    return 0 if is_copy else min((share - suspected) / (certain - suspected), 1)
