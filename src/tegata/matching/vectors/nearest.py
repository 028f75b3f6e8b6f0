"""The search for the most similar descriptors, in which both palm matchers spend their time.

Descriptors are bytes and similarities have 16 bits, so each half lane of a vector serves a query of its own.
The results are exact, whatever the batch, thread or processor.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Integers
from tegata._support.compiling import kernel
from tegata.matching.vectors.lanes import (
    WIDTH,
    add_halves,
    byte_products,
    load,
    rank_halves,
    spread,
    spread_from,
    store,
)

LARGEST = 64
"""No element of a candidate may be larger than this, so that two products fit 16 bits."""

LOWEST = -(2**15)
"""Similarities must lie strictly between this and its negative."""

_QUERIES = 2 * WIDTH  # in a vector
_SHUFFLES = _QUERIES.bit_length() - 1
_RAISE = np.full(8, 128, np.uint8).view(np.int64).item()  # flips the sign of eight bytes
_TWICE = 0x10001  # puts 16 bits into both halves of a lane


class Shortlists(NamedTuple):
    """Which candidates each set of queries is compared with.

    Attributes:
        members: Of one list after another. Each is filled to a multiple of four, with one past the last.
        bounds: (sets + 1,) where each list begins.
    """

    members: Integers
    bounds: Integers

    @classmethod
    def of(cls, chosen: Flags) -> "Shortlists":
        """Make them from (sets, candidates)."""
        filling = np.arange(3) < -chosen.sum(axis=1, keepdims=True) % 4
        sets, members = np.nonzero(np.hstack([chosen, filling]))
        return cls(np.minimum(members, chosen.shape[1]), np.searchsorted(sets, np.arange(len(chosen) + 1)))


class Nearest(NamedTuple):
    """Each query's highest similarity, the next, and the first candidate with the highest: (rows, sets)."""

    best: NDArray[np.int16]
    runner_up: NDArray[np.int16]
    candidate: NDArray[np.int16]


class Queries(NamedTuple):
    """(sets, groups, length / 2 * queries) pairs of bytes, raised by 128, and how many rows count."""

    pairs: NDArray[np.uint16]
    rows: int

    @classmethod
    def of(cls, descriptors: NDArray[np.int8], rows: Integers) -> "Queries":
        """Take some rows of contiguous (rows, sets, length) descriptors, whose length is a multiple of 8."""
        filled = np.append(rows, np.zeros(-len(rows) % _QUERIES, np.intp)).reshape(-1, _QUERIES)
        return cls(_lay_out(descriptors.view(np.int64), filled), len(rows))


def find_nearest(
    queries: Queries, candidates: NDArray[np.int8], lists: Shortlists, offsets: Integers | int = 0
) -> Nearest:
    """Search (candidates, length). A similarity is the dot product plus the candidate's offset."""
    words = np.zeros((len(candidates) + 1, candidates.shape[1] // 2 + 1), np.uint32)
    words[:-1, 1:] = candidates.view(np.uint16)
    raised = 128 * np.einsum("ij->i", candidates, dtype=np.int32)
    words[:, 0] = np.append(offsets - raised, LOWEST).astype(np.uint16)
    found = _scan(queries.pairs, words * np.uint32(_TWICE), *lists).view(np.int16)
    return Nearest(*found[..., : queries.rows].swapaxes(1, 2))


@kernel
def _lay_out(words: NDArray[np.int64], rows: Integers) -> NDArray[np.uint16]:
    _, sets, length = words.shape
    size, half = 4 * _QUERIES * length, np.uintp(2 * _QUERIES * length)
    grouped, spare = np.empty((sets, len(rows), size), np.uint16), np.empty(size, np.uint16)
    for group in range(len(rows)):
        for each in range(sets):
            source, target = (spare, grouped[each, group]) if _SHUFFLES % 2 else (grouped[each, group], spare)
            block = source.view(np.int64)
            for query in range(_QUERIES):
                row = np.uintp(rows[group, query])
                for word in range(length):
                    block[np.uintp(query * length + word)] = words[row, each, word] ^ _RAISE
            # Interleaving the two halves so often transposes the block, and vectorises.
            for _ in range(_SHUFFLES):
                for at in range(half):
                    target[at + at], target[at + at + np.uintp(1)] = source[at], source[half + at]
                source, target = target, source
    return grouped


@kernel
def _scan(
    queries: NDArray[np.uint16], candidates: NDArray[np.uint32], members: Integers, bounds: Integers
) -> NDArray[np.int32]:
    """Give (3, sets, rows). A candidate is its offset and its pairs of bytes, each twice in a word."""
    sets, groups, length = len(queries), queries.shape[1], candidates.shape[1] - 1
    found = np.empty((3, sets, groups * WIDTH), np.int32)
    for part in range(sets * groups):
        top = spread(-LOWEST * _TWICE), spread(-LOWEST * _TWICE), spread(0)  # the same 16 bits
        # Four candidates at a time share each load and keep the multipliers busy.
        for at in range(bounds[part // groups], bounds[part // groups + 1], 4):
            i, j, k, m = members[at], members[at + 1], members[at + 2], members[at + 3]
            a, b = spread_from(candidates, i * (length + 1)), spread_from(candidates, j * (length + 1))
            c, d = spread_from(candidates, k * (length + 1)), spread_from(candidates, m * (length + 1))
            for pair in range(length):
                lanes = load(queries, (part * length + pair) * _QUERIES)
                a = add_halves(a, byte_products(lanes, spread_from(candidates, i * (length + 1) + pair + 1)))
                b = add_halves(b, byte_products(lanes, spread_from(candidates, j * (length + 1) + pair + 1)))
                c = add_halves(c, byte_products(lanes, spread_from(candidates, k * (length + 1) + pair + 1)))
                d = add_halves(d, byte_products(lanes, spread_from(candidates, m * (length + 1) + pair + 1)))
            top = rank_halves(rank_halves(top, a, spread(i * _TWICE)), b, spread(j * _TWICE))
            top = rank_halves(rank_halves(top, c, spread(k * _TWICE)), d, spread(m * _TWICE))
        for rank in range(3):
            store(found, (rank * sets * groups + part) * WIDTH, top[rank])
    return found
