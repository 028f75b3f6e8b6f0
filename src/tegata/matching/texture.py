"""A region's texture: what is left of it without lighting, contrast, black corners and borders."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Pixels

GAIN = 40
"""One standard deviation of a texture, which is int8."""

_BLACK = 3  # grey levels; a patch of 3x3 pixels at or under this shows nothing
_PLAIN = 4  # grey levels; a whole row or column within this range is a border
_DARK_OFFSET = 8  # grey levels added before the logarithm, which would magnify the noise of shadows
_QUIET = 0.002  # local contrast that is no more than rounding


@dataclass(frozen=True)
class Scale:
    """The size of detail that a texture keeps. All lengths are in its own pixels.

    Attributes:
        side: The region is scaled to this square, whatever its shape.
        shading: What a Gaussian blur of this sigma leaves is lighting, and is removed.
        contrast: The sigma of the neighbourhood within which contrast is made even.
    """

    side: int
    shading: float
    contrast: float


class Textures:
    """Derives the textures and reliefs of one grey region, and does what they share only once."""

    def __init__(self, region: Pixels) -> None:
        self.region, self._shown = region, _find_shown(region)
        self._greys = {region.shape: region.astype(np.float32)}
        self._squares: dict[int, _Square] = {}
        self._textures: dict[Scale, NDArray[np.int8]] = {}

    def grey(self, height: int, width: int) -> NDArray[np.float32]:
        """Give the region at another size."""
        if (height, width) not in self._greys:
            self._greys[height, width] = _resize(self._greys[self.region.shape], height, width)
        return self._greys[height, width]

    def at(self, scale: Scale) -> NDArray[np.int8]:
        """Give the region zero mean and even contrast everywhere. Blank parts become zero."""
        if scale not in self._textures:
            square = self._square(scale.side)
            detail = square.brightness - square.local_mean(square.brightness, scale.shading)
            contrast = np.sqrt(square.local_mean(detail * detail, scale.contrast))
            self._textures[scale] = _rounded(square.mask(detail) / (contrast + _QUIET))
        return self._textures[scale]

    def reliefs(self, side: int, bands: Iterable[tuple[float, float]]) -> list[NDArray[np.int8]]:
        """Give what lies between each two Gaussian blurs. Unlike in a texture, what is faint stays faint."""
        square = self._square(side)
        blurred = partial(square.local_mean, square.brightness)
        reliefs = (square.mask(blurred(sharp) - blurred(soft)) for sharp, soft in bands)
        return [_rounded(relief / (relief.std() + 1e-6)) for relief in reliefs]

    def _square(self, side: int) -> "_Square":
        if side not in self._squares:
            shown = (
                None if self._shown is None else (_resize(self._shown, side, side) > 0.99).astype(np.float32)
            )
            self._squares[side] = _Square(np.log(self.grey(side, side) + _DARK_OFFSET), shown)
        return self._squares[side]


class _Square(NamedTuple):
    """The logarithm of the brightness, and 1 where that shows something, or None if it does all over."""

    brightness: Floats
    shown: Floats | None

    def mask(self, image: Floats) -> Floats:
        return image if self.shown is None else image * self.shown

    def local_mean(self, image: Floats, sigma: float) -> Floats:
        weight = _weigh_whole(len(image), sigma) if self.shown is None else _weigh(self.shown, sigma)
        return _blur(self.mask(image), sigma) / weight


@cache
def _weigh_whole(side: int, sigma: float) -> Floats:
    return _weigh(np.ones((side, side), np.float32), sigma)


def _weigh(shown: Floats, sigma: float) -> Floats:
    return _blur(shown, sigma) + 1e-6


def _blur(image: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT))


def _resize(image: Floats, height: int, width: int) -> NDArray[np.float32]:
    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))


def _rounded(deviations: Floats) -> NDArray[np.int8]:
    return np.rint(deviations * GAIN).clip(-127, 127).astype(np.int8)


def _find_shown(region: Pixels) -> Floats | None:
    """Give 1 for the pixels that lie clear of black patches and plain borders, or None if all do."""
    lit = cv2.dilate(region, np.ones((3, 3), np.uint8)) > _BLACK
    rows, columns = (each.max(0) - each.min(0) > _PLAIN for each in (cv2.transpose(region), region))
    if lit.all() and rows.all() and columns.all():
        return None
    shown = (lit & rows[:, None] & columns).view(np.uint8)
    return np.asarray(cv2.erode(shown, np.ones((5, 5), np.uint8)), np.float32)
