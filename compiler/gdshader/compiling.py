"""From a shader's text to its `Program`."""

from collections.abc import Iterator
from typing import Literal

from fxreel.compiler.codegen.glsl import glsl_of, inputs_of
from fxreel.compiler.errors import CompileError, Mistake
from fxreel.compiler.gdshader.bounded import TOO_DEEP
from fxreel.compiler.gdshader.building import CompileBudget
from fxreel.compiler.gdshader.declarations import Declared, declared
from fxreel.compiler.gdshader.intrinsics import SAMPLE
from fxreel.compiler.gdshader.masking import mask_of
from fxreel.compiler.gdshader.programs import DEPTH, MOST_VARYING_NUMBERS, SCREEN, Program, Varying
from fxreel.compiler.gdshader.stage import STAGES, Stage
from fxreel.compiler.ir.analysis import remove_dead_code
from fxreel.compiler.ir.nodes import Block, Node, walk
from fxreel.compiler.parsing import tree
from fxreel.compiler.sources import Source

_OF_A_CORNER = "fxr_position", "fxr_uv", "fxr_vertex"
_OF_A_VERTEX = "fxr_normal", "fxr_tangent", "fxr_color"
_STEPPED = "step", "floor", "ceil", "trunc", "round", "roundEven", "fract", "mod", "sign", "int"
_ASSUMED_TURNS = 6


def _check_entries(shader: Declared) -> None:
    seen = set()
    for each in (item for item in shader.unit if isinstance(item, tree.Function)):
        if each.name in ("light", "start", "process", "sky", "fog") and not each.parameters:
            raise Mistake(f"{each.name}() is not supported; remove it", each.line)
        if each.name in STAGES and (each.parameters or each.name in seen):
            raise Mistake(f"there may be one {each.name}(), and it takes nothing", each.line)
        seen.add(each.name)


def _rates(root: Block) -> dict[Node, int]:
    """2 for what depends on a sprite's corner, and 1 on a mesh's vertex."""
    rates = {
        node: 2 if name in _OF_A_CORNER else int(name in _OF_A_VERTEX)
        for node in inputs_of(root)
        for name in [node.attr.partition("[")[0]]
    }
    nodes, total = list(walk(root)), -1
    while total < (total := sum(rates.values())):  # again, for what a loop carries round
        for node in nodes:
            rates[node] = max((rates.get(arg, 0) for arg in node.args), default=0)
    return rates


def _varyings(vertex: Stage, fragment: Stage) -> Iterator[Varying]:
    """Output those that the fragments read."""
    read = [each.attr for each in inputs_of(fragment.builder.root) if each.attr in vertex.varyings]
    if len(read) > MOST_VARYING_NUMBERS:
        raise Mistake(f"the varyings pass the limit of {MOST_VARYING_NUMBERS} numbers; use fewer")
    for name in read:
        variable, n, _ = vertex.varyings[name]
        vertex.output(name, vertex.state[variable][n])
    remove_dead_code(root := vertex.builder.root)
    rates = _rates(root)
    words: tuple[Literal["instance", "vertex", "corner"], ...] = "instance", "vertex", "corner"
    for node in (each for each in root.nodes if each.op == "output" and each.attr in read):
        is_flat = vertex.varyings[node.attr][2]
        yield Varying(node.attr, node.args[0].kind, words[0 if is_flat else rates[node]])


def _uses(shader: Declared, vertex: Block, fragment: Block) -> Iterator[str]:
    for node in (*walk(vertex), *walk(fragment)):
        if node.op == "call" and node.attr == SAMPLE and node.args[0].number in (SCREEN, DEPTH):
            yield "screen" if node.args[0].number == SCREEN else "depth"
            if node.args[0].number == SCREEN and node.args[-1].number != 1:
                yield "blurred_screen"
        elif node.op == "output" and node.attr.startswith("fxr_point"):
            yield "displacement"
        elif node.attr == "fxr_is_discarded" and node.args[0].number is not False:
            yield "discard"
    for part in tree.walk(shader.unit):
        is_step = isinstance(part, tree.Call) and part.callee[0] in _STEPPED
        if is_step or isinstance(part, tree.If | tree.Conditional | tree.Switch):
            yield "edges"


def _operations(block: Block) -> int:
    return sum(
        (40 if node.attr == SAMPLE else 1)
        + sum(map(_operations, node.blocks)) * (_ASSUMED_TURNS if node.op == "loop" else 1)
        for node in block.nodes
    )


def _program(source: Source, budget: CompileBudget) -> Program:
    _check_entries(shader := declared(source.text))
    (fragment := Stage(shader, "fragment", budget)).run()
    remove_dead_code(fragment.builder.root)
    (vertex := Stage(shader, "vertex", budget)).run()
    varyings, roots = (
        tuple(_varyings(vertex, fragment)),
        (vertex.builder.root, fragment.builder.root),
    )
    uses, spare = sorted({*_uses(shader, *roots)}), None
    if any(n.attr == SAMPLE and n.args[0].number in (SCREEN, DEPTH) for n in walk(roots[0])):
        line = vertex.functions["vertex"][0].line
        raise Mistake("the screen and its depth can be read only in fragment()", line)
    for each in (item for item in shader.unit if isinstance(item, tree.Function)):
        if id(each) not in (vertex.called | fragment.called | (spare.called if spare else set())):
            (spare := spare or Stage(shader, "fragment", budget)).check(each)
    return Program(
        shader.shader_type,
        {mode: source.place(line) for mode, line in shader.modes.items()},
        tuple(sorted(name for name in vertex.written | fragment.written if name.isupper())),
        tuple(fragment.uniforms),
        varyings,
        vertex=glsl_of(roots[0]),
        fragment=glsl_of(roots[1]),
        inputs=tuple(sorted({node.attr for root in roots for node in inputs_of(root)})),
        uses=tuple(uses),
        operations=_operations(roots[1]),
        mask=mask_of(shader.unit, roots[1]),
    )


def compiled(source: Source) -> Program:
    budget = CompileBudget()
    try:
        return _program(source, budget)
    except Mistake as mistake:
        message, line = str(mistake), mistake.line or budget.line
    except RecursionError:
        message, line = TOO_DEEP, budget.line
    raise CompileError(f"{source.place(line)}: {message}")
