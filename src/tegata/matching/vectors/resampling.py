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
_FARTHEST = 4000.0  # pixels that a position can hold


def resample(images: NDArray[np.int8], maps: NDArray[np.complex128]) -> NDArray[np.int16]:
    """Give the pixel at (x, y) from the place that a polynomial gives, or 0 if that is outside.

    Args:
        images: (images, side, side)
        maps: (images, 3, 3) the factor of each power of y and of x. The sum is the place as x + iy.
    """
    side = images.shape[1]
    columns = np.arange(side + -side % WIDTH, dtype=np.int32)
    found = np.empty(images.size + WIDTH, np.int16)  # Each row spills over into the next, before its turn.
    courses, squares = np.empty((6, side), np.int32), np.zeros(side * side + 1, np.uint16)
    _resample(images.ravel(), maps.reshape(-1, 9).view(float), columns, courses, squares, found)
    return found[: images.size].reshape(images.shape)


@kernel
def _resample(
    images: NDArray[np.int8],
    maps: Floats,
    columns: NDArray[np.int32],
    courses: NDArray[np.int32],
    squares: NDArray[np.uint16],
    found: NDArray[np.int16],
) -> None:
    side = courses.shape[1]
    last, fraction, weight = spread(side - 1), spread(_WEIGHT - 1), spread(_WEIGHT)
    for image in range(len(maps)):
        # Along a row, x and y are polynomials of the column. These are their factors in each row.
        for term in range(6):
            constant, linear, squared = maps[image, term], maps[image, 6 + term], maps[image, 12 + term]
            for row in range(side):
                pixels = min(max(constant + row * (linear + row * squared), -_FARTHEST), _FARTHEST)
                courses[term, row] = np.int32(np.rint(pixels * _PIXEL))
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
