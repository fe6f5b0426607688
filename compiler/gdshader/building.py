"""The IR of users' shaders, which is written out as GLSL again."""

from msgspec import Struct

from fxreel.compiler.errors import Mistake
from fxreel.compiler.gdshader.programs import MOST_CHARACTERS, MOST_OPERATIONS
from fxreel.compiler.ir.builder import Builder
from fxreel.compiler.ir.nodes import INTEGER, Node

LAST_USER_LINE = MOST_CHARACTERS + 1  # the files in stages/ are parsed as if they began after these
_MOST_STEPS = 400_000


class CompileBudget(Struct):
    """Of all that is lowered for one shader. Calls that fold to constants make no operations."""

    steps: int = 0
    line: int = 1  # the user's last, so that a fault in a built-in function is found at its call

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MOST_STEPS:
            raise Mistake("with all calls expanded, this passes the limit of its size; simplify it")


class ShaderBuilder(Builder):
    def __init__(self, budget: CompileBudget) -> None:
        self.budget = budget
        super().__init__(False, True, most_nodes=MOST_OPERATIONS)

    @property
    def line(self) -> int:
        return self.budget.line

    @line.setter
    def line(self, line: int) -> None:
        if 0 < line <= LAST_USER_LINE:
            self.budget.line = line

    def forget_operations(self) -> None:
        self._count = 0

    def divide(self, value: Node, divisor: Node, is_shared: bool = False) -> Node:
        """An integer divided by 0 is 0. A driver's own division may trap, there and at -1."""
        if value.kind not in INTEGER:
            return super().divide(value, divisor)
        is_zero, is_minus_one = divisor.compare("eq", 0), divisor.like(0).to("bool")
        if value.kind == "int":
            is_minus_one = divisor.compare("eq", -1)
        quotient = value.apply("div", divisor.like(1).where(is_zero | is_minus_one, divisor))
        return value.like(0).where(is_zero, (-value).where(is_minus_one, quotient))

    def call(self, text: str, *args: Node) -> Node:
        """`text` is GLSL for a float, with {} for each of the others."""
        return self._reused("call", "float", args, text, False)

    def call_for_vec4(self, text: str, *args: Node) -> list[Node]:
        node = self._reused("call", "void", args, text, False)
        node.results = node.results or [
            self.detached("part", "float", node, attr=n, block=node.block) for n in range(4)
        ]
        return node.results
