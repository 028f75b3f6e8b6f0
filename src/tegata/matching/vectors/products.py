"""The matrix product that both palm matchers spend their time in, alone and fused with its argmax.

Descriptors are small integers, so every product is exact, whatever the batch, thread or processor.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.vectors.lanes import (
    WIDTH,
    add,
    load,
    maximum,
    minimum,
    pair_products,
    shift_left,
    spread,
    store,
    top_two,
)

INDEX_BITS = 12
"""A result holds its candidate's index in this many low bits, and the similarity above them."""

LOWEST = -(2 ** (31 - INDEX_BITS))
"""Similarities must lie strictly between this and its negative."""


class Candidates(NamedTuple):
    """Descriptors laid out for the search, in groups of `WIDTH`.

    Attributes:
        pairs: (groups, length / 2, WIDTH) two int16 elements of a descriptor in each int32.
        offsets: (groups * WIDTH,) added to each candidate's products; `LOWEST` for the padding.
    """

    pairs: NDArray[np.int32]
    offsets: NDArray[np.int32]


def as_pairs(descriptors: Floats | Integers) -> NDArray[np.int32]:
    """Pack (..., length) descriptors, of even length, as (..., length / 2) pairs of int16."""
    return np.ascontiguousarray(descriptors, np.int16).view(np.int32)


def lay_out_all(descriptors: Floats | Integers, offsets: Integers | int = 0) -> Candidates:
    """Make candidates of (candidates, length) whole numbers."""
    count = len(descriptors)
    return lay_out(as_pairs(descriptors), np.arange(count), np.full(count, offsets, np.int32))


@kernel
def lay_out(pairs: NDArray[np.int32], chosen: Integers, offsets: NDArray[np.int32]) -> Candidates:
    """Make candidates of the `chosen` rows of `pairs` and `offsets`: at most 2 ** `INDEX_BITS` of them."""
    groups = (len(chosen) + WIDTH - 1) // WIDTH
    grouped = np.zeros((groups, pairs.shape[1], WIDTH), np.int32)
    padded = np.empty(groups * WIDTH, np.int32)
    padded[:] = LOWEST
    for index, row in enumerate(chosen):
        padded[index] = offsets[row]
        for pair in range(pairs.shape[1]):
            grouped[index // WIDTH, pair, index % WIDTH] = pairs[row, pair]
    return Candidates(grouped, padded)


@kernel
def find_nearest(queries: NDArray[np.int32], candidates: Candidates) -> NDArray[np.int32]:
    """Find the two candidates of highest similarity (dot product plus offset) to each query.

    Args:
        queries: (queries, length / 2) from `as_pairs`.

    Returns:
        (queries, 2) the best and the runner-up, to be read with `index_of` and `similarity_of`. Of
        equally similar candidates, the last wins.
    """
    found = np.empty((len(queries), 2), np.int32)
    indices = np.arange(len(candidates.offsets), dtype=np.int32)
    for first in range(0, len(queries), 4):
        rows = _four_rows(first, len(queries))
        a = b = c = d = (spread(LOWEST << INDEX_BITS), spread(LOWEST << INDEX_BITS))
        for start in range(0, len(indices), WIDTH):
            sums, index = _multiply_group(queries, rows, candidates, start), load(indices, start)
            a, b = _rank(a, sums[0], index), _rank(b, sums[1], index)
            c, d = _rank(c, sums[2], index), _rank(d, sums[3], index)
        for row, top in zip(rows, (a, b, c, d)):  # noqa: B905 (Numba has no `strict`)
            found[row, 0], found[row, 1] = top_two(top[0], top[1])
    return found


@kernel
def multiply(queries: NDArray[np.int32], candidates: Candidates) -> NDArray[np.int32]:
    """Give every similarity, as (queries, candidates and padding)."""
    width = len(candidates.offsets)
    similarities = np.empty((len(queries), width), np.int32)
    for first in range(0, len(queries), 4):
        rows = _four_rows(first, len(queries))
        for start in range(0, width, WIDTH):
            sums = _multiply_group(queries, rows, candidates, start)
            for each in range(4):
                store(similarities, np.intp(rows[each]) * width + start, sums[each])
    return similarities


@kernel
def _four_rows(first: int, count: int) -> Any:
    """Four queries at a time share each load and keep the multipliers busy. The last one pads the rest."""
    last = count - 1
    return (
        np.uintp(first),
        np.uintp(min(first + 1, last)),
        np.uintp(min(first + 2, last)),
        np.uintp(min(first + 3, last)),
    )


@kernel
def _multiply_group(queries: NDArray[np.int32], rows: Any, candidates: Candidates, start: int) -> Any:
    length = queries.shape[1]
    a = b = c = d = load(candidates.offsets, start)
    for pair in range(length):
        lanes = load(candidates.pairs, start * length + pair * WIDTH)
        a = add(a, pair_products(lanes, spread(queries[rows[0], pair])))
        b = add(b, pair_products(lanes, spread(queries[rows[1], pair])))
        c = add(c, pair_products(lanes, spread(queries[rows[2], pair])))
        d = add(d, pair_products(lanes, spread(queries[rows[3], pair])))
    return a, b, c, d


@kernel
def _rank(top: Any, similarities: Any, indices: Any) -> Any:
    """Let new similarities compete with each lane's best and runner-up."""
    entries = add(shift_left(similarities, spread(INDEX_BITS)), indices)
    return maximum(top[0], entries), maximum(top[1], minimum(top[0], entries))


@kernel
def index_of(found: int) -> int:
    return found & (2**INDEX_BITS - 1)


@kernel
def similarity_of(found: int) -> int:
    return found >> INDEX_BITS
