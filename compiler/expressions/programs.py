"""An expression as a list of steps. The cache keeps it, so that a later run loads no parser."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from msgspec import Struct

from fxreel.compiler.errors import Mistake
from fxreel.compiler.sources import cached_json

MOST_CHARACTERS = 10_000
# All that an expression may read, with the number of components. Its user says what each means.
VARIABLES = {"position": 3, "velocity": 3} | dict.fromkeys(
    ("time", "age", "lifetime", "life", "id", "speed", "along", "brightness", "heat"), 1
)
_KIND = "expressions"


class Step(NamedTuple):
    """A node of the IR. An input's `attr` is a variable or `rand`, then _ and a number."""

    op: str
    kind: str
    args: tuple[int, ...]  # earlier steps
    attr: Any


class Program(Struct, frozen=True, eq=False, dict=True):
    steps: tuple[Step, ...]
    glsl: str  # the same, as statements that set `result`

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(step.attr for step in self.steps if step.op == "input")

    @cached_property
    def variables(self) -> dict[str, tuple[str, int]]:
        """For each input: its variable, and which of that one's numbers it is."""
        parts = {each: each.rpartition("_") for each in self.inputs}
        return {each: (name, int(number)) for each, (name, _, number) in parts.items()}

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.variables.values())

    @cached_property
    def components(self) -> int:
        return sum(step.op == "output" for step in self.steps)


@lru_cache(4096)
def program_of(text: str) -> Program:
    """Raises a Mistake."""
    if len(text) > MOST_CHARACTERS:
        raise Mistake(f"it passes the limit of {MOST_CHARACTERS:,} characters; shorten it")

    def make() -> object:
        from fxreel.compiler.expressions.language import lowered

        program = lowered(text)
        return program.steps, program.glsl

    steps, glsl = cached_json(_KIND, text, make)
    return Program(tuple(Step(op, k, tuple(args), attr) for op, k, args, attr in steps), glsl)
