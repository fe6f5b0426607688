"""The syntax tree. A type is written as an expression: a name, perhaps with sizes."""

from collections.abc import Iterator
from typing import NamedTuple, Union

# Named tuples, since dataclasses take ten times as long to define.
Expression = Union[
    "Literal",
    "Name",
    "Index",
    "Member",
    "Call",
    "Unary",
    "Binary",
    "Conditional",
    "Assignment",
    "InitializerList",
]
Statement = Union[Expression, "Declaration", "Struct", "Block", "If", "Loop", "Switch", "Jump"]


class Literal(NamedTuple):
    kind: str
    value: float
    line: int = 0


class Name(NamedTuple):
    name: str
    line: int


class Index(NamedTuple):
    base: Expression
    at: Expression | None


class Member(NamedTuple):
    base: Expression
    name: str
    line: int


class Call(NamedTuple):
    callee: Expression
    arguments: tuple[Expression, ...]


class Unary(NamedTuple):
    operator: str
    operand: Expression


class Binary(NamedTuple):
    operator: str
    left: Expression
    right: Expression


class Conditional(NamedTuple):
    condition: Expression
    then: Expression
    otherwise: Expression


class Assignment(NamedTuple):
    target: Expression
    operator: str | None  # as in +=
    value: Expression
    gives_old_value: bool = False


class InitializerList(NamedTuple):
    items: tuple[Expression, ...]


class Declarator(NamedTuple):
    qualifiers: frozenset[str]
    type: Expression
    name: str
    initializer: Expression | None
    line: int


class Declaration(NamedTuple):
    declarators: tuple[Declarator, ...]


class Struct(NamedTuple):
    """Or an interface block."""

    name: str
    members: tuple[Declarator, ...]
    instance: Declarator | None


class Block(NamedTuple):
    statements: tuple[Statement, ...]


class If(NamedTuple):
    condition: Expression
    then: Statement
    otherwise: Statement


class Loop(NamedTuple):
    condition: Expression
    body: Statement
    step: Statement
    tests_first: bool


class Case(NamedTuple):
    label: Expression | None  # None for the default
    statements: tuple[Statement, ...]


class Switch(NamedTuple):
    subject: Expression
    cases: tuple[Case, ...]


class Jump(NamedTuple):
    keyword: str
    value: Expression | None
    line: int


class Function(NamedTuple):
    returns: Expression
    name: str
    parameters: tuple[Declarator, ...]
    body: Block
    line: int


Unit = tuple[Function | Declaration | Struct, ...]


def walk(node: tuple[object, ...]) -> Iterator[tuple[object, ...]]:
    waiting = [node]
    while waiting:
        yield (found := waiting.pop())
        waiting += [child for child in found if isinstance(child, tuple)]
