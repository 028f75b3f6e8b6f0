"""A vector of 32-bit integers as a Numba type, with the few operations that the kernels need.

BLAS has no integer product, and Numba does not find the 16-bit multiply-add of today's processors by
itself. These operations are LLVM vector code, which LLVM splits to the machine's width. Only the
multiply-add names an instruction, and gives the same numbers without one. They work inside kernels only.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

_MULTIPLY_ADDS = {"+avx512bw": (16, "llvm.x86.avx512.pmaddw.d.512"), "+avx2": (8, "llvm.x86.avx2.pmadd.wd")}
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_REGISTER, _MULTIPLY_ADD = next((way for needs, way in _MULTIPLY_ADDS.items() if needs in _FEATURES), (4, ""))

WIDTH = 2 * _REGISTER
"""Lanes in a vector: two of the machine's registers."""

_operation: Callable[..., Any] = intrinsic  # Numba supplies an operation's first argument itself.
_INT32 = ir.IntType(32)
_VECTOR = ir.VectorType(_INT32, WIDTH)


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
both = _elementwise(lambda builder, first, second: builder.and_(first, second))
differ = _elementwise(lambda builder, first, second: builder.xor(first, second))
maximum = _elementwise(lambda builder, first, second: _choose(builder, ">", first, second))
minimum = _elementwise(lambda builder, first, second: _choose(builder, "<", first, second))


@_elementwise
def pair_products(builder: Any, first: Any, second: Any) -> Any:
    """Read each lane as two 16-bit numbers, and give the dot product of the two pairs."""
    shorts = [builder.bitcast(each, ir.VectorType(ir.IntType(16), 2 * WIDTH)) for each in (first, second)]
    if not _MULTIPLY_ADD:
        products = builder.mul(*(builder.sext(each, ir.VectorType(_INT32, 2 * WIDTH)) for each in shorts))
        return builder.add(*(_pick(builder, products, range(start, 2 * WIDTH, 2)) for start in (0, 1)))
    signature = ir.FunctionType(ir.VectorType(_INT32, _REGISTER), [ir.VectorType(ir.IntType(16), WIDTH)] * 2)
    function = cgutils.get_or_insert_function(builder.module, signature, _MULTIPLY_ADD)
    low, high = (
        builder.call(function, [_pick(builder, each, range(start, start + WIDTH)) for each in shorts])
        for start in (0, WIDTH)
    )
    return builder.shuffle_vector(low, high, _indices(range(WIDTH)))


def _address(context: Any, builder: Any, array: Any, values: Any) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


@_operation
def load(typing: Any, array: Any, start: Any) -> Any:
    """Read `WIDTH` numbers from a contiguous int32 array, from a flat index on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values), align=4)

    return _LANES(array, types.intp), emit


@_operation
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write `WIDTH` numbers to a contiguous int32 array, from a flat index on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, values), align=4)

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
def top_two(typing: Any, best: Any, runner_up: Any) -> Any:
    """Give the two largest numbers overall, from each lane's own two largest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, second = values
        while (half := first.type.count // 2) > 0:
            sides = range(half), range(half, 2 * half)
            firsts, seconds = ([_pick(builder, vector, side) for side in sides] for vector in (first, second))
            first = _choose(builder, ">", *firsts)
            second = _choose(builder, ">", _choose(builder, "<", *firsts), _choose(builder, ">", *seconds))
        found = [builder.extract_element(vector, _INT32(0)) for vector in (first, second)]
        return context.make_tuple(builder, signature.return_type, found)

    return types.UniTuple(types.int32, 2)(_LANES, _LANES), emit
