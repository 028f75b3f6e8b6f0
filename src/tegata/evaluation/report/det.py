"""The detection error trade-off and the open-set curve, on probit axes that have a place for a rate of 0."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import ArrayLike
from scipy.special import ndtri

from tegata._support.arrays import Floats
from tegata._support.text import percent
from tegata.evaluation.results import Evaluation, ScoreRates

_TICKS = (*(10.0**-power for power in range(12, 1, -1)), 0.05, 0.2, 0.5, 0.8, 0.95)
_GAP = 0.45  # in standard deviations, between the rate of one error and the place of none
_MARGIN = 0.15  # the same, around the ends, so that a curve along 0 is clear of the frame
_MAX_TICKS, _NARROW_TICKS = 8, 5.5  # that fit side by side, if evenly spaced
GREY = "#59636e"


@dataclass(frozen=True)
class ProbitScale:
    """Places rates on an axis. The probit of 0 is infinite, so 0 stands a little below that of one error.

    Attributes:
        pairs: How many pairs the rate is a share of.
        top: The highest rate in view.
    """

    pairs: int
    top: float

    @classmethod
    def showing(cls, rate: float, pairs: int) -> Self:
        """Make a scale that ends at the customary 50%, unless the rate needs more room."""
        return cls(pairs, 0.5 if rate < 0.4 else 0.95)

    def __call__(self, rates: ArrayLike) -> Floats:
        """Return where rates lie, in standard deviations."""
        zero = ndtri(min(1 / self.pairs, 0.05)) - _GAP
        return np.clip(ndtri(rates), zero, -zero + _GAP)

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of the axis."""
        return float(self(0)) - _MARGIN, float(self(self.top)) + _MARGIN

    def ticks(self, most: float = _MAX_TICKS) -> list[float]:
        """Return 0 and round rates, far enough apart for their labels."""
        low, high = self.limits
        ticks = [0.0]
        for rate in _TICKS:
            room = (high - low) / most * (1.5 if rate < 1e-5 else 1)  # Those labels are longer.
            if rate <= self.top and self(rate) - self(ticks[-1]) >= room:
                ticks.append(rate)
        return ticks


def draw_det(axes: Axes, evaluation: Evaluation, narrow: bool = False) -> None:
    """Draw each score's curve and EER, and the first score's intervals and threshold."""
    eer = max(rates.eer for rates in evaluation.scores.values())
    fnmr = max(eer, *(rate or 0 for rate in evaluation.fnmr_at_fmr.values()))
    x, y = ProbitScale.showing(eer, evaluation.impostor), ProbitScale.showing(fnmr, evaluation.genuine)
    _label(axes.xaxis, x, "False match rate (FMR)", narrow)
    _label(axes.yaxis, y, "False non-match rate (FNMR)")
    axes.set(xlim=x.limits, ylim=y.limits)
    axes.axline((0, 0), slope=1, color=GREY, linewidth=0.6, linestyle=":")
    for index, (name, rates) in enumerate(evaluation.scores.items()):
        plots = evaluation.details.plots[name]
        label = f"{name}: EER {percent(rates.eer)}"
        (line,) = axes.plot(x(plots.fmr), y(plots.fnmr), label=label, zorder=3 - index / 10)
        axes.scatter(x(rates.eer), y(rates.eer), s=22, color=line.get_color(), zorder=4 - index / 10)
    _draw_intervals(axes, evaluation, x, y)
    if decisions := evaluation.decisions:
        place = x(decisions.fmr), y(decisions.fnmr)
        axes.scatter(*place, s=60, marker="D", c="none", edgecolors="k", zorder=5, label="Tegata's threshold")
    add_legend(axes, narrow)


def draw_open_set(axes: Axes, evaluation: Evaluation, narrow: bool = False) -> None:
    """Draw the misses of each score's searches against the strangers who find someone."""
    searches = [rates.identification for rates in evaluation.scores.values() if rates.identification]
    missed = max(rate or 0 for each in searches for rate in (1 - each.rank[1], *each.fnir_at_fpir.values()))
    x = ProbitScale(max(each.non_mated for each in searches), 0.95)
    y = ProbitScale.showing(missed, searches[0].mated)
    _label(axes.xaxis, x, "Strangers who find someone (FPIR)", narrow)
    _label(axes.yaxis, y, "Searches that miss (FNIR)")
    axes.set(xlim=x.limits, ylim=y.limits)
    for name, plots in evaluation.details.searches.items():
        axes.plot(x(plots.fpir), y(plots.fnir), label=name if len(plots.fpir) else None)
    add_legend(axes, narrow)


def add_legend(axes: Axes, narrow: bool) -> None:
    """Put the legend where it hides no curve: beside the axes, or below them."""
    axes.figure.legend(loc="outside lower left" if narrow else "outside right upper")


def _draw_intervals(axes: Axes, rates: ScoreRates, x: ProbitScale, y: ProbitScale) -> None:
    measured = {fmr: interval for fmr, interval in rates.intervals.fnmr_at_fmr.items() if interval}
    if measured:
        low, high = y(list(measured.values())).T
        spans = [np.zeros_like(low), high - low]
        axes.errorbar(
            x(list(measured)), low, spans, fmt="none", color=GREY, lw=1, capsize=3, label="95% interval"
        )


def _label(axis: Axis, scale: ProbitScale, title: str, narrow: bool = False) -> None:
    ticks = scale.ticks(_NARROW_TICKS if narrow else _MAX_TICKS)
    axis.set_ticks(scale(ticks), [percent(tick) for tick in ticks])
    axis.set_label_text(title)
