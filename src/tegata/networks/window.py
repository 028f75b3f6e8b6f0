"""The square of a photo that a network looks at."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from tegata._support.arrays import Pixels, Points


class Pyramid:
    """A photo that many windows look at. It keeps the halvings that they need, so that nothing aliases."""

    def __init__(self, pixels: Pixels) -> None:
        self._levels = [pixels]

    def halved(self, times: int) -> Pixels:
        while len(self._levels) <= times:
            height, width = (length // 2 for length in self._levels[-1].shape[:2])
            even = self._levels[-1][: 2 * height, : 2 * width]
            self._levels.append(np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)))
        return self._levels[times]


class Window(NamedTuple):
    """A square at any angle, which may reach beyond the photo.

    Attributes:
        centre: Its middle.
        across: The vector from its left side to its right one.
    """

    centre: complex
    across: complex

    @classmethod
    def around(cls, pixels: Pixels, padding: float = 1) -> Self:
        """Return the upright square that holds a whole photo, enlarged `padding` times."""
        height, width = pixels.shape[:2]
        return cls(complex(width - 1, height - 1) / 2, complex(padding * max(height, width)))

    def place(self, points: Points) -> Points:
        """Map points from the window, whose corners are 0 and 1 + i, to the photo."""
        return self.centre + self.across * (points - (0.5 + 0.5j))

    def cut(self, photo: Pixels | Pyramid, side: int, *, extend: bool = False) -> Pixels:
        """Return what the window shows. Beyond the photo it is black, or with `extend` like the edge."""
        step = self.across / side
        first = complex(self.place(np.array((0.5 + 0.5j) / side)))
        pyramid, level = photo if isinstance(photo, Pyramid) else Pyramid(photo), 0
        while abs(step) >= 2 and min(pyramid.halved(level).shape[:2]) >= 2:
            step, first, level = step / 2, (first - (0.5 + 0.5j)) / 2, level + 1
        pixels = pyramid.halved(level)
        matrix = np.array([[step.real, -step.imag, first.real], [step.imag, step.real, first.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
        return np.asarray(cv2.warpAffine(pixels, matrix, (side, side), flags=flags, borderMode=border))
