"""Error rates from the scores of genuine and impostor pairs, as in ISO/IEC 19795-1.

A pair is accepted when its score is at or above the threshold, so equal scores are accepted or rejected
together. FMR is the share of impostor pairs accepted, and FNMR the share of genuine pairs rejected.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tegata.arrays import Floats, Integers
from tegata.errors import TegataError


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
    def from_counts(cls, genuine: Integers, impostor: Integers) -> Self:
        """Make the curve from the (levels,) numbers of pairs at each of a rising series of scores."""
        rejected_genuine, rejected_impostor = (np.r_[0, np.cumsum(counts)] for counts in (genuine, impostor))
        genuines, impostors = int(rejected_genuine[-1]), int(rejected_impostor[-1])
        if not genuines or not impostors:
            raise TegataError("Error rates need scores of both kinds. Pass genuine and impostor scores.")
        return cls((impostors - rejected_impostor) / impostors, rejected_genuine / genuines, impostors)

    @classmethod
    def from_scores(cls, genuine: ArrayLike, impostor: ArrayLike) -> Self:
        """Make the curve from scores, in the time that it takes to sort them.

        Between two genuine scores only FMR moves, so the impostors there can be counted as one level.
        """
        genuine, impostor = _sorted(genuine), _sorted(impostor)
        levels = np.unique(genuine)
        return cls.from_counts(_count_around(levels, genuine), _count_around(levels, impostor))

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


def _sorted(scores: ArrayLike) -> NDArray[Any]:
    ordered = np.sort(scores, axis=None)
    if np.isnan(ordered[-1:]).any():
        raise TegataError("A score is NaN. Remove its pair, or give it the lowest score.")
    return ordered


def _count_around(levels: NDArray[Any], ordered: NDArray[Any]) -> Integers:
    """Count sorted scores below the first level, at it, between it and the next, and so on."""
    edges = np.column_stack([ordered.searchsorted(levels, "left"), ordered.searchsorted(levels, "right")])
    return np.diff(edges.ravel(), prepend=0, append=len(ordered))
