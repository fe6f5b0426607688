"""Nodes and blocks. A node is one number in each lane, or an action.

| op | args | attr |
|---|---|---|
| constant | | a number, or one for each lane |
| uniform, argument, undefined | | |
| table | the first uniform of an array, which it points to | |
| scratch | | a size in bytes |
| arithmetic, comparisons, select, convert, bitcast | operands | |
| shuffle | two values | for each lane, which of their 32 lanes it takes |
| read_lane, lane_bits | | |
| load, interpolate | pointer, length, index, ... | an `Access`; it has a `part` for each number |
| store, prefetch | pointer, length, index, values | an `Access` |
| invoke | function, its uniforms, arguments | |
| if | condition | two blocks; it has a `merge` (if, then, otherwise) for each result |
| loop | whether to go on | a block; it has a `carried` (first, next) for each variable, and an
  `exit` (loop, value) for each result |
| origin, derivative | see derivatives.py | an axis |
| input, output | of an output, its value | in users' code, which becomes GLSL: the variable |
| call | operands | likewise: its text, with {} for each; a void one has four parts |
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from fxreel.compiler.ir.builder import Builder

LANES = 16
FLOATING, INTEGER = ("float", "double"), ("int", "uint")
ACTIONS = "store", "prefetch", "invoke", "output"
TWO_TO_BIAS = 2.0**52 + 1023  # added to a whole double, it leaves an exponent in the lowest bits
BYTES = {"uint8_t": 1, "int16_t": 2, "int": 4, "uint": 4, "float": 4, "double": 8, "pointer": 8}


class Access(NamedTuple):
    """Some numbers of one element of a buffer."""

    stride: int  # the element's size in bytes
    fields: tuple[tuple[int, str], ...]  # each number's offset, and its kind in memory
    line: int
    is_masked: bool = True  # lanes that are not active leave memory alone
    combine: str = ""  # of `interpolate`: mix, min or max


class Block:
    __slots__ = "depth", "is_loop", "is_open", "nodes", "owner", "parent"

    def __init__(self, parent: "Block | None", is_loop: bool = False) -> None:
        self.parent, self.is_loop = parent, is_loop
        self.depth: int = parent.depth + 1 if parent else 0
        self.nodes: list[Node] = []
        self.owner: Node | None = None  # the if or the loop
        self.is_open = True  # it is the one being built, or encloses that


class Node:
    __slots__ = "args", "attr", "block", "builder", "is_live", "is_varying", "kind", "op", "results"

    def __init__(
        self,
        builder: "Builder",
        op: str,
        kind: str,
        args: "tuple[Node, ...]",
        attr: Any,
        block: Block,
    ) -> None:
        self.builder, self.block = builder, block
        self.op, self.kind, self.args, self.attr = op, kind, args, attr
        self.results: list[Node] = []  # its parts, merges, or carried values and exits
        self.is_live = False
        self.is_varying = False  # lanes may differ, so it needs a vector

    @property
    def number(self) -> Any:
        """Its value, if that is known and the same in all lanes; else None."""
        return self.attr if self.op == "constant" and not isinstance(self.attr, tuple) else None

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.attr if self.op in ("if", "loop") else ()

    def like(self, other: "Node | float") -> "Node":
        return other if isinstance(other, Node) else self.builder.constant(self.kind, other)

    def apply(self, op: str, *others: "Node | float") -> "Node":
        return self.builder.pure(op, self.kind, self, *map(self.like, others))

    def compare(self, op: str, other: "Node | float") -> "Node":
        return self.builder.pure(op, "bool", self, self.like(other))

    def where(self, condition: "Node", otherwise: "Node | float") -> "Node":
        return self.builder.pure("select", self.kind, condition, self, self.like(otherwise))

    def bits_as(self, kind: str) -> "Node":
        return self.builder.pure("bitcast", kind, self)

    def to(self, kind: str) -> "Node":
        return self.builder.convert(self, kind)

    def __add__(self, other: "Node | float") -> "Node":
        return self.apply("add", other)

    def __sub__(self, other: "Node | float") -> "Node":
        return self.apply("sub", other)

    def __rsub__(self, other: float) -> "Node":
        return self.like(other) - self

    def __mul__(self, other: "Node | float") -> "Node":
        return self.apply("mul", other)

    def __truediv__(self, other: "Node | float") -> "Node":
        return self.builder.divide(self, self.like(other))

    def __rtruediv__(self, other: float) -> "Node":
        return self.like(other) / self

    def __and__(self, other: "Node | int") -> "Node":
        return self.apply("and", other)

    def __or__(self, other: "Node | int") -> "Node":
        return self.apply("or", other)

    def __xor__(self, other: "Node | int") -> "Node":
        return self.apply("xor", other)

    def __lshift__(self, other: "Node | int") -> "Node":
        return self.apply("shl", self.like(other) & 31)

    def __rshift__(self, other: "Node | int") -> "Node":
        return self.apply("shr", self.like(other) & 31)

    def __neg__(self) -> "Node":
        return self.apply("neg") if self.kind in FLOATING else 0 - self

    def __invert__(self) -> "Node":
        return self ^ (True if self.kind == "bool" else -1)

    def __abs__(self) -> "Node":
        return self.apply("abs") if self.kind in FLOATING else self.apply("max", -self)

    def __lt__(self, other: "Node | float") -> "Node":
        return self.compare("lt", other)

    def __le__(self, other: "Node | float") -> "Node":
        return self.compare("le", other)

    def __gt__(self, other: "Node | float") -> "Node":
        return self.like(other) < self

    def __ge__(self, other: "Node | float") -> "Node":
        return self.like(other) <= self

    __radd__ = __add__
    __rmul__ = __mul__


def walk(block: Block) -> Iterator[Node]:
    """Yield a block's nodes with their results and their blocks' nodes, in the order they run."""
    for node in block.nodes:
        yield from (each for each in node.results if each.op == "carried")
        for inner in node.blocks:
            yield from walk(inner)
        yield node
        yield from (each for each in node.results if each.op != "carried")


Vector = TypeVar("Vector")


def transposed_quads(
    vectors: Sequence[Vector], shuffle: Callable[[Vector, Vector, tuple[int, ...]], Vector]
) -> list[Vector]:
    """Swap four vectors with the lanes, within each four of those."""

    def interleaved(x: Vector, y: Vector, pattern: Sequence[int]) -> Vector:
        return shuffle(x, y, tuple(n - n % 4 + pattern[n % 4] for n in range(LANES)))

    pairs = [
        [interleaved(x, y, (n, n + 16, n + 1, n + 17)) for x, y in (vectors[:2], vectors[2:])]
        for n in (0, 2)
    ]
    return [interleaved(x, y, half) for x, y in pairs for half in ((0, 1, 16, 17), (2, 3, 18, 19))]
