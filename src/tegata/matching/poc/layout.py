"""Where the blocks lie at each level, and the tables that follow from the parameters."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats, Integers
from tegata.matching.poc.parameters import AGREEMENT, POC
from tegata.matching.poc.spectra import Basis, Lags, make_basis, make_bearings, make_lags

FINE_MARGIN = 2
"""Blank pixels round the fine texture, so that every block that the search can pick lies inside."""


class Layout(NamedTuple):
    """What is the same for all templates, worked out once for the kernels.

    Attributes:
        centres: (points, 2) the reference points as (x, y), in fractions of the region's side.
        coarse_corners: (points, 2) the top left of their blocks in the padded coarse texture.
        fine_corners: The same in the padded fine texture.
        places: (places, 2) the top left of every block of the padded coarse texture.
        in_reach: (points, places) where each point is looked for.
        links: (links, 2) the pairs of points that are neighbours, also diagonally.
        tightness: (links,) one over their distance in grid steps.
        lags: Those that locate a point round its coarse guess.
        bending_lags: Those that locate it round the pose.
    """

    centres: Floats
    coarse_corners: Integers
    fine_corners: Integers
    places: Integers
    in_reach: Integers
    links: Integers
    tightness: Floats
    coarse_basis: Basis
    fine_basis: Basis
    lags: Lags
    bending_lags: Lags
    bearings: Floats


@cache
def make_layout() -> Layout:
    last = POC.coarse.side + 2 * POC.overhang - POC.coarse.block
    corners, places = square(np.rint(np.linspace(0, last, POC.grid))), square(np.arange(last + 1))
    centres = corners - POC.overhang + POC.coarse.block // 2
    links, tightness = link_neighbours(POC.grid)
    shifts = np.abs(places - corners[:, None])
    return Layout(
        centres=(centres / POC.coarse.side).astype(np.float32),
        coarse_corners=corners,
        fine_corners=2 * centres - POC.fine.block // 2 + FINE_MARGIN,
        places=places,
        in_reach=((shifts**2).sum(axis=2) <= POC.reach**2) | (shifts.max(axis=2) <= POC.corner_reach),
        links=links,
        tightness=tightness,
        coarse_basis=make_basis(POC.coarse),
        fine_basis=make_basis(POC.fine),
        lags=make_lags(POC.fine, POC.lag_reach, POC.lag_step),
        bending_lags=make_lags(POC.fine, AGREEMENT.bending, AGREEMENT.bending_step),
        bearings=make_bearings(POC.fine),
    )


def link_neighbours(grid: int) -> tuple[Integers, Floats]:
    """Give the `links` and `tightness` of a grid with so many points along each side."""
    steps = square(np.arange(grid))
    distances = np.linalg.norm(steps - steps[:, None], axis=2)
    linked = np.triu(distances < 2, 1)
    return np.argwhere(linked).astype(np.uintp, order="C"), (1 / distances[linked]).astype(np.float32)


def square(steps: Floats | Integers) -> Integers:
    """Give every (x, y) of these steps, row by row."""
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2).astype(np.intp)
