"""Draw the report's figures, as SVG to put in the page."""

import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from tegata._support.arrays import Floats
from tegata._support.text import percent
from tegata.evaluation.details import FusionPlots, ScorePlots
from tegata.evaluation.report.det import GREY, add_legend, draw_det, draw_open_set
from tegata.evaluation.results import Evaluation

# Okabe and Ito's colours, which colour-blind readers tell apart. The dashes do the same in grey print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
_DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 3)))
_GENUINE, _IMPOSTOR = _COLOURS[:2]
_STYLE: Any = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": "#8c959f",
    "axes.prop_cycle": cycler(color=_COLOURS * len(_DASHES), linestyle=_DASHES * len(_COLOURS)),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "grid.color": "#e6e9ed",
    "legend.edgecolor": "none",
    "svg.fonttype": "none",  # Text stays text.
    "text.parse_math": False,
}
# The page's style sheet has a light and a dark value for each of these.
_THEMED = {
    "#ffffff": "paper",
    "#000000": "ink",
    GREY: "muted",
    _STYLE["axes.edgecolor"]: "frame",
    _STYLE["grid.color"]: "grid",
    _GENUINE: "accent",
    _IMPOSTOR: "alarm",
}
_PAINT = re.compile(rf"(?<=: )(?:{'|'.join(_THEMED)})(?=[^<>]*>)")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# What only a file of its own needs. The names of groups would also repeat from one figure to the next.
_STANDALONE = re.compile(r'\A.*?(?=<svg)| xmlns(?::\w+)?="[^"]*"|(?<=<g) id="[^"]*"', re.DOTALL)


_WIDE, _NARROW = 7.4, 3.6  # inches: the page's column, and a phone's at the same size of text


@dataclass(frozen=True)
class Drawing:
    """One figure as two SVG elements, of which the page shows the one that fits."""

    wide: Markup
    narrow: Markup


def draw_figures(evaluation: Evaluation) -> dict[str, Drawing]:
    """Draw the figures that apply, in one style whatever the user's Matplotlib settings."""
    details = evaluation.details
    makers: dict[str, Callable[[bool], Figure]] = {
        "det": partial(_curves, draw_det, evaluation),
        "distributions": partial(_distributions, evaluation),
    }
    if details.searches:
        makers["cmc"] = partial(_cmc, evaluation)
    if any(len(each.fpir) for each in details.searches.values()):
        makers["open_set"] = partial(_curves, draw_open_set, evaluation)
    if details.fusion:
        makers["fusion"] = partial(_fusion, details.fusion)
    with matplotlib.style.context(["default", _STYLE]):
        return {
            name: Drawing(_inline(make(False), name), _inline(make(True), f"narrow {name}"))
            for name, make in makers.items()
        }


def _inline(figure: Figure, name: str) -> Markup:
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name}):  # Else its ids are random.
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    themed = _PAINT.sub(lambda colour: f"var(--{_THEMED[colour[0]]})", svg.getvalue())
    return Markup(_STANDALONE.sub("", themed))


def _curves(draw: Callable[[Axes, Evaluation, bool], None], evaluation: Evaluation, narrow: bool) -> Figure:
    figure = Figure(figsize=(_NARROW, 3.6 + 0.2 * len(evaluation.scores)) if narrow else (_WIDE, 4.2))
    draw(figure.subplots(), evaluation, narrow)
    return figure


def _cmc(evaluation: Evaluation, narrow: bool) -> Figure:
    searches = evaluation.details.searches
    figure = Figure(figsize=(_NARROW, 2.6 + 0.2 * len(searches)) if narrow else (_WIDE, 3))
    axes = figure.subplots()
    for name, plots in searches.items():
        ranks = np.arange(1, len(plots.cmc) + 1)
        label = f"{name}: {percent(plots.cmc[0])} at rank 1"
        axes.step(ranks, plots.cmc, where="post", marker="o", markevery=[0], markersize=4, label=label)
    missed = max(1 - plots.cmc[0] for plots in searches.values()) or 0.01
    axes.set(xscale="log", xlabel="Rank", ylabel="Share of searches found")
    axes.set(xlim=(0.93, max(len(ranks), 2)), ylim=(1 - 1.1 * missed, 1 + 0.05 * missed))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if len(ranks) < 300 else (1,)))
    _label_powers(axes.xaxis)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5)))
    axes.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")
    add_legend(axes, narrow)
    return figure


def _distributions(evaluation: Evaluation, narrow: bool) -> Figure:
    scores = evaluation.scores
    figure = Figure(figsize=(_NARROW if narrow else _WIDE, 0.9 + 1.5 * len(scores)))
    for axes, (name, rates) in zip(
        figure.subplots(len(scores), squeeze=False).flat, scores.items(), strict=True
    ):
        _draw_distribution(axes, evaluation.details.plots[name], rates.threshold)
        axes.set(xlabel=f"Score: {name}", ylabel="Share of pairs")
    keys = {key.get_label(): key for axes in figure.axes for key in axes.get_legend_handles_labels()[0]}
    figure.legend(handles=list(keys.values()), loc="outside upper right", ncols=2 if narrow else 3)
    return figure


def _draw_distribution(axes: Axes, plots: ScorePlots, threshold: float | None) -> None:
    floor = 0.3 / max(plots.genuine.sum(), plots.impostor.sum(), 10)  # One pair still makes a bar.
    for label, counts, colour in (
        ("Impostor", plots.impostor, _IMPOSTOR),
        ("Genuine", plots.genuine, _GENUINE),
    ):
        shares = np.maximum(counts / counts.sum(), floor)
        look: Any = {"facecolor": (colour, 0.35), "edgecolor": colour, "linewidth": 0.8, "linestyle": "-"}
        axes.stairs(shares, plots.edges, baseline=floor, fill=True, label=f"{label} pairs", **look)
    if threshold is not None:
        axes.axvline(threshold, color="k", linewidth=0.9, linestyle="--", label="Tegata's threshold")
    axes.set(yscale="log", ylim=(floor * 1.1, 1.2))
    _label_powers(axes.yaxis)


def _fusion(fusion: FusionPlots, narrow: bool) -> Figure:
    figure = Figure(figsize=(_NARROW, 5.6) if narrow else (_WIDE, 3.3))
    scatter, sweep = figure.subplots(2) if narrow else figure.subplots(1, 2, width_ratios=(5, 4))
    for label, pairs, colour, marker in (
        ("Impostor pairs", fusion.impostor, _IMPOSTOR, "x"),
        ("Genuine pairs", fusion.genuine, _GENUINE, "."),
    ):
        scatter.plot(*pairs, marker, color=colour, linestyle="", markersize=3, alpha=0.5, label=label)
    counts, concentrations = np.hstack([fusion.genuine, fusion.impostor])
    scatter.set_xscale("symlog", **_logarithmic_from_zero(counts))
    scatter.set_yscale("symlog", **_logarithmic_from_zero(concentrations))
    for axis, scores in ((scatter.xaxis, counts), (scatter.yaxis, concentrations)):
        _label_powers(axis)
        if scores.max() < 100 * scores.min():  # Powers of ten alone would be too few to read by.
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    scatter.set(title="Pairs by both scores", xlabel=fusion.count, ylabel="concentration")
    scatter.legend(loc="upper left", markerscale=2, handletextpad=0.1)

    sweep.plot(fusion.weights, fusion.eers, clip_on=False, zorder=3)
    sweep.set(xlim=(0, 1), ylim=(0, 1.15 * fusion.eers.max() or 0.01))
    sweep.set(title="EER of their weighted mean", xlabel=f"Weight of {fusion.count}", ylabel="EER")
    sweep.yaxis.set_major_formatter(lambda rate, _: percent(rate))
    return figure


def _logarithmic_from_zero(scores: Floats) -> dict[str, float]:
    """Return the options of an axis that turns linear below nearly all positive scores, so as to reach 0."""
    positive = scores[scores > 0]
    power = math.floor(math.log10(np.quantile(positive, 0.01))) if positive.size else 0
    return {"linthresh": 10.0**power, "linscale": 0.5}


def _label_powers(axis: Axis) -> None:
    """Label a logarithmic axis in plain text, which unlike Matplotlib's formulas suits any font."""

    def label(value: float, _: float) -> str:
        digit, power = f"{value:.0e}".split("e")
        if digit != "1" or abs(int(power)) < 5:
            return f"{value:g}"
        return "10" + str(int(power)).translate(_SUPERSCRIPTS)

    axis.set_major_formatter(label)
    axis.set_minor_locator(NullLocator())
