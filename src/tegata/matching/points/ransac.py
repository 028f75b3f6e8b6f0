"""Outlier removal: keep the correspondences that one similarity transform explains."""

from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.points.correspondences import DX, DY, MATCHED, X, Y


class RansacParameters(NamedTuple):
    """Which transforms are tried, and what each explains.

    Attributes:
        tolerance: Pixels that an inlier may lie off the transform, as a palm bends.
        largest_twist: Of |scale * exp(i angle) - 1|: two regions of one palm differ by less.
        draws: How many transforms are tried at most, each through two matches.
    """

    tolerance: float = 6.0
    largest_twist: float = 0.5
    draws: int = 128


RANSAC = RansacParameters()

_DRAWS = np.modf(np.outer(np.arange(1, RANSAC.draws + 1), [0.7548776662, 0.5698402910]))[0]
"""The pairs of points to try, as fractions of their number: a fixed low-discrepancy sequence."""


@kernel
def remove_outliers(points: Floats, sizes: Integers) -> None:
    """Cut each pair of a `Batch` down to its inliers, in place. Transforms are drawn from matches."""
    for pair, size in enumerate(sizes):
        rows = points[pair]
        twist, shift = _best_transform(rows, size)
        sizes[pair] = 0
        for point in range(size):
            if _explains(twist, shift, rows, point):
                for row in range(len(rows)):
                    rows[row, sizes[pair]] = rows[row, point]
                sizes[pair] += 1
        rows[:, sizes[pair] :] = 0


@kernel
def _best_transform(rows: Floats, size: int) -> tuple[complex, complex]:
    """Find the complex twist and shift, displacement = twist * point + shift, with the most inliers."""
    matches = np.flatnonzero(rows[MATCHED, :size])
    best, most = (0j, 1e9 + 0j), 0  # explains nothing
    for draw in _DRAWS[: len(matches) ** 2]:
        a, b = matches[int(draw[0] * len(matches))], matches[int(draw[1] * len(matches))]
        span = complex(rows[X, a] - rows[X, b], rows[Y, a] - rows[Y, b])
        twist = complex(rows[DX, a] - rows[DX, b], rows[DY, a] - rows[DY, b]) / span if span else 0j
        if abs(twist) <= RANSAC.largest_twist:
            shift = complex(rows[DX, a], rows[DY, a]) - twist * complex(rows[X, a], rows[Y, a])
            inliers = 0
            for point in range(size):
                inliers += _explains(twist, shift, rows, point)
            if inliers > most:
                best, most = (twist, shift), inliers
    return best


@kernel
def _explains(twist: complex, shift: complex, rows: Floats, point: int) -> bool:
    miss = twist * complex(rows[X, point], rows[Y, point]) + shift - complex(rows[DX, point], rows[DY, point])
    return miss.real**2 + miss.imag**2 <= RANSAC.tolerance**2
