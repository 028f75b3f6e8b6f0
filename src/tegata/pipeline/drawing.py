"""What the pictures of `--explain` share."""

from pathlib import PurePath
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from tegata._support.arrays import Pixels
from tegata.pipeline.decision import Decision

INK, FAINT = "#22282f", "#66707a"
_MATCH, _NO_MATCH = "#14753c", "#b3261e"
_NAME_LENGTH = 32


def colour_of(decision: Decision) -> str:
    """Green or red."""
    return _MATCH if decision else _NO_MATCH


def new_figure(decision: Decision, caption: str) -> Figure:
    """Return a figure that is empty but for the verdict and a line below it."""
    figure = Figure(figsize=(12.8, 6.2), dpi=125, facecolor="white")
    figure.text(0.02, 0.935, str(decision), size=14, weight="bold", color=colour_of(decision))
    figure.text(0.02, 0.885, caption, size=10.5, color=FAINT)
    return figure


def name_photo(axes: Axes, role: str, name: str) -> None:
    """Head the axes that show a photo's region."""
    axes.set_axis_off()
    title = f"{role}: {_legible(name)}"
    axes.set_title(title, loc="left", fontsize=11, color=INK, parse_math=False, usetex=False)


def render(figure: Figure) -> Pixels:
    """Return the figure in RGB."""
    canvas: Any = FigureCanvasAgg(figure)  # Its methods have no annotations.
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]


def _legible(name: str) -> str:
    """Return the end of a path, with a stand-in for each character that the font cannot draw."""
    name = str(PurePath(*PurePath(name).parts[-2:]))
    if len(name) > _NAME_LENGTH:
        name = "…" + name[1 - _NAME_LENGTH :]
    glyphs = get_font(findfont(FontProperties())).get_charmap()
    return "".join(letter if letter.isprintable() and ord(letter) in glyphs else "?" for letter in name)
