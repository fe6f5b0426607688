"""GLSL's built-in functions, but for those of textures: see samplers.glsl."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, cast

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.nodes import FLOATING, INTEGER, Node
from fxreel.compiler.lowering import double_maths, maths
from fxreel.compiler.lowering.operators import NUMERIC, binary, componentwise, dot, unary
from fxreel.compiler.lowering.types import Basic, Value, converted, vector

# By name: the function, and the numbers of arguments that it takes.
BUILTINS: dict[str, tuple[Callable[..., Value], Sequence[int]]] = {}
ANY = "bool", *NUMERIC

Function = Callable[..., Value]


def _counts(function: Callable[..., object]) -> range:
    most = function.__code__.co_argcount
    return range(most - len(function.__defaults__ or ()), most + 1)


def builtin(name: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        BUILTINS[name] = function, _counts(function)
        return function

    return register


def per_component(kinds: Sequence[str], **functions: Callable[..., Node]) -> None:
    for name, function in functions.items():
        BUILTINS[name] = partial(componentwise, name, kinds, function), _counts(function)


def _smoothstep(low: Node, high: Node, x: Node) -> Node:
    t = maths.clamp((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def _lerp(a: Node, b: Node, t: Node) -> Node:
    return (
        (b if t.number else a) if t.builder.is_relaxed and t.number in (0, 1) else a + (b - a) * t
    )


def _maths(x: Node) -> Any:
    return double_maths if x.kind == "double" else maths


def _exp(x: Node) -> Node:
    return cast(Node, _maths(x).exp(x))


def _asinh(x: Node) -> Node:
    size: Node = _maths(x).log(abs(x) + (x * x + 1).apply("sqrt"))
    return (-size).where(x < 0, size)


per_component(
    FLOATING,
    radians=lambda x: x * (math.pi / 180),
    degrees=lambda x: x * (180 / math.pi),
    sin=lambda x: _maths(x).sin(x),
    cos=lambda x: _maths(x).cos(x),
    tan=lambda x: _maths(x).sin(x) / _maths(x).cos(x),
    asin=lambda x: _maths(x).asin(x),
    acos=lambda x: _maths(x).acos(x),
    atan=lambda y, x=None: _maths(y).atan(y, x),
    sinh=lambda x: (_exp(x) - _exp(-x)) * 0.5,
    cosh=lambda x: (_exp(x) + _exp(-x)) * 0.5,
    tanh=lambda x: 1 - 2 / (_exp(2 * x) + 1),
    asinh=_asinh,
    acosh=lambda x: _maths(x).log(x + (x * x - 1).apply("sqrt")),
    atanh=lambda x: _maths(x).log((1 + x) / (1 - x)) * 0.5,
    pow=lambda x, y: _maths(x).power(x, y),
    exp=_exp,
    exp2=lambda x: _maths(x).exp2(x),
    log=lambda x: _maths(x).log(x),
    log2=lambda x: _maths(x).log2(x),
)
per_component(
    ("float",),
    floatBitsToInt=lambda x: x.bits_as("int"),
    floatBitsToUint=lambda x: x.bits_as("uint"),
)
per_component(
    FLOATING,
    sqrt=lambda x: x.apply("sqrt"),
    inversesqrt=lambda x: 1 / x.apply("sqrt"),
    floor=lambda x: x.apply("floor"),
    ceil=lambda x: x.apply("ceil"),
    trunc=lambda x: x.apply("trunc"),
    round=lambda x: x.apply("rint"),
    roundEven=lambda x: x.apply("rint"),
    fract=lambda x: x - x.apply("floor"),
    mod=lambda x, y: x - y * x.apply("div", y).apply("floor"),
    step=lambda edge, x: x.like(0).where(x < edge, 1),
    smoothstep=_smoothstep,
    fma=lambda a, b, c: a * b + c,
    isnan=lambda x: x.compare("ne", x),
    isinf=lambda x: abs(x).compare("eq", math.inf),
    matrixCompMult=lambda a, b: a * b,
)
per_component(
    NUMERIC,
    min=lambda a, b: a.apply("min", b),
    max=lambda a, b: a.apply("max", b),
    clamp=maths.clamp,
    lessThan=lambda a, b: a < b,
    lessThanEqual=lambda a, b: a <= b,
    greaterThan=lambda a, b: a > b,
    greaterThanEqual=lambda a, b: a >= b,
)
per_component(
    ("int", *FLOATING),
    abs=lambda x: abs(x),
    sign=lambda x: x.like(1).where(x > 0, x.like(-1).where(x < 0, 0)),
)
per_component(
    INTEGER,
    intBitsToFloat=lambda x: x.bits_as("float"),
    uintBitsToFloat=lambda x: x.bits_as("float"),
)
per_component(ANY, equal=lambda a, b: a.compare("eq", b), notEqual=lambda a, b: a.compare("ne", b))


def _floats(name: str, *values: Value, rows: int | None = None) -> list[tuple[Node, ...]]:
    """Return the components of vectors of one size."""
    is_double = any(value.basic.kind == "double" for value in values)
    type = Basic("double" if is_double else values[0].real, rows or values[0].basic.rows)
    if any(value.basic[1:] != type[1:] for value in values):
        raise Mistake(f"{name} does not take {' and '.join(str(each.type) for each in values)}")
    return [converted(value, type).nodes for value in values]


def _bools(value: Value) -> tuple[Node, ...]:
    return converted(value, value.basic.of("bool")).nodes


@builtin("mix")
def _mix(a: Value, b: Value, t: Value) -> Value:
    if t.basic.kind != "bool":
        return componentwise("mix", FLOATING, _lerp, a, b, t)
    choices = iter(converted(t, a.basic.of("bool")).nodes)
    return componentwise("mix", ANY, lambda x, y: y.where(next(choices), x), a, b)


builtin("any")(lambda value: vector(reduce(operator.or_, _bools(value))))
builtin("all")(lambda value: vector(reduce(operator.and_, _bools(value))))
builtin("not")(lambda value: unary("!", value))


@builtin("dot")
def _dot(a: Value, b: Value) -> Value:
    return vector(dot(*_floats("dot", a, b)))


@builtin("length")
def _length(value: Value) -> Value:
    [nodes] = _floats("length", value)
    return vector(dot(nodes, nodes).apply("sqrt") if len(nodes) > 1 else abs(nodes[0]))


builtin("distance")(lambda a, b: _length(binary("-", a, b)))
builtin("normalize")(lambda value: binary("*", value, vector(1 / _length(value).nodes[0])))


@builtin("cross")
def _cross(first: Value, second: Value) -> Value:
    a, b = _floats("cross", first, second, rows=3)
    return vector(*(a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))))


@builtin("reflect")
def _reflect(incident: Value, normal: Value) -> Value:
    way, across = _floats("reflect", incident, normal)
    return vector(*(i - 2 * dot(across, way) * n for i, n in zip(way, across, strict=True)))


@builtin("refract")
def _refract(incident: Value, normal: Value, ratio: Value) -> Value:
    way, across = _floats("refract", incident, normal)
    eta, cosine = converted(ratio, Basic(way[0].kind)).nodes[0], dot(across, way)
    k = 1 - eta * eta * (1 - cosine * cosine)
    bent = (
        eta * i - (eta * cosine + k.apply("sqrt")) * n for i, n in zip(way, across, strict=True)
    )
    return vector(*(each.where(k >= 0, 0) for each in bent))


@builtin("faceforward")
def _faceforward(normal: Value, incident: Value, reference: Value) -> Value:
    across, *others = _floats("faceforward", normal, incident, reference)
    return vector(*(n.where(dot(*others) < 0, -n) for n in across))


def _columns(matrix: Value, is_square: bool) -> list[tuple[Node, ...]]:
    _, rows, columns = matrix.basic
    if columns == 1 or (is_square and rows != columns):
        raise Mistake(f"a {'square ' * is_square}matrix is needed here, not a {matrix.type}")
    return [matrix.nodes[n * rows : (n + 1) * rows] for n in range(columns)]


def _matrix(columns: Sequence[Sequence[Node]]) -> Value:
    nodes = tuple(node for column in columns for node in column)
    return Value(Basic(nodes[0].kind, len(columns[0]), len(columns)), nodes)


def _cofactor(columns: list[tuple[Node, ...]], x: int, y: int) -> Node:
    minor = _determinant([each[:y] + each[y + 1 :] for n, each in enumerate(columns) if n != x])
    return -minor if (x + y) % 2 else minor


def _determinant(columns: list[tuple[Node, ...]]) -> Node:
    if len(columns) == 1:
        return columns[0][0]
    return dot(columns[0], (_cofactor(columns, 0, y) for y in range(len(columns))))


@builtin("inverse")
def _inverse(matrix: Value) -> Value:
    columns = _columns(matrix, True)
    scale, indices = 1 / _determinant(columns), range(len(columns))
    return _matrix([[_cofactor(columns, y, x) * scale for y in indices] for x in indices])


@builtin("outerProduct")
def _outer_product(column: Value, row: Value) -> Value:
    [first], [second] = (_floats("outerProduct", each) for each in (column, row))
    return _matrix([[a * b for a in first] for b in second])


builtin("determinant")(lambda matrix: vector(_determinant(_columns(matrix, True))))
builtin("transpose")(lambda matrix: _matrix([*zip(*_columns(matrix, False), strict=True)]))

# What users' code may call. lanes.py adds the rest.
STANDARD = frozenset(BUILTINS)
