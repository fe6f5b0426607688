"""GLSL's types. A value of any type is a flat run of numbers, and so is its place in memory."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.nodes import BYTES, Node

MOST_NUMBERS = 1024  # in one value
_PREFIXES = {"bool": "b", "int": "i", "uint": "u", "float": "", "double": "d"}
_WIDENING = "int", "uint", "float", "double"  # each converts by itself to those after it


class Basic(NamedTuple):
    """A scalar, a vector, or a matrix column by column."""

    kind: str
    rows: int = 1
    columns: int = 1

    @property
    def size(self) -> int:
        return self.rows * self.columns

    @property
    def kinds(self) -> tuple[str, ...]:
        return (self.kind,) * self.size

    def of(self, kind: str) -> "Basic":
        return Basic(kind, self.rows, self.columns)

    def __str__(self) -> str:
        if self.columns > 1:
            return f"mat{self.columns}" + f"x{self.rows}" * (self.rows != self.columns)
        return f"{_PREFIXES[self.kind]}vec{self.rows}" if self.rows > 1 else self.kind


class Array(NamedTuple):
    element: "Type"
    length: int

    @property
    def kinds(self) -> tuple[str, ...]:
        if len(kinds := self.element.kinds) * self.length > MOST_NUMBERS:
            raise Mistake(f"a {self} holds over {MOST_NUMBERS:,} numbers")
        return kinds * self.length

    def __str__(self) -> str:
        return f"{self.element}[{self.length}]"


class Buffer(NamedTuple):
    """An array in memory. Its value is a pointer and a length."""

    element: "Type"

    @property
    def kinds(self) -> tuple[str, ...]:
        return "pointer", "int"

    def __str__(self) -> str:
        return f"{self.element}[]"


@dataclass(eq=False)
class Struct:
    name: str
    fields: dict[str, "Type"]
    baked: frozenset[str] = frozenset()  # in a uniform, these fields are always constants

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        return tuple(kind for field in self.fields.values() for kind in field.kinds)

    def __str__(self) -> str:
        return self.name


Type = Basic | Array | Buffer | Struct
BOOL, INT, FLOAT, VOID = Basic("bool"), Basic("int"), Basic("float"), Struct("void", {})
KERNEL = Struct("kernel", {"function": Basic("pointer"), "uniforms": Basic("pointer")})

_BASIC = [
    *(Basic(kind, rows) for kind in ("bool", "int", "uint", "float") for rows in (1, 2, 3, 4)),
    *(Basic("float", rows, columns) for rows in (2, 3, 4) for columns in (2, 3, 4)),
]
STANDARD_TYPES = {str(each): each for each in _BASIC}  # which users' code has too
STANDARD_TYPES |= {f"mat{n}x{n}": Basic("float", n, n) for n in (2, 3, 4)}
_OF_KERNELS: list[Type] = [
    *(Basic("double", rows) for rows in (1, 2, 3, 4)),
    *(Basic("float", 8), Basic("uint8_t"), Basic("int16_t"), VOID, KERNEL),
]
BUILT_IN_TYPES: dict[str, Type] = {**STANDARD_TYPES, **{str(each): each for each in _OF_KERNELS}}


class Value(NamedTuple):
    type: Type
    nodes: tuple[Node, ...]

    @property
    def basic(self) -> Basic:
        if not isinstance(self.type, Basic):
            raise Mistake(f"a number, a vector or a matrix is needed here, not a {self.type}")
        return self.type

    @property
    def real(self) -> str:
        return self.nodes[0].builder.real


NOTHING = Value(VOID, ())


def vector(*nodes: Node) -> Value:
    return Value(Basic(nodes[0].kind, len(nodes)), nodes)


def wider(first: str, second: str) -> str:
    """Return the kind that both convert to."""
    if first != second and not (first in _WIDENING and second in _WIDENING):
        raise Mistake(f"{first} and {second} do not mix; convert one, as in float(x)")
    return first if first == second else max(first, second, key=_WIDENING.index)


def converts(given: Type, wanted: Type) -> bool:
    if not (isinstance(given, Basic) and isinstance(wanted, Basic)) or given == wanted:
        return given == wanted
    widens = given.kind in _WIDENING and wanted.kind in _WIDENING[_WIDENING.index(given.kind) :]
    return widens and given.of(wanted.kind) == wanted


def converted(value: Value, wanted: Type) -> Value:
    """Convert as GLSL does by itself."""
    if value.type == wanted:
        return value
    if not converts(value.type, wanted):
        raise Mistake(f"this is a {value.type}, and a {wanted} is needed")
    return Value(wanted, tuple(node.to(wanted.kinds[0]) for node in value.nodes))


@cache
def layout(type: Type) -> tuple[int, tuple[tuple[int, str], ...]]:
    """Return its size in memory, and each number's offset and kind. Only doubles need padding."""
    if not type.kinds or "bool" in type.kinds:
        raise Mistake(f"a {type} cannot be kept in memory; use int for bool")
    end, fields = 0, []
    for kind in type.kinds:
        end += -end % BYTES[kind]
        fields.append((end, kind))
        end += BYTES[kind]
    return end + -end % max(map(BYTES.__getitem__, type.kinds)), tuple(fields)
