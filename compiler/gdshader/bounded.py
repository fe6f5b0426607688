"""Lowers a stranger's code within limits: so that compiling ends soon, and the code ends too."""

from collections.abc import Iterator

from fxreel.compiler.gdshader.building import ShaderBuilder
from fxreel.compiler.gdshader.programs import MOST_NESTING, MOST_TURNS
from fxreel.compiler.lowering.statements import Statements
from fxreel.compiler.lowering.types import INT, MOST_NUMBERS, Struct, Value
from fxreel.compiler.parsing import tree
from fxreel.compiler.sources import Mistake

_TURNS = tree.Name("fxr_turns", 0)
_COUNT = tree.Assignment(_TURNS, "+", tree.Literal("int", 1))
_HAS_TURNS_LEFT = tree.Binary("<", _TURNS, tree.Literal("int", MOST_TURNS))
TOO_DEEP = f"this is nested deeper than the limit of {MOST_NESTING} levels; simplify it"


def _exits(statement: tree.Statement, keywords: tuple[str, ...]) -> Iterator[tree.Jump]:
    for node in tree.walk(statement):
        if isinstance(node, tree.Jump) and node.keyword in keywords:
            yield node


class Bounded(Statements):
    def __init__(self, builder: ShaderBuilder) -> None:
        super().__init__(builder)
        self.globals.clear()
        self._effort, self._turns = builder.effort, self.declare(_TURNS.name, self.zero(INT))
        self._enclosing: list[float] = []  # the turns of each loop, or 1 if they are not known

    def value(self, expression: tree.Expression) -> Value:
        value = super().value(expression)
        self._effort.spend(1 + len(value.nodes) // 8)
        return value

    def declare_struct(self, struct: tree.Struct) -> None:
        if struct.instance is not None or not struct.members:
            raise Mistake(f"declare {struct.name} as struct {struct.name} {{ MEMBERS }};")
        self.builder.line = struct.members[0].line
        super().declare_struct(struct)
        if isinstance(type := self.find(struct.name), Struct) and len(type.kinds) > MOST_NUMBERS:
            raise Mistake(f"a {type} holds over {MOST_NUMBERS:,} numbers")

    def lower(self, statement: tree.Statement) -> None:
        is_branch = isinstance(statement, tree.If | tree.Loop | tree.Switch)
        self._effort.spend(1 + is_branch * len(self.state) // 32)
        if self.builder.block.depth > MOST_NESTING:
            raise Mistake(TOO_DEEP)
        if not isinstance(statement, tree.Loop):
            super().lower(statement)
            return
        if not self._enclosing:
            self.state[self._turns] = self.zero(INT).nodes
        turns = self._known_turns(statement)
        self._enclosing.append(turns * (self._enclosing or [1])[-1])
        if self._enclosing[-1] > MOST_TURNS:
            count = "for ever" if turns == float("inf") else f"{self._enclosing[-1]:,.0f} times"
            raise Mistake(f"this loop runs {count}, and the limit is {MOST_TURNS:,}; shorten it")
        condition = tree.Binary("&&", _HAS_TURNS_LEFT, statement.condition)
        step = tree.Block((statement.step, _COUNT))
        super().lower(statement._replace(condition=condition, step=step))
        self._enclosing.pop()

    def _number(self, expression: tree.Expression, changed: set[str]) -> float | None:
        """Return the value of what stays the same in all turns, if that is known."""
        for node in tree.walk(expression):
            if isinstance(node, tree.Assignment | tree.Call) or (
                isinstance(node, tree.Name) and node.name in changed
            ):
                return None
        number: float | None = self.value(expression).nodes[0].number
        return number

    def _known_turns(self, loop: tree.Loop) -> float:
        in_body = set.union(*self._assignments.within(loop.body))
        if any(_exits(loop.body, ("break", "return"))) or "fxr_discards" in in_body:
            return 1
        changed = set.union(*self._assignments.within(loop))
        match loop.condition, loop.step:
            case (
                tree.Binary("<" | "<=" as order, tree.Name(name) as counter, end),
                tree.Assignment(tree.Name(stepped), "+", stride),
            ) if name == stepped and name not in in_body:
                first, last = self._number(counter, set()), self._number(end, changed)
                if first is not None and last is not None and (by := self._number(stride, changed)):
                    return max((last - first) / by + (order == "<="), 1)
        return float("inf") if self._number(loop.condition, changed) is True else 1
