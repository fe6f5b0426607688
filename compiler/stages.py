"""Runs the compiler's stages, from a source to object code."""

import struct
from itertools import accumulate

from fxreel.compiler.codegen.function import FunctionWriter
from fxreel.compiler.codegen.machine import object_code
from fxreel.compiler.errors import CompileError, Mistake
from fxreel.compiler.ir.analysis import find_varying, remove_dead_code
from fxreel.compiler.ir.builder import Builder
from fxreel.compiler.ir.derivatives import expand_derivatives
from fxreel.compiler.ir.nodes import Node
from fxreel.compiler.jobs import Compiled, Job, Slot
from fxreel.compiler.lowering.program import Input, Lowering
from fxreel.compiler.lowering.types import Buffer, layout
from fxreel.compiler.parsing.parser import parse

_CODES = {"float": "f", "double": "d", "int": "i", "uint": "I", "bool": "i", "pointer": "P"}
_DTYPES = {
    "float": "f4",
    "double": "f8",
    "int": "i4",
    "uint": "u4",
    "uint8_t": "u1",
    "int16_t": "i2",
}


def _slot(given: Input) -> Slot:
    codes = "".join(_CODES[node.kind] for node in given.nodes)
    if not isinstance(given.type, Buffer):
        return Slot(given.name, codes, 0, "", False)
    element = given.type.element
    dtype = _DTYPES.get(element.kinds[0], "") if len({*element.kinds}) == 1 else ""
    return Slot(given.name, codes, layout(element)[0], dtype, given.is_written)


def _offsets(nodes: list[Node]) -> dict[Node, int]:
    """As `struct` packs them."""
    ends = map(struct.calcsize, accumulate(_CODES[node.kind] for node in nodes))
    return {n: end - struct.calcsize(_CODES[n.kind]) for n, end in zip(nodes, ends, strict=True)}


def llvm_text(job: Job) -> tuple[str, list[Slot], str]:
    """Also return the uniforms that it reads, and `struct`'s codes of its arguments."""
    builder = Builder(job.is_relaxed, job.target.can_round)
    try:
        unit = parse(job.source.text, job.defines)
        root, inputs, arguments = Lowering(builder, dict(job.constants)).program(unit, job.entry)
        expand_derivatives(root)
        remove_dead_code(root)
        find_varying(root)
        inputs = [each for each in inputs if any(node.is_live for node in each.nodes)]
        offsets = _offsets([node for each in inputs for node in each.nodes])
        writer = FunctionWriter(job.target, job.source.place if job.checks_bounds else None)
        text = writer.module(job.symbol, root, offsets, arguments)
        return text, [*map(_slot, inputs)], "".join(_CODES[node.kind] for node in arguments)
    except Mistake as mistake:
        raise CompileError(f"{job.source.place(mistake.line or builder.line)}: {mistake}") from None
    except RecursionError:
        raise CompileError(f"{job.source.place(builder.line)}: this is nested too deeply") from None


def compiled(job: Job) -> Compiled:
    text, slots, arguments = llvm_text(job)
    return Compiled(slots, arguments, object_code(text, job.target))
