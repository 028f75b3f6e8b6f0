"""Confidence intervals from resampling identities.

The pairs of one identity fail together, so pairs are no independent trials. Each replicate draws as many
identities as there are, with replacement. A genuine pair then counts as often as its identity was drawn,
and an impostor pair as often as the product for its two.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Flags, Floats, Integers
from tegata._support.compiling import kernel
from tegata.metrics import ErrorCurve


@dataclass(frozen=True)
class Resampling:
    """How many replicates are made, and how an interval is read from them."""

    replicates: int = 1000
    """Leaves 25 beyond each end of an interval."""
    levels: int = 512
    """Genuine scores that serve as thresholds, at ranks in even ratios: steps of 1 to 3% of an FNMR."""
    tail: float = 0.025
    """The chance left out on each side."""
    deviations: float = 1.96
    """The same for a normal distribution."""


RESAMPLING = Resampling()


class Interval(NamedTuple):
    """A 95% confidence interval."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Trials:
    """Scores, with the identities that they depend on.

    Attributes:
        scores: (trials,).
        identities: (trials,) the identity of each.
        others: (trials,) its second identity, if it involves two.
        weight: How many trials each stands for.
    """

    scores: Floats
    identities: Integers
    others: Integers | None = None
    weight: float = 1


class Bootstrap:
    """One fixed set of replicates of the identities numbered from 0 to `identities` - 1."""

    def __init__(self, identities: int) -> None:
        random = np.random.default_rng(0)
        # How often each replicate holds each identity. The last row, of ones, stands for no identity.
        self._draws = np.ones((identities + 1, RESAMPLING.replicates), np.uint8)
        for replicate in self._draws[:-1].T:
            replicate[:] = np.bincount(random.integers(identities, size=identities), minlength=identities)

    def curves(self, genuine: Sequence[Trials], impostor: Sequence[Trials]) -> list[ErrorCurve]:
        """Return the error curve of each replicate that has both kinds of trial."""
        levels = _choose_levels(np.concatenate([part.scores for part in genuine]))
        impostors = round(sum(part.weight * len(part.scores) for part in impostor))
        return [
            replace(ErrorCurve.from_counts(*counts), impostors=impostors)  # What is measurable stays so.
            for counts in zip(self._count(genuine, levels), self._count(impostor, levels), strict=True)
            if all(kind.any() for kind in counts)
        ]

    def shares(self, hits: Flags, identities: Integers) -> Floats:
        """Return the share of hits among some (trials,) in each replicate that has any of them."""
        counts = self._count([Trials(hits.astype(np.float32), identities)], np.ones(1))
        counts = counts[counts.any(axis=1)]
        return counts[:, 1] / counts.sum(axis=1)

    def _count(self, parts: Sequence[Trials], levels: Floats) -> Floats:
        """Return (replicates, 2 levels + 1) counts, laid out as by `metrics.count_around`."""
        counts = np.zeros((2 * len(levels) + 1, RESAMPLING.replicates))
        for part in parts:
            bins = levels.searchsorted(part.scores, "left") + levels.searchsorted(part.scores, "right")
            others = np.full_like(part.identities, -1) if part.others is None else part.others
            whole = np.zeros(counts.shape, np.int32)
            _add_draws(whole, bins, part.identities, others, self._draws)
            counts += part.weight * whole
        return counts.T


def interval(rate: float, replicates: Iterable[float | None], identities: int) -> Interval:
    """Return the middle 95% of a rate's replicates, widened where errors are few.

    Resampling cannot show errors that never occurred. So the interval also holds Wilson's, for as many
    independent trials as would vary like the replicates. That is at least one for each of the `identities`,
    and just one where there is no error or no variation to go by.
    """
    values = [each for each in replicates if each is not None] or [rate]
    trials = rate * (1 - rate) / float(np.var(values)) if np.ptp(values) > 1e-12 else 0
    middle = np.quantile(values, [RESAMPLING.tail, 1 - RESAMPLING.tail]).tolist()
    ends = [rate, *middle, *_wilson(rate, max(trials, identities))]
    return Interval(max(0.0, min(ends)), min(1.0, max(ends)))


def paired_interval(difference: float, replicates: Floats, identities: int) -> Interval:
    """Return the middle 95% of the differences of two rates, each taken within one replicate.

    Where they never vary, as when neither rate has an error, that shows only that no identity among so many
    told the two apart. The interval then reaches as far each way as `interval` does from no error.
    """
    ends = [difference, *np.quantile(replicates, [RESAMPLING.tail, 1 - RESAMPLING.tail]).tolist()]
    reach = 0 if np.ptp(replicates) > 1e-12 else _wilson(0, identities)[1]
    return Interval(max(-1.0, min(ends) - reach), min(1.0, max(ends) + reach))


def _wilson(rate: float, trials: float) -> tuple[float, float]:
    pull = RESAMPLING.deviations**2 / trials
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return (rate + pull / 2 - reach) / (1 + pull), (rate + pull / 2 + reach) / (1 + pull)


def _choose_levels(genuine: Floats) -> Floats:
    levels = np.unique(genuine)
    if len(levels) <= RESAMPLING.levels:
        return levels
    return np.unique(levels[np.geomspace(1, len(levels), RESAMPLING.levels).round().astype(int) - 1])


@kernel
def _add_draws(counts: Integers, bins: Integers, first: Integers, second: Integers, draws: Integers) -> None:
    """Add `draws[first] * draws[second]` to `counts[bins]`, trial by trial."""
    for trial in range(len(bins)):
        row, one, other = counts[bins[trial]], draws[first[trial]], draws[second[trial]]
        for replicate in range(len(row)):
            row[replicate] += np.int32(one[replicate]) * np.int32(other[replicate])
