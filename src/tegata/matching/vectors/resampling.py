"""Bilinear resampling of many small images, in integers."""

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Points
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


def resample(images: NDArray[np.int8], starts: Points, slopes: Points, bends: Points) -> NDArray[np.int16]:
    """Give pixel c of each row from the place start + slope * c + bend * c * c, or 0 if that is outside.

    Args:
        images: (images, side, side)
        starts, slopes, bends: (images, side) in pixels, or what broadcasts to that.
    """
    side = images.shape[1]
    courses = np.stack(np.broadcast_arrays(starts, slopes, bends), axis=-1, dtype=np.complex64)
    columns = np.arange(side + -side % WIDTH, dtype=np.int32)
    words = np.append(images, np.zeros(2, np.int8))  # The last pixels are read with two more.
    whole = np.rint(courses.view(np.float32).clip(-4000, 4000) * _PIXEL).astype(np.int32)
    return _resample(words, whole, columns)[: images.size].reshape(images.shape)


@kernel
def _resample(
    images: NDArray[np.int8], courses: NDArray[np.int32], columns: NDArray[np.int32]
) -> NDArray[np.int16]:
    count, side, _ = courses.shape
    # Each row spills over into the next, before that one's turn.
    found = np.empty(count * side * side + WIDTH, np.int16)
    last, fraction, weight = spread(side - 1), spread(_WEIGHT - 1), spread(_WEIGHT)
    for line in range(count * side):
        image, row = divmod(line, side)
        for first in range(0, len(columns), WIDTH):
            c = load(columns, first)
            x = add(times(c, spread(courses[image, row, 4])), spread(courses[image, row, 2]))
            y = add(times(c, spread(courses[image, row, 5])), spread(courses[image, row, 3]))
            x = shift_right(add(times(c, x), spread(courses[image, row, 0])), spread(_FINER))
            y = shift_right(add(times(c, y), spread(courses[image, row, 1])), spread(_FINER))
            left, top = shift_right(x, spread(_WEIGHT_BITS)), shift_right(y, spread(_WEIGHT_BITS))
            u, v = both(x, fraction), both(y, fraction)
            inside = both(below(left, last), below(top, last))
            at = add(both(add(times(top, spread(side)), left), inside), spread(image * side * side))
            # The four pixels round the place share a word, and so do their weights across and down.
            upper, lower = gather(images, at), gather(images, add(at, spread(side)))
            square = add(both(upper, spread(0xFFFF)), shift_left(lower, spread(16)))
            across = times(add(subtract(weight, u), shift_left(u, spread(8))), spread(0x10001))
            down = add(subtract(weight, v), shift_left(v, spread(16)))
            value = add(pair_products(byte_products(across, square), down), spread(_WEIGHT**2 // 2))
            store(found, line * side + first, both(shift_right(value, spread(2 * _WEIGHT_BITS)), inside))
    return found
