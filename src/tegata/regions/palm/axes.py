"""The coordinates of a palm, in which both ways of finding it give their answer."""

from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats, Points
from tegata.regions.palm.parameters import PALM_FRAMING
from tegata.regions.sampling import coordinates, grid

_SIDE, _TOP = PALM_FRAMING.size / PALM_FRAMING.span, -PALM_FRAMING.height / PALM_FRAMING.span
REGION = grid(x=(-_SIDE / 2, _SIDE / 2, 24), y=(_TOP, _TOP + _SIDE, 24))
"""Points all over the region, on the axes of the palm."""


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
        return coordinates(self.place(np.array([-0.5, 0.5], complex)))
