"""Finds a texture that masks a shader: where its alpha is 0 at UV, so is the fragment's.

A rasterizer can then skip the empty parts of a sprite, as it does without a shader.
"""

from fxreel.compiler.gdshader.intrinsics import SAMPLE
from fxreel.compiler.ir.nodes import Block, Node
from fxreel.compiler.parsing import tree

_EXPLICIT_LOD = "textureLod", "textureGrad", "texelFetch", "textureProjLod"


def _chooses_levels(unit: tuple[object, ...]) -> bool:
    calls = (part for part in tree.walk(unit) if isinstance(part, tree.Call))
    return any(
        call.callee[0] in _EXPLICIT_LOD or (call.callee[0] == "texture" and len(call.arguments) > 2)
        for call in calls
    )


def _vanishes_with(alpha: Node, root: Block) -> bool:
    """A product with an infinity is a NaN, which also ends as 0."""
    zeros = {alpha}
    for node in root.nodes:
        is_zero = [arg in zeros or arg.number == 0 for arg in node.args]
        if node.op == "output" and node.attr == "fxr_alpha":
            return is_zero[0]
        is_capped = node.op == "min" and is_zero[0] and (node.args[1].number or 0) > 0
        is_either = node.op in ("add", "max", "select") and all(is_zero[-2:])
        if is_capped or is_either or (node.op == "mul" and any(is_zero)):
            zeros.add(node)
    return False


def mask_of(unit: tuple[object, ...], fragment: Block) -> str:
    """Return the input that holds that texture's number, or ""."""
    read = dict.fromkeys(arg for node in fragment.nodes for arg in node.args)
    for node in () if _chooses_levels(unit) else read:
        if node.op == "part" and node.attr == 3 and node.args[0].attr == SAMPLE:
            reads, source, _, u, v, *_ = node.args[0].args
            is_plain = reads.number == 0 and (u.attr, v.attr) == ("fxr_uv[0]", "fxr_uv[1]")
            if is_plain and source.op == "input" and _vanishes_with(node, fragment):
                return str(source.attr)
    return ""
