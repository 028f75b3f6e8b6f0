"""A vector of 32-bit integers as a Numba type, with the few operations that the kernels need.

BLAS has no integer product, and Numba does not find the multiply-adds of today's processors by itself.
These operations are LLVM vector code, which LLVM splits to the machine's width. Only the multiply-adds
name an instruction, and give the same numbers without one. They work inside kernels only.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

_MULTIPLY_ADDS = {
    "+avx512bw": (16, "llvm.x86.avx512.pmaddw.d.512", "llvm.x86.avx512.pmaddubs.w.512"),
    "+avx2": (8, "llvm.x86.avx2.pmadd.wd", "llvm.x86.avx2.pmadd.ub.sw"),
}
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_REGISTER, _OF_SHORTS, _OF_BYTES = next(
    (way for needs, way in _MULTIPLY_ADDS.items() if needs in _FEATURES), (4, "", "")
)
_OF_FOURS = {16: "+avx512vnni", 8: "+avxvnni"}.get(_REGISTER) in _FEATURES and (
    f"llvm.x86.avx512.vpdpbusd.{32 * _REGISTER}"
)

WIDTH = 2 * _REGISTER
"""Lanes in a vector: two of the machine's registers."""

_operation: Callable[..., Any] = intrinsic  # Numba supplies an operation's first argument itself.
_INT32 = ir.IntType(32)
_VECTOR = ir.VectorType(_INT32, WIDTH)
_SHORTS = ir.VectorType(ir.IntType(16), 2 * WIDTH)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _VECTOR)  # type: ignore[no-untyped-call]


def _indices(indices: Sequence[int]) -> Any:
    return ir.Constant(ir.VectorType(_INT32, len(indices)), list(indices))


def _pick(builder: Any, vector: Any, indices: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _indices(indices))


def _choose(builder: Any, comparison: str, first: Any, second: Any) -> Any:
    return builder.select(builder.icmp_signed(comparison, first, second), first, second)


def _elementwise(emit: Callable[..., Any]) -> Any:
    """Make an operation on two vectors from a function of a builder and their values."""

    def operation(typing: Any, first: Any, second: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda context, builder, signature, values: emit(builder, *values)

    return _operation(operation)


add = _elementwise(lambda builder, first, second: builder.add(first, second))
shift_left = _elementwise(lambda builder, first, second: builder.shl(first, second))
shift_right = _elementwise(lambda builder, first, second: builder.ashr(first, second))
subtract = _elementwise(lambda builder, first, second: builder.sub(first, second))
times = _elementwise(lambda builder, first, second: builder.mul(first, second))
below = _elementwise(lambda builder, *values: builder.sext(builder.icmp_unsigned("<", *values), _VECTOR))
"""All bits where the first is not negative and less than the second, and none elsewhere."""
both = _elementwise(lambda builder, first, second: builder.and_(first, second))
either = _elementwise(lambda builder, first, second: builder.or_(first, second))
larger = _elementwise(lambda builder, *values: _choose(builder, ">", *values))
smaller = _elementwise(lambda builder, *values: _choose(builder, "<", *values))
differ = _elementwise(lambda builder, first, second: builder.xor(first, second))


def _multiply_add(builder: Any, instruction: Any, bits: int, *vectors: Any) -> Any:
    """Give both registers of some vectors to an instruction that reads numbers of so many bits."""
    narrow, wide = (
        ir.VectorType(ir.IntType(each), 32 * _REGISTER // each) for each in (bits, min(2 * bits, 32))
    )
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(wide, [narrow] * len(vectors)), instruction
    )
    low, high = (
        builder.call(function, [builder.bitcast(_pick(builder, each, half), narrow) for each in vectors])
        for half in (range(_REGISTER), range(_REGISTER, WIDTH))
    )
    return builder.bitcast(builder.shuffle_vector(low, high, _indices(range(2 * wide.count))), _VECTOR)


def _as_shorts(builder: Any, vectors: Iterable[Any]) -> list[Any]:
    return [builder.bitcast(each, _SHORTS) for each in vectors]


def _pair_products(builder: Any, *vectors: Any) -> Any:
    """Read each lane as two 16-bit numbers, and give the dot product of the two pairs."""
    if _OF_SHORTS:
        return _multiply_add(builder, _OF_SHORTS, 16, *vectors)
    wide = ir.VectorType(_INT32, 2 * WIDTH)
    products = builder.mul(*(builder.sext(each, wide) for each in _as_shorts(builder, vectors)))
    return builder.add(*(_pick(builder, products, range(start, 2 * WIDTH, 2)) for start in (0, 1)))


def _byte_products(builder: Any, *vectors: Any) -> Any:
    """Read each half lane as two bytes, unsigned in the first vector, and give the pairs' dot product.

    It must fit 16 bits.
    """
    if _OF_BYTES:
        return _multiply_add(builder, _OF_BYTES, 8, *vectors)
    (unsigned, signed), byte = _as_shorts(builder, vectors), _SHORTS(8)
    high = builder.mul(builder.lshr(unsigned, byte), builder.ashr(signed, byte))
    low = builder.mul(builder.and_(unsigned, _SHORTS(255)), builder.ashr(builder.shl(signed, byte), byte))
    return builder.bitcast(builder.add(high, low), _VECTOR)


pair_products, byte_products = map(_elementwise, (_pair_products, _byte_products))


@_operation
def add_byte_products(typing: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Read each lane of two vectors as four bytes, and add their dot product to sums for `read_sums`.

    That of each pair of bytes must fit 16 bits.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if _OF_FOURS:
            return _multiply_add(builder, _OF_FOURS, 32, *values)
        halves = _as_shorts(builder, (values[0], _byte_products(builder, *values[1:])))
        return builder.bitcast(builder.add(*halves), _VECTOR)

    return _LANES(_LANES, _LANES, _LANES), emit


@_operation
def read_sums(typing: Any, sums: Any) -> Any:
    """Give the lowest 16 bits of such sums, in the upper half of each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = values[0] if _OF_FOURS else _pair_products(builder, values[0], _VECTOR(0x10001))
        return builder.shl(whole, _VECTOR(16))

    return _LANES(_LANES), emit


@_operation
def sum_registers(typing: Any, first: Any, second: Any) -> Any:
    """Give the sums of the four registers of two vectors."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = builder.shuffle_vector(*values, _indices(range(2 * WIDTH)))
        while (half := lanes.type.count // 8) > 0:
            lower = [lane for lane in range(8 * half) if not lane & half]
            lanes = builder.add(*(_pick(builder, lanes, [at + skip for at in lower]) for skip in (0, half)))
        return cgutils.pack_array(builder, [builder.extract_element(lanes, _INT32(at)) for at in range(4)])

    return types.UniTuple(types.int32, 4)(_LANES, _LANES), emit


def _address(context: Any, builder: Any, array: Any, values: Any, kind: Any = _VECTOR) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), kind.as_pointer())


@_operation
def load(typing: Any, array: Any, start: Any) -> Any:
    """Read a vector from a contiguous array, from a flat index on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values), align=1)

    return _LANES(array, types.intp), emit


@_operation
def load_registers(typing: Any, array: Any, first: Any, second: Any) -> Any:
    """Read each register of a vector from a flat index of its own."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.VectorType(_INT32, _REGISTER)
        addresses = (_address(context, builder, array, (values[0], start), kind) for start in values[1:])
        return builder.shuffle_vector(
            *(builder.load(at, align=1) for at in addresses), _indices(range(WIDTH))
        )

    return _LANES(array, types.intp, types.intp), emit


@_operation
def gather(typing: Any, array: Any, starts: Any) -> Any:
    """Read four bytes of a contiguous array into each lane, from the flat index in that lane on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data, lanes = context.make_array(array)(context, builder, values[0]).data, _VECTOR(ir.Undefined)
        for lane in map(_INT32, range(WIDTH)):
            address = builder.gep(data, [builder.extract_element(values[1], lane)])
            word = builder.load(builder.bitcast(address, _INT32.as_pointer()), align=1)
            lanes = builder.insert_element(lanes, word, lane)
        return lanes

    return _LANES(array, _LANES), emit


@_operation
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write `WIDTH` numbers to a contiguous array of int32 or int16, from a flat index on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        numbers = builder.trunc(values[2], ir.VectorType(ir.IntType(array.dtype.bitwidth), WIDTH))
        builder.store(numbers, _address(context, builder, array, values, numbers.type), align=1)

    return types.void(array, types.intp, _LANES), emit


@_operation
def spread(typing: Any, value: Any) -> Any:
    """Put one number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _pick(
            builder, builder.insert_element(_VECTOR(ir.Undefined), values[0], _INT32(0)), [0] * WIDTH
        )

    return _LANES(types.int32), emit


@_operation
def spread_from(typing: Any, array: Any, start: Any) -> Any:
    """Put four bytes of a contiguous array, from a flat index on, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values, ir.VectorType(_INT32, 1))
        return _pick(builder, builder.load(address, align=1), [0] * WIDTH)

    return _LANES(array, types.intp), emit
