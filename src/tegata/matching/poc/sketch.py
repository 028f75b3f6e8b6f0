"""Sketches: templates cut down to a few hundred bytes, which a search ranks before it scores any in full.

A sketch is the coarse level in small: fewer and larger blocks, and of their spectra only the signs.
A correlation is then a count of differing bits, which is made for hundreds of sketches at once.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import measure_tightness, square
from tegata.matching.poc.mirroring import choose_ways
from tegata.matching.poc.parameters import POC, SKETCH, Pass
from tegata.matching.poc.spectra import Basis, describe, lowest_frequencies, make_basis
from tegata.matching.poc.sweep import BITS, MOVE_DIGITS, NO_PLANE, POINTS, Plan, sweep

_PACKING = 7  # Element e of a spectrum is bit e ^ 7 of its words, as `packbits` fills each byte from the top.


class _Grid(NamedTuple):
    """The top left of a sketch's blocks in the padded coarse texture, and that of every block there."""

    corners: Integers
    places: Integers
    basis: Basis


def make_sketch(texture: NDArray[np.int8], leaning: NDArray[np.int8]) -> NDArray[np.uint8]:
    """Give the signs of a padded coarse texture's blocks, followed by its leaning."""
    grid = _make_grid()
    signs = describe(texture.astype(np.int16), grid.corners, grid.basis) > 0
    return np.concatenate([np.packbits(signs), leaning.view(np.uint8)])


def score_sketches(
    texture: NDArray[np.int8], leaning: NDArray[np.int8], sketches: NDArray[np.uint8]
) -> Floats:
    """Tell how like a probe each sketch is, in the better of the ways that it may lie.

    Of many sketches, all get 0 but those that a quick pass ranks high.
    """
    grid, sketches = _make_grid(), np.require(sketches, requirements=["C", "W"])
    spectra = describe(texture.astype(np.int16, order="C"), grid.places, grid.basis)
    views = np.flatnonzero(np.column_stack([*choose_ways(leaning.copy(), sketches.view(np.int8))]))
    if len(views) > 2 * (kept := max(SKETCH.least_kept, int(SKETCH.kept * len(views)))):
        rough = score_views(spectra, sketches, views, SKETCH.quick)
        views = views[rough >= np.partition(rough, -kept)[-kept]]
    scores = np.zeros(len(sketches), np.float32)
    np.maximum.at(scores, views // 2, score_views(spectra, sketches, views, SKETCH.thorough))
    return scores


def score_views(
    spectra: NDArray[np.int16], sketches: NDArray[np.uint8], views: Integers, how: Pass
) -> Floats:
    """Make one pass, given the probe's spectrum at every place.

    Args:
        views: Twice the row of a sketch, plus 1 if that is to be mirrored.
    """
    ranked = _rank_bits(spectra, _make_gains(how.damping))
    ranked.sort(axis=1)
    return sweep(
        sketches.view(np.int32), views, ranked[:, -how.bits_heeded :].astype(np.uint8), _make_plan(how)
    )


@kernel
def _rank_bits(spectra: NDArray[np.int16], gains: NDArray[np.int32]) -> NDArray[np.int32]:
    """Give each element's strength, above a byte for the plane that tells which sketches differ from it."""
    ranked = np.empty(spectra.shape, np.int32)
    for place in range(len(spectra)):
        for element in range(BITS):
            value = np.int32(spectra[place, element])
            plane = (element ^ _PACKING) + BITS * (value > 0) if value else NO_PLANE
            ranked[place, element] = (abs(value) * gains[element] - element) << 8 | plane
    return ranked


@cache
def _make_gains(damping: float) -> NDArray[np.int32]:
    gains = np.exp(-damping * (lowest_frequencies(SKETCH.level) ** 2).sum(axis=1))
    return np.tile(2**14 * gains, 2).astype(np.int32)


@cache
def _make_grid() -> _Grid:
    last = POC.coarse.side + 2 * POC.overhang - SKETCH.level.block
    corners = square(np.rint(np.linspace(SKETCH.inset, last - SKETCH.inset, SKETCH.grid)))
    return _Grid(corners, square(np.arange(last + 1))[:, ::-1].copy(), make_basis(SKETCH.level))


@cache
def _make_plan(how: Pass) -> Plan:
    grid, tightness = _make_grid(), np.triu(measure_tightness(SKETCH.grid))
    links = np.argwhere(tightness).astype(np.uintp, order="C")
    moves = grid.places - grid.corners[:, None]
    tried = (moves @ [1, how.lattice[0]] % how.lattice[1] == 0) & ((moves**2).sum(axis=2) <= POC.reach**2)
    points, places = map(np.copy, np.nonzero(tried))
    packed = (moves[tried] + POC.reach) @ [2**MOVE_DIGITS, 1]
    changed = packed ^ np.roll(packed, 1) * (points == np.roll(points, 1))
    starts, weights = (
        np.searchsorted(points, np.arange(POINTS + 1)),
        tightness[tightness > 0] / SKETCH.slack**2,
    )
    lists = [
        np.flatnonzero(each >> digit & 1)
        for each in np.split(changed, starts[1:-1])
        for digit in range(2 * MOVE_DIGITS)
    ]
    changes = np.concatenate(lists), np.cumsum([0, *map(len, lists)])
    return Plan(starts, places, *changes, *_mirror_bits(), links, weights, how.floor)


def _mirror_bits() -> tuple[Integers, Integers]:
    """A mirror turns each wave into another of the basis, or into the conjugate of one."""
    waves, order = lowest_frequencies(SKETCH.level), np.arange(BITS) ^ _PACKING
    same, conjugate = (np.isclose(waves[:, None] * signs, waves).all(axis=2) for signs in ([-1, 1], [1, -1]))
    partners = (same | conjugate).argmax(axis=1)
    flips = np.r_[np.zeros(len(waves), bool), conjugate.any(axis=1)]
    return np.r_[partners, partners + len(waves)][order] ^ _PACKING, -flips[order].astype(np.int32)
