"""Lowers an expression. Every number in it is a double, so `1 / 2` is a half."""

import math
import re

from fxreel.compiler.codegen.glsl import glsl_of, inputs_of
from fxreel.compiler.errors import Mistake
from fxreel.compiler.expressions.programs import VARIABLES, Program, Step
from fxreel.compiler.ir.analysis import remove_dead_code
from fxreel.compiler.ir.builder import Builder
from fxreel.compiler.ir.nodes import FLOATING, Node
from fxreel.compiler.lowering import operators
from fxreel.compiler.lowering.builtins import BUILTINS, STANDARD
from fxreel.compiler.lowering.double_maths import within
from fxreel.compiler.lowering.places import as_index
from fxreel.compiler.lowering.statements import Statements
from fxreel.compiler.lowering.types import STANDARD_TYPES, Basic, Value, vector
from fxreel.compiler.parsing import tree
from fxreel.compiler.parsing.parser import parse_expression, parse_plain
from fxreel.compiler.sources import read_source

MOST_OPERATIONS = 20_000
_CONSTANTS = {"PI": math.pi, "TAU": math.tau, "E": math.e}
_BITWISE = "&", "|", "^", "<<", ">>"


def _modulo(x: Node, y: Node) -> Node:
    return within(x - y * (x / y).apply("floor"), y.apply("min", 0), y.apply("max", 0))


def _whole(value: Value) -> Value:
    is_real = value.basic.kind in FLOATING
    return operators.construct(value.basic.of("int"), [value]) if is_real else value


class _Lowering(Statements):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        self.globals.clear()
        self.globals |= {
            name: type.of("double") if type.kind == "float" else type
            for name, type in STANDARD_TYPES.items()
        }
        self.builtins = {name: BUILTINS[name] for name in STANDARD if "Bits" not in name}
        self.builtins |= {
            "rand": (self._random, [1]),
            "mod": (lambda x, y: operators.componentwise("mod", FLOATING, _modulo, x, y), [2]),
            "fract": (lambda x: self.builtins["mod"][0](x, self._number(1)), [1]),
        }
        self._inputs: dict[str, Node] = {}
        for name, value in _CONSTANTS.items():
            self.declare(name, self._number(value), True)
        for name, count in VARIABLES.items():
            self.declare(name, vector(*(self._input(f"{name}_{n}") for n in range(count))), True)

    def _number(self, value: float) -> Value:
        return vector(self.builder.constant("double", value))

    def _input(self, name: str) -> Node:
        if name not in self._inputs:
            self._inputs[name] = self.builder.detached("input", "double", attr=name)
        return self._inputs[name]

    def _random(self, number: Value) -> Value:
        if (chosen := as_index(_whole(number)).number) is None or chosen < 0:
            raise Mistake("rand takes a constant from 0 up, as in rand(0)")
        return vector(self._input(f"rand_{chosen}"))

    def index(self, expression: tree.Expression) -> Node:
        return as_index(_whole(self.value(expression)))

    def value(self, expression: tree.Expression) -> Value:
        match expression:
            case tree.Literal("int" | "float", number, _):
                return self._number(number)
            case tree.Binary("%", left, right):
                return self.builtins["mod"][0](self.value(left), self.value(right))
            case tree.Binary(symbol, left, right) if symbol in _BITWISE:
                operands = self.value(left), self.value(right)
                if symbol == "^" and all(each.basic.kind in FLOATING for each in operands):
                    raise Mistake("^ is no power; write pow(x, y), or for xor int(x) ^ y")
                return operators.binary(symbol, *map(_whole, operands))
        return super().value(expression)


def _lowered(text: str) -> Program:
    if "//" in text:
        raise Mistake("// would begin a comment; for a whole quotient, write floor(a / b)")
    builder = Builder(False, True, "double", MOST_OPERATIONS, most_speculated=math.inf)
    lowering, expression = _Lowering(builder), parse_expression(text)
    if isinstance(expression, tree.Binary) and expression.operator == ",":
        raise Mistake("a list is no value; write a vector as vec3(x, y, z)")
    if "noise" in text:
        for function in parse_plain(read_source("compiler/expressions/noise.glsl").text):
            assert isinstance(function, tree.Function)
            lowering.define_function(function)
    value = lowering.value(expression)
    if not isinstance(value.type, Basic) or value.type.columns > 1:
        raise Mistake(f"this gives a {value.type}; give a number or a vector")
    for n, node in enumerate(value.nodes):
        builder.pinned("output", "void", node.to("double"), attr=f"result[{n}]")
    remove_dead_code(root := builder.root)
    constants = dict.fromkeys(a for node in root.nodes for a in node.args if a.op == "constant")
    nodes = [*inputs_of(root), *constants, *root.nodes]
    numbers = {node: n for n, node in enumerate(nodes)}
    steps = (Step(e.op, e.kind, tuple(numbers[arg] for arg in e.args), e.attr) for e in nodes)
    return Program(tuple(steps), glsl_of(root))


def lowered(text: str) -> Program:
    try:
        return _lowered(text)
    except RecursionError:
        raise Mistake("this is nested too deeply; simplify it") from None
    except Mistake as mistake:
        message = re.sub(r"\bd(vec\d)", r"\1", str(mistake).replace("double", "float"))
        raise Mistake(message) from None
