"""Pick the three valleys between the four fingers, and frame the palm by them."""

from cmath import phase
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from tegata.regions.palm.axes import Axes
from tegata.regions.palm.outline.parameters import OUTLINE
from tegata.regions.palm.outline.tracing import Outline
from tegata.regions.palm.outline.valleys import Valley
from tegata.regions.sampling import grid

_BEYOND_PALM = np.concatenate(
    [
        grid(x=(-0.6, 0.6, 25), y=(-OUTLINE.finger_reach, -OUTLINE.finger_reach, 1)),
        *(grid(x=(x, x, 1), y=(0.6, 1.6, 25)) for x in (-OUTLINE.thumb_reach, OUTLINE.thumb_reach)),
    ],
    axis=None,
)
_STEPS = np.linspace(OUTLINE.half_widths[0], OUTLINE.half_widths[2], 64)
_RAYS = {side: side * _STEPS + 1j * np.linspace(*OUTLINE.width_depths, 9)[:, None] for side in (-1, 1)}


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

    def shows_digits(self) -> bool:
        """Tell whether much of the fingers or of the thumb is in view. A scanner's window hides both."""
        return bool(self.outline.covers(self.palm.place(_BEYOND_PALM)).any())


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
        OUTLINE.radii[0] * abs(across) < outline.radius < OUTLINE.radii[1] * abs(across)
        and ((outline.centre - left.bottom) / across).imag > OUTLINE.min_palm_depth
        and _opens_up(left, across)
        and _opens_up(right, across)
    )


def _is_between(middle: Valley, left: Valley, right: Valley) -> bool:
    """The middle valley lies halfway, and nearly in line."""
    across, halfway = right.bottom - left.bottom, (left.bottom + right.bottom) / 2
    if abs(middle.bottom - halfway) > 0.45 * abs(across) or not _opens_up(middle, across):
        return False
    offset = (middle.floor(-1j * across) - halfway) / across
    highest, lowest = OUTLINE.middle_down
    return abs(offset.real) < OUTLINE.middle_across and highest < offset.imag < lowest


def _opens_up(valley: Valley, across: complex) -> bool:
    return abs(phase(valley.opening / (-1j * across))) < OUTLINE.max_splay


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
    scale = ((left + right) / 2 / OUTLINE.half_widths[1]) ** OUTLINE.width_weight
    return Axes(axes.origin + axes.across * (right - left) / 2, axes.across * scale)


def _half_width(axes: Axes, outline: Outline, side: int) -> float:
    """Measure from the centre line to one side of the palm; where that is hidden, assume the usual."""
    usual, rays = OUTLINE.half_widths[1], axes.place(_RAYS[side])
    seen = outline.sees(rays)
    ends = np.argmin(outline.covers(rays), axis=1)
    widths = np.where(seen[np.arange(len(rays)), ends], _STEPS[ends], np.maximum(_STEPS[ends], usual))
    return float(widths[ends > 0].mean()) if ends.any() else usual
