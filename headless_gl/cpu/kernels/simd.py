"""A type for numba: four pixels of RGBA side by side, which one instruction works on.

numba does not vectorise such code by itself. A scalar is broadcast, and what is one number to a
pixel fills its four channels. Arrays are flat, and no index is checked.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

f32x16 = Any
Function = TypeVar("Function", bound=Callable[..., Any])

_INT, _FLOAT = ir.IntType(32), ir.FloatType()
_VECTOR, _PIXEL = ir.VectorType(_FLOAT, 16), ir.VectorType(_FLOAT, 4)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_TYPE = _VectorType("fxreel.f32x16")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def inline(function: Function) -> Function:
    """Let kernels call a plain function, at no cost."""
    register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)
    return function


def _shuffled(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, len(lanes)), lanes))


def _lowered(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Return an array's data, or else a f32x16."""
    if isinstance(kind, types.Array):
        return builder.bitcast(
            context.make_array(kind)(context, builder, value).data, _PIXEL.as_pointer()
        )
    if kind == _TYPE:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_VECTOR, None), number, _INT(0))
    return _shuffled(builder, first, first, [0] * 16)


def _define(emit: Callable[..., Any], returns: Any = _TYPE, integers: tuple[int, ...] = ()) -> Any:
    """Make a function for kernels out of one that emits its instructions."""

    def function(*_: Any) -> Any:
        raise NotImplementedError("only compiled code can call this")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = (
            context.cast(builder, value, kind, types.int64)
            if index in integers
            else _lowered(context, builder, value, kind)
            for index, (value, kind) in enumerate(zip(values, signature.args, strict=True))
        )
        return emit(builder, *arguments)

    def typer(a: Any, b: Any = None, c: Any = None, d: Any = None, e: Any = None) -> Any:
        return returns

    type_callable(function)(lambda _: typer)
    lower_builtin(function, types.VarArg(types.Any))(lower)
    return function


def _define_operator(function: Any, instruction: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(
            *map(partial(_lowered, context, builder), values, signature.args)
        )

    type_callable(function)(lambda _: lambda a, b: _TYPE if _TYPE in (a, b) else None)
    for kinds in (
        (_VectorType, _VectorType),
        (_VectorType, types.Number),
        (types.Number, _VectorType),
    ):
        lower_builtin(function, *kinds)(lower)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _llvm(name: str, builder: Any, splat: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(
        get_or_insert_function(builder.module, kind, f"llvm.{name}.v16f32"), [splat]
    )


def _rgba(builder: Any, *channels: Any) -> Any:
    splat = channels[0]
    for channel, values in enumerate(channels[1:], 1):
        splat = _shuffled(builder, splat, values, [n + 16 * (n % 4 == channel) for n in range(16)])
    return splat


def _channel(channel: int, builder: Any, splat: Any) -> Any:
    return _shuffled(builder, splat, splat, [n - n % 4 + channel for n in range(16)])


def _place(builder: Any, data: Any, pixel: Any) -> Any:
    return builder.bitcast(builder.gep(data, [pixel]), _VECTOR.as_pointer())


def _store_bytes(builder: Any, data: Any, pixel: Any, levels: Any) -> Any:
    whole, narrow = ir.VectorType(_INT, 16), ir.VectorType(ir.IntType(8), 16)
    place = builder.gep(builder.bitcast(data, _INT.as_pointer()), [pixel])
    value = builder.trunc(builder.fptosi(levels, whole), narrow)
    builder.store(value, builder.bitcast(place, narrow.as_pointer()), align=1)
    return levels


def _corners(builder: Any, data: Any, start: Any, stride: Any, column: Any, row: Any) -> Any:
    """Return, for each pixel, the texels at (column, row), to its right, below it, and across."""
    whole = ir.VectorType(_INT, 4)
    x, y = (builder.fptosi(_shuffled(builder, q, q, [0, 4, 8, 12]), whole) for q in (column, row))
    width = builder.insert_element(ir.Constant(whole, None), builder.trunc(stride, _INT), _INT(0))
    places = builder.add(builder.mul(y, _shuffled(builder, width, width, [0] * 4)), x)
    gather_corners = ir.Constant(ir.ArrayType(_VECTOR, 4), None)
    for corner in range(4):
        first = builder.gep(builder.gep(data, [start]), [_INT(corner % 2)])
        first = builder.gep(first, [stride]) if corner > 1 else first
        a, b, c, d = (
            builder.load(builder.gep(first, [builder.extract_element(places, _INT(n))]), align=4)
            for n in range(4)
        )
        halves = (_shuffled(builder, *pair, [*range(8)]) for pair in ((a, b), (c, d)))
        gather_corners = builder.insert_value(
            gather_corners, _shuffled(builder, next(halves), next(halves), [*range(16)]), corner
        )
    return gather_corners


splat = _define(lambda builder, number: number)
rgba = _define(_rgba)
red, green, blue, alpha = (_define(partial(_channel, channel)) for channel in range(4))
absolute, sqrt, floor = (_define(partial(_llvm, name)) for name in ("fabs", "sqrt", "floor"))
# Where the first is NaN, these give the second.
minimum = _define(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _define(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
# x, x + 1, x + 2 and x + 3
ramp = _define(
    lambda builder, x: builder.fadd(x, ir.Constant(_VECTOR, [float(n // 4) for n in range(16)]))
)
load = _define(lambda builder, *at: builder.load(_place(builder, *at), align=4), integers=(1,))
store = _define(
    lambda builder, data, pixel, value: (
        builder.store(value, _place(builder, data, pixel), align=4) and value
    ),
    integers=(1,),
)
store_bytes = _define(_store_bytes, integers=(1,))
gather_corners = _define(_corners, types.UniTuple(_TYPE, 4), integers=(1, 2))


@inline
def saturate(value: f32x16) -> f32x16:
    return minimum(maximum(value, 0), 1)


@inline
def mix(a: f32x16, b: f32x16, share: f32x16) -> f32x16:
    return a + (b - a) * share


@inline
def clamp(value: float, low: float, high: float) -> float:
    """Of one number. A NaN gives `low`."""
    value = value if value > low else low
    return value if value < high else high
