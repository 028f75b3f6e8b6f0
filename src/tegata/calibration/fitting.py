"""From the scores of strangers to thresholds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tegata._support.arrays import Floats
from tegata.pipeline.calibration import bounded, unbounded

EXPONENTS = np.array([-1, -2, -3, -4, -5, -6, -10])
"""log10 of the FMRs that get a threshold. Those between are interpolated."""


@dataclass(frozen=True)
class Fitting:
    """How much the data is trusted."""

    margin: float = 20
    """The threshold for an FMR is the one at which the worst set has that FMR over this."""
    pairs: int = 20
    """A rate counts as measured if this many pairs of photos would exceed its quantile."""
    identity_pairs: int = 3
    """And so many pairs of identities, by the rule of three: many photos of few people show little."""
    span: float = 100
    """The tail's slope is taken over this ratio of rates, and from no lower than the median."""


FITTING = Fitting()


def measured_fmr(identities: int, pairs: int) -> float:
    """Return the lowest rate that so many identities and pairs of strangers' photos can show."""
    if identities < 2:
        return math.inf
    return max(FITTING.pairs / pairs, FITTING.identity_pairs / math.comb(identities, 2))


def fit_thresholds(
    impostors: Iterable[Floats], rates: ArrayLike, margin: float = FITTING.margin, best: float | None = None
) -> Floats:
    """Return thresholds that keep to the rates on every set of scores. They lie above any tied scores.

    Args:
        best: Where the scores end, if they do.
    """
    rarer = np.asarray(rates) / margin
    worst = np.max([_tail_quantiles(unbounded(each, best), rarer) for each in impostors], axis=0)
    return just_above(bounded(worst, best))


def fit_own_thresholds(impostor: Floats, measured: float, known: Floats | None, best: float | None) -> Floats:
    """Return the thresholds at `EXPONENTS` for one camera, whose photos may be few.

    Few strangers seldom show a matcher's far tail. So below the `measured` rate the thresholds that are
    `known` for it still hold, raised by as much as these strangers score higher at that rate. And the fit
    overlooks a few pairs that lie far out, but the promise has to cover them.
    """
    rates = 10.0**EXPONENTS
    fitted = fit_thresholds([impostor], np.r_[rates, measured], best=best)
    bounds = [fitted[:-1], just_above(np.quantile(impostor, 1 - rates, method="higher"))]
    if known is not None:
        known = unbounded(known, best)
        excess = unbounded(fitted, best)[-1] - np.interp(-math.log10(measured), -EXPONENTS, known)
        bounds.append(np.where(rates < measured, bounded(known + max(excess, 0), best), -np.inf))
    return np.maximum.accumulate(np.max(bounds, axis=0))


def just_above(scores: Floats) -> Floats:
    """Return the next higher scores that float32 can hold."""
    return np.nextafter(scores.astype(np.float32), np.float32(np.inf)).astype(np.float64)


def _tail_quantiles(impostor: Floats, rates: Floats) -> Floats:
    """Return scores that impostors exceed at most at these rates.

    Beyond the lowest rate that is measured, the tail is taken to be exponential: the score goes on rising
    as much for each tenfold rarer rate as it did, on average, over the last span.
    """
    lowest = FITTING.pairs / len(impostor)
    start = min(FITTING.span * lowest, 0.5)
    earlier, last, *measured = np.quantile(
        impostor, 1 - np.r_[start, lowest, np.maximum(rates, lowest)], method="higher"
    ).astype(np.float64)
    slope = (last - earlier) / math.log10(start / lowest)
    return np.array(measured) + slope * np.log10(np.maximum(lowest / rates, 1))
