"""The affine map from a reference to a probe: fitting it to coarse peaks, and undoing it.

Points are complex numbers, in fractions of the region's side and counted from its centre.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats
from tegata._support.compiling import kernel
from tegata.matching.poc.parameters import AGREEMENT, POC

_COARSE_SIDE, _FINE_SIDE = POC.coarse.side, POC.fine.side


class RelativePose(NamedTuple):
    """Moves the point z by shift + twist * z + shear * conj(z). The twist turns and scales."""

    shift: complex
    twist: complex
    shear: complex


@kernel
def fit_pose(peaks: Floats, support: Floats, centres: Floats) -> RelativePose:
    """Grow a pose from the best supported point, by least squares that weigh outliers ever less."""
    points, moves = np.empty(len(support), np.complex128), np.empty(len(support), np.complex128)
    for each in range(len(support)):
        points[each] = complex(centres[each, 0] - 0.5, centres[each, 1] - 0.5)
        moves[each] = complex(peaks[1, each] / _COARSE_SIDE, peaks[2, each] / _COARSE_SIDE)
    seed, weights = support.argmax(), np.empty(len(support))
    pose, unknown_twist = RelativePose(moves[seed], 0j, 0j), AGREEMENT.largest_twist
    for tolerance in AGREEMENT.pose_tolerances:
        for each in range(len(support)):
            allowed = tolerance + unknown_twist * np.sqrt(_squared(points[each] - points[seed]))
            miss = _squared(_move(pose, points[each]) - moves[each]) / allowed**2
            weights[each] = support[each] * max(1 - miss, 0) ** 2 + 1e-9
        pose, unknown_twist = _least_squares(points, moves, weights), 0.0
    return pose


@kernel
def _least_squares(
    points: NDArray[np.complex128], moves: NDArray[np.complex128], weights: Floats
) -> RelativePose:
    total, centre, mean = 0.0, 0j, 0j
    for each, weight in enumerate(weights):
        total, centre, mean = total + weight, centre + weight * points[each], mean + weight * moves[each]
    centre, mean = centre * (1 / total), mean * (1 / total)
    spread, skew, with_twist, with_shear = 0.0, 0j, 0j, 0j
    for each, weight in enumerate(weights):
        point, pull = points[each] - centre, weight * (moves[each] - mean)
        spread, skew = spread + weight * _squared(point), skew + weight * point * point
        with_twist, with_shear = with_twist + pull * point.conjugate(), with_shear + pull * point
    twist = with_twist * (1 / (spread + total * AGREEMENT.twist_prior))
    shear = (with_shear - twist * skew) * (1 / (spread + total * AGREEMENT.shear_prior))
    return RelativePose(mean - _move(RelativePose(0j, twist, shear), centre), twist, shear)


@kernel
def undo_pose(texture: NDArray[np.int16], pose: RelativePose) -> NDArray[np.int16]:
    """Resample a probe's padded fine texture so that it lies as the reference does."""
    size = len(texture)
    middle = complex(size - 1, size - 1) / 2
    # Positions are in 1/65536 of a pixel, and the weights of the four pixels round them in 1/256.
    origin = _move(pose, -middle / _FINE_SIDE) * _FINE_SIDE * 65536
    right, down = (1 + pose.twist + pose.shear) * 65536, 1j * (1 + pose.twist - pose.shear) * 65536
    step_x, step_y = int(right.real), int(right.imag)
    flat, warped = texture.reshape(-1), np.zeros_like(texture)
    for row in range(size):
        x, y = int((origin + row * down).real), int((origin + row * down).imag)
        for column in range(size):
            if np.uintp(x >> 16) < np.uintp(size - 1) and np.uintp(y >> 16) < np.uintp(size - 1):
                at, u, v = (y >> 16) * size + (x >> 16), (x >> 8) & 255, (y >> 8) & 255
                upper = flat[np.uintp(at)] * (256 - u) + flat[np.uintp(at + 1)] * u
                lower = flat[np.uintp(at + size)] * (256 - u) + flat[np.uintp(at + size + 1)] * u
                warped[row, column] = (upper * (256 - v) + lower * v + 32768) >> 16
            x, y = x + step_x, y + step_y
    return warped


@kernel
def _move(pose: RelativePose, point: complex) -> complex:
    return pose.shift + pose.twist * point + pose.shear * point.conjugate()


@kernel
def _squared(point: complex) -> float:
    return point.real**2 + point.imag**2
