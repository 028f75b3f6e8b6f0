"""Bring numbers of any depth and range to 8 bits. Neither arrays nor most files say what their range is."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Pixels

_WHITES = (1, 2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1, 2**16 - 1)
_OUTLIERS = 1e-3  # The share of values at each end that may be hot pixels, or a stuck column.
_OVERSHOOT = 1 / 16  # How far resampling carries floats past black and white, as a share of the range.
_DIMMEST = 32  # Fractions that stay under this are on a scale of their own, not a dark photo of 0..255.


def to_8_bits(values: NDArray[Any], white: int | None = None) -> Pixels:
    """Scale grey, RGB or RGBA values from 0..white, or else by the range that `find_range` sees in them."""
    if values.dtype == np.uint8:
        return values
    if values.shape[2:] == (4,):
        return np.dstack([to_8_bits(values[..., :3], white), to_8_bits(values[..., 3], white)])
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = (0, white) if white else find_range(levels)
    levels -= low
    levels *= 255 / (high - low)
    return np.rint(levels.clip(0, 255, out=levels), out=levels).astype(np.uint8)


def find_range(values: NDArray[Any]) -> tuple[float, float]:
    """Return black and white: the smallest usual range that holds the values, or else their own.

    Cameras put 10 or 12 bits into 16-bit files without saying so; by the file's range these would be black.
    """
    spared = min(3 + int(values.size * _OUTLIERS), values.size // 100)
    ranks = [spared, values.size - 1 - spared]
    low, high = map(float, np.partition(values, ranks, axis=None)[ranks])
    whole = bool((values == np.rint(values)).all())
    room = 1 if whole else 1 + 2 * _OVERSHOOT
    if low < -_OVERSHOOT * high:
        centred = [(-1, 1), *((-(white + 1) // 2, white // 2) for white in _WHITES[1:] if whole)]
        fitting = (ends for ends in centred if ends[0] * room <= low and high <= ends[1] * room)
        return next(fitting, (low, max(high, low + 1)))
    if not whole and room < high < _DIMMEST:
        return 0, high
    return 0, next((white for white in _WHITES if high <= white * room), high)
