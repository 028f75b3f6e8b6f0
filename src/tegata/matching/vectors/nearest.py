"""The search for the most similar descriptors, in which both palm matchers spend their time.

Descriptors are bytes and similarities have 16 bits, and each lane of a vector serves a query of its own.
The results are exact, whatever the batch, thread or processor.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Integers
from tegata._support.compiling import kernel
from tegata.matching.vectors.lanes import (
    WIDTH,
    add,
    add_byte_products,
    differ,
    larger,
    load,
    load_registers,
    read_sums,
    smaller,
    spread,
    spread_from,
    store,
    sum_registers,
)
from tegata.matching.vectors.planes import REGISTER, make_planes, prefetch, turn_words

LARGEST = 64
"""No element of a candidate may be larger than this, so that two products fit 16 bits."""

LOWEST = -(2**15)
"""Similarities must lie strictly between this and its negative."""

FULL_LENGTH = 64
"""Of the descriptors by which finalists are chosen."""

_NUMBER = 0xFFFF  # the bits of a tag that number its candidate
_RAISE = np.full(4, 128, np.uint8).view(np.int32).item()  # flips the sign of four bytes


class Shortlists(NamedTuple):
    """Which candidates each set of queries is compared with.

    Attributes:
        members: (fours, 4) of one list after another, each filled up with one past the last candidate.
        bounds: (sets + 1,) where each list begins.
    """

    members: Integers
    bounds: Integers

    @classmethod
    def of(cls, chosen: Flags) -> "Shortlists":
        """Make them from (sets, candidates)."""
        filling = np.arange(3) < -chosen.sum(axis=1, keepdims=True) % 4
        sets, members = np.nonzero(np.hstack([chosen, filling]))
        bounds = np.searchsorted(sets, np.arange(len(chosen) + 1)) // 4
        return cls(np.minimum(members, chosen.shape[1]).reshape(-1, 4), bounds)


class Candidates(NamedTuple):
    """What queries are compared with. A similarity is the dot product plus the candidate's offset.

    Attributes:
        descriptors: (candidates + 1, length) The last one fills the lists, and never wins.
        tags: Each one's offset, less what raising the queries adds, above its number inverted.
    """

    descriptors: NDArray[np.int8]
    tags: NDArray[np.int32]

    @classmethod
    def of(cls, descriptors: NDArray[np.integer], offsets: Integers | int = 0) -> "Candidates":
        filled = make_planes(-(-(len(descriptors) + 1) * descriptors.shape[1] // (4 * WIDTH))).view(np.int8)
        filled = filled[: descriptors.size + descriptors.shape[1]].reshape(-1, descriptors.shape[1])
        filled[:-1] = descriptors
        return cls(filled, _make_tags(filled, np.full(len(descriptors), offsets, np.intp)))


class Queries(NamedTuple):
    """(groups, sets, length / 4, `WIDTH`) words of four bytes, raised by 128, and how many rows count."""

    words: NDArray[np.int32]
    rows: int

    @classmethod
    def of(cls, descriptors: NDArray[np.int8], rows: Integers) -> "Queries":
        """Take some rows of contiguous (rows, sets, length) descriptors. A row has a multiple of 64 bytes."""
        source, groups = descriptors.view(np.int32), -(-len(rows) // WIDTH)
        size = source.shape[1] * source.shape[2]
        words = make_planes(groups * size, np.empty)
        _lay_out(source, np.append(rows, np.zeros(-len(rows) % WIDTH, np.intp)) * size, size, words)
        return cls(words.reshape(groups, *source.shape[1:], WIDTH), len(rows))


def find_nearest(queries: Queries, candidates: Candidates) -> tuple[Integers, Integers, Integers]:
    """Give for one set the highest similarities, the next, and the first candidates with the highest."""
    everyone = Shortlists.of(np.ones((1, len(candidates.tags) - 1), bool))
    found = _scan(queries.words, *candidates, *everyone, True)
    best, runner_up = (found[:, 0, rank].ravel()[: queries.rows] for rank in range(2))
    return best >> 16, runner_up >> 16, ~best & _NUMBER


def find_finalists(queries: Queries, candidates: Candidates, lists: Shortlists) -> NDArray[np.int32]:
    """Deal each list out in four hands, and find each query's nearest in each, for `choose_finalists`."""
    return _scan(queries.words, *candidates, *lists, False)


def choose_finalists(
    finalists: NDArray[np.int32], descriptors: NDArray[np.int8], rows: Integers, candidates: Candidates
) -> tuple[Integers, Integers]:
    """Give the (rows, sets) highest similarity among the finalists, and the first of them that has it.

    Args:
        descriptors: (rows, sets, `FULL_LENGTH`) may say more of the queries than those that were searched.
        candidates: Likewise.
    """
    best = _choose(finalists, descriptors, rows, *candidates)
    return best >> 16, ~best & _NUMBER


@kernel
def _make_tags(candidates: NDArray[np.int8], offsets: Integers) -> NDArray[np.int32]:
    tags = np.empty(len(candidates), np.int32)
    for row in range(len(offsets)):
        total = np.int32(0)
        for at in range(candidates.shape[1]):
            total = np.int32(total + candidates[row, at])
        tags[row] = (offsets[row] - 128 * total) << 16 | _NUMBER - row
    tags[-1] = LOWEST << 16 | _NUMBER - len(offsets)
    return tags


@kernel
def _lay_out(source: NDArray[np.int32], starts: Integers, size: int, words: NDArray[np.int32]) -> None:
    for first in range(0, len(starts), WIDTH):
        for word in range(0, size, REGISTER):
            to = first * size + word * WIDTH
            for half in range(0, WIDTH, REGISTER):
                turn_words(source, starts, first + half, word, words, to + half, WIDTH)
            for at in range(to, to + REGISTER * WIDTH, WIDTH):
                store(words, at, differ(load(words, at), spread(_RAISE)))


@kernel
def _scan(
    queries: NDArray[np.int32],
    candidates: NDArray[np.int8],
    tags: NDArray[np.int32],
    members: Integers,
    bounds: Integers,
    ranked: bool,
) -> NDArray[np.int32]:
    """Give each hand's best similarity above its number inverted, or if `ranked` the best two of all."""
    groups, sets, words, _ = queries.shape
    found = np.empty((groups, sets, 4, WIDTH), np.int32)
    for part in range(sets * groups):
        p = q = r = s = spread_from(tags, len(tags) - 1)
        # Four candidates at a time share each load and keep the multipliers busy.
        for at in range(np.uintp(bounds[part % sets]), np.uintp(bounds[part % sets + 1])):
            i, j, k, m = members[at, 0], members[at, 1], members[at, 2], members[at, 3]
            a = b = c = d = spread(0)
            for word in range(words):
                lanes = load(queries, (part * words + word) * WIDTH)
                a = add_byte_products(a, lanes, spread_from(candidates, 4 * (i * words + word)))
                b = add_byte_products(b, lanes, spread_from(candidates, 4 * (j * words + word)))
                c = add_byte_products(c, lanes, spread_from(candidates, 4 * (k * words + word)))
                d = add_byte_products(d, lanes, spread_from(candidates, 4 * (m * words + word)))
            a, b = add(read_sums(a), spread_from(tags, i)), add(read_sums(b), spread_from(tags, j))
            c, d = add(read_sums(c), spread_from(tags, k)), add(read_sums(d), spread_from(tags, m))
            if ranked:
                for new in (a, b, c, d):
                    p, q = larger(p, new), larger(q, smaller(p, new))
            else:
                p, q, r, s = larger(p, a), larger(q, b), larger(r, c), larger(s, d)
        for hand, best in enumerate((p, q, r, s)):
            store(found, (part * 4 + hand) * WIDTH, best)
    return found


@kernel
def _choose(
    finalists: NDArray[np.int32],
    descriptors: NDArray[np.int8],
    rows: Integers,
    candidates: NDArray[np.int8],
    tags: NDArray[np.int32],
) -> NDArray[np.int32]:
    sets = descriptors.shape[1]
    best = np.empty((len(rows), sets), np.int32)
    for part in range(len(finalists) * sets):
        group, each = np.uintp(part // sets), np.uintp(part % sets)
        for lane in range(min(WIDTH, len(rows) - part // sets * WIDTH)):
            row = np.uintp(part // sets * WIDTH + lane)
            own = (rows[row] * sets + part % sets) * FULL_LENGTH
            prefetch(descriptors, own + 2 * FULL_LENGTH)
            i, j = ~finalists[group, each, 0, lane] & _NUMBER, ~finalists[group, each, 1, lane] & _NUMBER
            k, m = ~finalists[group, each, 2, lane] & _NUMBER, ~finalists[group, each, 3, lane] & _NUMBER
            ij = km = spread(0)
            for at in range(0, FULL_LENGTH, 4 * REGISTER):
                query = differ(load_registers(descriptors, own + at, own + at), spread(_RAISE))
                ij = add_byte_products(
                    ij, query, load_registers(candidates, i * FULL_LENGTH + at, j * FULL_LENGTH + at)
                )
                km = add_byte_products(
                    km, query, load_registers(candidates, k * FULL_LENGTH + at, m * FULL_LENGTH + at)
                )
            a, b, c, d = sum_registers(read_sums(ij), read_sums(km))
            best[row, each] = max(
                np.int32(a + tags[i]), np.int32(b + tags[j]), np.int32(c + tags[k]), np.int32(d + tags[m])
            )
    return best
