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


class Closely(NamedTuple):
    """One level, and how its blocks are compared once a pose is undone.

    Attributes:
        side: Of its texture, without the padding.
        corners: (points, 2) the top left of the grid's blocks in the padded texture.
        lags: Those that locate a block round the pose.
        floor, slack: As in `Comparison`.
    """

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
        terms: (points, 6) 1, z, z*, z z, z z* and z* z* of each, for its conjugate z*.
        places: (places, 2) the top left of every block of the padded coarse texture.
        shifts: (points, places) the x + iy in coarse pixels from each point's own block to each place.
        in_reach: The places where each point is looked for.
        links: (links, 2) the pairs of points that are neighbours, also diagonally.
        tightness: (links,) one over their distance in grid steps.
        lags: Those that locate a point round its coarse guess.
    """

    points: Points
    terms: NDArray[np.complex128]
    places: Integers
    shifts: Points
    in_reach: Shortlists
    links: Integers
    tightness: Floats
    lags: Lags
    coarse: Closely
    fine: Closely


@cache
def make_layout() -> Layout:
    last = POC.coarse.side + 2 * POC.overhang - POC.coarse.block
    corners, places = square(np.rint(np.linspace(0, last, POC.grid))), square(np.arange(last + 1))
    centres = corners - POC.overhang + POC.coarse.block // 2
    links, tightness = link_neighbours(POC.grid)
    steps = (places - corners[:, None]).astype(np.float32)
    shifts = steps.view(np.complex64)[..., 0]
    in_square = (np.abs(shifts.real) <= POC.corner_reach) & (np.abs(shifts.imag) <= POC.corner_reach)
    z = (centres / POC.coarse.side - 0.5).view(np.complex128).ravel()
    return Layout(
        points=z.astype(np.complex64),
        terms=np.column_stack([z**0, z, z.conj(), z * z, z * z.conj(), z.conj() ** 2]),
        places=places,
        shifts=shifts,
        in_reach=Shortlists.of(in_square | (np.abs(shifts) <= POC.reach)),
        links=links,
        tightness=tightness,
        lags=make_lags(POC.fine, POC.lag_reach, POC.lag_step),
        coarse=_closely(POC.coarse, corners, COARSELY),
        fine=_closely(POC.fine, 2 * centres - POC.fine.block // 2 + FINE_MARGIN, FINELY),
    )


def _closely(level: Level, corners: Integers, how: Comparison) -> Closely:
    lags = make_lags(level, how.reach, how.step)
    return Closely(level.side, corners, make_basis(level), lags, make_bearings(level), how.floor, how.slack)


def link_neighbours(grid: int) -> tuple[Integers, Floats]:
    """Give the `links` and `tightness` of a grid with so many points along each side."""
    steps = square(np.arange(grid))
    distances = np.linalg.norm(steps - steps[:, None], axis=2)
    linked = np.triu(distances < 2, 1)
    return np.argwhere(linked).astype(np.uintp, order="C"), (1 / distances[linked]).astype(np.float32)


def square(steps: Floats | Integers) -> Integers:
    """Give every (x, y) of these steps, row by row."""
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2).astype(np.intp)
