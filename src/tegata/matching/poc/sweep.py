"""Look for the blocks of many sketches in a probe, `ITEMS` sketches at a time, as bit planes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.poc.parameters import POC, SKETCH
from tegata.matching.vectors.lanes import WIDTH, both, differ, either, load, spread, store
from tegata.matching.vectors.planes import (
    ITEMS,
    REGISTER,
    SPAN,
    make_lowering,
    make_planes,
    prefetch,
    turn_bits,
    turn_words,
)

POINTS, BITS = SKETCH.grid**2, 2 * SKETCH.level.frequencies
MOVE_DIGITS = (2 * POC.reach).bit_length()

NO_PLANE = 2 * BITS
"""A block has a plane for each bit, then one for the opposite of each, and then this one, of ones."""

_SIDE, _LINE_WORDS = SKETCH.grid, SKETCH.grid * BITS // 32
_DIGITS = 6  # of a count of bits
_BATCH = 128  # sketches whose peaks fit the cache
_X, _Y = np.uintp(_BATCH), np.uintp(2 * _BATCH)
_QUICK_BITS = SKETCH.quick.bits_heeded
_lower_quickly, _lower_thoroughly = map(make_lowering, (_QUICK_BITS, SKETCH.thorough.bits_heeded))


class Plan(NamedTuple):
    """What a pass does, whatever the probe. A trial is one point at one place.

    Attributes:
        starts: (points + 1,) where each point's trials begin.
        places: (trials,) of the probe.
        changes: For each point and each digit of a move, which of the point's trials differ in it from the
            one before, or the first from 0. A move is x above y, each plus the reach.
        bounds: (points * digits + 1,) where each of those lists begins.
        partners, flips: (bits,) which bit takes each one's place in a mirror, and -1 if it flips.
        links: (links, 2) the pairs of points that are neighbours.
        weights: (links,) their tightness over the square of the slack.
    """

    starts: Integers
    places: Integers
    changes: Integers
    bounds: Integers
    partners: Integers
    flips: Integers
    links: Integers
    weights: Floats
    floor: float


class _Group(NamedTuple):
    """The sketches in hand. All but `starts` are flat planes.

    Attributes:
        starts: The first word of each, and then those of the next group.
        mirrored: In its first plane, which are to be mirrored.
        line: The bits of one line of the grid.
        block: Those of one point.
        lowered: For each of its trials, where that did better than all before.
        found: (points, `ITEMS`) words: the best move, above its count of differing bits.
    """

    starts: Integers
    mirrored: Integers
    line: Integers
    block: Integers
    lowered: Integers
    found: Integers


def sweep(words: NDArray[np.int32], views: Integers, picks: NDArray[np.uint8], plan: Plan) -> Floats:
    """Score some views, given the (places, bits heeded) planes in which sketches differ from a probe."""
    line = -(-_LINE_WORDS // REGISTER) * REGISTER * SPAN // WIDTH
    sizes = 32, line, NO_PLANE + 1, np.diff(plan.starts).max(), 32 * POINTS
    group = _Group(np.empty(2 * ITEMS, np.intp), *map(make_planes, sizes))
    group.block[NO_PLANE * WIDTH :] = -1
    peaks = make_planes(POINTS * 3 * _BATCH // WIDTH).view(np.float32)
    scores = make_planes(-(-(len(views) + _BATCH) // WIDTH)).view(np.float32)
    _sweep(words, views, picks * np.uint16(WIDTH), plan, group, peaks, scores)
    return scores[: len(views)]


@kernel
def _sweep(
    words: Integers,
    views: Integers,
    picks: Integers,
    plan: Plan,
    group: _Group,
    peaks: Floats,
    scores: Floats,
) -> None:
    for first in range(0, len(views), ITEMS):
        for item in range(2 * ITEMS - 1, -1, -1):
            view = views[np.uintp(min(first + item, len(views) - 1))]
            group.starts[item], group.mirrored[item & ITEMS - 1] = (view >> 1) * words.shape[1], view & 1
        turn_bits(group.mirrored, 0)
        for point in range(POINTS):
            if point % _SIDE == 0:
                _fetch_line(words, point, group)
            _lay_out_block(point % _SIDE, plan, group)
            _find_block(point, picks, plan, group, words)
        for item in range(0, min(ITEMS, len(views) - first), _BATCH):
            _read_peaks(group.found[item:], picks.shape[1], plan.floor, peaks)
            _add_support(peaks, plan.links, plan.weights, scores[first + item :])


@kernel
def _fetch_line(words: Integers, point: int, group: _Group) -> None:
    """The last line takes in the first word of the leaning too, and ignores it."""
    for item in range(0, ITEMS, REGISTER):
        for word in range(0, _LINE_WORDS, REGISTER):
            turn_words(
                words, group.starts, item, point * BITS // 32 + word, group.line, word * SPAN + item, SPAN
            )
    for word in range(_LINE_WORDS):
        turn_bits(group.line, word * SPAN)


@kernel
def _lay_out_block(column: int, plan: Plan, group: _Group) -> None:
    mirrored = load(group.mirrored, 0)
    for bit in range(BITS):
        ours, theirs = column * BITS + bit, (_SIDE - 1 - column) * BITS + plan.partners[bit]
        plain = load(group.line, (ours >> 5) * SPAN + (ours & 31) * WIDTH)
        other = differ(
            load(group.line, (theirs >> 5) * SPAN + (theirs & 31) * WIDTH), spread(plan.flips[bit])
        )
        signs = differ(plain, both(mirrored, differ(plain, other)))
        store(group.block, bit * WIDTH, signs)
        store(group.block, (BITS + bit) * WIDTH, differ(signs, spread(-1)))


@kernel
def _find_block(point: int, picks: Integers, plan: Plan, group: _Group, words: Integers) -> None:
    """Find the first trial with the fewest differing bits. Meanwhile the next group comes in from memory."""
    start, stop, heeded = plan.starts[point], plan.starts[point + 1], picks.shape[1]
    ones, found = spread(-1), point * ITEMS
    least = ones, ones, ones, ones, ones, ones
    for trial in range(start, stop):
        if trial < ITEMS:
            for word in range(0, _SIDE * _LINE_WORDS + 16, 16):
                prefetch(words, group.starts[np.uintp(ITEMS + trial)] + word)
        first, to = plan.places[np.uintp(trial)] * heeded, (trial - start) * WIDTH
        if heeded == _QUICK_BITS:
            least = _lower_quickly(least, group.block, picks, first, group.lowered, to)
        else:
            least = _lower_thoroughly(least, group.block, picks, first, group.lowered, to)
    for digit in range(32):
        store(group.found, found + digit * WIDTH, least[digit] if digit < _DIGITS else spread(0))
    # The best move is the sum of the changes up to the last trial that lowered the count.
    reached = spread(0)
    for to in range((stop - start - 1) * WIDTH, -1, -WIDTH):
        reached = either(reached, load(group.lowered, to))
        store(group.lowered, to, reached)
    for digit in range(2 * MOVE_DIGITS):
        move, at = spread(0), np.uintp(point * 2 * MOVE_DIGITS + digit)
        for change in range(plan.bounds[at], plan.bounds[at + np.uintp(1)]):
            move = differ(move, load(group.lowered, plan.changes[np.uintp(change)] * WIDTH))
        store(group.found, found + (_DIGITS + digit) * WIDTH, move)
    turn_bits(group.found, found)


@kernel
def _read_peaks(found: Integers, heeded: int, floor: float, peaks: Floats) -> None:
    """Unpack into flat (points, 3, `_BATCH`): what the correlation has above the floor, and the move."""
    for point in range(POINTS):
        source, at = np.uintp(point * ITEMS), np.uintp(point * 3 * _BATCH)
        for lane in range(np.uintp(_BATCH)):
            differing, move = np.int32(found[source + lane] % 2**_DIGITS), found[source + lane] >> _DIGITS
            height = np.float32(1 - floor) - np.float32(2 / heeded) * np.float32(differing)
            peaks[at + lane] = max(height, np.float32(0))
            peaks[at + _X + lane] = np.int32(move >> MOVE_DIGITS)
            peaks[at + _Y + lane] = np.int32(move % 2**MOVE_DIGITS)


@kernel
def _add_support(peaks: Floats, links: Integers, weights: Floats, scores: Floats) -> None:
    """Add up what `find_support` would give."""
    for link in range(len(links)):
        a, b = np.uintp(links[link, 0] * 3 * _BATCH), np.uintp(links[link, 1] * 3 * _BATCH)
        weight = weights[link]
        for lane in range(np.uintp(_BATCH)):
            x, y = peaks[a + _X + lane] - peaks[b + _X + lane], peaks[a + _Y + lane] - peaks[b + _Y + lane]
            likeness = max(np.float32(1) - (x * x + y * y) * weight, np.float32(0))
            scores[lane] += peaks[a + lane] * peaks[b + lane] * likeness * likeness
