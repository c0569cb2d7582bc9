"""Explicit SIMD for Numba: a value that is a fixed number of float64 lanes.

LLVM maps any width onto the registers that the processor has, so a loop written with lanes is
vectorised everywhere, and its register blocking does not depend on the auto-vectoriser. Lanes
support `+ - * /` with each other and with numbers. A comparison gives an integer whose bit k
belongs to lane k. Arrays are addressed by flat position, whatever their shape.

Lanes made from float32 stay float32 through arithmetic and comparisons, until they are `widened`.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any
Operation: TypeAlias = Callable[..., Any]

_DOUBLE, _INT64, _INT32 = ir.DoubleType(), ir.IntType(64), ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int, source: Any = None) -> None:
        self.width, self.element = width, source if source == types.float32 else types.float64
        super().__init__(f"Lanes{width}x{self.element}")


def _model(manager: Any, lanes: _LanesType) -> Any:
    element = manager.lookup(lanes.element).get_value_type()
    return models.PrimitiveModel(manager, lanes, ir.VectorType(element, lanes.width))


register_model(_LanesType)(_model)


def _lanes_among(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    indices = ir.Constant(ir.VectorType(_INT32, len(picks)), picks)
    return builder.shuffle_vector(vector, vector, indices)


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, lanes: Any) -> Any:
    if isinstance(kind, _LanesType):
        return value
    number = context.cast(builder, value, kind, lanes.element)
    single = builder.insert_element(ir.VectorType(number.type, 1)(ir.Undefined), number, _INT32(0))
    return _shuffle(builder, single, [0] * lanes.width)


def _lowering(emit: Operation) -> Operation:
    """Lower to `emit(builder, *vectors)`, with the numbers among the arguments broadcast."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _lanes_among(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, v, k, lanes) for v, k in pairs))

    return lower


def _operation(emit: Operation, result: Any = None) -> Operation:
    """Declare a function of lanes and numbers. It returns lanes unless `result` is a type."""

    def declared() -> None:
        raise TypeError("operations on lanes exist only inside compiled loops")

    def typer(a: Any, b: Any = None, c: Any = None) -> Any:
        return result or _lanes_among(a, b, c)

    type_callable(declared)(lambda context: typer)
    lower_builtin(declared, types.VarArg(types.Any))(_lowering(emit))
    return declared


def _llvm(name: str) -> Operation:
    def emit(builder: Any, *vectors: Any) -> Any:
        kind = vectors[0].type
        prototype = ir.FunctionType(kind, [kind] * len(vectors))
        full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, prototype, full_name), vectors
        )

    return emit


def pick(comparison: str) -> Operation:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _folded(combine: Operation) -> Operation:
    def emit(builder: Any, vector: Any) -> Any:
        width = vector.type.count
        if width == 1:
            return builder.extract_element(vector, _INT32(0))
        half = 1 << (width - 1).bit_length() - 1
        low = _shuffle(builder, vector, list(range(half)))
        high = _shuffle(builder, vector, list(range(half, width)))
        if 2 * half == width:
            return emit(builder, combine(builder, low, high))
        return combine(builder, emit(builder, low), emit(builder, high))

    return emit


def _less(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, _INT64)


def _flags(builder: Any, mask: Any, width: int) -> Any:
    bits = builder.trunc(mask, ir.IntType(width))
    return builder.bitcast(bits, ir.VectorType(ir.IntType(1), width))


def _on_bits(change: Operation) -> Operation:
    """Lower to integer arithmetic on the lanes' bits; `constant` broadcasts an integer."""

    def emit(builder: Any, *vectors: Any) -> Any:
        kind = ir.VectorType(_INT64, vectors[0].type.count)
        bits = [builder.bitcast(vector, kind) for vector in vectors]
        changed = change(builder, lambda value: kind([value] * kind.count), *bits)
        return builder.bitcast(changed, vectors[0].type)

    return emit


for _operators, _emit in [
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv,), ir.IRBuilder.fdiv),
]:
    for _operator in _operators:
        type_callable(_operator)(lambda context: lambda a, b: _lanes_among(a, b))
        for _kinds in [(_LanesType,) * 2, (_LanesType, types.Number), (types.Number, _LanesType)]:
            lower_builtin(_operator, *_kinds)(_lowering(_emit))

fma = _operation(_llvm("fmuladd"))
"""a·b + c, rounded once on processors that can."""
sqrt = _operation(_llvm("sqrt"))
floor = _operation(_llvm("floor"))
maximum = _operation(pick(">"))
"""The larger of a and b; b if either is NaN."""
minimum = _operation(pick("<"))
"""The smaller of a and b; b if either is NaN."""
less = _operation(_less, types.int64)
total = _operation(_folded(ir.IRBuilder.fadd), types.float64)
largest = _operation(_folded(pick(">")), types.float64)
smallest = _operation(_folded(pick("<")), types.float64)
add_to_exponent = _operation(
    _on_bits(lambda builder, constant, a, b: builder.add(a, builder.shl(b, constant(52))))
)
"""a·2ᵏ, where k is the integer in the low bits of b."""
biased_exponent = _operation(
    _on_bits(
        lambda builder, constant, a: builder.or_(
            builder.lshr(a, constant(52)), constant(0x433 << 52)
        )
    )
)
"""2⁵² + 1023 + ⌊log₂ a⌋ for a normal, positive a."""


def _address(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    position = context.cast(builder, values[1], signature.args[1], types.int64)
    if config.BOUNDSCHECK:
        for end in (position, builder.add(position, _INT64(width - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    address = builder.gep(array.data, [position])
    element = _LanesType(width, signature.args[0].dtype).element
    return builder.bitcast(
        address, ir.VectorType(context.get_value_type(element), width).as_pointer()
    )


def operation_from(definition: Operation) -> Operation:
    """Numba's `intrinsic`, with constants seen as such."""
    operation: Operation = intrinsic(prefer_literal=True)(definition)
    return operation


@operation_from
def splat(typing: Any, number: Any, width: Any) -> Any:
    """`width` copies of a number."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _broadcast(context, builder, values[0], number, signature.return_type)

    if isinstance(width, types.IntegerLiteral):
        return _LanesType(width.literal_value, number)(number, width), lower


@operation_from
def load(typing: Any, array: Any, position: Any, width: Any) -> Any:
    """The `width` elements from `position` on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, width.literal_value)
        return builder.load(address, align=array.dtype.bitwidth // 8)

    if isinstance(width, types.IntegerLiteral):
        return _LanesType(width.literal_value, array.dtype)(array, position, width), lower


@operation_from
def store(typing: Any, array: Any, position: Any, lanes: Any) -> Any:
    """Write the lanes to the elements from `position` on, which may be int64."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, lanes.width)
        value = values[2]
        if array.dtype == types.int64:
            value = builder.bitcast(
                builder.fptosi(value, ir.VectorType(_INT64, lanes.width)), value.type
            )
        builder.store(value, address, align=8)

    return types.none(array, position, lanes), lower


@operation_from
def store_chosen(typing: Any, array: Any, position: Any, mask: Any, lanes: Any) -> Any:
    """Write the lanes that `mask` selects side by side. There must be room for all the lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, lanes.width)
        arguments = [
            values[3],
            builder.bitcast(address, _DOUBLE.as_pointer()),
            _flags(builder, values[2], lanes.width),
        ]
        prototype = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        name = f"llvm.masked.compressstore.v{lanes.width}f64"
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), arguments)

    return types.none(array, position, types.int64, lanes), lower


@operation_from
def widened(typing: Any, lanes: Any) -> Any:
    """The lanes as float64."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.VectorType(_DOUBLE, lanes.width)
        return values[0] if lanes.element == types.float64 else builder.fpext(values[0], wide)

    return _LanesType(lanes.width)(lanes), lower


@operation_from
def prefetch(typing: Any, array: Any, position: Any) -> Any:
    """Start to fetch an element into the cache. Any position is harmless."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        prototype = ir.FunctionType(ir.VoidType(), [data.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        builder.call(function, [builder.gep(data, [values[1]]), _INT32(0), _INT32(3), _INT32(1)])

    return types.none(array, types.int64), lower


@operation_from
def lane(typing: Any, lanes: Any, index: Any) -> Any:
    """One lane, as a number."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.float64(lanes, types.int64), lower


@operation_from
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes whose bit of `mask` is set, `otherwise` in the rest."""
    result = _lanes_among(chosen, otherwise)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(
            _flags(builder, values[0], result.width),
            _broadcast(context, builder, values[1], chosen, result),
            _broadcast(context, builder, values[2], otherwise, result),
        )

    return result(types.int64, chosen, otherwise), lower


@operation_from
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The first lane that a non-zero mask selects."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), lower


@operation_from
def bit_count(typing: Any, mask: Any) -> Any:
    """How many lanes a mask selects."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), lower


@operation_from
def polynomial(typing: Any, x: Any, coefficients: Any) -> Any:
    """Σ coefficients[k]·xᵏ for a tuple of floats, by Horner's rule."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        *lower_terms, result = (
            _broadcast(context, builder, number, types.float64, x)
            for number in cgutils.unpack_tuple(builder, values[1])
        )
        for term in reversed(lower_terms):
            result = _llvm("fmuladd")(builder, result, values[0], term)
        return result

    return x(x, coefficients), lower
