"""Arithmetic on bit planes, by which one instruction serves hundreds of items.

A plane is a vector that holds one bit of each of `ITEMS` items. A number is some planes, from its lowest
digit up, and is added and compared as in a circuit. These operations work inside kernels only.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from tegata.matching.vectors.lanes import WIDTH

ITEMS = 32 * WIDTH
SPAN = ITEMS + WIDTH
"""Words between two sets of 32 planes. At a power of two, they would crowd each other out of the cache."""

REGISTER = WIDTH // 2
"""Words in one of the machine's registers."""

_operation: Callable[..., Any] = intrinsic  # Numba supplies an operation's first argument itself.
_INT32 = ir.IntType(32)
_PLANE, _REGISTER = ir.VectorType(_INT32, WIDTH), ir.VectorType(_INT32, REGISTER)
_LINE = 64  # bytes of the cache


def make_planes(count: int, make: Callable[..., Any] = np.zeros) -> NDArray[np.int32]:
    """Give so many flat planes, in step with the lines of the cache: a read across two is slow."""
    room = make(4 * count * WIDTH + _LINE, np.uint8)
    start = -room.ctypes.data % _LINE
    return room[start : start - _LINE].view(np.int32)


def _unpack(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Give an operation's arguments, with a pointer to the first element in place of each array."""
    return [
        context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
        for kind, value in zip(signature.args, values, strict=True)
    ]


def _at(builder: Any, words: Any, start: Any, kind: Any = _PLANE, skip: int = 0) -> Any:
    return builder.gep(builder.bitcast(builder.gep(words, [start]), kind.as_pointer()), [_INT32(skip)])


def _element(builder: Any, array: Any, start: Any, skip: int) -> Any:
    return builder.load(builder.gep(array, [builder.add(start, start.type(skip))]))


@_operation
def turn_words(
    typing: Any, source: Any, starts: Any, first: Any, offset: Any, planes: Any, to: Any, span: Any
) -> Any:
    """Fetch `REGISTER` words of as many items, which begin at `starts[first:] + offset` in a flat source.

    Word w of item i goes to the flat index `to + w * span + i`.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source, starts, first, offset, planes, to, span = _unpack(context, builder, signature, values)
        places = (builder.add(_element(builder, starts, first, item), offset) for item in range(REGISTER))
        rows = [builder.load(_at(builder, source, place, _REGISTER), align=4) for place in places]
        zipped, half = [lane // 2 + lane % 2 * REGISTER for lane in range(WIDTH)], REGISTER // 2
        for _ in range(half.bit_length()):
            rows = [
                builder.shuffle_vector(low, high, _REGISTER(zipped[start : start + REGISTER]))
                for low, high in zip(rows[:half], rows[half:], strict=True)
                for start in (0, REGISTER)
            ]
        for word, row in enumerate(rows):
            place = builder.add(to, builder.mul(span, span.type(word)))
            builder.store(row, _at(builder, planes, place, _REGISTER), align=4)

    return types.void(source, starts, types.intp, types.intp, planes, types.intp, types.intp), emit


@_operation
def turn_bits(typing: Any, planes: Any, start: Any) -> Any:
    """Turn `ITEMS` words, from a flat index on, into the planes of their 32 bits, or back."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        planes, start = _unpack(context, builder, signature, values)
        with cgutils.for_range(builder, start.type(2)) as half:
            first = builder.add(start, builder.mul(half.index, start.type(REGISTER)))
            places = [_at(builder, planes, first, _REGISTER, 2 * row) for row in range(32)]
            rows = [builder.load(place, align=4) for place in places]
            for step in (16, 8, 4, 2, 1):
                shift, mask = (_REGISTER([each] * REGISTER) for each in (step, 2**32 // (2**step + 1)))
                for row in (row for row in range(32) if not row & step):
                    low, high = rows[row], rows[row + step]
                    rows[row] = _select(builder, mask, low, builder.shl(high, shift))
                    rows[row + step] = _select(builder, mask, builder.lshr(low, shift), high)
            for place, row in zip(places, rows, strict=True):
                builder.store(row, place, align=4)

    return types.void(planes, types.intp), emit


def _ternary(builder: Any, table: int, *vectors: Any) -> Any:
    """Use AVX-512's instruction for any function of three bits, which LLVM seldom finds by itself."""
    if vectors[0].type == _PLANE:
        halves = (_REGISTER(list(range(start, start + REGISTER))) for start in (0, REGISTER))
        low, high = (
            _ternary(builder, table, *(builder.shuffle_vector(each, each, half) for each in vectors))
            for half in halves
        )
        return builder.shuffle_vector(low, high, _PLANE(list(range(WIDTH))))
    kind = ir.FunctionType(_REGISTER, [_REGISTER] * 3 + [_INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.pternlog.d.512")
    return builder.call(function, [*vectors, _INT32(table)])


def _select(builder: Any, mask: Any, ones: Any, zeros: Any) -> Any:
    if REGISTER == 16:
        return _ternary(builder, 0xE4, ones, zeros, mask)
    return builder.xor(zeros, builder.and_(mask, builder.xor(ones, zeros)))


def _add_three(builder: Any, a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Give the sum and the carry."""
    if REGISTER == 16:
        return _ternary(builder, 0x96, a, b, c), _ternary(builder, 0xE8, a, b, c)
    odd = builder.xor(a, b)
    return builder.xor(odd, c), _select(builder, odd, c, a)


def _borrow(builder: Any, a: Any, b: Any, owed: Any) -> Any:
    """Tell where a - b - owed is below zero."""
    if REGISTER == 16:
        return _ternary(builder, 0x8E, a, b, owed)
    return _select(builder, builder.xor(a, b), b, owed)


def _count(builder: Any, fetch: Callable[[int], Any], picks: Sequence[int]) -> list[Any]:
    """Add up some planes, depth first, so that few are held at a time."""
    if len(picks) < 2:
        return list(map(fetch, picks))
    middle = 2 ** (len(picks).bit_length() - 1) - 1
    larger, smaller = _count(builder, fetch, picks[:middle]), _count(builder, fetch, picks[middle:-1])
    digits, carry = [], fetch(picks[-1])
    for a, b in zip(larger, smaller + [_PLANE(None)] * len(larger), strict=False):
        digit, carry = _add_three(builder, a, b, carry)
        digits.append(digit)
    return [*digits, carry]


def make_lowering(picked: int) -> Any:
    """Make the operation `lower(least, planes, picks, first, lowered, to)`, whose indices are all flat.

    It counts each item's ones in the planes that begin at `picks[first : first + picked]`, and gives the less
    of that and `least`, a tuple of planes. The plane at `to` is set where the count was less.
    """

    def lower(typing: Any, least: Any, planes: Any, picks: Any, first: Any, lowered: Any, to: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            least, planes, picks, first, lowered, to = _unpack(context, builder, signature, values)

            def fetch(pick: int) -> Any:
                start = builder.zext(_element(builder, picks, first, pick), first.type)
                return builder.load(_at(builder, planes, start), align=4)

            old, less = cgutils.unpack_tuple(builder, least), _PLANE(None)
            digits = list(zip(_count(builder, fetch, range(picked)), old, strict=False))
            for pair in digits:
                less = _borrow(builder, *pair, less)
            builder.store(less, _at(builder, lowered, to), align=4)
            new = [_select(builder, less, *pair) for pair in digits]
            return cgutils.pack_array(builder, new + [_PLANE(None)] * (len(old) - len(new)))

        return least(least, planes, picks, types.intp, lowered, types.intp), emit

    return _operation(lower)


@_operation
def prefetch(typing: Any, array: Any, start: Any) -> Any:
    """Ask for the line of memory at a flat index, which need not be valid, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array, start = _unpack(context, builder, signature, values)
        place = _at(builder, array, start, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [place.type] + [_INT32] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, _INT32(0), _INT32(2), _INT32(1)])  # to read, into the second level

    return types.void(array, types.intp), emit
