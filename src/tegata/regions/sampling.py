"""Read images at sets of points. Throughout this package a point is the complex number x + iy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Floats, Points


def grid(*, x: tuple[float, float, int], y: tuple[float, float, int]) -> Points:
    """Return (rows, columns) points, given the first, the last and the number of their x and y."""
    return np.asarray(np.linspace(*x) + 1j * np.linspace(*y)[:, None])


def within(image: NDArray[Any], points: Points) -> Flags:
    """Tell which points lie within an image."""
    height, width = image.shape[:2]
    return (points.real > 0) & (points.real < width - 1) & (points.imag > 0) & (points.imag < height - 1)


def sample(image: NDArray[Any], points: Points) -> NDArray[Any]:
    """Return the values of an image at the pixels nearest to some points."""
    rows, columns = np.rint(points.imag).astype(int), np.rint(points.real).astype(int)
    places = np.ravel_multi_index((rows, columns), image.shape[:2], mode="clip")
    return np.asarray(image.reshape(-1, *image.shape[2:]).take(places, axis=0))


def quantile(values: NDArray[Any], share: float) -> float:
    """Like `np.quantile` without interpolation, and far quicker on small arrays."""
    rank = int(share * values.size)
    return float(np.partition(values, rank, axis=None)[rank])


def coordinates(points: Points) -> Floats:
    """Return the (..., 2) x and y of some points."""
    return np.stack([points.real, points.imag], axis=-1)
