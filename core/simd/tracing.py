"""SIMD types for numba, which does not vectorise shading code by itself.

An `f32x16` is one float for each of 16 lanes, and a `vecN` is N of them, with GLSL's arithmetic and
swizzles. A number is broadcast. A `@vectorized` function is plain Python without data-dependent
branches: it is traced into LLVM instructions at each call, which compiles far faster than type
inference does. Nothing is fused or reordered, so every CPU gives the same bits.
"""

import inspect
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, unpack_tuple
from numba.core.compiler import Compiler
from numba.core.imputils import lower_builtin, lower_getattr_generic
from numba.core.typing import templates
from numba.extending import models, register_jitable, register_model

# For annotations.
f32x16: TypeAlias = Any
vec2: TypeAlias = Any
vec3: TypeAlias = Any
vec4: TypeAlias = Any
vec8: TypeAlias = Any
Mask: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 16
INT, LONG, FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
FLOATS, INTS, BITS = (ir.VectorType(kind, LANES) for kind in (FLOAT, INT, ir.IntType(1)))
_SWIZZLES = {
    name: [letters.index(letter) for letter in name]
    for letters in ("xyzw", "rgba")
    for name in (*letters, letters[:2], letters[:3], letters[2:])
}
_SWIZZLES |= {"lo": [0, 1, 2, 3], "hi": [4, 5, 6, 7]}  # of a vec8


def inline(function: Function) -> Function:
    """Let kernels call a plain function, which may branch and loop, at no cost."""
    register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)
    return function


class _Unaliased(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def unaliased(function: Function) -> Function:
    """As `inline`, with C's `restrict` on every array, so that reads can be moved out of loops.

    A kernel whose body is such a function also counts no references.
    """
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    register_jitable(pipeline_class=_Unaliased, **options)(function)
    return function


@dataclass(frozen=True)
class Scalar:
    """A traced array's data, an argument annotated `int`, or a scalar result."""

    builder: Any
    value: Any


class Traced:
    """An f32x16, a vecN or a mask while it is being traced."""

    def __init__(self, builder: Any, *parts: Any) -> None:
        self.builder, self.parts = builder, parts

    def __getattr__(self, swizzle: str) -> "Traced":
        return Traced(self.builder, *(self.parts[index] for index in _SWIZZLES[swizzle]))


def shuffle(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(INT, len(lanes)), list(lanes)))


def broadcast(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    return shuffle(builder, builder.insert_element(empty, value, INT(0)), empty, [0] * LANES)


def call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


def parts_of(value: Any) -> tuple[Any, ...]:
    """A Python number or tuple of them is a constant."""
    if isinstance(value, Traced):
        return value.parts
    numbers = value if isinstance(value, tuple) else (value,)
    return tuple(ir.Constant(FLOATS, [float(number)] * LANES) for number in numbers)


def componentwise(emit: Callable[..., Any], *values: Any) -> Any:
    builder = next(value.builder for value in values if isinstance(value, Traced))
    parts = [parts_of(value) for value in values]
    count = max(map(len, parts))
    columns = (each * count if len(each) == 1 else each for each in parts)
    return Traced(builder, *(emit(builder, *column) for column in zip(*columns, strict=True)))


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int, is_mask: bool = False) -> None:
        super().__init__(f"fxreel.{'mask' if is_mask else 'vec'}{count}")
        self.count, self.is_mask = count, is_mask
        self.llvm = ir.ArrayType(BITS if is_mask else FLOATS, count)


register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
_SCALARS = {"i1": types.boolean, "i64": types.int64, "float": types.float32}


def _type_of(result: Any) -> Any:
    if isinstance(result, Traced):
        return _VectorType(len(result.parts), result.parts[0].type == BITS)
    return types.none if result is None else _SCALARS[str(result.value.type)]


def _to_numba(context: Any, builder: Any, result: Any) -> Any:
    if not isinstance(result, Traced):
        return context.get_dummy_value() if result is None else result.value
    packed = ir.Constant(_type_of(result).llvm, None)
    for index, part in enumerate(result.parts):
        packed = builder.insert_value(packed, part, index)
    return packed


def _from_numba(context: Any, builder: Any, value: Any, kind: Any, is_int: bool) -> Any:
    if isinstance(kind, types.Array):
        data = context.make_array(kind)(context, builder, value).data
        return Scalar(builder, builder.bitcast(data, FLOAT.as_pointer()))
    if is_int:
        return Scalar(builder, context.cast(builder, value, kind, types.int64))
    if isinstance(kind, _VectorType):
        return Traced(builder, *unpack_tuple(builder, value, kind.count))
    is_tuple = isinstance(kind, types.BaseTuple)
    pairs = zip(unpack_tuple(builder, value), kind, strict=True) if is_tuple else [(value, kind)]
    numbers = (context.cast(builder, number, each, types.float32) for number, each in pairs)
    return Traced(builder, *(broadcast(builder, number) for number in numbers))


def _register(key: Any, trace: Callable[..., Any], is_operator: bool = False) -> None:
    ints = {
        n for n, p in enumerate(inspect.signature(trace).parameters.values()) if p.annotation is int
    }
    results: dict[tuple[Any, ...], Any] = {}

    def traced(context: Any, builder: Any, kinds: Sequence[Any], values: Sequence[Any]) -> Any:
        pairs = enumerate(zip(values, kinds, strict=True))
        return trace(*(_from_numba(context, builder, v, kind, n in ints) for n, (v, kind) in pairs))

    def infer(_: Any, kinds: tuple[Any, ...], __: Any) -> Any:
        """Find the result's type by tracing into a function that is thrown away."""
        from numba.core.registry import cpu_target

        if is_operator and not any(isinstance(kind, _VectorType) for kind in kinds):
            return None
        if (kinds := tuple(map(types.unliteral, kinds))) not in results:
            context = cpu_target.target_context
            signature = ir.FunctionType(ir.VoidType(), [*map(context.get_value_type, kinds)])
            function = ir.Function(ir.Module(), signature, "trial")
            builder = ir.IRBuilder(function.append_basic_block())
            results[kinds] = _type_of(traced(context, builder, kinds, function.args))
        return templates.signature(results[kinds], *kinds)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _to_numba(context, builder, traced(context, builder, signature.args, values))

    template = type(key.__name__, (templates.AbstractTemplate,), {"key": key, "generic": infer})
    templates.infer_global(key, types.Function(template))
    patterns: list[tuple[Any, ...]] = [(types.VarArg(types.Any),)]
    if is_operator:
        mixed = [(_VectorType, types.Number), (types.Number, _VectorType)]
        patterns = [(_VectorType,), (_VectorType, _VectorType), *mixed]
    for pattern in patterns:
        lower_builtin(key, *pattern)(lower)


def vectorized(function: Function) -> Function:
    """Let kernels, and other vectorized functions, call a function of traced values."""
    _register(function, function)
    return function


def _define_operator(name: str, emit: Callable[..., Any]) -> None:
    def trace(*operands: Any) -> Any:
        return componentwise(emit, *operands)

    setattr(Traced, f"__{name}__", trace)
    setattr(Traced, f"__r{name}__", lambda right, left: trace(left, right))
    for spelling in (f"__{name}__", f"__i{name}__"):
        if hasattr(operator, spelling):
            _register(getattr(operator, spelling), trace, is_operator=True)


for _name, _instruction in (
    *(("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"), ("neg", "fneg")),
    *(("and", "and_"), ("or", "or_")),
):
    _define_operator(_name, getattr(ir.IRBuilder, _instruction))
for _name, _symbol in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")):
    _define_operator(_name, lambda builder, a, b, op=_symbol: builder.fcmp_ordered(op, a, b))


@templates.infer_getattr
class _Swizzles(templates.AttributeTemplate):  # type: ignore[misc]
    key = _VectorType

    def generic_resolve(self, kind: _VectorType, name: str) -> Any:
        return _VectorType(len(_SWIZZLES[name]), kind.is_mask)


@lower_getattr_generic(_VectorType)  # type: ignore[untyped-decorator]
def _swizzle(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    vector = _from_numba(context, builder, value, kind, False)
    return _to_numba(context, builder, getattr(vector, name))
