"""Sketches: templates cut down to a few hundred bytes, which a search ranks before it scores any in full.

A sketch is the coarse level in small: fewer and larger blocks, and of their spectra only the signs.
A correlation is then a count of differing bits.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import link_neighbours, square
from tegata.matching.poc.parameters import POC, SKETCH
from tegata.matching.poc.spectra import Basis, describe, make_basis
from tegata.matching.vectors.lanes import (
    WIDTH,
    add,
    both,
    count_bits,
    differ,
    load,
    minimum,
    shift_left,
    spread,
    store,
)

_POINTS = SKETCH.grid**2
_WORDS = 2 * SKETCH.level.frequencies // 32
_BITS_HEEDED, _FLOOR, _SLACK = SKETCH.bits_heeded, SKETCH.floor, SKETCH.slack

SKETCH_BYTES = 4 * _POINTS * _WORDS


class _Grid(NamedTuple):
    """Where the blocks of a sketch lie, and where each is looked for.

    Attributes:
        corners: (points, 2) the top left of a sketch's blocks in the padded coarse texture.
        places: (places, 2) the top left of every block there.
        in_reach: (points, places) where each point is looked for.
        moves: (points, places) the displacement to there, plus the reach, as a byte for x and one for y.
        links, tightness: As in `Layout`.
    """

    corners: Integers
    places: Integers
    in_reach: Flags
    moves: Integers
    links: Integers
    tightness: Floats
    basis: Basis


@cache
def _make_grid() -> _Grid:
    last = POC.coarse.side + 2 * POC.overhang - SKETCH.level.block
    corners = square(np.rint(np.linspace(SKETCH.inset, last - SKETCH.inset, SKETCH.grid)))
    places = square(np.arange(last + 1))
    moves = places - corners[:, None]
    chequered = moves.sum(axis=2) % 2 == 0  # peaks are wide enough for every other place to do
    in_reach = chequered & ((moves**2).sum(axis=2) <= POC.reach**2)
    packed = (moves + POC.reach) @ [256, 1]
    return _Grid(corners, places, in_reach, packed, *link_neighbours(SKETCH.grid), make_basis(SKETCH.level))


def make_sketch(texture: NDArray[np.int8]) -> NDArray[np.uint8]:
    """Give the (`SKETCH_BYTES`,) sketch of a padded coarse texture."""
    grid = _make_grid()
    return np.packbits(describe(texture.astype(np.int16), grid.corners, grid.basis) > 0)


def score_sketches(texture: NDArray[np.int8], sketches: NDArray[np.uint8], rows: Integers) -> Floats:
    """Tell how like a probe's padded coarse texture some rows are, which each begin with a sketch."""
    grid = _make_grid()
    spectra = describe(texture.astype(np.int16, order="C"), grid.places, grid.basis)
    points, places = np.nonzero(grid.in_reach & spectra.any(axis=1))
    words = np.packbits(np.hstack([spectra > 0, _strongest(spectra)]), axis=1).view(np.int32)
    trials = np.column_stack([words[places], grid.moves[points, places].astype(np.int32)])
    starts = np.searchsorted(points, np.arange(_POINTS + 1))
    sketch_words = np.ascontiguousarray(sketches).view(np.int32)
    return _score_lanes(sketch_words, rows, trials, starts, grid.links, grid.tightness)


def _strongest(spectra: NDArray[np.int16]) -> Flags:
    """Mark exactly `bits_heeded` elements of each spectrum, so that all places have the same chance."""
    length = spectra.shape[1]
    strengths = np.abs(spectra) * np.int32(length) + np.arange(length, dtype=np.int32)[::-1]  # no ties
    return np.asarray(strengths >= np.sort(strengths, axis=1)[:, -_BITS_HEEDED, None])


@kernel
def _score_lanes(
    sketches: NDArray[np.int32],
    rows: Integers,
    trials: NDArray[np.int32],
    starts: Integers,
    links: Integers,
    tightness: Floats,
) -> Floats:
    """Score `WIDTH` sketches at a time, one in each lane.

    Args:
        trials: (trials, 2 * words + 1) for each point at each place: the probe's signs there, which of
            them to heed, and the move.
        starts: (points + 1,) where each point's trials begin.
    """
    scores = np.zeros(len(rows) + WIDTH, np.float32)
    group = np.zeros((_POINTS * _WORDS, WIDTH), np.int32)
    found = np.empty((_POINTS, WIDTH), np.int32)
    peaks = np.empty((_POINTS, 3, WIDTH), np.float32)
    for first in range(0, len(rows), WIDTH):
        for lane, row in enumerate(rows[first : first + WIDTH]):
            for word in range(_POINTS * _WORDS):
                group[word, lane] = sketches[row, word]
        for point in range(_POINTS):
            store(found, point * WIDTH, _find_point(group, point, trials, starts))
        _read_peaks(found, peaks)
        _add_support(peaks, links, tightness, scores[first : first + WIDTH])
    return scores[: len(rows)]


@kernel
def _find_point(group: NDArray[np.int32], point: int, trials: NDArray[np.int32], starts: Integers) -> Any:
    """Give each lane's fewest differing bits, above the two bytes of the move that has them."""
    best = spread(_BITS_HEEDED << 16)
    for trial in range(np.uintp(starts[point]), np.uintp(starts[point + 1])):
        differing = spread(0)
        for word in range(_WORDS):
            signs = differ(load(group, (point * _WORDS + word) * WIDTH), spread(trials[trial, word]))
            differing = add(differing, count_bits(both(signs, spread(trials[trial, _WORDS + word]))))
        best = minimum(best, add(shift_left(differing, spread(16)), spread(trials[trial, 2 * _WORDS])))
    return best


@kernel
def _read_peaks(found: NDArray[np.int32], peaks: Floats) -> None:
    """Unpack into (points, 3, lanes): what the correlation has above the floor, and the move."""
    for point in range(_POINTS):
        for lane in range(found.shape[1]):
            best = found[point, lane]
            height = np.float32(1 - _FLOOR) - np.float32(2 / _BITS_HEEDED) * np.float32(best >> 16)
            peaks[point, 0, lane] = max(height, np.float32(0))
            peaks[point, 1, lane], peaks[point, 2, lane] = (best >> 8) & 255, best & 255


@kernel
def _add_support(peaks: Floats, links: Integers, tightness: Floats, scores: Floats) -> None:
    """Add up what `find_support` would give, for all lanes at once."""
    for link in range(len(links)):
        a, b = peaks[links[link, 0]], peaks[links[link, 1]]
        weight = tightness[link] * np.float32(1 / _SLACK**2)
        for lane in range(len(scores)):
            gap = (a[1, lane] - b[1, lane]) ** 2 + (a[2, lane] - b[2, lane]) ** 2
            likeness = max(np.float32(1) - gap * weight, np.float32(0))
            scores[lane] += a[0, lane] * b[0, lane] * likeness * likeness
