"""The signs that tell whether two regions agree in their skin, or in a mark that lies on both.

Laid on each other, two regions have a sum, which is what they share, and a difference. Of one palm the sum
shows its lines and the difference is noise. Of strangers under a mark, it is the other way round.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats
from tegata.matching.poc.agreement import Agreements
from tegata.matching.poc.camera import camera_poses, length, read_places
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.pairs import TemplatePairs
from tegata.matching.poc.parameters import MARKS, POC, POSE
from tegata.matching.poc.pose import Poses, fit_poses, move, read_moves, undo_poses
from tegata.matching.poc.support import pool_support

Signs = dict[str, Floats]

_TINY = 1e-4  # keeps a division or a logarithm finite


def read_motion(found: Agreements) -> tuple[Signs, Poses]:
    """Give the signs that need no pixels, and the poses that the fine level suggests."""
    points, shown = make_layout().points, found.wide.heights > 0
    moves, weights = read_moves(found.peaks.shifts, POC.fine.side, found.poses), np.square(found.support)
    rigid, bent = (fit_poses(moves, found.support, priors) for priors in (POSE.rigid, POSE.supple))
    rigidly, supplely = move(rigid, points), move(bent, points)
    misses = (weights * np.abs(moves - rigidly)).sum(axis=1) / (weights.sum(axis=1) + _TINY)
    astray = shown & (np.abs(supplely * POC.coarse.side - found.wide.shifts) > MARKS.astray)
    signs = {
        "score": np.log(found.scores),
        # Little is left under glasses or a word, if most points are left out.
        "spread": pool_support(found.peaks.heights, found.support, MARKS.left_out) / found.scores,
        # A mark can only shift, turn and scale, while skin bends.
        "off a rigid pose": np.log(misses * POC.fine.side + MARKS.least_miss),
        "bend": np.log(length(supplely - rigidly) + MARKS.least_miss),
        "move": np.log(np.clip(length(rigidly), *MARKS.moves)),
        # The letters of print fit one another in many places, and better than where the pose puts them.
        "points astray": astray.sum(axis=1) / (shown.sum(axis=1) + _TINY),
        "best fits": found.wide.heights.sum(axis=1) / (shown.sum(axis=1) + _TINY),
    }
    return signs | read_places(found.pairs, rigidly), bent


def read_pixels(pairs: TemplatePairs, poses: Poses) -> Signs:
    """Give the signs that show once the probes lie on their references."""
    coarse, near, broad = (
        Overlay.of(
            pairs.reference(part), undo_poses(pairs.probe(part), POC.coarse.side, poses), POC.overhang - 1
        )
        for part in ("coarse_texture", "near_relief", "broad_relief")
    )
    own, other = pairs.reference("fine_texture"), pairs.probe("fine_texture")
    fine, fixed = (
        Overlay.of(own, undo_poses(other, POC.fine.side, each), 2) for each in (poses, camera_poses(pairs)[0])
    )
    shared, unshared = (measure_lines(each, coarse.shown) for each in (coarse.sum, coarse.difference))
    deviation, flawed = measure_cells(fine)
    return {
        # Where a mark shows on the same pixels, skin has to fit better than it.
        "fit": np.arctanh(np.clip(fine.correlation, 0, 0.995)),
        "fit of a mark": np.arcsinh(fixed.correlation * np.sqrt(fixed.area) / MARKS.chance_fit),
        "share of a mark": np.clip(fixed.correlation / np.maximum(fine.correlation, 0.05), 0, 1.3),
        # A mark hides the fine detail of two palms, but not their shape.
        "near discord": near.discord(),
        "broad discord": broad.discord(),
        "fineness of the shape": np.log(measure_lines(broad.sum, broad.shown).energy + _TINY),
        "edges in the shape": _mean(near.sum * broad.sum, near.area),
        "unshared folds": np.log(broad.moment(broad.difference, 4) + 1),
        # Grain has no lines, and streaks run one way. A palm's lines are few and dark, and they turn.
        "lines": measure_lines(near.sum, near.shown).coherence,
        "turning lines": shared.turning,
        "bright lines": coarse.moment(coarse.sum, 3),
        "bright folds": broad.moment(broad.sum, 3),
        "bold lines": np.log(near.moment(near.sum, 4) + 1),
        "unshared lines": unshared.coherence,
        "fineness of the unshared": np.log(unshared.energy + _TINY),
        # Between the strokes of print, strangers disagree.
        "deviation of cells": deviation,
        "flawed cells": flawed,
    }


class Overlay(NamedTuple):
    """Two (pairs, side, side) images at equal contrast, where both show something.

    Attributes:
        shown: 1 there, and 0 elsewhere.
        area: (pairs,) of that.
        sum, difference: Each with a mean square of 1.
        correlation: (pairs,) of the two images.
    """

    shown: Floats
    area: Floats
    sum: Floats
    difference: Floats
    correlation: Floats

    @classmethod
    def of(cls, own: NDArray[np.int8], other: NDArray[np.int16], rim: int) -> "Overlay":
        """Leave out a rim of so many pixels."""
        first, second = (each[:, rim:-rim, rim:-rim].astype(np.float32) for each in (own, other))
        shown = (first * second != 0).astype(np.float32)
        area = _mean(shown, 1) + 1
        first, second = (
            _scaled(each, _mean(np.square(each), area)) for each in (first * shown, second * shown)
        )
        alike = _mean(first * second, area)
        return cls(
            shown, area, _scaled(first + second, 2 + 2 * alike), _scaled(first - second, 2 - 2 * alike), alike
        )

    def discord(self) -> Floats:
        """Give the logarithm of how much the two differ over how much they share."""
        alike = np.clip(self.correlation, 0, 1)
        return np.log((1 - alike) / (1 + alike) + MARKS.least_discord**2) / 2

    def moment(self, images: Floats, order: int) -> Floats:
        """Give the skewness (3) or the kurtosis (4) of the sum or the difference."""
        squares = np.square(images)
        return _mean(squares * (images if order == 3 else squares), self.area)


class Lines(NamedTuple):
    """The gradients of some images.

    Attributes:
        energy: Their mean square.
        coherence: How far they keep to one direction within each cell, from 0 to 1.
        turning: What is left of that without the direction that all cells share.
    """

    energy: Floats
    coherence: Floats
    turning: Floats


def measure_lines(images: Floats, shown: Floats) -> Lines:
    """Take the gradients by Scharr's operator."""
    inner = np.ascontiguousarray(shown[:, 1:-1, 1:-1])
    smooth, slope = _scharr(images.shape[1])
    across, down = inner * (smooth @ images @ slope.T), inner * (slope @ images @ smooth.T)
    wide, tall, slanted = _cells(across * across), _cells(down * down), _cells(across * down)
    directions, total = wide - tall + 2j * slanted, (wide + tall).sum(axis=1) + _TINY
    used = directions != 0
    common = directions.sum(axis=1, keepdims=True) / np.maximum(used.sum(axis=1, keepdims=True), 1)
    coherence, turning = (
        np.abs(each).sum(axis=1) / total for each in (directions, used * (directions - common))
    )
    return Lines(total / (_mean(inner, 1) + 1), coherence, turning)


@cache
def _scharr(side: int) -> Floats:
    """Give the two matrices that smooth and differentiate columns, and drop their ends."""
    bands = [np.eye(side - 2, side, step) for step in range(3)]
    return np.tensordot([np.array([3, 10, 3]) / 32, [-1, 0, 1]], bands, 1).astype(np.float32)


def measure_cells(overlay: Overlay) -> tuple[Floats, Floats]:
    """Correlate two textures cell by cell. Give the deviation of that, and the share of cells under zero."""
    shared = _cells(np.square(overlay.sum)) * (1 + overlay.correlation[:, None])
    unshared = _cells(np.square(overlay.difference)) * (1 - overlay.correlation[:, None])
    used = _cells(overlay.shown) > MARKS.cell**2 / 3
    correlations, count = used * (shared - unshared) / (shared + unshared + _TINY), used.sum(axis=1) + _TINY
    mean, square = correlations.sum(axis=1) / count, np.square(correlations).sum(axis=1) / count
    return np.sqrt(np.maximum(square - mean * mean, 0)), (correlations < 0).sum(axis=1) / count


def _cells(images: Floats) -> Floats:
    """Sum (pairs, side, side) within each cell, to (pairs, cells)."""
    members = _members(images.shape[1])
    return (members @ images @ members.T).reshape(len(images), -1)


@cache
def _members(side: int) -> Floats:
    return np.eye(side // MARKS.cell, dtype=np.float32).repeat(MARKS.cell, axis=1)


def _mean(images: Floats, area: Floats | int) -> Floats:
    return images.reshape(len(images), -1).sum(axis=1) / area


def _scaled(images: Floats, mean_square: Floats) -> Floats:
    return images * (1 / np.sqrt(np.maximum(mean_square, _TINY)))[:, None, None]
