"""Works out operations on constants as the machine would, and spots those that do nothing."""

import ctypes
import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from fxreel.compiler.ir.nodes import FLOATING, INTEGER, LANES, Node

_FORMATS = {"float": "f", "int": "i", "uint": "I"}
ROUNDINGS: dict[str, Callable[[float], int]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
    "rint": round,
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(operator, name)
        for name in ["add", "sub", "mul", "neg", "abs", "xor", "lt", "le", "eq", "ne"]
    },
    **{
        name: lambda x, whole=whole: math.copysign(whole(x), x) for name, whole in ROUNDINGS.items()
    },
    "and": operator.and_,
    "or": operator.or_,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "div": operator.truediv,
    "sqrt": math.sqrt,
    "min": lambda a, b: a if a < b else b,
    "max": lambda a, b: a if a > b else b,
    "select": lambda condition, a, b: a if condition else b,
}


def as_kind(kind: str, value: Any) -> Any:
    """Round a number, or wrap it round, to what this kind can hold."""
    if kind == "float":
        return ctypes.c_float(value).value
    if kind in INTEGER:
        return (ctypes.c_int32 if kind == "int" else ctypes.c_uint32)(int(value)).value
    return float(value) if kind == "double" else bool(value)


def _one_lane(op: str, kind: str, given: str, *values: Any) -> Any:
    if op == "bitcast":
        return struct.unpack(_FORMATS[kind], struct.pack(_FORMATS[given], *values))[0]
    if op == "convert":
        overflows = given in FLOATING and kind == "int" and not abs(values[0]) < 2**31
        return -(2**31) if overflows else values[0]
    return _OPERATIONS[op](*values)


def folded(op: str, kind: str, args: tuple[Node, ...]) -> Any:
    """Return the value of an operation on constants, or None to leave it to the machine."""
    if op not in _OPERATIONS and op not in ("bitcast", "convert"):
        return None
    values, given = [arg.attr for arg in args], args[0].kind
    try:
        if not any(isinstance(value, tuple) for value in values):
            value = _one_lane(op, kind, given, *values)
            return value if value == value else None  # a NaN's bits would not survive
        lanes = (value if isinstance(value, tuple) else (value,) * LANES for value in values)
        return tuple(_one_lane(op, kind, given, *each) for each in zip(*lanes, strict=True))
    except (ArithmeticError, ValueError):
        return None


def _selected(condition: Node, then: Node, otherwise: Node) -> Node | None:
    if condition.number is not None:
        return then if condition.number else otherwise
    if then is otherwise or otherwise.op == "undefined":
        return then
    if then.op == "undefined":
        return otherwise
    if then.kind == "bool" and then.number is not None:
        return condition | otherwise if then.number else ~condition & otherwise
    if then.kind == "bool" and otherwise.number is not None:
        return ~condition | then if otherwise.number else condition & then
    return None


def simplified(op: str, args: tuple[Node, ...], is_relaxed: bool) -> Node | None:
    """Return a simpler node with the same value. A constant operand is the last."""
    if op == "select":
        return _selected(*args)
    if len(args) != 2:
        return None
    (left, right), number = args, args[1].number
    if left is right and op in ("and", "or", "min", "max"):
        return left
    if left is right and op == "sub" and is_relaxed:
        return left.like(0)
    if number is None:
        return None
    if left.kind == "bool":
        if op == "xor" and number and left.op == "xor" and left.args[1] is right:
            return left.args[0]
        if op in ("and", "or"):
            return left if number == (op == "and") else right
    # Else x + 0 differs from x at -0, and x * 0 from 0 at infinity.
    has_plain_zero = number == 0 and (is_relaxed or left.kind not in FLOATING)
    if has_plain_zero and op in ("mul", "and"):
        return right
    keeps = has_plain_zero and op in ("add", "sub", "or", "xor", "shl", "shr")
    return left if keeps or (number == 1 and op in ("mul", "div")) else None
