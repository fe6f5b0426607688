"""Lowers expressions."""

from collections.abc import Sequence

from fxreel.compiler.errors import Mistake, did_you_mean
from fxreel.compiler.ir.builder import Builder
from fxreel.compiler.ir.nodes import Node
from fxreel.compiler.lowering import operators, places
from fxreel.compiler.lowering.lanes import BUILTINS
from fxreel.compiler.lowering.places import Named, Place, Temporary, Variable
from fxreel.compiler.lowering.scopes import Scopes
from fxreel.compiler.lowering.types import (
    BOOL,
    Array,
    Buffer,
    Struct,
    Type,
    Value,
    converted,
    converts,
    vector,
)
from fxreel.compiler.parsing import tree
from fxreel.compiler.parsing.tree import Expression

WRITTEN = frozenset({"out", "inout"})


class Expressions(Scopes):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        self.functions: dict[str, list[tree.Function]] = {}
        self.builtins = BUILTINS

    def inline(self, function: tree.Function, arguments: Sequence[Place]) -> Value:
        raise NotImplementedError

    def define_function(self, function: tree.Function) -> None:
        self.functions.setdefault(function.name, []).append(function)

    def known_names(self) -> list[str]:
        return [*self.functions, *self.builtins, *(each for scope in self.chain for each in scope)]

    def unknown(self, name: str) -> Mistake:
        return Mistake(f"{name} is not declared{did_you_mean(name, self.known_names())}")

    def type_of(self, written: Expression) -> Type:
        match written:
            case tree.Name(name, line):
                if (found := self.find(name)) is not None and not isinstance(found, Variable):
                    return found
                self.builder.line = line
                raise Mistake(f"{name} is no type") if found else self.unknown(name)
            case tree.Index(base, None):
                return Buffer(self.type_of(base))
            case tree.Index(base, size) if size is not None:
                length = self.index(size).number
                if length is None or length < 1:
                    raise Mistake("an array's length must be a constant above 0")
                return Array(self.type_of(base), length)
        raise Mistake("a type is needed here")

    def index(self, expression: Expression) -> Node:
        return places.as_index(self.value(expression))

    def condition(self, expression: Expression) -> Node:
        return converted(self.value(expression), BOOL).nodes[0]

    def place(self, expression: Expression) -> Place:
        match expression:
            case tree.Name(name, line):
                self.builder.line = line
                if not isinstance(found := self.find(name), Variable):
                    raise Mistake(f"{name} is a type") if found else self.unknown(name)
                return Named(found)
            case tree.Member(base, name, _):
                return places.member_of(self.place(base), name)
            case tree.Index(base, at):
                if at is None:
                    raise Mistake("an index is missing")
                whole, index = self.place(base), self.index(at)
                return places.element_of(whole, index, self.state)
        return Temporary(self.value(expression))

    def value(self, expression: Expression) -> Value:
        match expression:
            case tree.Name() | tree.Member() | tree.Index():
                return self.place(expression).read(self.state)
            case tree.Literal(kind, number, line):
                self.builder.line = line or self.builder.line
                return vector(self.builder.constant(kind, number))
            case tree.Binary(symbol, left, right):
                return self._binary(symbol, left, right)
            case tree.Call(callee, arguments):
                return self._call(callee, arguments)
            case tree.Unary(symbol, operand):
                return operators.unary(symbol, self.value(operand))
            case tree.Conditional(condition, then, otherwise):
                sides = lambda: self.value(then), lambda: self.value(otherwise)
                return self.branch(self.condition(condition), *sides)
            case tree.Assignment():
                return self._assign(expression)
        raise Mistake("a list in braces can only be the first value of an array or a struct")

    def initial_value(self, expression: Expression, type: Type) -> Value:
        """An array without a length takes that of its value."""
        if isinstance(expression, tree.InitializerList):
            if isinstance(type, Struct):
                parts = [*type.fields.values()]
            else:
                parts = [type.element if isinstance(type, Buffer) else places.elements(type)[0]]
            items = enumerate(expression.items)
            values = [self.initial_value(item, parts[n % len(parts)]) for n, item in items]
            return operators.construct(type, values)
        value = self.value(expression)
        if isinstance(type, Buffer) and isinstance(value.type, Array):
            type = Array(type.element, value.type.length)
        return converted(value, type)

    def _binary(self, symbol: str, left: Expression, right: Expression) -> Value:
        if symbol in ("&&", "||"):
            first = self.condition(left)
            settled = vector(first.like(symbol == "||"))
            goes_on = first if symbol == "&&" else ~first
            return self.branch(goes_on, lambda: vector(self.condition(right)), lambda: settled)
        values = self.value(left), self.value(right)
        return values[1] if symbol == "," else operators.binary(symbol, *values)

    def _assign(self, assignment: tree.Assignment) -> Value:
        place = self.place(assignment.target)
        value = old = self.value(assignment.value)
        if assignment.operator is not None:
            value = operators.binary(assignment.operator, old := place.read(self.state), value)
        value = converted(value, place.type)
        place.write(self.state, value.nodes)
        return old if assignment.gives_old_value else value

    def _call(self, callee: Expression, arguments: tuple[Expression, ...]) -> Value:
        if isinstance(callee, tree.Member) and callee.name == "length" and not arguments:
            whole = self.place(callee.base)
            if isinstance(whole.type, Buffer):
                return vector(whole.read(self.state).nodes[1])
            return vector(self.builder.constant("int", places.elements(whole.type)[1]))
        if isinstance(callee, tree.Name) and isinstance(self.find(callee.name), Variable | None):
            return self._call_function(callee, arguments)
        return operators.construct(self.type_of(callee), [*map(self.value, arguments)])

    def _call_function(self, callee: tree.Name, arguments: tuple[Expression, ...]) -> Value:
        name, given = callee.name, list[Place]()
        overloads = [f for f in self.functions.get(name, ()) if len(f.parameters) == len(arguments)]
        for n, argument in enumerate(arguments):
            is_written = any(each.parameters[n].qualifiers & WRITTEN for each in overloads)
            given.append(self.place(argument) if is_written else Temporary(self.value(argument)))
        self.builder.line = callee.line
        types = [each.type for each in given]
        if function := self._best_overload(overloads, types):
            return self.inline(function, given)
        if name in self.builtins and len(given) in self.builtins[name][1]:
            return self.builtins[name][0](*(each.read(self.state) for each in given))
        if name in self.builtins or name in self.functions:
            raise Mistake(f"{name} does not take ({', '.join(map(str, types))})")
        raise Mistake(f"{name} is no function") if self.find(name) else self.unknown(name)

    def _best_overload(
        self, overloads: list[tree.Function], types: list[Type]
    ) -> tree.Function | None:
        fitting = []
        for function in overloads:
            with self.scope(is_function=True):
                wanted = [self.type_of(parameter.type) for parameter in function.parameters]
            if all(map(converts, types, wanted)):
                fitting.append((sum(a != b for a, b in zip(types, wanted, strict=True)), function))
        fitting.sort(key=lambda entry: entry[0])
        if len(fitting) > 1 and fitting[0][0] == fitting[1][0]:
            raise Mistake(f"two functions {overloads[0].name} fit these arguments equally well")
        return fitting[0][1] if fitting else None
