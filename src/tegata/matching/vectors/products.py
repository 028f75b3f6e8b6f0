"""A matrix product of 16-bit integers, which is exact whatever the batch, thread or processor."""

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Integers
from tegata._support.compiling import kernel
from tegata.matching.vectors.lanes import WIDTH, add, load, pair_products, spread, spread_from, store


def lay_out_columns(columns: NDArray[np.int16]) -> NDArray[np.int16]:
    """Give (columns, length), of even length, as `multiply` takes it: (groups, length / 2, WIDTH, 2)."""
    padded = np.pad(columns, ((0, -len(columns) % WIDTH), (0, 0)))
    return np.ascontiguousarray(padded.reshape(-1, WIDTH, columns.shape[1] // 2, 2).swapaxes(1, 2))


def multiply_rows(rows: NDArray[np.int16], columns: NDArray[np.int16]) -> NDArray[np.int32]:
    """Give the (rows, columns and padding) products of (..., length) rows."""
    length = rows.shape[-1]
    return multiply(rows.ravel(), np.arange(0, rows.size, length), np.arange(0, length, 2), columns)


@kernel
def multiply(
    source: NDArray[np.int16], starts: Integers, steps: Integers, columns: NDArray[np.int16]
) -> NDArray[np.int32]:
    """Give the (rows, columns and padding) products of rows that may lie scattered, as blocks of an image do.

    Args:
        starts: (rows,) the flat index in `source` at which each row begins.
        steps: (length / 2,) how far on from there each pair of its elements lies.
    """
    width, last = len(columns) * WIDTH, len(starts) - 1
    products = np.empty((len(starts), width), np.int32)
    # Four rows at a time share each load and keep the multipliers busy. The last row pads the rest.
    for i in range(0, len(starts), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        first, second, third, fourth = starts[i], starts[j], starts[k], starts[m]
        for group in range(len(columns)):
            a = b = c = d = spread(0)
            for pair in range(len(steps)):
                lanes, step = load(columns, (group * len(steps) + pair) * 2 * WIDTH), steps[pair]
                a = add(a, pair_products(lanes, spread_from(source, first + step)))
                b = add(b, pair_products(lanes, spread_from(source, second + step)))
                c = add(c, pair_products(lanes, spread_from(source, third + step)))
                d = add(d, pair_products(lanes, spread_from(source, fourth + step)))
            store(products, i * width + group * WIDTH, a)
            store(products, j * width + group * WIDTH, b)
            store(products, k * width + group * WIDTH, c)
            store(products, m * width + group * WIDTH, d)
    return products
