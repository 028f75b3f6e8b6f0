"""Pick the three valleys between the four fingers, and frame the palm by them."""

from cmath import phase
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats
from tegata.regions.palm.outline import Outline
from tegata.regions.palm.parameters import PALM, PALM_FRAMING
from tegata.regions.palm.sampling import Points, grid
from tegata.regions.palm.valleys import Valley

_SIDE, _TOP = PALM_FRAMING.size / PALM_FRAMING.span, -PALM_FRAMING.height / PALM_FRAMING.span
REGION = grid(x=(-_SIDE / 2, _SIDE / 2, 24), y=(_TOP, _TOP + _SIDE, 24))
"""Points all over the region, on the axes of the palm."""

_STEPS = np.linspace(PALM.half_widths[0], PALM.half_widths[2], 64)
_RAYS = {side: side * _STEPS + 1j * np.linspace(*PALM.width_depths, 9)[:, None] for side in (-1, 1)}


class Axes(NamedTuple):
    """Coordinates set by two anchors, in spans: x to the right, y towards the wrist.

    Attributes:
        origin: The pixel midway between the anchors.
        across: The vector from the left anchor to the right one.
    """

    origin: complex
    across: complex

    def place(self, points: Points) -> Points:
        """Map points to pixels."""
        return self.origin + self.across * points

    @property
    def centre(self) -> complex:
        """The pixel in the middle of the region."""
        return self.origin + self.across * 1j * (_TOP + _SIDE / 2)

    def distance(self, other: "Axes") -> float:
        """Return about how far, in spans, the region moves when it is placed by the other axes."""
        return (abs(other.centre - self.centre) + abs(other.across - self.across) * _SIDE / 4) / abs(
            self.across
        )

    def zoomed(self, zoom: float) -> "Axes":
        """Return the same axes in a photo that is `zoom` times as large."""
        corner = -0.5 - 0.5j
        return Axes((self.origin - corner) * zoom + corner, self.across * zoom)

    def anchors(self) -> Floats:
        """Return the (x, y) of the left and of the right anchor."""
        ends = self.place(np.array([-0.5, 0.5], complex))
        return np.column_stack([ends.real, ends.imag])


@dataclass(frozen=True, eq=False)
class Hand:
    """An outline with three valleys that lie as those between fingers do.

    Attributes:
        outline: What it was found in.
        valleys: From left to right, with the fingers pointing up.
        fingers: Axes set by the outer valleys.
        palm: The same, steadied by the sides of the palm. They place the region.
    """

    outline: Outline
    valleys: Sequence[Valley]
    fingers: Axes
    palm: Axes


def frame_hands(outline: Outline, valleys: Sequence[Valley]) -> Iterator[Hand]:
    """Yield a hand for every three valleys that could lie between its fingers."""
    for left, right in permutations(valleys, 2):
        if _are_outer(left, right, outline):
            for middle in valleys:
                if _is_between(middle, left, right):
                    fingers = _tangent(left, right)
                    yield Hand(outline, (left, middle, right), fingers, _steadied(fingers, outline))


def _are_outer(left: Valley, right: Valley, outline: Outline) -> bool:
    """The outer valleys lie about a radius apart, and open away from the palm."""
    across = right.bottom - left.bottom
    return (
        PALM.radii[0] * abs(across) < outline.radius < PALM.radii[1] * abs(across)
        and ((outline.centre - left.bottom) / across).imag > PALM.min_palm_depth
        and _opens_up(left, across)
        and _opens_up(right, across)
    )


def _is_between(middle: Valley, left: Valley, right: Valley) -> bool:
    """The middle valley lies halfway, and nearly in line."""
    across, halfway = right.bottom - left.bottom, (left.bottom + right.bottom) / 2
    if abs(middle.bottom - halfway) > 0.45 * abs(across) or not _opens_up(middle, across):
        return False
    offset = (middle.floor(-1j * across) - halfway) / across
    highest, lowest = PALM.middle_down
    return abs(offset.real) < PALM.middle_across and highest < offset.imag < lowest


def _opens_up(valley: Valley, across: complex) -> bool:
    return abs(phase(valley.opening / (-1j * across))) < PALM.max_splay


def _tangent(first: Valley, last: Valley) -> Axes:
    """Put the anchors where one line touches both outer valleys (Zhang et al. 2003)."""
    left, right = first.bottom, last.bottom
    for _ in range(2):
        up = -1j * (right - left)
        left, right = first.floor(up), last.floor(up)
    return Axes((left + right) / 2, right - left)


def _steadied(axes: Axes, outline: Outline) -> Axes:
    """Centre and scale the axes by the palm's sides, which stay put when the fingers move."""
    left, right = (_half_width(axes, outline, side) for side in (-1, 1))
    scale = ((left + right) / 2 / PALM.half_widths[1]) ** PALM.width_weight
    return Axes(axes.origin + axes.across * (right - left) / 2, axes.across * scale)


def _half_width(axes: Axes, outline: Outline, side: int) -> float:
    """Measure from the centre line to one side of the palm; where that is hidden, assume the usual."""
    usual, rays = PALM.half_widths[1], axes.place(_RAYS[side])
    seen = outline.sees(rays)
    ends = np.argmin(outline.covers(rays), axis=1)
    widths = np.where(seen[np.arange(len(rays)), ends], _STEPS[ends], np.maximum(_STEPS[ends], usual))
    return float(widths[ends > 0].mean()) if ends.any() else usual
