"""Where the blocks lie at each level, and the tables that follow from the parameters."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers, Points
from tegata.matching.poc.parameters import COARSELY, FINELY, POC, Comparison, Level
from tegata.matching.poc.spectra import Basis, Lags, make_basis, make_bearings, make_lags
from tegata.matching.vectors.nearest import Shortlists

FINE_MARGIN = 2
"""Blank pixels round the fine texture, so that every block that the search can pick lies inside."""

NEIGHBOURS = tuple(y * POC.grid + x for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y)
"""How far on in the grid's points each neighbour of a point comes."""


class Closely(NamedTuple):
    """One level, and how its blocks are compared once a pose is undone.

    Attributes:
        name: That which its parts of a template begin with.
        side: Of its texture, without the padding.
        corners: (points, 2) the top left of the grid's blocks in the padded texture.
        lags: Those that locate a block round the pose.
        floor, slack: As in `Comparison`.
    """

    name: str
    side: int
    corners: Integers
    basis: Basis
    lags: Lags
    bearings: Floats
    floor: float
    slack: float


class Layout(NamedTuple):
    """What is the same for all templates, worked out once.

    Attributes:
        points: (points,) the reference points as x + iy, in fractions of the side from the region's centre.
        terms: (points, 6) from `make_terms`.
        places: (places, 2) the top left of every block of the padded coarse texture.
        spots: (places,) the same as x + iy.
        homes: (points,) the place of each point's own block.
        in_reach: The places where each point is looked for.
        tightness: (`NEIGHBOURS`, points) that of each point's link to each, or 0 at the edge of the grid.
        lags: Those that locate a point round its coarse guess.
    """

    points: Points
    terms: NDArray[np.complex128]
    places: Integers
    spots: Points
    homes: Integers
    in_reach: Shortlists
    tightness: Floats
    lags: Lags
    coarse: Closely
    fine: Closely


@cache
def make_layout() -> Layout:
    last = POC.coarse.side + 2 * POC.overhang - POC.coarse.block
    corners, places = square(np.rint(np.linspace(0, last, POC.grid))), square(np.arange(last + 1))
    centres = corners - POC.overhang + POC.coarse.block // 2
    spots, homes = (
        places.astype(np.float32).view(np.complex64)[:, 0],
        corners[:, 0] + (last + 1) * corners[:, 1],
    )
    shifts = spots - spots[homes, None]
    in_square = (np.abs(shifts.real) <= POC.corner_reach) & (np.abs(shifts.imag) <= POC.corner_reach)
    z = (centres / POC.coarse.side - 0.5).view(np.complex128).ravel()
    return Layout(
        points=z.astype(np.complex64),
        terms=make_terms(z),
        places=places,
        spots=spots,
        homes=homes,
        in_reach=Shortlists.of(in_square | (np.abs(shifts) <= POC.reach)),
        tightness=np.array([_link(step) for step in NEIGHBOURS], np.float32),
        lags=make_lags(POC.fine, POC.lag_reach, POC.lag_step),
        coarse=_closely("coarse", POC.coarse, corners, COARSELY),
        fine=_closely("fine", POC.fine, 2 * centres - POC.fine.block // 2 + FINE_MARGIN, FINELY),
    )


def make_terms(z: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Give 1, z, z*, z z, z z* and z* z* of each point, for its conjugate z*."""
    return np.column_stack([z**0, z, z.conj(), z * z, z * z.conj(), z.conj() ** 2])


def _closely(name: str, level: Level, corners: Integers, how: Comparison) -> Closely:
    lags = make_lags(level, how.reach, how.step)
    return Closely(
        name, level.side, corners, make_basis(level), lags, make_bearings(level), how.floor, how.slack
    )


def _link(step: int) -> Floats:
    tightness = measure_tightness(POC.grid)
    return np.pad(tightness.diagonal(step), (max(-step, 0), max(step, 0)))


def measure_tightness(grid: int) -> Floats:
    """Give (points, points): one over the distance in grid steps of neighbours, also diagonal ones, or 0."""
    steps = square(np.arange(grid))
    distances = np.linalg.norm(steps - steps[:, None], axis=2)
    return ((distances < 2) / np.where(distances, distances, np.inf)).astype(np.float32)


def square(steps: Floats | Integers) -> Integers:
    """Give every (x, y) of these steps, row by row."""
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2).astype(np.intp)
