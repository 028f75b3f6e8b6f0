"""Reduce scores to counts of bounded size, which add up to the same in any order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers
from tegata.metrics import ErrorCurve

MAX_LEVELS = 2**18
"""How many different scores are told apart: 5 MB, and about four significant digits where that is too few."""

_SIGN = np.uint32(1 << 31)


@dataclass(frozen=True, eq=False)
class ScoreCounts:
    """How many genuine and impostor pairs had each score.

    The counts are exact up to `MAX_LEVELS` different scores. Beyond that, scores lose as few of their last
    bits as will make them fit. How many depends only on the set of scores, not on how it was put together,
    and every point of the error curve is still exactly what some threshold would give.

    Attributes:
        levels: (levels,) rising; the bits of float32 scores in an order that sorts, less `dropped_bits`.
        counts: (2, levels) the genuine and the impostor pairs at each level.
        dropped_bits: How many of the last bits are gone.
    """

    levels: Integers
    counts: Integers
    dropped_bits: int

    @staticmethod
    def of(genuine: Floats, impostor: Floats) -> "ScoreCounts":
        """Count two (pairs,) arrays of scores."""
        return _count_kind(genuine, (1, 0)) + _count_kind(impostor, (0, 1))

    def __add__(self, other: "ScoreCounts") -> "ScoreCounts":
        dropped_bits = max(self.dropped_bits, other.dropped_bits)
        levels = np.concatenate([part.levels >> (dropped_bits - part.dropped_bits) for part in (self, other)])
        order = levels.argsort(kind="stable")  # Merges two sorted runs in linear time.
        levels, counts = levels[order], np.hstack([self.counts, other.counts]).take(order, axis=1)
        while len(starts := _run_starts(levels)) > MAX_LEVELS:
            levels, dropped_bits = levels >> 1, dropped_bits + 1
        return ScoreCounts(levels[starts], np.add.reduceat(counts, starts, axis=1), dropped_bits)

    @property
    def genuine(self) -> int:
        """How many genuine pairs were counted."""
        return int(self.counts[0].sum())

    @property
    def impostor(self) -> int:
        """How many impostor pairs were counted."""
        return int(self.counts[1].sum())

    @property
    def values(self) -> Floats:
        """The (levels,) score in the middle of each level."""
        ordered = ((self.levels << self.dropped_bits) | ((1 << self.dropped_bits) >> 1)).astype(np.uint32)
        return np.where(ordered & _SIGN, ordered ^ _SIGN, ~ordered).view(np.float32)

    def curve(self) -> ErrorCurve:
        """Return the error rates at every level."""
        return ErrorCurve.from_counts(*self.counts)


@dataclass(frozen=True, eq=False)
class Tally:
    """What an evaluation keeps of one score: its counts, and the exact errors at Tegata's threshold."""

    scores: ScoreCounts
    false_matches: int
    false_non_matches: int

    @staticmethod
    def of(genuine: Floats, impostor: Floats, threshold: float | None) -> "Tally":
        """Reduce two (pairs,) arrays of scores. Without a threshold there are no decisions, and no errors."""
        scores = ScoreCounts.of(genuine, impostor)
        if threshold is None:
            return Tally(scores, 0, 0)
        exact = np.float64(threshold)  # A plain float would be rounded to the scores' precision.
        return Tally(scores, int((impostor >= exact).sum()), int((genuine < exact).sum()))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.scores + other.scores,
            self.false_matches + other.false_matches,
            self.false_non_matches + other.false_non_matches,
        )


def _count_kind(scores: Floats, kind: tuple[int, int]) -> ScoreCounts:
    levels, counts = np.unique(sortable_bits(scores), return_counts=True)
    return ScoreCounts(levels, np.outer(kind, counts), 0)


def sortable_bits(scores: Floats) -> NDArray[np.uint32]:
    """Map float32 scores to integers in the same order."""
    bits = (scores.astype(np.float32) + np.float32(0)).view(np.uint32)  # The sum turns -0 into 0.
    return np.where(bits & _SIGN, ~bits, bits | _SIGN)


def _run_starts(levels: Integers) -> Integers:
    first = np.ones(len(levels), dtype=bool)
    first[1:] = levels[1:] != levels[:-1]
    return np.flatnonzero(first)
