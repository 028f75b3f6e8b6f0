"""Arithmetic whose last bit depends neither on an EtC key, nor on the batch, nor on the number of threads.

Measured from mid-grey, scrambling only reorders and negates pixels. An inner product of 8-bit images is
then a sum of the same whole numbers in another order, which integers give exactly. All else is computed
from those products, in a fixed order.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from tegata._support.arrays import Floats, Pixels
from tegata._support.compiling import kernel

_LONGEST = 2**31 // 255**2  # Pixels in an image whose products fit 32 bits.
_FACES_AT_ONCE = 64  # Of 64x64 pixels, these stay in the second-level cache.
_ROWS_AT_ONCE = 128  # The height of the stripes in which half of a symmetric matrix is computed.
_SOLVING = threading.Lock()


def narrowed(rows: NDArray[Any]) -> NDArray[Any]:
    """Return (rows, length) values as uint8 if that loses nothing, and else as float64."""
    if rows.dtype == np.uint8:
        return rows
    pixels = rows.clip(0, 255).astype(np.uint8) if rows.dtype.kind == "f" else rows.astype(np.uint8)
    return pixels if np.array_equal(pixels, rows) else rows.astype(np.float64)


def inner_products(rows: NDArray[Any], faces: NDArray[Any], origin: Floats | float) -> Floats:
    """Return the (rows, faces) products of images measured from `origin_of` the faces."""
    if not (rows.dtype == faces.dtype == np.uint8 and faces.shape[1] <= _LONGEST):
        return ordered_products(rows - origin, faces - origin)
    doubled = 2 * rows.astype(np.int16, order="C") - 255
    products = _integer_products(doubled, np.ascontiguousarray(faces))
    products -= origin * doubled.sum(axis=1, keepdims=True)
    products /= 2
    return products


def gram_matrix(faces: NDArray[Any]) -> Floats:
    """Return the (faces, faces) inner products of the faces with each other."""
    matrix, origin = np.empty((len(faces), len(faces))), origin_of(faces)
    for start in range(0, len(faces), _ROWS_AT_ONCE):
        stripe = slice(start, start + _ROWS_AT_ONCE)
        products = inner_products(faces[stripe], faces[: stripe.stop], origin)
        matrix[stripe, : stripe.stop], matrix[: stripe.stop, stripe] = products, products.T
    return matrix


def origin_of(faces: NDArray[Any]) -> Floats | float:
    """Return where to measure from: mid-grey for 8-bit faces, and the mean of others, to spare digits."""
    return 127.5 if faces.dtype == np.uint8 else faces.mean(axis=0)


@kernel
def _integer_products(rows: NDArray[np.int16], faces: Pixels) -> Floats:
    """Four faces share each load of a row. Sums cut to 32 bits let the compiler use 16-bit multiply-adds."""
    products, last = np.empty((len(rows), len(faces))), len(faces) - 1
    for start in range(0, len(faces), _FACES_AT_ONCE):
        for row in range(len(rows)):
            for i in range(start, min(start + _FACES_AT_ONCE, len(faces)), 4):
                j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
                a = b = c = d = np.int32(0)
                for pixel in range(rows.shape[1]):
                    value = np.int32(rows[row, pixel])
                    a = np.int32(a + value * np.int32(faces[i, pixel]))
                    b = np.int32(b + value * np.int32(faces[j, pixel]))
                    c = np.int32(c + value * np.int32(faces[k, pixel]))
                    d = np.int32(d + value * np.int32(faces[m, pixel]))
                products[row, i], products[row, j], products[row, k], products[row, m] = a, b, c, d
    return products


def ordered_products(rows: Floats, others: Floats) -> Floats:
    """Return `rows @ others.T`. BLAS would add up in an order that depends on the shapes and the threads."""
    return _ordered_products(np.ascontiguousarray(rows), np.ascontiguousarray(others))


@kernel
def _ordered_products(rows: Floats, others: Floats) -> Floats:
    products = np.empty((len(rows), len(others)))
    for start in range(0, len(others), 32):  # These stay in the cache while the rows pass.
        for row in range(len(rows)):
            for other in range(start, min(start + 32, len(others))):
                total = 0.0
                for index in range(rows.shape[1]):
                    total += rows[row, index] * others[other, index]
                products[row, other] = total
    return products


@contextmanager
def solving_repeatably() -> Iterator[None]:
    """Run a solver on one BLAS thread, and alone: that limit, and LIBLINEAR's random numbers, are global."""
    with _SOLVING, _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 (SciPy has a BLAS of its own, which must be loaded to be found.)

    return ThreadpoolController()
