"""Lowers statements, and inlines functions.

Lanes run together, so none can jump. `break`, `continue`, `return` and `discard` each set a flag,
and what follows runs under the condition that no flag is set.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.builder import Builder
from fxreel.compiler.ir.nodes import Node
from fxreel.compiler.lowering.assignments import Assignments
from fxreel.compiler.lowering.expressions import WRITTEN, Expressions
from fxreel.compiler.lowering.operators import binary
from fxreel.compiler.lowering.places import Place, Variable, as_index
from fxreel.compiler.lowering.types import BOOL, NOTHING, Buffer, Struct, Value, converted, vector
from fxreel.compiler.parsing import tree
from fxreel.compiler.parsing.tree import Statement

_RESULT = "the result"  # no name in the source has a space
_WHERE = {"break": "a loop or a switch", "continue": "a loop", "discard": "main and what it calls"}


class Statements(Expressions):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        self.first_values: dict[Variable, tuple[Node, ...]] = {}  # of globals, whenever main begins
        self._discarded = self.declare("discarded", self.zero(BOOL))
        self._assignments = Assignments(self.functions)
        self._flags: dict[str, Variable] = {}  # by the keyword that sets each
        self._calls: list[tree.Function] = []

    def _is_set(self, *flags: Variable) -> Node:
        return reduce(operator.or_, (self.state[flag][0] for flag in flags))

    @contextmanager
    def _catching(self, keyword: str) -> Iterator[None]:
        outer = self._flags
        with self.scope():
            self._flags = outer | {keyword: self.declare(keyword, self.zero(BOOL))}
            yield
        self._flags = outer

    def _unless_left(self, lower: Callable[[], None], condition: Node | None = None) -> None:
        flags, clear = [*self._flags.values()], self.zero(BOOL).nodes
        before, kept = {flag: self.state[flag] for flag in flags}, list[Variable]()

        def lower_with_clear_flags() -> None:
            self.state |= dict.fromkeys(flags, clear)
            lower()
            kept.extend(flag for flag in flags if self.state[flag] == clear)

        runs = ~self._is_set(*flags)
        self.branch(runs if condition is None else runs & condition, lower_with_clear_flags)
        self.state |= {flag: before[flag] for flag in kept}

    def _in_turn(self, statements: Sequence[Statement]) -> None:
        for n, statement in enumerate(statements):
            if self._is_set(*self._flags.values()).number is not False:
                self._unless_left(partial(self._in_turn, statements[n:]))
                return
            self.lower(statement)

    def _scoped(self, *statements: Statement) -> None:
        with self.scope():
            self._in_turn(statements)

    def lower(self, statement: Statement) -> None:
        match statement:
            case tree.Declaration(declarators):
                for declarator in declarators:
                    self.declare_variable(declarator)
            case tree.Struct():
                self.declare_struct(statement)
            case tree.Block(statements):
                self._scoped(*statements)
            case tree.If(condition, then, otherwise):
                sides = (partial(self._scoped, side) for side in (then, otherwise))
                self.branch(self.condition(condition), *sides)
            case tree.Loop():
                starts = self.condition(statement.condition) if statement.tests_first else None
                self._unless_left(partial(self._loop, statement), starts)
            case tree.Switch():
                self._switch(statement)
            case tree.Jump():
                self._jump(statement)
            case _:
                self.value(statement)

    def declare_variable(self, declarator: tree.Declarator) -> Variable:
        self.builder.line = declarator.line
        type, given = self.type_of(declarator.type), declarator.initializer
        is_relaxed = self.builder.is_relaxed
        self.builder.is_relaxed &= "precise" not in declarator.qualifiers
        value = self.zero(type) if given is None else self.initial_value(given, type)
        self.builder.is_relaxed = is_relaxed
        return self.declare(declarator.name, value, "const" in declarator.qualifiers)

    def declare_struct(self, struct: tree.Struct) -> None:
        fields = {member.name: self.type_of(member.type) for member in struct.members}
        baked = frozenset(each.name for each in struct.members if "const" in each.qualifiers)
        self.define(struct.name, Struct(struct.name, fields, baked))
        if struct.instance is not None:
            self.declare_variable(struct.instance)

    def _loop(self, loop: tree.Loop) -> None:
        def turn() -> Node:
            with self._catching("break"):
                with self._catching("continue"):
                    self._scoped(loop.body)
                goes_on = self.declare("goes on", self.zero(BOOL))

                def step() -> None:
                    self._scoped(loop.step)
                    self.state[goes_on] = (self.condition(loop.condition),)

                self._unless_left(step)
                return self.state[goes_on][0]

        own, callees = self._assignments.within(loop)
        named = [*map(self.find, sorted(own)), *map(self.globals.get, sorted(callees))]
        self.repeat(
            [
                each
                for each in dict.fromkeys(named)
                if isinstance(each, Variable) and not each.is_constant
                if not isinstance(each.type, Buffer)
            ],
            turn,
        )

    def _switch(self, switch: tree.Switch) -> None:
        subject = vector(as_index(self.value(switch.subject)))
        matches = [
            None if case.label is None else binary("==", subject, self.value(case.label)).nodes[0]
            for case in switch.cases
        ]
        reached = self.builder.constant("bool", False)
        by_default = ~reduce(operator.or_, filter(None, matches), reached)
        with self._catching("break"):
            for case, match in zip(switch.cases, matches, strict=True):
                reached |= match or by_default
                self._unless_left(partial(self._scoped, *case.statements), reached)

    def _jump(self, jump: tree.Jump) -> None:
        self.builder.line = jump.line
        if jump.keyword not in self._flags:
            raise Mistake(f"{jump.keyword} belongs in {_WHERE[jump.keyword]}")
        result = self.find(_RESULT)
        if jump.keyword == "return" and isinstance(result, Variable):
            value = NOTHING if jump.value is None else self.value(jump.value)
            self.state[result] = converted(value, result.type).nodes
        elif jump.value is not None:
            raise Mistake(f"{jump.keyword} takes no value")
        self.state[self._flags[jump.keyword]] = (self.builder.constant("bool", True),)

    def inline(self, function: tree.Function, arguments: Sequence[Place]) -> Value:
        if any(function is each for each in self._calls):
            raise Mistake(f"{function.name} calls itself, which GLSL does not allow; use a loop")
        line, outer = self.builder.line, self._flags
        values = [argument.read(self.state) for argument in arguments]
        self._calls.append(function)
        self._flags = {"discard": self._discarded} if "discard" in outer else {}
        if function.name == "main":
            self.state |= self.first_values | {self._discarded: self.zero(BOOL).nodes}
            self._flags = {"discard": self._discarded}
        with self.scope(is_function=True):
            type = self.type_of(function.returns)
            parameters = [
                self.declare(each.name, converted(value, self.type_of(each.type)))
                for each, value in zip(function.parameters, values, strict=True)
            ]
            undefined = tuple(self.builder.detached("undefined", kind) for kind in type.kinds)
            result = self.declare(_RESULT, Value(type, undefined))
            with self._catching("return"):
                self._in_turn(function.body.statements)
            may_discard = self._is_set(self._discarded).number is not False
            if undefined and self.state[result] == undefined and not may_discard:
                raise Mistake(f"{function.name} must return a {type}", function.line)
            returned, *finals = (Value(v.type, self.state[v]) for v in (result, *parameters))
        self._calls.pop()
        self.builder.line, self._flags = line, outer
        for each, argument, final in zip(function.parameters, arguments, finals, strict=True):
            if each.qualifiers & WRITTEN:
                argument.write(self.state, converted(final, argument.type).nodes)
        return returned
