"""The picture that shows why two regions match or do not."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import ConnectionPatch, Ellipse, Rectangle

from tegata._support.arrays import Flags, Floats, Pixels
from tegata.matching.mixture import Mixture, fit_mixture
from tegata.matching.points.correspondences import SIDE, Correspondences
from tegata.pipeline.decision import Decision
from tegata.pipeline.drawing import FAINT, INK, name_photo, new_figure, render
from tegata.regions import Region

_HEAVIEST, _OTHER = "#ff9d1c", "#2f9be8"  # Told apart with any kind of colour blindness.
_UNMATCHED = "#c3c9d0"
_SIGMAS = 2  # An ellipse's reach, in standard deviations.
_LINKS = 8  # More lines from region to region would hide the regions.
_OVERVIEW, _CLOSE_UP = 24, 5  # Least half-widths of the plots in pixels, so that pictures can be compared.


def draw_explanation(
    reference: Region, probe: Region, correspondences: Correspondences, decision: Decision, method: str
) -> Pixels:
    """Return an RGB picture of both regions, their correspondences and the mixture of their displacements."""
    displacements = correspondences.displacements
    mixture = fit_mixture(displacements)
    matched = correspondences.matched
    colours = np.where(
        matched, np.where(_in_heaviest(displacements, mixture), _HEAVIEST, _OTHER), _UNMATCHED
    ).tolist()

    evidence = f"{matched.sum()} of {correspondences.reference_points} points found again"
    advice = "In one person, neighbouring points move alike; by chance they scatter."
    figure = new_figure(decision, f"Score: {method}. {evidence}. {advice}")
    left, right = figure.add_axes((0.02, 0.1, 0.34, 0.702)), figure.add_axes((0.385, 0.1, 0.34, 0.702))
    _draw_region(left, "Reference", reference, correspondences.reference, colours)
    _draw_region(right, "Probe", probe, correspondences.probe, colours)
    _draw_correspondences(left, right, correspondences, colours)
    overview, close_up = figure.add_axes((0.79, 0.57, 0.18, 0.36)), figure.add_axes((0.79, 0.1, 0.18, 0.36))
    _draw_overview(overview, displacements, mixture, colours)
    _draw_close_up(close_up, overview, displacements, mixture, colours)
    _draw_legend(figure)
    return render(figure)


def _in_heaviest(displacements: Floats, mixture: Mixture | None) -> Flags:
    """Return which of the (points, 2) displacements lie inside the heaviest component's ellipse."""
    if mixture is None:
        return np.zeros(len(displacements), bool)
    heaviest = mixture.weights.argmax()
    distances = ((displacements - mixture.means[heaviest]) ** 2 / mixture.variances[heaviest]).sum(axis=1)
    return np.asarray(distances <= _SIGMAS**2)


def _draw_region(axes: Axes, role: str, region: Region, points: Floats, colours: list[str]) -> None:
    edges = (-0.5, SIDE - 0.5, SIDE - 0.5, -0.5)
    axes.imshow(region.pixels, cmap="gray", extent=edges, origin="upper", interpolation="bicubic")
    axes.scatter(points[:, 0], points[:, 1], s=22, c=colours, edgecolors=INK, linewidths=0.5, zorder=3)
    axes.set(xlim=edges[:2], ylim=edges[2:])
    name_photo(axes, role, region.name)


def _draw_correspondences(left: Axes, right: Axes, pairs: Correspondences, colours: list[str]) -> None:
    """Give each probe point a tail back to its place in the reference, and link a few across the regions."""
    tails = np.stack([pairs.reference, pairs.probe], axis=1)
    right.add_collection(LineCollection(list(tails), colors=colours, linewidths=1.3), autolim=False)
    downwards = np.lexsort(pairs.reference.T)
    downwards = downwards[pairs.matched[downwards]]
    links = min(_LINKS, len(downwards))
    for index in downwards[((np.arange(links) + 0.5) * len(downwards) // max(links, 1)).astype(int)]:
        start, end = tails[index]
        link = ConnectionPatch(start, end, left.transData, right.transData, color=INK, alpha=0.55, lw=0.7)
        left.figure.add_artist(link)


def _draw_overview(axes: Axes, displacements: Floats, mixture: Mixture | None, colours: list[str]) -> None:
    _draw_displacements(axes, displacements, mixture, colours)
    _look_at(axes, np.zeros(2), max(_OVERVIEW, 1.1 * np.abs(displacements).max(initial=0)))
    axes.set_title("Displacements (px) and mixture", fontsize=10, color=INK)


def _draw_close_up(
    axes: Axes, overview: Axes, displacements: Floats, mixture: Mixture | None, colours: list[str]
) -> None:
    if mixture is None:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "Too few correspondences\nto fit a mixture", ha="center", color=FAINT)
        return
    heaviest = mixture.weights.argmax()
    centre, deviations = mixture.means[heaviest], np.sqrt(mixture.variances[heaviest])
    reach = max(_CLOSE_UP, 1.2 * _SIGMAS * deviations.max())
    _draw_displacements(axes, displacements, mixture, colours)
    _look_at(axes, centre, reach)
    overview.add_patch(Rectangle(centre - reach, 2 * reach, 2 * reach, fill=False, ec=FAINT, lw=0.6, ls=":"))
    title = f"Heaviest: {mixture.weights[heaviest]:.0%}, SD {deviations[0]:.1f} by {deviations[1]:.1f}"
    axes.set_title(title, fontsize=10, color=INK)


def _draw_displacements(
    axes: Axes, displacements: Floats, mixture: Mixture | None, colours: list[str]
) -> None:
    dx, dy = displacements.T
    axes.scatter(dx, dy, s=10, c=colours, edgecolors=INK, linewidths=0.25, zorder=3)
    if mixture is None:
        return
    for component in np.flatnonzero(mixture.weights):
        heaviest = component == mixture.weights.argmax()
        width, height = 2 * _SIGMAS * np.sqrt(mixture.variances[component])
        edge, face, line = (_HEAVIEST, (_HEAVIEST, 0.12), 1.8) if heaviest else (_OTHER, "none", 0.7)
        axes.add_patch(Ellipse(mixture.means[component], width, height, ec=edge, fc=face, lw=line))


def _look_at(axes: Axes, centre: Floats, reach: float) -> None:
    """Show a square around a displacement, with dy pointing down as it does in the regions."""
    x, y = centre
    axes.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach), aspect="equal")
    axes.set_xlabel("dx", fontsize=9, color=FAINT, labelpad=0)
    axes.set_ylabel("dy", fontsize=9, color=FAINT, labelpad=0)
    axes.tick_params(labelsize=8, colors=FAINT, length=2)
    axes.locator_params(nbins=5, integer=True)
    axes.spines[:].set_color("#c9ced4")


def _draw_legend(figure: Figure) -> None:
    keys = {
        f"match in the heaviest component ({_SIGMAS} SD)": Line2D([], [], ls="", marker="o", c=_HEAVIEST),
        "other match": Line2D([], [], ls="", marker="o", c=_OTHER),
        "weak match": Line2D([], [], ls="", marker="o", c=_UNMATCHED),
        "displacement": Line2D([], [], lw=1.3, c=_OTHER),
        "a few pairs, linked": Line2D([], [], lw=0.7, c=INK),
    }
    figure.legend(keys.values(), keys, loc=(0.015, 0.03), ncols=5, frameon=False, fontsize=9, labelcolor=INK)
