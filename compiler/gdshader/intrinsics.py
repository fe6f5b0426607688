"""The functions that a back end must answer: derivatives, and reading a texture."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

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

_FOLLOWED = 6  # operations, back from a value whose derivative is asked for
Functions = dict[str, tuple[Callable[..., Value], Sequence[int]]]


def sample(builder: ShaderBuilder, sampler: Value, uv: Value, texels: Value) -> Value:
    """`texels` is how many of them a pixel spans, along each axis."""
    number, repeats, _, _, reads, *_ = sampler.nodes
    return vector(*builder.call_for_vec4(SAMPLE, reads, number, repeats, *uv.nodes, *texels.nodes))


@lru_cache(4096)
def _is_uniform(x: Node, depth: int) -> bool:
    if x.op in ("constant", "input"):
        return x.op == "constant" or x.attr.startswith("u_")
    is_pure = x.op not in ("carried", "merge", "exit", "part", "call")
    return is_pure and depth > 0 and all(_is_uniform(arg, depth - 1) for arg in x.args)


def _linear_slope(x: Node, of_uv: dict[str, Node], depth: int = _FOLLOWED) -> Node | None:
    """Return the slope of what is linear in UV. Over a sprite, that is the same everywhere."""
    if _is_uniform(x, _FOLLOWED):
        return x.like(0)
    if x.op == "input" or x.op not in ("add", "sub", "mul") or not depth:
        return of_uv.get(x.attr) if x.op == "input" else None
    first, second = (_linear_slope(arg, of_uv, depth - 1) for arg in x.args)
    if first is None or second is None:
        return None
    if x.op != "mul":
        return first + second if x.op == "add" else first - second
    if 0 not in (first.number, second.number):
        return None
    return first * x.args[1] if second.number == 0 else x.args[0] * second


def derivatives(builder: ShaderBuilder, zoom: Node, uv_slopes: Sequence[Node]) -> Functions:
    """They count in the frame's pixels, however many samples each has."""

    def along(axis: str, x: Node) -> Node:
        of_uv = {f"fxr_uv[{n}]": uv_slopes[2 * "xy".index(axis) + n] for n in (0, 1)}
        slope = _linear_slope(x, of_uv)
        return (builder.call(f"dFd{axis}({{}})", x) if slope is None else slope) * zoom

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
