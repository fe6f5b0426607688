"""The functions that a back end must answer: derivatives, and reading a texture."""

from collections.abc import Callable, Sequence
from functools import partial

from fxreel.compiler.gdshader.building import ShaderBuilder
from fxreel.compiler.ir.nodes import FLOATING, Node
from fxreel.compiler.lowering.operators import componentwise
from fxreel.compiler.lowering.types import BOOL, FLOAT, Basic, Struct, Value, vector

SAMPLER = Struct(
    "sampler2D",
    {
        "fxr_image": Basic("float", 4),  # its number, whether it repeats, its width and its height
        "fxr_reads": FLOAT,
        "fxr_is_nearest": BOOL,
        "fxr_has_mipmaps": BOOL,
    },
)
SAMPLE = "fxr_sample({},{},{},vec2({},{}),vec2({},{}))"

Functions = dict[str, tuple[Callable[..., Value], Sequence[int]]]


def sample(builder: ShaderBuilder, sampler: Value, uv: Value, texels: Value) -> Value:
    """`texels` is how many of them a pixel spans, along each axis."""
    number, repeats, _, _, reads, *_ = sampler.nodes
    return vector(*builder.call_for_vec4(SAMPLE, reads, number, repeats, *uv.nodes, *texels.nodes))


def derivatives(builder: ShaderBuilder, zoom: Node) -> Functions:
    """They count in the frame's pixels, however many samples each has."""

    def along(axis: str, x: Node) -> Node:
        return x.like(0) if x.number is not None else builder.call(f"dFd{axis}({{}})", x) * zoom

    functions: dict[str, Callable[[Node], Node]] = {
        "dFdx": partial(along, "x"),
        "dFdy": partial(along, "y"),
        "fwidth": lambda x: abs(along("x", x)) + abs(along("y", x)),
    }
    return {
        name + variant: (partial(componentwise, name, FLOATING, function), [1])
        for name, function in functions.items()
        for variant in ("", "Coarse", "Fine")
    }
