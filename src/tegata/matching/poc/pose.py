"""The smooth map from a reference to a probe: fitting it to peaks, and undoing it.

Points are complex numbers, in fractions of the region's side and counted from its centre. A pose moves the
point z by a polynomial of the second degree in z and its conjugate, which follows a tilted or cupped palm.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import TERMS, Layout
from tegata.matching.poc.parameters import POC, POSE

Points: TypeAlias = NDArray[np.complex128]

Pose: TypeAlias = NDArray[np.complex128]
"""The factors of `Layout.terms`: a shift, a twist that turns and scales, a shear, and three bends."""

_COARSE_SIDE = POC.coarse.side


@kernel
def grow_pose(peaks: Floats, support: Floats, layout: Layout) -> Pose:
    """Grow a flat pose from the best supported coarse point, by fits that weigh outliers ever less."""
    points, seed, weights = layout.points, support.argmax(), np.empty_like(support)
    pose = np.zeros(TERMS, np.complex128)
    moves = read_moves(peaks, _COARSE_SIDE, pose, layout)
    pose[0], unknown_twist = moves[seed], POSE.largest_twist
    for tolerance in POSE.tolerances:
        for each in range(len(points)):
            allowed = tolerance + unknown_twist * np.sqrt(squared(points[each] - points[seed]))
            miss = squared(move(pose, points[each]) - moves[each]) / allowed**2
            weights[each] = support[each] * max(1 - miss, 0) ** 2
        pose, unknown_twist = fit_pose(moves, weights, POSE.flat, layout), 0.0
    return pose


@kernel
def read_moves(peaks: Floats, side: int, undone: Pose, layout: Layout) -> Points:
    """Give each grid point's whole move, from peaks that were found after a pose was undone."""
    moves = np.empty_like(layout.points)
    for each, point in enumerate(layout.points):
        rest = complex(peaks[1, each] / side, peaks[2, each] / side)
        moves[each] = rest + move(undone, point + rest)
    return moves


@kernel
def fit_pose(moves: Points, weights: Floats, priors: tuple[float, ...], layout: Layout) -> Pose:
    """Fit the grid's moves by weighted least squares, with a prior that pulls each term towards zero."""
    system, total = np.zeros((TERMS, TERMS + 1), np.complex128), weights.sum() + 1e-9
    for each, terms in enumerate(layout.terms):
        for row in range(TERMS if weights[each] > 0 else 0):
            weighted = complex(terms[row].real * weights[each], -terms[row].imag * weights[each])
            system[row, TERMS] += weighted * moves[each]
            for column in range(row, TERMS):
                system[row, column] += weighted * terms[column]
    for row in range(TERMS):  # The system is Hermitian, so its upper half is enough for the elimination.
        system[row, row] += (priors[row] + 1e-9) * total
        for below in range(row + 1, TERMS):
            factor = system[row, below].conjugate() * (1 / system[row, row].real)
            for column in range(below, TERMS + 1):
                system[below, column] -= factor * system[row, column]
    pose = np.empty(TERMS, np.complex128)
    for row in range(TERMS - 1, -1, -1):
        for column in range(row + 1, TERMS):
            system[row, TERMS] -= system[row, column] * pose[column]
        pose[row] = system[row, TERMS] * (1 / system[row, row].real)
    return pose


@kernel
def undo_pose(texture: NDArray[np.int16], side: int, pose: Pose) -> NDArray[np.int16]:
    """Resample a probe's texture, which was `side` wide before its padding, to lie as the reference does."""
    size, flat, warped = len(texture), texture.reshape(-1), np.zeros_like(texture)
    # Positions are in 1/65536 of a pixel, and the weights of the four pixels round them in 1/256.
    bend = 2 * (pose[3] + pose[4] + pose[5]) * (65536 / side)
    bend_x, bend_y = int(bend.real), int(bend.imag)
    for row in range(size):
        first = complex((1 - size) / 2 / side, (row + (1 - size) / 2) / side)
        start = (1j * row + move(pose, first) * side) * 65536
        step = (1 + move(pose, first + 1 / side) * side + 1j * row) * 65536 - start
        x, y, step_x, step_y = int(start.real), int(start.imag), int(step.real), int(step.imag)
        for column in range(size):
            if np.uintp(x >> 16) < np.uintp(size - 1) and np.uintp(y >> 16) < np.uintp(size - 1):
                at, u, v = (y >> 16) * size + (x >> 16), (x >> 8) & 255, (y >> 8) & 255
                upper = flat[np.uintp(at)] * (256 - u) + flat[np.uintp(at + 1)] * u
                lower = flat[np.uintp(at + size)] * (256 - u) + flat[np.uintp(at + size + 1)] * u
                warped[row, column] = (upper * (256 - v) + lower * v + 32768) >> 16
            x, y, step_x, step_y = x + step_x, y + step_y, step_x + bend_x, step_y + bend_y
    return warped


@kernel
def move(pose: Pose, point: complex) -> complex:
    twin = point.conjugate()
    return complex(
        pose[0] + point * (pose[1] + pose[3] * point + pose[4] * twin) + twin * (pose[2] + pose[5] * twin)
    )


@kernel
def squared(point: complex) -> float:
    return point.real**2 + point.imag**2
