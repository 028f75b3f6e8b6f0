"""The agreement score: how widely two regions show the same detail, once their pose is undone."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers, slices
from tegata.matching.poc.layout import Closely, make_layout
from tegata.matching.poc.pairs import Pairs
from tegata.matching.poc.parameters import AGREEMENT, POC, POSE
from tegata.matching.poc.pose import Poses, fit_poses, grow_poses, move, read_moves, undo_poses
from tegata.matching.poc.spectra import Peaks, cross_spectra, describe, describe_surfaces, find_peaks
from tegata.matching.poc.support import find_support, pool_support

_AT_ONCE = 64  # pairs: enough to spread the cost of each call, and few enough for the processor's cache


class Agreements(NamedTuple):
    """Pairs that agree under a pose, with their peaks in the wide search and at the fine level."""

    pairs: Pairs
    wide: Peaks
    scores: Floats
    poses: Poses
    peaks: Peaks
    support: Floats


Judge: TypeAlias = Callable[[Agreements], Floats]
"""Gives the highest score that each of such pairs may keep."""


def screen(peaks: Peaks) -> tuple[Floats, Integers]:
    """Give the scores of the wide search alone, and the few pairs that deserve `score_agreement`."""
    shares = _search_support(peaks).sum(axis=1) / AGREEMENT.gate
    return AGREEMENT.harmless * np.sqrt(np.minimum(shares, 1)), np.flatnonzero(shares >= 1)


def score_agreement(pairs: Pairs, peaks: Peaks, judge: Judge) -> Floats:
    """Score pairs under the poses that the peaks of the wide search suggest."""
    scores = np.full(len(pairs), AGREEMENT.harmless, np.float32)
    support, moves = _search_support(peaks), peaks.shifts * (1 / POC.coarse.side)
    # A second pose finds the palm where the first has followed a line, a shadow's edge or a mark.
    for _ in range(AGREEMENT.poses):
        doubtful = np.flatnonzero(
            (support.sum(axis=1) >= AGREEMENT.gate) & (scores <= AGREEMENT.beyond_doubt)
        )
        for part in (doubtful[each] for each in slices(len(doubtful), _AT_ONCE)):
            poses = grow_poses(moves[part], support[part])
            misses = np.abs(move(poses, make_layout().points) - moves[part]) * POC.coarse.side
            astray = misses > AGREEMENT.other_pose
            kept = (support[part] * ~astray).sum(axis=1) >= AGREEMENT.pose_gate
            support[part] *= astray
            if len(tried := part[kept]):
                found = _score_poses(pairs[tried], peaks.of(tried), poses[kept], judge)
                scores[tried] = np.maximum(scores[tried], found)
    return scores


def _search_support(peaks: Peaks) -> Floats:
    return find_support(peaks, AGREEMENT.search_floor, AGREEMENT.search_slack)


def _score_poses(pairs: Pairs, wide: Peaks, poses: Poses, judge: Judge) -> Floats:
    """Bend the poses to the coarse blocks, and give a geometric mean of both levels' support under them."""
    layout, scores, left = make_layout(), np.zeros(len(pairs), np.float32), np.arange(len(pairs))
    for gate in AGREEMENT.round_gates:
        parts = pairs[left].reference("coarse_spectra"), pairs[left].probe("coarse_texture")
        peaks, support, coarsely = _compare(*parts, poses, layout.coarse)
        scores[left] = AGREEMENT.unconfirmed * coarsely
        if not (kept := coarsely >= gate).any():
            return scores
        left, moves = left[kept], read_moves(peaks.shifts[kept], POC.coarse.side, poses[kept])
        poses = fit_poses(moves, support[kept], POSE.supple)
    parts = pairs[left].reference("fine_spectra"), pairs[left].probe("fine_texture")
    peaks, support, finely = _compare(*parts, poses, layout.fine)
    scores[left] = both = coarsely[kept] ** AGREEMENT.coarse_weight * finely ** (1 - AGREEMENT.coarse_weight)
    if (kept := both > AGREEMENT.judged).any():
        found = Agreements(
            pairs[left[kept]], wide.of(left[kept]), both[kept], poses[kept], peaks.of(kept), support[kept]
        )
        scores[left[kept]] = np.minimum(found.scores, judge(found))
    return scores


def _compare(
    spectra: NDArray[np.int8], textures: NDArray[np.int8], poses: Poses, level: Closely
) -> tuple[Peaks, Floats, Floats]:
    """Undo the poses, and look for each block nearby. Give the peaks, their support, and that pooled.

    Each height is taken in standard deviations of its own POC function. A bold line or a blurred sensor
    raises chance peaks and the rest of the function alike, so these heights mean the same on every
    sensor. A ridge is lowered further, since one straight line fits any other.
    """
    cross = cross_spectra(
        spectra, describe(undo_poses(textures, level.side, poses), level.corners, level.basis)
    )
    heights, shifts = find_peaks(cross, level.lags)
    deviations, roundness = describe_surfaces(cross, level.bearings)
    peaks = Peaks(
        heights * np.sqrt(np.sqrt(roundness)) / np.where(deviations > 0, deviations, np.inf), shifts
    )
    support = find_support(peaks, level.floor, level.slack)
    return peaks, support, pool_support(peaks.heights, support, AGREEMENT.left_out)
