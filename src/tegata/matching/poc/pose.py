"""The smooth map from a reference to a probe: fitting it to peaks, and undoing it.

Points are complex numbers, in fractions of the region's side and counted from its centre. A pose moves the
point z by a polynomial of the second degree in z and its conjugate, which follows a tilted or cupped palm.
Everything here takes many pairs at once, along the first axis.
"""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Points
from tegata.matching.poc.layout import make_layout, make_terms
from tegata.matching.poc.parameters import POSE
from tegata.matching.vectors.resampling import resample

Poses: TypeAlias = NDArray[np.complex64]
"""(pairs, 6) the factors of `Layout.terms`: a shift, a twist (turn and scale), a shear, and three bends."""


def grow_poses(moves: Points, support: Floats) -> Poses:
    """Grow a flat pose from the best supported point, by fits that weigh outliers ever less."""
    points, seeds = make_layout().points, support.argmax(axis=1, keepdims=True)
    expected = np.take_along_axis(moves, seeds, axis=1)
    unknown_twist = POSE.largest_twist * np.abs(points - points[seeds])
    for tolerance in POSE.tolerances:
        misses = np.square(np.abs(expected - moves) / (tolerance + unknown_twist))
        poses = fit_poses(moves, support * np.square(np.maximum(1 - misses, 0)), POSE.flat)
        expected, unknown_twist = move(poses, points), np.zeros((), np.float32)
    return poses


def read_moves(shifts: Points, side: int, undone: Poses) -> Points:
    """Give each grid point's whole move, from shifts in pixels that were found after a pose was undone."""
    rest = shifts * (1 / side)
    return rest + move(undone, make_layout().points + rest)


def fit_poses(moves: Points, weights: Floats, priors: tuple[float, ...]) -> Poses:
    """Fit the grid's moves by weighted least squares, with priors that pull the first terms towards zero."""
    products, conjugates = _tabulate(priors)
    count = len(priors)
    # Each pair has a product of its own, so that no rounding depends on the others.
    systems = (weights[:, None] @ products).view(complex).reshape(-1, count, count) + 1e-12 * np.eye(count)
    poses = np.zeros((len(moves), make_layout().terms.shape[1]), np.complex64)
    poses[:, :count] = np.linalg.solve(systems, conjugates @ (weights * moves)[..., None])[..., 0]
    return poses


@cache
def _tabulate(priors: tuple[float, ...]) -> tuple[Floats, Points]:
    """Give what a weight of 1 at each point adds to the normal equations, on the left and on the right."""
    terms = make_layout().terms[:, : len(priors)]
    products = terms.conj()[..., None] * terms[:, None] + np.diag(priors)
    return products.reshape(len(terms), -1).view(float), np.ascontiguousarray(terms.T.conj())


def move(poses: Poses, points: Points) -> Points:
    """Give the (pairs, points) moves of the same points, or of each pair's own."""
    shift, twist, shear, bend, bulge, twin_bend = poses.T[..., None]
    twins = points.conj()
    return shift + points * (twist + bend * points + bulge * twins) + twins * (shear + twin_bend * twins)


def undo_poses(textures: NDArray[np.int8], side: int, poses: Poses) -> NDArray[np.int16]:
    """Resample probes' textures, which were `side` wide before their padding, to lie as the references do."""
    mixing, unmoved = _tabulate_pixels(textures.shape[1], side)
    return resample(textures, (poses[:, None] @ mixing + unmoved).reshape(-1, 3, 3))


@cache
def _tabulate_pixels(padded: int, side: int) -> tuple[Points, Points]:
    """Give each term of a pose, and the map that moves nothing, as `resample` takes maps."""
    y, x = np.indices((3, 3)).reshape(2, -1)
    pixels, powers = x + 1j * y, x[:, None] ** x * y[:, None] ** y
    terms = make_terms((pixels - (1 + 1j) * (padded - 1) / 2) / side)
    maps = np.linalg.solve(powers, np.column_stack([terms * side, pixels])).T.astype(complex, order="C")
    return maps[:-1], maps[-1]
