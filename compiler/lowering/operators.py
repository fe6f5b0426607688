"""Operators and constructors."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.nodes import FLOATING, INTEGER, Node
from fxreel.compiler.lowering.types import (
    Array,
    Basic,
    Buffer,
    Struct,
    Type,
    Value,
    converted,
    layout,
    vector,
    wider,
)

NUMERIC = *INTEGER, *FLOATING
_COMPONENTWISE: dict[str, tuple[Sequence[str], Callable[[Node, Node], Node]]] = {
    "+": (NUMERIC, operator.add),
    "-": (NUMERIC, operator.sub),
    "*": (NUMERIC, operator.mul),
    "/": (NUMERIC, operator.truediv),
    "%": (INTEGER, lambda a, b: a - a / b * b),
    "&": (INTEGER, operator.and_),
    "|": (INTEGER, operator.or_),
    "^": (INTEGER, operator.xor),
    "<<": (INTEGER, operator.lshift),
    ">>": (INTEGER, operator.rshift),
    "^^": (("bool",), operator.xor),
}
_ORDERS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_UNARY: dict[str, tuple[Sequence[str], Callable[[Node], Node]]] = {
    "+": (NUMERIC, lambda a: a),
    "-": (NUMERIC, operator.neg),
    "~": (INTEGER, operator.invert),
    "!": (("bool",), operator.invert),
}


def componentwise(
    name: str, kinds: Sequence[str], function: Callable[..., Node], *values: Value
) -> Value:
    """A scalar stands for all components. The values are converted to one of `kinds`."""
    types = [value.basic for value in values]
    shape = max(types, key=lambda type: type.size)
    kind = reduce(wider, (type.kind for type in types))
    if kind in INTEGER and kind not in kinds:
        kind = values[0].real
    if kind not in kinds or any(type.size > 1 and type[1:] != shape[1:] for type in types):
        raise Mistake(f"{name} does not take {' and '.join(map(str, types))}")
    columns = (
        [node.to(kind) for node in value.nodes] * (shape.size // len(value.nodes))
        for value in values
    )
    with values[0].nodes[0].builder.interleaved():
        nodes = tuple(map(function, *columns))
    return Value(shape.of(nodes[0].kind), nodes)


def dot(first: Iterable[Node], second: Iterable[Node]) -> Node:
    total: Node = reduce(operator.add, map(operator.mul, first, second))
    return total


def _product(left: Value, right: Value) -> Value:
    """A vector is a row on the left, and a column on the right."""
    a, b = left.basic, right.basic
    rows, inner = (a.rows, a.columns) if a.columns > 1 else (1, a.rows)
    if inner != b.rows:
        raise Mistake(f"* does not take {a} and {b}")
    first, second = (converted(each, each.basic.of(left.real)).nodes for each in (left, right))
    nodes = tuple(
        dot(first[row::rows], second[column * inner :])
        for column in range(b.columns)
        for row in range(rows)
    )
    return Value(Basic(left.real, rows, b.columns), nodes) if rows > 1 else vector(*nodes)


def common(left: Value, right: Value) -> Type:
    if isinstance(left.type, Basic) and isinstance(right.type, Basic):
        return left.type.of(wider(left.type.kind, right.type.kind))
    return left.type


def binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("==", "!="):
        type = common(left, right)
        if not type.kinds or "pointer" in type.kinds:
            raise Mistake(f"{symbol} does not take {type}")
        pairs = zip(converted(left, type).nodes, converted(right, type).nodes, strict=True)
        equal = reduce(operator.and_, (a.compare("eq", b) for a, b in pairs))
        return vector(equal if symbol == "==" else ~equal)
    a, b = left.basic, right.basic
    if symbol in _ORDERS:
        if a.size > 1 or b.size > 1:
            raise Mistake(f"{symbol} takes only scalars; for vectors, use lessThan and its like")
        return componentwise(symbol, NUMERIC, _ORDERS[symbol], left, right)
    if symbol == "*" and a.size > 1 and b.size > 1 and max(a.columns, b.columns) > 1:
        return _product(left, right)
    kinds, function = _COMPONENTWISE[symbol]
    if symbol in ("<<", ">>") and a.kind in INTEGER and b.kind in INTEGER:
        right = construct(b.of(a.kind), [right])
    if symbol == "/" and a.size > b.size:
        return componentwise(symbol, kinds, lambda x, y: x.builder.divide(x, y, True), left, right)
    return componentwise(symbol, kinds, function, left, right)


def unary(symbol: str, value: Value) -> Value:
    return componentwise(symbol, *_UNARY[symbol], value)


def _basic(type: Basic, arguments: Sequence[Value]) -> Value:
    given = [argument.basic for argument in arguments]
    nodes = [node.to(type.kind) for argument in arguments for node in argument.nodes]
    cells = [(column, row) for column in range(type.columns) for row in range(type.rows)]
    if len(nodes) == 1:
        nodes = [nodes[0] if type.columns == 1 or x == y else nodes[0].like(0) for x, y in cells]
    elif type.columns > 1 and len(given) == 1 and given[0].columns > 1:
        _, rows, columns = given[0]
        nodes = [
            nodes[x * rows + y] if x < columns and y < rows else nodes[0].like(x == y)
            for x, y in cells
        ]
    elif len(nodes) < type.size or len(nodes) - given[-1].size >= type.size:
        raise Mistake(f"a {type} has {type.size} components, and this gives {len(nodes)}")
    return Value(type, tuple(nodes[: type.size]))


def _viewed(buffer: Value, type: Buffer) -> Value:
    """Return the same memory as elements of another type."""
    assert isinstance(buffer.type, Buffer)
    (pointer, length), old, new = buffer.nodes, *(layout(t.element)[0] for t in (buffer.type, type))
    if max(old, new) % min(old, new):
        raise Mistake(f"a {buffer.type} cannot be seen as a {type}")
    return Value(type, (pointer, length * (old // new) if old >= new else length / (new // old)))


def construct(type: Type, arguments: Sequence[Value]) -> Value:
    if isinstance(type, Basic):
        return _basic(type, arguments)
    if isinstance(type, Buffer):
        if len(arguments) == 1 and isinstance(arguments[0].type, Buffer):
            return _viewed(arguments[0], type)
        type = Array(type.element, max(len(arguments), 1))
    parts = [*type.fields.values()] if isinstance(type, Struct) else [type.element] * type.length
    if len(arguments) != len(parts):
        raise Mistake(f"a {type} is made of {len(parts)} values, and this gives {len(arguments)}")
    values = map(converted, arguments, parts)
    return Value(type, tuple(node for value in values for node in value.nodes))
