"""A region's texture: what is left of it without lighting, contrast, black corners and borders."""

from collections.abc import Iterable
from dataclasses import dataclass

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


def extract_texture(region: Pixels, scale: Scale) -> NDArray[np.int8]:
    """Give a grey region zero mean and even contrast everywhere. Blank parts become zero."""
    brightness, shown = _shrink(region, scale.side)
    detail = brightness - _local_mean(brightness, shown, scale.shading)
    return _rounded(shown * detail / (np.sqrt(_local_mean(detail**2, shown, scale.contrast)) + _QUIET))


def extract_reliefs(
    region: Pixels, side: int, bands: Iterable[tuple[float, float]]
) -> list[NDArray[np.int8]]:
    """Give what lies between each two Gaussian blurs. Unlike in a texture, what is faint stays faint."""
    brightness, shown = _shrink(region, side)
    reliefs = (
        shown * (_local_mean(brightness, shown, sharp) - _local_mean(brightness, shown, soft))
        for sharp, soft in bands
    )
    return [_rounded(relief / (relief.std() + 1e-6)) for relief in reliefs]


def _shrink(region: Pixels, side: int) -> tuple[Floats, Floats]:
    """Give the logarithm of the brightness on a square, and 1 where that shows something."""
    grey, shown = (
        np.asarray(cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA))
        for image in (region.astype(np.float32), _find_shown(region))
    )
    return np.log(grey + _DARK_OFFSET), (shown > 0.99).astype(np.float32)


def _local_mean(image: Floats, shown: Floats, sigma: float) -> Floats:
    total, weight = (
        np.asarray(cv2.GaussianBlur(each, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT))
        for each in (image * shown, shown)
    )
    return np.asarray(total / (weight + 1e-6))


def _rounded(deviations: Floats) -> NDArray[np.int8]:
    return np.clip(np.rint(deviations * GAIN), -127, 127).astype(np.int8)


def _find_shown(region: Pixels) -> Floats:
    """Give 1 for the pixels that lie clear of black patches and plain borders, and 0 for the others."""
    lit = cv2.dilate(region, np.ones((3, 3))) > _BLACK
    varied = np.outer(np.ptp(region, axis=1) > _PLAIN, np.ptp(region, axis=0) > _PLAIN)
    return np.asarray(cv2.erode((lit & varied).astype(np.float32), np.ones((5, 5))))
