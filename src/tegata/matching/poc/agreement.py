"""The agreement score: how widely two regions show the same detail, once their pose is undone."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from tegata._support.arrays import Flags, Floats, slices
from tegata.matching.poc.layout import Closely, make_layout
from tegata.matching.poc.pairs import TemplatePairs
from tegata.matching.poc.parameters import AGREEMENT, POC, POSE
from tegata.matching.poc.pose import Poses, fit_poses, grow_poses, move, read_moves, undo_poses
from tegata.matching.poc.spectra import Peaks, cross_spectra, describe, find_peaks, weigh_surfaces
from tegata.matching.poc.support import find_support, pool_support

# Enough pairs to spread the cost of each call, and few enough for the processor's cache.
_POSES_AT_ONCE, _COMPARED_AT_ONCE, _JUDGED_AT_ONCE = 1024, 32, 32


class Agreements(NamedTuple):
    """Pairs that agree under a pose, with their peaks in the wide search and at the fine level."""

    pairs: TemplatePairs
    wide: Peaks
    scores: Floats
    poses: Poses
    peaks: Peaks
    support: Floats


Cap: TypeAlias = Callable[[Agreements], Floats]
"""Gives the highest score that each of such pairs may keep."""


def screen(peaks: Peaks) -> tuple[Floats, Flags]:
    """Give the scores of a glance alone, and tell which pairs deserve the wide search."""
    sums = find_support(peaks, AGREEMENT.search_floor, AGREEMENT.glance_slack).sum(axis=1)
    return _grade(sums), sums >= AGREEMENT.glance_gate


def score_agreement(pairs: TemplatePairs, peaks: Peaks, judge: Cap) -> Floats:
    """Score pairs under the poses that the peaks of the wide search suggest."""
    support = find_support(peaks, AGREEMENT.search_floor, AGREEMENT.search_slack)
    sums = support.sum(axis=1)
    scores, doubtful = _grade(sums), np.flatnonzero(sums >= AGREEMENT.gate)
    # A second pose finds the palm where the first has followed a line, a shadow's edge or a mark.
    for _ in range(AGREEMENT.poses):
        for part in (doubtful[each] for each in slices(len(doubtful), _POSES_AT_ONCE)):
            moves = peaks.shifts[part] * (1 / POC.coarse.side)
            poses = grow_poses(moves, support[part])
            astray = (
                np.abs(move(poses, make_layout().points) - moves) * POC.coarse.side > AGREEMENT.other_pose
            )
            kept = (support[part] * ~astray).sum(axis=1) >= AGREEMENT.pose_gate
            support[part] *= astray
            if len(tried := part[kept]):
                found = _score_poses(pairs[tried], peaks.of(tried), poses[kept], judge)
                scores[tried] = np.maximum(scores[tried], found)
        doubtful = doubtful[support[doubtful].sum(axis=1) >= AGREEMENT.gate]
        doubtful = doubtful[scores[doubtful] <= AGREEMENT.beyond_doubt]
    return scores


def _grade(sums: Floats) -> Floats:
    return AGREEMENT.harmless * np.sqrt(np.minimum(sums / AGREEMENT.gate, 1))


def _score_poses(pairs: TemplatePairs, wide: Peaks, poses: Poses, judge: Cap) -> Floats:
    """Bend the poses to the coarse blocks, and give a geometric mean of both levels' support under them."""
    layout, scores, left = make_layout(), np.zeros(len(pairs), np.float32), np.arange(len(pairs))
    for gate in AGREEMENT.round_gates:
        peaks, support, coarsely = _compare(pairs[left], poses, layout.coarse)
        scores[left] = AGREEMENT.unconfirmed * coarsely
        if not (kept := coarsely >= gate).any():
            return scores
        left, moves = left[kept], read_moves(peaks.shifts[kept], POC.coarse.side, poses[kept])
        poses = fit_poses(moves, support[kept], POSE.supple)
    peaks, support, finely = _compare(pairs[left], poses, layout.fine)
    scores[left] = both = coarsely[kept] ** AGREEMENT.coarse_weight * finely ** (1 - AGREEMENT.coarse_weight)
    high = np.flatnonzero(both > AGREEMENT.judged)
    for part in (high[each] for each in slices(len(high), _JUDGED_AT_ONCE)):
        found = Agreements(
            pairs[left[part]], wide.of(left[part]), both[part], poses[part], peaks.of(part), support[part]
        )
        scores[left[part]] = np.minimum(found.scores, judge(found))
    return scores


def _compare(pairs: TemplatePairs, poses: Poses, level: Closely) -> tuple[Peaks, Floats, Floats]:
    """Undo the poses, and look for each block nearby. Give the peaks, their support, and that pooled.

    Each height is taken in standard deviations of its own POC function. A bold line or a blurred sensor
    raises chance peaks and the rest of the function alike, so these heights mean the same on every
    sensor. A ridge is lowered further, since one straight line fits any other.
    """
    shape = len(pairs), len(level.corners)
    peaks = Peaks(np.empty(shape, np.float32), np.empty(shape, np.complex64))
    for part in slices(len(pairs), _COMPARED_AT_ONCE):
        textures = undo_poses(pairs[part].probe(f"{level.name}_texture"), level.side, poses[part])
        spectra = describe(textures, level.corners, level.basis)
        cross = cross_spectra(pairs[part].reference(f"{level.name}_spectra"), spectra)
        heights, peaks.shifts[part] = find_peaks(cross, level.lags)
        peaks.heights[part] = heights * weigh_surfaces(cross, level.bearings)
    support = find_support(peaks, level.floor, level.slack)
    return peaks, support, pool_support(peaks.heights, support, AGREEMENT.left_out)
