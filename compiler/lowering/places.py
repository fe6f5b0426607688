"""What an expression names: a variable, an element in memory, or a part of either."""

from collections.abc import Sequence
from dataclasses import dataclass

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.nodes import INTEGER, Access, Node
from fxreel.compiler.lowering.types import (
    INT,
    Array,
    Basic,
    Buffer,
    Struct,
    Type,
    Value,
    layout,
)

_HALVES = {"lo": range(4), "hi": range(4, 8)}  # of a vec8


@dataclass(eq=False)
class Variable:
    name: str
    type: Type
    is_constant: bool = False


State = dict[Variable, tuple[Node, ...]]


class Place:
    type: Type

    def read(self, state: State) -> Value:
        raise NotImplementedError

    def write(self, state: State, nodes: Sequence[Node]) -> None:
        raise Mistake("only a variable, or a part of one, can be assigned to")

    def part(self, type: Type, indices: Sequence[int]) -> "Place":
        return _Part(self, type, indices)


class Temporary(Place):
    def __init__(self, value: Value) -> None:
        self.type, self._value = value.type, value

    def read(self, state: State) -> Value:
        return self._value


class Named(Place):
    def __init__(self, variable: Variable) -> None:
        self.type, self._variable = variable.type, variable

    def read(self, state: State) -> Value:
        return Value(self.type, state[self._variable])

    def write(self, state: State, nodes: Sequence[Node]) -> None:
        if self._variable.is_constant:
            raise Mistake(f"{self._variable.name} cannot be changed; copy it to a variable")
        state[self._variable] = tuple(nodes)


class _Part(Place):
    def __init__(self, whole: Place, type: Type, indices: Sequence[int]) -> None:
        self._whole, self.type, self._indices = whole, type, indices

    def read(self, state: State) -> Value:
        nodes = self._whole.read(state).nodes
        return Value(self.type, tuple(nodes[index] for index in self._indices))

    def write(self, state: State, nodes: Sequence[Node]) -> None:
        if len({*self._indices}) < len(self._indices):
            raise Mistake("a swizzle that repeats a component cannot be assigned to")
        whole = list(self._whole.read(state).nodes)
        for index, node in zip(self._indices, nodes, strict=True):
            whole[index] = node
        self._whole.write(state, whole)


class _Chosen(Place):
    """An element at an index that is not a constant."""

    def __init__(self, whole: Place, type: Type, count: int, index: Node) -> None:
        self._whole, self.type, self._width = whole, type, len(type.kinds)
        self._is_chosen = [index.compare("eq", n) for n in range(count)]

    def read(self, state: State) -> Value:
        nodes, width = self._whole.read(state).nodes, self._width
        found = list(nodes[:width])
        for n, node in enumerate(nodes[width:], width):
            found[n % width] = node.where(self._is_chosen[n // width], found[n % width])
        return Value(self.type, tuple(found))

    def write(self, state: State, nodes: Sequence[Node]) -> None:
        olds, width = enumerate(self._whole.read(state).nodes), self._width
        news = [nodes[n % width].where(self._is_chosen[n // width], old) for n, old in olds]
        self._whole.write(state, news)


@dataclass
class Stored(Place):
    type: Type
    address: tuple[Node, Node, Node]  # pointer, length and index
    access: Access
    is_safe: bool = False  # the index is known to be in range

    @classmethod
    def at(cls, buffer: Value, index: Node, is_masked: bool = True) -> "Stored":
        if not isinstance(buffer.type, Buffer):
            raise Mistake(f"a buffer is needed here, not a {buffer.type}")
        element, (pointer, length) = buffer.type.element, buffer.nodes
        access = Access(*layout(element), index.builder.line, is_masked)
        return cls(INT if "_t" in element.kinds[0] else element, (pointer, length, index), access)

    def read(self, state: State) -> Value:
        builder = self.address[0].builder
        nodes = builder.read("load", self.access, *self.address, is_safe=self.is_safe)
        return Value(self.type, tuple(nodes))

    def write(self, state: State, nodes: Sequence[Node]) -> None:
        builder = self.address[0].builder
        if self.address[0] in builder.read_only:
            raise Mistake("a uniform cannot be changed; declare it as a buffer")
        builder.pinned("store", "void", *self.address, *nodes, attr=self.access)

    def part(self, type: Type, indices: Sequence[int]) -> Place:
        fields = tuple(self.access.fields[index] for index in indices)
        return Stored(type, self.address, self.access._replace(fields=fields), self.is_safe)


def member_of(place: Place, name: str) -> Place:
    type = place.type
    if isinstance(type, Struct):
        first = 0
        for field, own in type.fields.items():
            if field == name:
                return place.part(own, range(first, first + len(own.kinds)))
            first += len(own.kinds)
        raise Mistake(f"a {type} has no {name}; it has {', '.join(type.fields)}")
    if isinstance(type, Basic) and type.columns == 1:
        if type.rows == 8 and name in _HALVES:
            return place.part(Basic(type.kind, 4), _HALVES[name])
        for letters in ("xyzw", "rgba", "stpq"):
            if len(name) <= 4 and {*name} <= {*letters[: type.rows]}:
                return place.part(Basic(type.kind, len(name)), [*map(letters.index, name)])
    raise Mistake(f"a {type} has no {name}")


def elements(type: Type) -> tuple[Type, int]:
    """Return the type of what an index gives, and how many of those there are."""
    if isinstance(type, Array):
        return type.element, type.length
    if isinstance(type, Basic) and type.columns > 1:
        return Basic(type.kind, type.rows), type.columns
    if isinstance(type, Basic) and type.rows > 1:
        return Basic(type.kind), type.rows
    raise Mistake(f"a {type} has no elements")


def as_index(value: Value) -> Node:
    if value.basic.size > 1 or value.basic.kind not in INTEGER:
        raise Mistake(f"an int is needed here, not a {value.type}")
    return value.nodes[0].to("int")


def element_of(place: Place, index: Node, state: State) -> Place:
    """An index out of range is clamped, except in a buffer."""
    if isinstance(place.type, Buffer):
        return Stored.at(place.read(state), index)
    type, count = elements(place.type)
    if index.number is None:
        clamped, nodes = index.apply("max", 0).apply("min", count - 1), place.read(state).nodes
        if (table := index.builder.tables.get(nodes)) is None or "bool" in type.kinds:
            return _Chosen(place, type, count, clamped)
        return Stored.at(Value(Buffer(type), (table, index.like(count))), clamped)
    if not 0 <= index.number < count:
        raise Mistake(f"a {place.type} has no element {index.number}")
    width = len(type.kinds)
    return place.part(type, range(index.number * width, (index.number + 1) * width))
