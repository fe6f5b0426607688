"""Lowers a stranger's code within limits: so that compiling ends soon, and the code ends too."""

from fxreel.compiler.errors import Mistake
from fxreel.compiler.gdshader.building import ShaderBuilder
from fxreel.compiler.gdshader.programs import MOST_ITERATIONS, MOST_NESTING
from fxreel.compiler.lowering.statements import Statements
from fxreel.compiler.lowering.types import INT, MOST_NUMBERS, Struct, Value
from fxreel.compiler.parsing import tree

_ITERATIONS = tree.Name("fxr_iterations", 0)
_COUNT = tree.Assignment(_ITERATIONS, "+", tree.Literal("int", 1))
_HAS_ITERATIONS_LEFT = tree.Binary("<", _ITERATIONS, tree.Literal("int", MOST_ITERATIONS))
TOO_DEEP = f"this is nested deeper than the limit of {MOST_NESTING} levels; simplify it"


class Bounded(Statements):
    def __init__(self, builder: ShaderBuilder) -> None:
        super().__init__(builder)
        self.globals.clear()
        self._budget, self._counter = builder.budget, self.declare(_ITERATIONS.name, self.zero(INT))
        self._enclosing: list[float] = []  # the iterations of each loop, or 1 if they are not known
        self._total = 0.0  # of the outermost loop and all within it, as the counter sees them

    def value(self, expression: tree.Expression) -> Value:
        value = super().value(expression)
        self._budget.spend(1 + len(value.nodes) // 8)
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
        self._budget.spend(1 + is_branch * len(self.state) // 32)
        if self.builder.block.depth > MOST_NESTING:
            raise Mistake(TOO_DEEP)
        if not isinstance(statement, tree.Loop):
            super().lower(statement)
            return
        if not self._enclosing:
            self.state[self._counter], self._total = self.zero(INT).nodes, 0
        iterations = self._known_iterations(statement)
        self._enclosing.append(iterations * (self._enclosing or [1])[-1])
        self._total += self._enclosing[-1]
        if self._total > MOST_ITERATIONS:
            count = "for ever" if iterations == float("inf") else f"{self._total:,.0f} times in all"
            raise Mistake(
                f"this loop runs {count}, and the limit is {MOST_ITERATIONS:,}; shorten it"
            )
        condition = tree.Binary("&&", _HAS_ITERATIONS_LEFT, statement.condition)
        step = tree.Block((statement.step, _COUNT))
        super().lower(statement._replace(condition=condition, step=step))
        self._enclosing.pop()

    def _number(self, expression: tree.Expression, changed: set[str]) -> float | None:
        """Return the value of what stays the same in all iterations, if that is known."""
        for node in tree.walk(expression):
            if isinstance(node, tree.Assignment | tree.Call) or (
                isinstance(node, tree.Name) and node.name in changed
            ):
                return None
        number: float | None = self.value(expression).nodes[0].number
        return number

    def _known_iterations(self, loop: tree.Loop) -> float:
        in_body = set.union(*self._assignments.within(loop.body))
        jumps = {node.keyword for node in tree.walk(loop.body) if isinstance(node, tree.Jump)}
        if jumps & {"break", "return"} or "fxr_discards" in in_body:
            return 1
        changed = set.union(*self._assignments.within(loop))
        match loop.condition, loop.step:
            case (
                tree.Binary("<" | "<=" | ">" | ">=" as order, tree.Name(name) as counter, end),
                tree.Assignment(tree.Name(stepped), "+" | "-" as sign, stride),
            ) if name == stepped and name not in in_body:
                first, last = self._number(counter, set()), self._number(end, changed)
                if first is not None and last is not None and (by := self._number(stride, changed)):
                    return max((last - first) / (by if sign == "+" else -by) + ("=" in order), 1)
        return float("inf") if self._number(loop.condition, changed) is True else 1
