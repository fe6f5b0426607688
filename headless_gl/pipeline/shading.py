"""What both back ends need to run a shader: its switches, its generated text, and its blending."""

from enum import Enum, Flag, auto
from typing import Any

from msgspec import Struct

from fxreel.headless_gl.draw_list.attributes import SPRITE_ATTRIBUTES
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.lighting.shadow_bounds import BOUNDS_CELL
from fxreel.headless_gl.draw_list.textures.shapes import SHAPE_TEXELS, SHAPES
from fxreel.headless_gl.draw_list.view import Box
from fxreel.headless_gl.pipeline.targets import RenderTarget

# By name, without the `u_`. A sampler takes a target or an array of texels, and under the name
# `textures` a `TextureSet` stands for the uniforms of the atlas.
Uniforms = dict[str, Any]
Includes = tuple[tuple[str, str], ...]  # the text for each `#include <name>` of a user's shader


class Variant(Flag):
    """The shaders' switches that a draw list does not know of. Features are switches too."""

    QUADS = auto()  # sprites are expanded by the geometry shader
    SUBPIXEL = auto()  # some sprites are too small to show their shape
    SILHOUETTE = auto()
    DEFORMS = auto()  # a mesh has another pose in the next frame
    FOUR_TAPS = auto()
    GRADIENT_DOWN = auto()
    GRADIENT_OUTWARDS = auto()
    CLAMP_TO_EDGE = auto()


NO_VARIANT = Variant(0)


class Blend(Enum):
    REPLACE = auto()
    ADD = auto()
    OVER = auto()  # of premultiplied colour
    DUAL_SOURCE = auto()  # a second output says how much of each channel stays

    @classmethod
    def for_transparent(cls, features: Feature) -> "Blend":
        return cls.DUAL_SOURCE if Feature.MULTIPLY in features else cls.OVER


class ScreenPass(Struct, frozen=True):
    """A fragment shader, run on each pixel of a target."""

    shader: str  # its file, within shaders/
    target: RenderTarget
    uniforms: Uniforms
    features: Feature = NO_FEATURES
    variant: Variant = NO_VARIANT
    blend: Blend = Blend.REPLACE
    box: Box | None = None  # without blending, up to 15 pixels to either side may be drawn too
    user: Includes = ()


def _sprite_inputs() -> str:
    """Declare each attribute of the table, and a name for each of its components."""
    lines = []
    for name, components in SPRITE_ATTRIBUTES.items():
        lines.append(f"in vec{len(components)} a_{name};")
        lines += (f"#define a_{each} a_{name}[{index}]" for index, each in enumerate(components))
    return "\n".join(lines)


_GENERATED = {
    "sprite_inputs": _sprite_inputs(),
    "blend_modes": "\n".join(
        f"const float BLEND_{k.upper()} = {v};" for k, v in BLEND_MODES.items()
    ),
    "bounds_cell": f"const float BOUNDS_CELL = {BOUNDS_CELL}.0;",
    "shape_numbers": "\n".join(f"const float SHAPE_{k.upper()} = {v};" for k, v in SHAPES.items())
    + f"\nconst float SHAPE_TEXELS = {SHAPE_TEXELS}.0;",
    **dict.fromkeys(("user_vertex", "user_fragment", "user_varyings"), ""),
}
_OF_A_PLATFORM = "platform", "atlas", "light_lists", "shadow_filter", "mesh_samples", "column_sums"


def includes(platform: str) -> dict[str, str]:
    """Return the text for each `#include <name>`. `platform` is a back end's folder of GLSL."""
    return _GENERATED | {name: f'#include "{platform}/{name}.glsl"' for name in _OF_A_PLATFORM}
