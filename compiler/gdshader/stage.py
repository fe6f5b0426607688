"""Lowers one stage of a shader, between the files of stages/ that give it its built-ins."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from fxreel.compiler.errors import Mistake
from fxreel.compiler.gdshader import intrinsics
from fxreel.compiler.gdshader.bounded import Bounded
from fxreel.compiler.gdshader.building import LAST_USER_LINE, CompileBudget, ShaderBuilder
from fxreel.compiler.gdshader.declarations import Declared, unknown_word
from fxreel.compiler.gdshader.programs import MOST_UNIFORM_NUMBERS, Uniform, uniform_name
from fxreel.compiler.gdshader.vocabulary import SAMPLER_HINTS, VALUE_HINTS
from fxreel.compiler.ir.nodes import Node
from fxreel.compiler.lowering.builtins import BUILTINS, STANDARD
from fxreel.compiler.lowering.places import Place, Variable
from fxreel.compiler.lowering.types import STANDARD_TYPES, VOID, Array, Basic, Type, Value, vector
from fxreel.compiler.parsing import tree
from fxreel.compiler.parsing.parser import parse_plain
from fxreel.compiler.sources import read_source

STAGES = "vertex", "fragment"
# By such names, the files of stages/ ask about the user's shader.
_FACT = re.compile(r"\bfxr_(mode|writes|vertex_writes|in)_(\w+)")


@cache
def _builtin_files(*names: str) -> tuple[tree.Unit, set[tuple[str, str]]]:
    text = "".join(read_source(f"compiler/gdshader/stages/{name}.glsl").text for name in names)
    return parse_plain("\n" * LAST_USER_LINE + text), {*_FACT.findall(text)}


def _files(shader_type: str, stage: str) -> list[str]:
    return [shader_type, *["fragment"] * (stage == "fragment"), f"{shader_type}_{stage}"]


def _declarators(*names: str) -> Iterator[tree.Declarator]:
    return (
        d
        for e in _builtin_files(*names)[0]
        if isinstance(e, tree.Declaration)
        for d in e.declarators
    )


def _numbers(name: str, type: Basic) -> list[str]:
    if type.columns > 1:
        return [f"{name}[{x}][{y}]" for x in range(type.columns) for y in range(type.rows)]
    return [f"{name}[{n}]" for n in range(type.rows)] if type.rows > 1 else [name]


class Stage(Bounded):
    builder: ShaderBuilder

    def __init__(self, shader: Declared, name: str, budget: CompileBudget) -> None:
        super().__init__(ShaderBuilder(budget))
        self._shader, self.name = shader, name
        self.uniforms: list[Uniform] = []
        self.varyings: dict[str, tuple[Variable, int, bool]] = {}  # each number; whether it is flat
        self.called: set[int] = set()  # the ids of functions
        self.globals |= {**STANDARD_TYPES, "void": VOID, "sampler2D": intrinsics.SAMPLER}
        self.interface = dict(map(self._declare_interface, _declarators("interface")))
        self.builtins = {name: BUILTINS[name] for name in STANDARD}
        self.builtins["fxr_sample"] = partial(intrinsics.sample, self.builder), [3]
        if name == "fragment":
            zoom, slopes = self._number_of("u_fxr_zoom"), self.value(tree.Name("fxr_uv_slopes", 0))
            self.builtins |= intrinsics.derivatives(self.builder, zoom, slopes.nodes)
        (common, asked), (own, more) = (
            _builtin_files("common"),
            _builtin_files(*_files(shader.shader_type, name)),
        )
        items = *common, *own, *shader.unit
        for function in (each for each in items if isinstance(each, tree.Function)):
            self.define_function(function)
        self.written = self._written_in(name)
        facts = {"mode": {*shader.modes}, "in": {name}}
        facts |= {"writes": self.written, "vertex_writes": self._written_in("vertex")}
        for kind, word in sorted(asked | more):
            holds = vector(self.builder.constant("bool", word in facts[kind]))
            self.declare(f"fxr_{kind}_{word}", holds, True)
        for item in items:
            if not isinstance(item, tree.Function):
                self.lower(item)

    def _written_in(self, stage: str) -> set[str]:
        bodies = tree.Block(tuple(each.body for each in self.functions.get(stage, ())))
        return set.union(*self._assignments.within(bodies))

    def _input(self, kind: str, text: str) -> Node:
        return self.builder.detached("input", kind, attr=text)

    def _number_of(self, name: str) -> Node:
        return self.value(tree.Name(name, 0)).nodes[0]

    def _declare_interface(self, declarator: tree.Declarator) -> tuple[Variable, tuple[Node, ...]]:
        type = self.type_of(declarator.type)
        assert isinstance(type, Basic)
        nodes = tuple(self._input(type.kind, each) for each in _numbers(declarator.name, type))
        return self.declare(declarator.name, Value(type, nodes)), nodes

    def unknown(self, name: str) -> Mistake:
        other = STAGES[self.name == "vertex"]
        if name == "fxr_discards" or re.fullmatch("(dFd[xy]|fwidth)(Coarse|Fine)?", name):
            return Mistake(f"{'discard' if '_' in name else name} belongs in fragment()")
        if name in (each.name for each in _declarators(*_files(self._shader.shader_type, other))):
            return Mistake(f"{name} has a value only in {other}()")
        return unknown_word(
            name, "is not declared", (e for e in self.known_names() if "fxr_" not in e)
        )

    def value(self, expression: tree.Expression) -> Value:
        match expression:
            case tree.Literal("double", _, line):
                raise Mistake("there are no doubles; leave out the lf", line)
            case tree.Call(tree.Name("sampler2D", line), _):
                raise Mistake("a sampler2D can only be a uniform or a parameter", line)
        return super().value(expression)

    def inline(self, function: tree.Function, arguments: Sequence[Place]) -> Value:
        self.called.add(id(function))
        self.builder.budget.spend(12)
        return super().inline(function, arguments)

    def declare_variable(self, declarator: tree.Declarator) -> Variable:
        self.builder.line, qualifiers = declarator.line, declarator.qualifiers
        is_global = len(self.chain) == 1
        if not is_global and qualifiers & {"uniform", "in", "out", "inout"}:
            raise Mistake("uniforms and varyings belong outside of functions")
        if "uniform" in qualifiers:
            return self._declare_uniform(declarator)
        if "in" in qualifiers:
            return self._declare_varying(declarator)
        if is_global and "const" not in qualifiers and declarator.line <= LAST_USER_LINE:
            raise Mistake(f"{declarator.name} must be a const, a uniform or a varying")
        return super().declare_variable(declarator)

    def _declare_varying(self, declarator: tree.Declarator) -> Variable:
        type = self.type_of(declarator.type)
        if declarator.initializer is not None or {"bool", "pointer"} & {*type.kinds}:
            raise Mistake("a varying holds numbers, and gets them in vertex()")
        variable = self.declare(declarator.name, self.zero(type))
        names = [f"fxr_varying_{len(self.varyings) + n}" for n in range(len(type.kinds))]
        for n, name in enumerate(names):
            is_flat = "flat" in declarator.qualifiers or type.kinds[n] != "float"
            self.varyings[name] = variable, n, is_flat
        if self.name == "fragment":
            self.state[variable] = tuple(map(self._input, type.kinds, names))
        return variable

    def _uniform(self, declarator: tree.Declarator, type: Type) -> Uniform:
        name, element = declarator.name, type.element if isinstance(type, Array) else type
        hints, is_sampler = self._shader.hints.get(name, {}), element is intrinsics.SAMPLER
        if not (is_sampler or isinstance(element, Basic)):
            raise Mistake(f"a uniform cannot be a {type}; use numbers, vectors or sampler2D")
        for hint in sorted(hints.keys() - (known := SAMPLER_HINTS if is_sampler else VALUE_HINTS)):
            raise unknown_word(hint, f"is no hint for a {element}", known)
        if "source_color" in hints and str(element) not in ("vec3", "vec4", "sampler2D"):
            raise Mistake(f"source_color is no hint for a {element}")
        given = declarator.initializer
        value = self.zero(type) if given is None else self.initial_value(given, type)
        default = tuple(node.number for node in value.nodes)
        if None in default or (is_sampler and given is not None):
            raise Mistake(f"the default of {name} must be made of constant numbers")
        kind, size = ("sampler2D", 4) if is_sampler else (element.kinds[0], len(element.kinds))
        return Uniform(name, str(element), kind, size, getattr(type, "length", 0), hints, default)

    def _sampler(self, uniform: Uniform, element: int) -> list[Node]:
        names = (uniform_name(len(self.uniforms), 4 * element + n) for n in range(4))
        filter = next((hint for hint in uniform.hints if hint.startswith("filter_")), "mipmap")
        return [
            *(self._input("float", f"u_{name}") for name in names),
            self.builder.constant("float", uniform.reads),
            *(self.builder.constant("bool", word in filter) for word in ("nearest", "mipmap")),
        ]

    def _declare_uniform(self, declarator: tree.Declarator) -> Variable:
        type, index, nodes = self.type_of(declarator.type), len(self.uniforms), list[Node]()
        uniform = self._uniform(declarator, type)
        if sum(each.number_count for each in (*self.uniforms, uniform)) > MOST_UNIFORM_NUMBERS:
            raise Mistake(f"the uniforms pass the limit of {MOST_UNIFORM_NUMBERS:,} numbers")
        for n in range(max(uniform.length, 1) if uniform.is_sampler else uniform.number_count):
            if uniform.is_sampler:
                nodes += self._sampler(uniform, n)
                continue
            now, later = (
                self._input(uniform.kind, f"u_{uniform_name(index, n, e)}") for e in (False, True)
            )
            is_later = self._number_of("fxr_is_later")
            nodes.append(later.where(is_later, now) if self.name == "vertex" else now)
        self.uniforms.append(uniform)
        return self.declare(declarator.name, Value(type, tuple(nodes)), True)

    def run(self) -> None:
        """Lower the user's function, if there is one, and output what has changed."""
        for function in (*self.functions.get(self.name, ()), *self.functions["fxr_finish"]):
            self.inline(function, [])
        for variable, given in self.interface.items():
            for old, new in zip(given, self.state[variable], strict=True):
                if new is not old:
                    self.output(old.attr, new)

    def output(self, name: str, node: Node) -> None:
        self.builder.pinned("output", "void", node, attr=name)

    def check(self, function: tree.Function) -> None:
        """Look for mistakes in a function that nothing calls."""
        self.builder.forget_operations()
        self.builder.line = function.line
        arguments: list[Place] = []
        with self.scope():
            for n, parameter in enumerate(function.parameters):
                type = self.zero(self.type_of(parameter.type)).type
                self.declare(f"fxr_{n}", Value(type, tuple(self._input(k, "") for k in type.kinds)))
                arguments.append(self.place(tree.Name(f"fxr_{n}", 0)))
            self.inline(function, arguments)
