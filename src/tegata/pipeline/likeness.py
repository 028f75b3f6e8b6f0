"""The picture of two aligned faces, and of where their score lies among those of strangers."""

from contextlib import suppress

import numpy as np
from matplotlib.axes import Axes

from tegata._support.arrays import Pixels
from tegata.errors import UndecidedError
from tegata.matching.protocols import Thresholds
from tegata.pipeline.decision import Decision
from tegata.pipeline.drawing import FAINT, INK, colour_of, name_photo, new_figure, render

_RATES = np.logspace(-1, -8, 29)
_STRANGERS = "#2f9be8"


def draw_likeness(
    reference: tuple[str, Pixels], probe: tuple[str, Pixels], decision: Decision, strangers: Thresholds
) -> Pixels:
    """Return an RGB picture, given the name and the aligned pixels of each photo."""
    figure = new_figure(decision, "The faces as the network saw them. A photo scores 1 against itself.")
    for left, role, (name, pixels) in ((0.02, "Reference", reference), (0.3, "Probe", probe)):
        axes = figure.add_axes((left, 0.1, 0.27, 0.7))
        axes.imshow(pixels, cmap="gray", vmin=0, vmax=255, interpolation="bicubic")
        name_photo(axes, role, name)
    _draw_strangers(figure.add_axes((0.68, 0.17, 0.3, 0.56)), decision, strangers)
    return render(figure)


def _draw_strangers(axes: Axes, decision: Decision, strangers: Thresholds) -> None:
    scores = []
    with suppress(UndecidedError):  # The calibration ends there.
        for rate in _RATES:
            scores.append(strangers.at(rate, 1))
    rates = _RATES[: len(scores)]
    outline = [min([decision.score, *scores]), *scores], [_RATES[0], *rates]  # Most strangers score lower.
    axes.fill_between(*outline, _RATES[-1], color=_STRANGERS, alpha=0.3, lw=0, label="strangers")
    axes.plot(scores, rates, color=_STRANGERS)
    axes.axvline(decision.threshold, color=INK, ls="--", lw=1, label="threshold")
    axes.axvline(decision.score, color=colour_of(decision), lw=2.5, label="this pair")
    axes.set(yscale="log", ylim=(_RATES[-1], _RATES[0]))
    axes.yaxis.set_major_formatter(lambda rate, _: f"1 in {1 / rate:,.0f}")
    axes.minorticks_off()
    axes.set_title("Strangers who reach a score, as calibrated", loc="left", fontsize=11, color=INK)
    axes.set_xlabel("score", color=FAINT)
    axes.tick_params(labelsize=9, colors=FAINT)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3, frameon=False, labelcolor=INK)
