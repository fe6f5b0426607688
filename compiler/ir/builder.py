"""Builds the IR, and optimises it on the way: it folds constants, reuses equal values, and places
each value outside the loops that it does not depend on."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.folding import ROUNDINGS, as_kind, folded, simplified
from fxreel.compiler.ir.nodes import FLOATING, INTEGER, LANES, Access, Block, Node

MOST_NODES = 200_000
_COMMUTATIVE = "add", "mul", "and", "or", "xor", "eq", "ne"
_CHEAP = 4  # operations, up to which both sides of an `if` are simply computed


def _rounded(op: str, x: Node) -> Node:
    """Round by plain arithmetic: a float of this size has no bits for a fraction."""
    large = 2.0**23 if x.kind == "float" else 2.0**52
    nearest = (abs(x) + large - large).where(abs(x) < large, abs(x)).apply("copysign", x)
    down, up = (nearest - 1).where(nearest > x, nearest), (nearest + 1).where(nearest < x, nearest)
    whole = {"floor": down, "ceil": up, "trunc": up.where(x < 0, down), "rint": nearest}[op]
    return whole.apply("copysign", x)


class Builder:
    def __init__(
        self,
        is_relaxed: bool,
        can_round: bool,
        real: str = "float",
        most_nodes: int = MOST_NODES,
        most_speculated: float = _CHEAP,
    ) -> None:
        """Relaxed code may round otherwise than it is written, but alike on every CPU. `real` is
        the kind that an integer becomes where a fraction is needed."""
        self.is_relaxed, self._can_round, self.real = is_relaxed, can_round, real
        self._most_nodes, self._most_speculated = most_nodes, most_speculated
        self.root = self.block = Block(None)
        self.line = 0  # of the source
        self.read_only: set[Node] = set()  # pointers
        self.tables: dict[tuple[Node, ...], Node] = {}  # a pointer to each uniform array
        self.derivative_steps: tuple[Node, ...] = ()  # see derivatives.py
        self._known: dict[tuple[Any, ...], Node] = {}
        self._movable: set[Node] = set()
        self._count = 0

    def detached(
        self, op: str, kind: str, *args: Node, attr: Any = None, block: Block | None = None
    ) -> Node:
        """Return a node that is in no block's list."""
        self._count += 1
        if self._count > self._most_nodes:
            limit = f"the limit of {self._most_nodes:,} operations"
            raise Mistake(f"with all calls expanded, this passes {limit}; simplify it")
        return Node(self, op, kind, args, attr, block or self.root)

    def constant(self, kind: str, value: Any) -> Node:
        if isinstance(value, tuple):
            value = tuple(as_kind(kind, each) for each in value)
            value = value[0] if len({*map(repr, value)}) == 1 else value
        else:
            value = as_kind(kind, value)
        key = kind, repr(value)
        if key not in self._known:
            self._known[key] = self.detached("constant", kind, attr=value)
        return self._known[key]

    def pinned(self, op: str, kind: str, *args: Node, attr: Any = None) -> Node:
        """Add a node that must stay where it is."""
        self.block.nodes.append(node := self.detached(op, kind, *args, attr=attr, block=self.block))
        return node

    def _hoist_target(self, args: tuple[Node, ...], is_safe: bool = True) -> Block:
        """What is not safe to run must not leave an `if`. A loop always runs at least once."""
        depth = max(arg.block.depth for arg in args)
        block = home = self.block
        while block.depth > depth and block.parent and (is_safe or block.is_loop):
            home = block.parent if block.is_loop else home
            block = block.parent
        return home

    def _reused(self, op: str, kind: str, args: tuple[Node, ...], attr: Any, is_safe: bool) -> Node:
        key = op, kind, args, attr._replace(line=0) if isinstance(attr, Access) else attr
        node = self._known.get(key)
        if node is None or not node.block.is_open:
            home = self._hoist_target(args, is_safe)
            node = self._known[key] = self.detached(op, kind, *args, attr=attr, block=home)
            home.nodes.append(node)
            if is_safe and op != "load":
                self._movable.add(node)
        return node

    def pure(self, op: str, kind: str, *args: Node, attr: Any = None) -> Node:
        if args[0].op == "constant":
            is_known = all(arg.op == "constant" for arg in args)
            if is_known and (value := folded(op, kind, args)) is not None:
                return self.constant(kind, value)
            if op in _COMMUTATIVE:
                args = args[::-1]
        if op in ROUNDINGS and not self._can_round:
            return _rounded(op, args[0])
        simpler = simplified(op, args, self.is_relaxed)
        return self._reused(op, kind, args, attr, True) if simpler is None else simpler

    def shuffle(self, first: Node, second: Node, lanes: tuple[int, ...]) -> Node:
        if first is second and (first.number is not None or lanes == tuple(range(LANES))):
            return first
        return self.pure("shuffle", first.kind, first, second, attr=lanes)

    def convert(self, value: Node, kind: str) -> Node:
        """A float that no int can hold becomes the least int, as on x86."""
        if value.kind == kind:
            return value
        if kind == "bool":
            return value.compare("ne", 0)
        if value.kind == "bool":
            return self.constant(kind, 1).where(value, 0)
        if kind == "uint" and value.kind in FLOATING:
            large = (value - 2**31).to("int") ^ -(2**31)
            return large.where(value >= 2**31, value.to("int")).to("uint")
        return self.pure("bitcast" if {kind, value.kind} == {*INTEGER} else "convert", kind, value)

    def divide(self, value: Node, divisor: Node, is_shared: bool = False) -> Node:
        """`is_shared` says that other values have this divisor too."""
        if value.kind in INTEGER:
            if divisor.number is not None and divisor.number > 0 and value.op != "constant":
                return value.apply("div", divisor)
            # This is exact and cannot trap, and CPUs have no vector division of integers.
            return value.to("double").apply("div", divisor.to("double")).to(value.kind)
        if divisor.number and abs(math.frexp(divisor.number)[0]) == 0.5:
            if 1e-30 < abs(divisor.number) < 1e30:  # a power of two, so this is exact
                return value.apply("mul", 1 / divisor.number)
        elif self.is_relaxed and value.kind == "float" and value.number != 1:
            is_invariant = self._hoist_target((divisor,)) is not self._hoist_target(
                (value, divisor)
            )
            if is_shared or is_invariant or divisor.number:
                # Kept finite, or 0 divided by a tiny number would be NaN.
                return value * (1 / divisor).apply("min", 3e38)
        return value.apply("div", divisor)

    def read(self, op: str, access: Access, *args: Node, is_safe: bool = False) -> list[Node]:
        """`args` begin with a pointer. Return a node for each of the fields."""
        if args[0] in self.read_only:
            node = self._reused(op, "void", args, access, is_safe)
        else:
            node = self.pinned(op, "void", *args, attr=access)
        if not node.results:
            node.results = [
                self.detached(
                    "part", "int" if "_t" in kind else kind, node, attr=n, block=node.block
                )
                for n, (_, kind) in enumerate(access.fields)
            ]
        return node.results

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, self.block, block.is_open = self.block, block, True
        yield
        self.block, block.is_open = outer, False

    @contextmanager
    def interleaved(self) -> Iterator[None]:
        """Order the arithmetic that is built within step by step, and not chain by chain. A CPU
        looks too few instructions ahead to overlap long chains by itself."""
        nodes, first = self.block.nodes, len(self.block.nodes)
        yield
        if len(nodes) > first + _CHEAP:
            steps: dict[Node, int] = {}
            for node in nodes[first:]:
                steps[node] = 1 + max(steps.get(arg, 0) for arg in node.args)
            nodes[first:] = sorted(steps, key=steps.__getitem__)

    def _control(self, op: str, condition: Node, *blocks: Block) -> Node:
        node = self.pinned(op, "void", condition, attr=blocks)
        for block in blocks:
            block.owner = node
        return node

    def _result(self, op: str, owner: Node, *values: Node) -> Node:
        kind = values[0].kind
        owner.results.append(node := self.detached(op, kind, owner, *values, block=self.block))
        return node

    def end_if(
        self, condition: Node, then: Block, otherwise: Block
    ) -> Callable[[Node, Node], Node]:
        """Return what joins a value of each side."""
        nodes, owner = then.nodes + otherwise.nodes, None
        if len(nodes) <= self._most_speculated and self._movable.issuperset(nodes):
            for node in nodes:
                node.block = self.block
            self.block.nodes += nodes
        else:
            owner = self._control("if", condition, then, otherwise)
        merged: dict[tuple[Node, Node], Node] = {}

        def merge(first: Node, second: Node) -> Node:
            if owner is None or (first.block.is_open and second.block.is_open):
                return first.where(condition, second)
            if (first, second) not in merged:
                merged[first, second] = self._result("merge", owner, first, second)
            return merged[first, second]

        return merge

    def end_loop(self, body: Block, goes_on: Node, carried: list[Node]) -> Callable[[Node], Node]:
        """Return what gives a value as it was in each lane's last iteration."""
        (loop := self._control("loop", goes_on, body)).results += carried
        return lambda value: value if value.block.is_open else self._result("exit", loop, value)
