"""The agreement score: how widely two regions show the same detail, once their pose is undone."""

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import Closely, Layout
from tegata.matching.poc.marks import SIGNS, allowed_score, read_signs
from tegata.matching.poc.parameters import AGREEMENT, POC, POSE
from tegata.matching.poc.pose import Pose, fit_pose, grow_pose, move, read_moves, squared, undo_pose
from tegata.matching.poc.search import Search
from tegata.matching.poc.spectra import cross_spectra, describe, describe_surfaces, find_peaks
from tegata.matching.poc.support import find_support, pool_support

_COARSE_SIDE, _SIGNS = POC.coarse.side, len(SIGNS)


@kernel
def score_agreement(search: Search, layout: Layout) -> tuple[Floats, Floats]:
    """Score one probe against the searched references. Most impostors leave at once.

    Returns:
        The scores, and (references, `SIGNS`) for each pair's first pose, or zeros if that was harmless.
    """
    scores = np.empty(len(search.peaks), np.float32)
    signs = np.zeros((AGREEMENT.poses, len(search.peaks), _SIGNS), np.float32)
    for pair, coarse in enumerate(search.peaks):
        support = find_support(coarse, AGREEMENT.search_floor, AGREEMENT.search_slack, layout)
        scores[pair] = AGREEMENT.harmless * np.sqrt(min(support.sum() / AGREEMENT.gate, 1))
        # A second pose finds the palm where the first has followed a line, a shadow's edge or a mark.
        for attempt in range(AGREEMENT.poses):
            if support.sum() < AGREEMENT.gate or scores[pair] > AGREEMENT.beyond_doubt:
                break
            pose = grow_pose(coarse, support, layout)
            score = _score_pose(search, search.columns[pair], pose, signs[attempt, pair], layout)
            scores[pair] = max(scores[pair], score)
            for each, point in enumerate(layout.points):
                miss = move(pose, point) * _COARSE_SIDE - complex(coarse[1, each], coarse[2, each])
                support[each] *= squared(miss) > AGREEMENT.other_pose**2
    return scores, signs[0]


@kernel
def _score_pose(search: Search, column: int, pose: Pose, signs: Floats, layout: Layout) -> float:
    """Bend the pose to the coarse blocks, and give a geometric mean of both levels' support under it."""
    reference, texture, level = (
        search.references.coarse_spectra[column],
        search.probe.layers[0],
        layout.coarse,
    )
    coarsely, rounds = 0.0, len(AGREEMENT.round_gates)
    for done in range(rounds + 1):
        if done == rounds:
            reference, texture, level = (
                search.references.fine_spectra[column],
                search.probe.texture,
                layout.fine,
            )
        peaks, support = _compare(reference, texture, pose, level, layout)
        pooled = pool_support(peaks, support, AGREEMENT.left_out)
        if done < rounds:
            if (coarsely := pooled) < AGREEMENT.round_gates[done]:
                return 0
            pose = fit_pose(read_moves(peaks, level.side, pose, layout), support, POSE.supple, layout)
    score = float(coarsely**AGREEMENT.coarse_weight * pooled ** (1 - AGREEMENT.coarse_weight))
    if score <= AGREEMENT.harmless:
        return 0
    signs[0] = np.log(score)
    read_signs(search, column, peaks, support, pose, signs, layout)
    return min(score, allowed_score(signs, layout.mark_weights))


@kernel
def _compare(
    reference: NDArray[np.int8], texture: NDArray[np.int16], pose: Pose, level: Closely, layout: Layout
) -> tuple[Floats, Floats]:
    """Undo the pose, look for each of the reference's blocks nearby, and give the peaks and their support.

    Each height is taken in standard deviations of its own POC function. A bold line or a blurred sensor
    raises chance peaks and the rest of the function alike, so these heights mean the same on every
    sensor. A ridge is lowered further, since one straight line fits any other.
    """
    spectra = describe(undo_pose(texture, level.side, pose), level.corners, level.basis)
    cross = cross_spectra(reference, spectra)
    peaks = find_peaks(cross, level.lags)
    deviations, roundness = describe_surfaces(cross, level.bearings)
    for point, deviation in enumerate(deviations):
        peaks[0, point] *= np.sqrt(np.sqrt(roundness[point])) / deviation if deviation else 0
    return peaks, find_support(peaks, level.floor, level.slack, layout)
