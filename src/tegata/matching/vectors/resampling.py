"""Bilinear resampling of many small images, in integers."""

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats
from tegata._support.compiling import kernel
from tegata.matching.vectors.lanes import (
    WIDTH,
    add,
    below,
    both,
    byte_products,
    gather,
    load,
    pair_products,
    shift_left,
    shift_right,
    spread,
    store,
    subtract,
    times,
)

_WEIGHT_BITS, _FINER = 7, 12  # of a pixel's weight, and those that a position has beyond them
_WEIGHT, _PIXEL = 2**_WEIGHT_BITS, 2 ** (_WEIGHT_BITS + _FINER)
_FARTHEST = 4000  # pixels that a position can hold


def resample(images: NDArray[np.int8], maps: NDArray[np.complex128]) -> NDArray[np.int16]:
    """Give the pixel at (x, y) from the place that a map of the second degree gives, or 0 if that is outside.

    Args:
        images: (images, side, side)
        maps: (images, 6) the factors of 1, x, y, x x, x y and y y, which sum to the place as x + iy.
    """
    columns = np.arange(images.shape[1] + -images.shape[1] % WIDTH, dtype=np.int32)
    return _resample(images.ravel(), maps.view(float), columns, images.shape[1])[: images.size].reshape(
        images.shape
    )


@kernel
def _fix(pixels: float) -> np.int32:
    return np.int32(np.rint(min(max(pixels, -_FARTHEST), _FARTHEST) * _PIXEL))


@kernel
def _resample(
    images: NDArray[np.int8], maps: Floats, columns: NDArray[np.int32], side: int
) -> NDArray[np.int16]:
    # Each row spills over into the next, before that one's turn.
    found = np.empty(len(maps) * side * side + WIDTH, np.int16)
    courses, squares = np.empty((6, side), np.int32), np.zeros(side * side + 1, np.uint16)
    last, fraction, weight = spread(side - 1), spread(_WEIGHT - 1), spread(_WEIGHT)
    for image in range(len(maps)):
        for axis in range(2):
            for row in range(side):
                start = maps[image, axis] + row * (maps[image, 4 + axis] + row * maps[image, 10 + axis])
                courses[axis, row] = _fix(start)
                courses[2 + axis, row] = _fix(maps[image, 2 + axis] + row * maps[image, 8 + axis])
                courses[4 + axis, row] = _fix(maps[image, 6 + axis])
        # With each pixel beside the one under it, the four round a place share a word.
        for at in range(side * side - side):
            upper = np.uintp(image * side * side + at)
            squares[at] = np.uint8(images[upper]) | np.uint8(images[upper + np.uintp(side)]) << 8
        for row in range(side):
            for first in range(0, len(columns), WIDTH):
                c = load(columns, first)
                x = add(times(c, spread(courses[4, row])), spread(courses[2, row]))
                y = add(times(c, spread(courses[5, row])), spread(courses[3, row]))
                x = shift_right(add(times(c, x), spread(courses[0, row])), spread(_FINER))
                y = shift_right(add(times(c, y), spread(courses[1, row])), spread(_FINER))
                left, top = shift_right(x, spread(_WEIGHT_BITS)), shift_right(y, spread(_WEIGHT_BITS))
                u, v = both(x, fraction), both(y, fraction)
                inside = both(below(left, last), below(top, last))
                square = gather(squares, both(add(times(top, spread(side)), left), inside))
                down = times(add(subtract(weight, v), shift_left(v, spread(8))), spread(0x10001))
                across = add(subtract(weight, u), shift_left(u, spread(16)))
                value = add(pair_products(byte_products(down, square), across), spread(_WEIGHT**2 // 2))
                value = both(shift_right(value, spread(2 * _WEIGHT_BITS)), inside)
                store(found, (image * side + row) * side + first, value)
    return found
