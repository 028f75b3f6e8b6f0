"""Tell a left palm from a right one by its lines alone, where no finder has seen the thumb."""

import cv2
import numpy as np

from tegata._support.arrays import Pixels
from tegata._support.sides import Side

_SIDE, _RIM = 64, 4  # pixels
_CREASE = 1.2  # Pixels: the sigma that keeps the principal lines.
_SURE = 0.06  # Of -1 to 1. Palms typically have 0.3, and under one in a hundred has this much the wrong way.


def side_by_slant(region: Pixels) -> Side | None:
    """Go by the principal lines, which climb towards the thumb. The fingers must be at the top."""
    levels = np.log(cv2.resize(region, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) + np.float32(8))
    lines = cv2.GaussianBlur(levels, (0, 0), _CREASE) - cv2.GaussianBlur(levels, (0, 0), 3 * _CREASE)
    x, y = (cv2.Scharr(lines, -1, *axis)[_RIM:-_RIM, _RIM:-_RIM] for axis in ((1, 0), (0, 1)))
    slant = 2 * (x * y).sum() / ((x * x + y * y).sum() + 1e-9)
    return None if abs(slant) < _SURE else "left" if slant < 0 else "right"
