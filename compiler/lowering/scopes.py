"""The names in reach and the variables' values, as lowering walks through the code."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.builder import Builder
from fxreel.compiler.ir.nodes import Block, Node
from fxreel.compiler.lowering.operators import common
from fxreel.compiler.lowering.places import State, Variable
from fxreel.compiler.lowering.types import BUILT_IN_TYPES, NOTHING, Type, Value, converted

Scope = dict[str, Variable | Type]


class Scopes:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.globals: Scope = dict(BUILT_IN_TYPES)
        self.chain = [self.globals]  # the innermost is the last
        self.state: State = {}

    def find(self, name: str) -> Variable | Type | None:
        for scope in reversed(self.chain):
            if name in scope:
                return scope[name]
        return None

    def define(self, name: str, thing: Variable | Type) -> None:
        if name in self.chain[-1] and name:
            raise Mistake(f"{name} is declared twice")
        self.chain[-1][name] = thing

    def declare(self, name: str, value: Value, is_constant: bool = False) -> Variable:
        self.define(name, variable := Variable(name, value.type, is_constant))
        self.state[variable] = value.nodes
        return variable

    def zero(self, type: Type) -> Value:
        if "pointer" in type.kinds or not type.kinds:
            raise Mistake(f"a {type} needs a value from the start")
        return Value(type, tuple(self.builder.constant(kind, 0) for kind in type.kinds))

    @contextmanager
    def scope(self, is_function: bool = False) -> Iterator[None]:
        outer = self.chain
        self.chain = [self.globals, {}] if is_function else [*outer, {}]
        yield
        for thing in self.chain[-1].values():
            if isinstance(thing, Variable):
                self.state.pop(thing, None)
        self.chain = outer

    def branch(
        self,
        condition: Node,
        then: Callable[[], Value | None],
        otherwise: Callable[[], Value | None] = lambda: None,
    ) -> Value:
        """Lower both sides of a condition, and join their variables and their values."""
        if condition.number is not None:
            return (then if condition.number else otherwise)() or NOTHING
        builder, before = self.builder, self.state
        blocks, states, values = [Block(builder.block) for _ in range(2)], [], []
        for block, side in zip(blocks, (then, otherwise), strict=True):
            self.state = dict(before)
            with builder.inside(block):
                values.append(side() or NOTHING)
            states.append(self.state)
        type = common(*values)
        for n, block in enumerate(blocks):
            with builder.inside(block):
                values[n] = converted(values[n], type)
        merge, self.state = builder.end_if(condition, *blocks), before
        for variable in before:
            first, second = states[0][variable], states[1][variable]
            before[variable] = first if first is second else tuple(map(merge, first, second))
        return Value(type, tuple(map(merge, values[0].nodes, values[1].nodes)))

    def repeat(self, changing: Sequence[Variable], turn: Callable[[], Node]) -> None:
        """Lower a loop. `turn` lowers its body, and returns whether to go on."""
        builder, before, body = self.builder, self.state, Block(self.builder.block, is_loop=True)
        carried = {
            variable: tuple(
                builder.detached("carried", node.kind, node, block=body)
                for node in before[variable]
            )
            for variable in changing
        }
        self.state = before | carried
        with builder.inside(body):
            goes_on = turn()
        after, self.state = self.state, before
        for variable, nodes in carried.items():
            for node, following in zip(nodes, after[variable], strict=True):
                node.args += (following,)
        leave = builder.end_loop(body, goes_on, [n for nodes in carried.values() for n in nodes])
        for variable, nodes in before.items():
            if after[variable] is not nodes:
                before[variable] = tuple(
                    old if new.op == "carried" and new.args == (old, new) else leave(new)
                    for old, new in zip(nodes, after[variable], strict=True)
                )
