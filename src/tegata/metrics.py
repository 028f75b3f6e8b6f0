"""Error rates from the scores of genuine and impostor pairs, as in ISO/IEC 19795-1.

A pair is accepted when its score is at or above the threshold, so equal scores are accepted or rejected
together. FMR is the share of impostor pairs accepted, and FNMR the share of genuine pairs rejected.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tegata._support.arrays import Flags, Floats, Integers
from tegata.errors import TegataError

_BOTH_KINDS = "Error rates need scores of both kinds. Pass genuine and impostor scores."


def eer(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """Return the equal error rate, as `ErrorCurve.eer` defines it.

    >>> eer([2, 4, 5, 6], [0, 1, 1, 3])
    0.25
    """
    return ErrorCurve.from_scores(genuine, impostor).eer()


def fnmr_at_fmr(genuine: ArrayLike, impostor: ArrayLike, fmr: float) -> float | None:
    """Return the lowest FNMR of any threshold whose FMR is at most `fmr`, or None if that is not measurable.

    >>> fnmr_at_fmr([2, 4, 5, 6], [0, 1, 3, 3], 0.25)
    0.25
    """
    return ErrorCurve.from_scores(genuine, impostor).fnmr_at_fmr(fmr)


def det_points(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Floats, Floats]:
    """Return FMR, falling, and FNMR, rising, at every corner of the DET curve."""
    curve = ErrorCurve.from_scores(genuine, impostor)
    return curve.fmr, curve.fnmr


def roc_points(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Floats, Floats]:
    """Return FMR and 1 - FNMR, both rising, at every corner of the ROC curve."""
    fmr, fnmr = det_points(genuine, impostor)
    return fmr[::-1], 1 - fnmr[::-1]


def d_prime(
    genuine: ArrayLike,
    impostor: ArrayLike,
    *,
    counts: tuple[Integers, Integers] | tuple[None, None] = (None, None),
) -> float | None:
    """Return the distance of the means over the root of the mean variance, or None if no score varies.

    `counts` says how often each genuine and each impostor score occurred, if not once.

    >>> d_prime([4, 6], [0, 2])
    4.0
    """
    (high, first), (low, second) = map(_moments, (genuine, impostor), counts)
    return (high - low) / math.sqrt((first + second) / 2) if first + second else None


def rank_rate(ranks: ArrayLike, k: int) -> float:
    """Return the share of searches whose identity came among the best `k`, from the rank of each.

    A rank is 1 plus the number of other identities that scored as high or higher: a tie counts against.

    >>> rank_rate([1, 1, 2, 7], 5)
    0.75
    """
    if not np.size(ranks):
        raise TegataError("A rank rate needs a search. Pass the rank of each.")
    return float(np.mean(np.asarray(ranks) <= k))


def fnir_at_fpir(mated: ArrayLike, ranks: ArrayLike, non_mated: ArrayLike, fpir: float) -> float | None:
    """Return the lowest open-set FNIR with an FPIR of at most `fpir`, or None if that is not measurable.

    Args:
        mated: (searches,) the score of each search for an enrolled identity, against that identity.
        ranks: (searches,) its rank, as in `rank_rate`. Any but 1 is a miss at every threshold.
        non_mated: The best score of each search for someone who is not enrolled.
        fpir: The share of those that may find somebody.

    >>> fnir_at_fpir([9, 8, 7, 2], [1, 2, 1, 1], [0, 1, 3, 8], 0.25)
    0.5
    """
    return fnmr_at_fmr(first_rank_scores(mated, ranks), non_mated, fpir)


def judge_by_folds(scores: ArrayLike, genuine: ArrayLike, folds: ArrayLike) -> Flags:
    """Mark the pairs that are decided rightly, each fold by the threshold that does best on the others.

    Their share is LFW's accuracy. The threshold lies midway between two neighbouring scores of those other
    folds; of several that do equally well it is the lowest.

    Args:
        scores: (pairs,).
        genuine: (pairs,) whether each shows one identity.
        folds: (pairs,) the fold of each, of two or more.

    >>> judge_by_folds([9, 1, 7, 6], [True, False, True, False], [0, 0, 1, 1]).tolist()
    [True, True, True, False]
    """
    values, same, parts = np.asarray(scores, np.float64), np.asarray(genuine, bool), np.asarray(folds)
    _refuse_nan(values)
    if len(names := np.unique(parts)) < 2:
        raise TegataError("An accuracy by folds needs two or more of them. Pass the fold of each pair.")
    right = np.empty(len(values), bool)
    for held_out in (parts == name for name in names):
        levels, at = np.unique(values[~held_out], return_inverse=True)
        gains = np.r_[0, np.bincount(at, np.where(same[~held_out], -1, 1)).cumsum()]  # by rejecting a level
        threshold = np.r_[-np.inf, (levels[:-1] + levels[1:]) / 2, np.inf][gains.argmax()]
        right[held_out] = (values[held_out] >= threshold) == same[held_out]
    return right


def first_rank_scores(mated: ArrayLike, ranks: ArrayLike) -> Floats:
    """Return the mated scores, with minus infinity where another identity came first."""
    return np.where(np.asarray(ranks) == 1, mated, -np.inf)


def count_around(levels: NDArray[Any], scores: ArrayLike) -> Integers:
    """Count the scores below the first of some rising levels, at it, between it and the next, and so on."""
    ordered = np.sort(scores, axis=None)
    _refuse_nan(ordered[-1:])
    edges = np.column_stack([ordered.searchsorted(levels, "left"), ordered.searchsorted(levels, "right")])
    return np.diff(edges.ravel(), prepend=0, append=len(ordered))


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The error rates at a rising threshold, from accepting every pair to accepting none.

    Attributes:
        fmr: (thresholds,), falling from 1 to 0.
        fnmr: (thresholds,), rising from 0 to 1.
        impostors: The number of impostor pairs.
    """

    fmr: Floats
    fnmr: Floats
    impostors: int

    @classmethod
    def from_counts(cls, genuine: Integers | Floats, impostor: Integers | Floats) -> Self:
        """Make the curve from the (levels,) numbers of pairs at each of a rising series of scores."""
        rejected_genuine, rejected_impostor = (np.r_[0, np.cumsum(counts)] for counts in (genuine, impostor))
        genuines, impostors = rejected_genuine[-1], rejected_impostor[-1]
        if not genuines or not impostors:
            raise TegataError(_BOTH_KINDS)
        return cls((impostors - rejected_impostor) / impostors, rejected_genuine / genuines, round(impostors))

    @classmethod
    def from_scores(cls, genuine: ArrayLike, impostor: ArrayLike) -> Self:
        """Make the curve from scores, in the time that it takes to sort them.

        Between two genuine scores only FMR moves, so the impostors there can be counted as one level.
        """
        levels = np.unique(np.asarray(genuine))
        return cls.from_counts(count_around(levels, genuine), count_around(levels, impostor))

    def eer(self) -> float:
        """Return the rate at which FMR equals FNMR, on the straight line between neighbouring thresholds.

        Separated scores give 0, and scores that are all equal give 0.5.
        """
        gaps = self.fnmr - self.fmr
        after = int(np.searchsorted(gaps, 0))
        around = slice(after - 1, after + 1)
        return float(np.interp(0, gaps[around], self.fnmr[around]))

    def fnmr_at_fmr(self, fmr: float) -> float | None:
        """Return the lowest FNMR with an FMR of at most `fmr`; None if one false match would exceed that."""
        if not 0 < fmr <= 1:
            raise TegataError(f"An FMR of {fmr} is impossible. Give a fraction above 0, such as 0.0001.")
        if 1 / self.impostors > fmr:
            return None
        return float(self.fnmr[np.argmax(self.fmr <= fmr)])


def _moments(scores: ArrayLike, counts: Integers | None) -> tuple[float, float]:
    """Return the mean and the variance, which is exactly 0 if the scores are all equal."""
    values = np.asarray(scores, dtype=np.float64).ravel()
    _refuse_nan(values)
    if not values.size:
        raise TegataError(_BOTH_KINDS)
    origin = values[0 if counts is None else counts.argmax()]
    offset = np.average(values - origin, weights=counts)
    return float(origin + offset), float(np.average((values - origin - offset) ** 2, weights=counts))


def _refuse_nan(scores: NDArray[Any]) -> None:
    if np.isnan(scores).any():
        raise TegataError("A score is NaN. Remove its pair, or give it the lowest score.")
