"""Lowers a whole file, from one entry point, and lists what that takes from outside."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fxreel.compiler.errors import Mistake
from fxreel.compiler.ir.builder import Builder
from fxreel.compiler.ir.nodes import LANES, Block, Node
from fxreel.compiler.lowering.places import Temporary, Variable
from fxreel.compiler.lowering.statements import Statements
from fxreel.compiler.lowering.types import Array, Buffer, Struct, Type, Value, layout, vector
from fxreel.compiler.parsing import tree

_BOUND = frozenset({"uniform", "buffer"})


class Input(NamedTuple):
    name: str  # without any u_, and with a dot before each member of a struct
    type: Type
    is_written: bool
    nodes: tuple[Node, ...]


class Program(NamedTuple):
    root: Block
    inputs: list[Input]  # are bound by name
    arguments: list[Node]  # are given at each call


class Lowering(Statements):
    def __init__(self, builder: Builder, constants: Mapping[str, Any]) -> None:
        super().__init__(builder)
        self._constants, self._inputs = constants, list[Input]()
        self.declare("lane", vector(builder.constant("int", tuple(range(LANES)))), True)
        self.declare("LANES", vector(builder.constant("int", LANES)), True)

    def _input(self, name: str, type: Type, is_written: bool, is_baked: bool) -> tuple[Node, ...]:
        builder = self.builder
        if isinstance(type, Struct):
            return tuple(
                node
                for field, own in type.fields.items()
                for node in self._input(f"{name}.{field}", own, is_written, field in type.baked)
            )
        if is_baked or name in self._constants:
            given = self._constants.get(name, 0)
            numbers = given if isinstance(given, tuple | list) else [given] * len(type.kinds)
            return tuple(builder.constant(*pair) for pair in zip(type.kinds, numbers, strict=True))
        nodes = tuple(builder.detached("uniform", kind) for kind in type.kinds)
        self._inputs.append(Input(name, type, is_written, nodes))
        if isinstance(type, Buffer) and not is_written:
            builder.read_only.add(nodes[0])
        elif isinstance(type, Array):
            builder.tables[nodes] = builder.detached("table", "pointer", nodes[0])
            builder.read_only.add(builder.tables[nodes])
        return nodes

    def _bound(self, declarator: tree.Declarator) -> Value:
        name, type = declarator.name.removeprefix("u_"), self.type_of(declarator.type)
        return Value(type, self._input(name, type, "buffer" in declarator.qualifiers, False))

    def _scratch(self, type: Type) -> Value:
        if not isinstance(type, Array):
            raise Mistake("only an array can be shared")
        size = layout(type.element)[0] * type.length
        pointer = self.builder.detached("scratch", "pointer", attr=size)
        return Value(Buffer(type.element), (pointer, self.builder.constant("int", type.length)))

    def declare_variable(self, declarator: tree.Declarator) -> Variable:
        self.builder.line, qualifiers = declarator.line, declarator.qualifiers
        if qualifiers & _BOUND:
            return self.declare(declarator.name, self._bound(declarator), True)
        if "shared" in qualifiers:
            return self.declare(declarator.name, self._scratch(self.type_of(declarator.type)), True)
        variable = super().declare_variable(declarator)
        if len(self.chain) == 1 and not qualifiers & {"in", "const"}:
            self.first_values[variable] = self.state[variable]
        return variable

    def program(self, unit: tree.Unit, entry: str) -> Program:
        for item in unit:
            if isinstance(item, tree.Function):
                self.define_function(item)
            else:
                self.lower(item)
        if len(found := self.functions.get(entry, [])) != 1:
            raise Mistake(f"there must be one function {entry}")
        values, arguments = [], list[Node]()
        for parameter in found[0].parameters:
            if parameter.qualifiers & _BOUND:
                values.append(self._bound(parameter))
                continue
            type = self.type_of(parameter.type)
            values.append(
                Value(type, tuple(self.builder.detached("argument", k) for k in type.kinds))
            )
            arguments += values[-1].nodes
        self.inline(found[0], [*map(Temporary, values)])
        return Program(self.builder.root, self._inputs, arguments)
