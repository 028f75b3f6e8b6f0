"""A region's texture: what is left of it without lighting, contrast and blank corners."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata.arrays import Floats, Pixels
from tegata.matching.poc.parameters import Level

_BLACK = 3  # grey levels; at or under this a pixel shows nothing
_DARK_OFFSET = 8  # grey levels added before the logarithm, which would magnify the noise of shadows
_QUIET = 0.002  # local contrast that is no more than rounding
_GAIN = 40  # from standard deviations to int8


def extract_texture(region: Pixels, level: Level) -> NDArray[np.int8]:
    """Scale a grey region to (side, side), and give it zero mean and even contrast everywhere."""

    def shrink(image: Floats) -> Floats:
        return np.asarray(cv2.resize(image, (level.side, level.side), interpolation=cv2.INTER_AREA))

    def blur(image: Floats, sigma: float) -> Floats:
        return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT))

    def local_mean(image: Floats, sigma: float) -> Floats:
        return blur(image * shown, sigma) / (blur(shown, sigma) + 1e-6)

    lit = cv2.erode((region > _BLACK).view(np.uint8), np.ones((3, 3), np.uint8))
    shown = (shrink(lit.astype(np.float32)) > 0.99).astype(np.float32)
    brightness = np.log(shrink(region.astype(np.float32)) + _DARK_OFFSET)
    detail = brightness - local_mean(brightness, level.shading)
    texture = shown * detail / (np.sqrt(local_mean(detail**2, level.contrast)) + _QUIET)
    return np.clip(np.rint(texture * _GAIN), -127, 127).astype(np.int8)
