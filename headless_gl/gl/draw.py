"""One draw call. It sets all the GL state that it depends on, and leaves none for the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

import moderngl

from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.view import Box
from fxreel.headless_gl.gl.programs import NO_VARIANT, Shader, Variant, program
from fxreel.headless_gl.gl.resources import Resources

_SRC1_COLOR = 0x88F9  # moderngl has no name for it


class Blend(Enum):
    REPLACE = moderngl.ONE, moderngl.ZERO
    ADD = moderngl.ONE, moderngl.ONE
    OVER = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA  # of premultiplied colour
    DUAL_SOURCE = moderngl.ONE, _SRC1_COLOR  # a second output says how much of each channel stays

    @classmethod
    def for_transparent(cls, features: Feature) -> "Blend":
        return cls.DUAL_SOURCE if Feature.MULTIPLY in features else cls.OVER


@dataclass(frozen=True)
class Geometry:
    mode: int = moderngl.TRIANGLES
    count: int = 3  # of vertices, or of indices
    # Each buffer with its moderngl layout, by the names of its attributes without their `a_`.
    buffers: Mapping[tuple[str, ...], tuple[moderngl.Buffer, str]] = field(default_factory=dict)
    indices: moderngl.Buffer | None = None
    first: int = 0
    instances: int = 1


FULL_SCREEN = Geometry()


def draw(
    target: moderngl.Framebuffer,
    shader: Shader,
    uniforms: Mapping[str, Any],
    features: Feature = NO_FEATURES,
    variant: Variant = NO_VARIANT,
    *,
    geometry: Geometry = FULL_SCREEN,
    blend: Blend = Blend.REPLACE,
    depth: Literal["ignore", "test", "write", "write_only"] = "ignore",
    scissor: Box | None = None,
) -> None:
    gl, chosen = target.ctx, program(target.ctx, shader, features, variant)
    flags = moderngl.PROGRAM_POINT_SIZE | (0 if blend is Blend.REPLACE else moderngl.BLEND)
    if depth != "ignore" and target.depth_attachment is not None:
        flags |= moderngl.DEPTH_TEST
    gl.enable_only(flags)
    gl.blend_func, gl.depth_func = blend.value, "<="
    content: list[Any] = [
        (buffer, layout, *(f"a_{name}" for name in names))
        for names, (buffer, layout) in geometry.buffers.items()
        if not chosen.attributes.isdisjoint(names)
    ]
    target.scissor = scissor  # type: ignore[assignment]
    target.depth_mask = depth != "test"
    if depth == "write_only":
        target.color_mask = (False,) * 4
    target.use()
    chosen.set_uniforms(uniforms)
    with Resources(gl) as scratch:
        vertices = gl.vertex_array(chosen.compiled, content, geometry.indices, skip_errors=True)
        scratch.own(vertices).render(
            geometry.mode, geometry.count, geometry.first, geometry.instances
        )
    # Left on, these would also affect clears.
    target.scissor, target.depth_mask = None, True  # type: ignore[assignment]
    if depth == "write_only":
        target.color_mask = (True,) * 4
