"""Eight numbers at once, for compiled code.

LLVM will not vectorise a loop that looks up texels, so the pixel loops say it outright. `Lanes` is LLVM's
portable vector type (AVX2 on x86, NEON on Arm) with Python's operators; a plain number stands for eight
copies of itself. Indices are not checked, except by `gather_four`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 8
_INT = ir.IntType(32)

# Callers leave out an intrinsic's first argument, which type checkers cannot know.
intrinsic: Callable[..., Any] = extending.intrinsic


class Lanes(types.Type):
    def __init__(self, element: types.Type) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


_FLOATS, _INTS, _MASK = Lanes(types.float32), Lanes(types.int32), Lanes(types.boolean)


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


def _constant(values: Any) -> ir.Constant:
    return ir.Constant(ir.VectorType(_INT, len(values)), list(values))


def _spread(context: Any, builder: Any, value: Any, kind: types.Type, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    empty = context.get_value_type(lanes)(ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, kind, lanes.element), _INT(0))
    return builder.shuffle_vector(first, empty, _constant([0] * WIDTH))


def _binary(function: Any, on_floats: Any, on_ints: Any, result: Lanes | None = None) -> None:
    @type_callable(function)
    def typing(context: Any) -> Callable[..., Any]:
        def typer(a: Any, b: Any) -> Lanes | None:
            kinds = {kind for kind in (a, b) if isinstance(kind, Lanes)}
            return (result or kinds.pop()) if len(kinds) == 1 else None

        return typer

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = next(kind for kind in signature.args if isinstance(kind, Lanes))
        a, b = (_spread(context, builder, *pair, lanes) for pair in zip(values, signature.args, strict=True))
        return (on_floats if lanes == _FLOATS else on_ints)(builder, a, b)

    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *kinds)(lower)


def _fused(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _compare(sign: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return (builder.fcmp_ordered if a.type.element == ir.FloatType() else builder.icmp_signed)(sign, a, b)

    return emit


def _pick(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(_compare(sign)(builder, a, b), a, b)


def least(a: Any, b: Any) -> Any:
    """The smaller in each lane; `b` where `a` is not a number."""


def most(a: Any, b: Any) -> Any:
    """The larger in each lane; `b` where `a` is not a number."""


_binary(operator.add, _fused("fadd"), ir.IRBuilder.add)
_binary(operator.sub, _fused("fsub"), ir.IRBuilder.sub)
_binary(operator.mul, _fused("fmul"), ir.IRBuilder.mul)
_binary(operator.truediv, ir.IRBuilder.fdiv, None)
_binary(operator.and_, None, ir.IRBuilder.and_)
_binary(operator.or_, None, ir.IRBuilder.or_)
_binary(operator.lshift, None, ir.IRBuilder.shl)
_binary(operator.rshift, None, ir.IRBuilder.lshr)
_binary(operator.gt, _compare(">"), _compare(">"), _MASK)
_binary(operator.ne, _compare("!="), _compare("!="), _MASK)
_binary(least, _pick("<"), _pick("<"))
_binary(most, _pick(">"), _pick(">"))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, element: ir.Type) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), element.as_pointer())


@intrinsic
def ramp(typing: Any) -> Any:
    """0.0 to 7.0."""
    return _FLOATS(), lambda context, *_: context.get_value_type(_FLOATS)([float(i) for i in range(WIDTH)])


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    lanes = Lanes(array.dtype)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(
            _address(context, builder, array, values[0], values[1], context.get_value_type(lanes)), align=1
        )

    return lanes(array, types.intp), lower


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(
            values[2], _address(context, builder, array, values[0], values[1], values[2].type), align=1
        )

    return types.none(array, types.intp, Lanes(array.dtype)), lower


@intrinsic
def store_rgb(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the first three bytes of each lane to an array of bytes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rgbx = builder.bitcast(values[2], ir.VectorType(ir.IntType(8), 4 * WIDTH))
        rgb = builder.shuffle_vector(rgbx, rgbx, _constant([k for k in range(4 * WIDTH) if k % 4 < 3]))
        builder.store(rgb, _address(context, builder, array, values[0], values[1], rgb.type), align=1)

    return types.none(array, types.intp, _INTS), lower


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], _spread(context, builder, values[1], chosen, otherwise), values[2])

    return otherwise(_MASK, chosen, otherwise), lower


@intrinsic
def to_ints(typing: Any, lanes: Any) -> Any:
    """Rounded towards zero."""
    return _INTS(_FLOATS), lambda context, builder, _, v: builder.fptosi(v[0], context.get_value_type(_INTS))


@intrinsic
def to_floats(typing: Any, lanes: Any) -> Any:
    return _FLOATS(_INTS), lambda context, builder, _, v: builder.sitofp(
        v[0], context.get_value_type(_FLOATS)
    )


@intrinsic
def float_bits(typing: Any, lanes: Any) -> Any:
    return _INTS(_FLOATS), lambda context, builder, _, v: builder.bitcast(v[0], context.get_value_type(_INTS))


@intrinsic
def lane(typing: Any, lanes: Any, index: Any) -> Any:
    return lanes.element(lanes, types.int32), lambda context, builder, _, v: builder.extract_element(*v)


@intrinsic
def pack_lanes(typing: Any, numbers: Any) -> Any:
    """A tuple of up to eight floats, followed by zeros."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = context.get_value_type(_FLOATS)(None)
        for index, number in enumerate(cgutils.unpack_tuple(builder, values[0])):
            single = context.cast(builder, number, numbers[index], types.float32)
            lanes = builder.insert_element(lanes, single, _INT(index))
        return lanes

    return _FLOATS(numbers), lower


@intrinsic
def everywhere(typing: Any, lanes: Any, index: Any) -> Any:
    """One lane's value in all of them."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, builder.extract_element(*values), lanes.element, lanes)

    return lanes(lanes, types.int32), lower


@intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """A mask as a number, with the first lane as its lowest bit."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(WIDTH)), cgutils.intp_t)

    return types.intp(_MASK), lower


@intrinsic
def lowest_bit(typing: Any, number: Any) -> Any:
    return number(number), lambda context, builder, _, v: builder.cttz(v[0], cgutils.false_bit)


@intrinsic
def gather_four(typing: Any, array: Any, indices: Any) -> Any:
    """array[indices + k] for k from 0 to 3, in one load a lane, with indices held inside the array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def shuffle(a: Any, b: Any, order: Any) -> Any:
            return builder.shuffle_vector(a, b, _constant(order))

        size = context.make_array(array)(context, builder, values[0]).nitems
        last = _spread(context, builder, builder.sub(size, size.type(4)), types.intp, _INTS)
        inside = builder.select(builder.icmp_unsigned("<", values[1], last), values[1], last)
        loaded = []
        for place in range(WIDTH):
            index = builder.zext(builder.extract_element(inside, _INT(place)), cgutils.intp_t)
            address = _address(context, builder, array, values[0], index, ir.VectorType(_INT, 4))
            loaded.append(builder.load(address, align=1))
        # A transposition, in the steps that processors have instructions for.
        a, b, c, d = (shuffle(loaded[k], loaded[k + 4], range(WIDTH)) for k in range(4))
        columns = [
            shuffle(shuffle(a, b, woven), shuffle(c, d, woven), paired)
            for woven in ((0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15))
            for paired in ((0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15))
        ]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(_INTS, 4)(array, _INTS), lower


def _shorts(number: int) -> ir.Constant:
    return ir.VectorType(ir.IntType(16), 2 * WIDTH)([number] * 2 * WIDTH)


def _bytewise(builder: Any, a: Any, b: Any, amount: Any, combine: Callable[..., Any]) -> Any:
    """Apply `combine(a, b, amount)` to each byte of a lane, with 16 bits to work in."""
    amount = builder.or_(amount, builder.shl(amount, _constant([16] * WIDTH)))
    first, second, amount = (builder.bitcast(value, _shorts(0).type) for value in (a, b, amount))
    even = combine(builder.and_(first, _shorts(255)), builder.and_(second, _shorts(255)), amount)
    odd = combine(builder.lshr(first, _shorts(8)), builder.lshr(second, _shorts(8)), amount)
    return builder.bitcast(builder.or_(even, builder.shl(odd, _shorts(8))), a.type)


@intrinsic
def mix(typing: Any, a: Any, b: Any, share: Any) -> Any:
    """Blend the four bytes of each lane: `share` runs from 0 (all `a`) to 256 (all `b`)."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def blend(start: Any, end: Any, weight: Any) -> Any:
            change = builder.add(builder.mul(builder.sub(end, start), weight), _shorts(128))
            return builder.lshr(builder.add(builder.shl(start, _shorts(8)), change), _shorts(8))

        return _bytewise(
            builder, values[0], values[1], _spread(context, builder, values[2], share, _INTS), blend
        )

    return _INTS(_INTS, _INTS, share), lower


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """For each byte of `a` and `b`, a * b * 1.25 / 256 + c, and at most 255."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def light(first: Any, second: Any, extra: Any) -> Any:
            half = builder.lshr(builder.mul(first, second), _shorts(1))
            value = builder.lshr(builder.add(half, builder.lshr(half, _shorts(2))), _shorts(7))
            return _pick("<")(builder, builder.add(value, extra), _shorts(255))

        return _bytewise(builder, values[0], values[1], values[2], light)

    return _INTS(_INTS, _INTS, _INTS), lower
