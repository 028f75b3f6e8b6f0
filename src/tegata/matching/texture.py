"""A region's texture: what is left of it without lighting, contrast, black corners and borders."""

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

    def resize(image: Floats) -> Floats:
        return np.asarray(cv2.resize(image, (scale.side, scale.side), interpolation=cv2.INTER_AREA))

    def blur(image: Floats, sigma: float) -> Floats:
        return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT))

    def local_mean(image: Floats, sigma: float) -> Floats:
        return blur(image * shown, sigma) / (blur(shown, sigma) + 1e-6)

    shown = (resize(_find_shown(region)) > 0.99).astype(np.float32)
    brightness = np.log(resize(region.astype(np.float32)) + _DARK_OFFSET)
    detail = brightness - local_mean(brightness, scale.shading)
    texture = shown * detail / (np.sqrt(local_mean(detail**2, scale.contrast)) + _QUIET)
    return np.clip(np.rint(texture * GAIN), -127, 127).astype(np.int8)


def _find_shown(region: Pixels) -> Floats:
    """Give 1 for the pixels that lie clear of black patches and plain borders, and 0 for the others."""
    lit = cv2.dilate(region, np.ones((3, 3))) > _BLACK
    varied = np.outer(np.ptp(region, axis=1) > _PLAIN, np.ptp(region, axis=0) > _PLAIN)
    return np.asarray(cv2.erode((lit & varied).astype(np.float32), np.ones((5, 5))))
