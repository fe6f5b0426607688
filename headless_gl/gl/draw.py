"""One draw call. It sets all the GL state that it depends on, and leaves none for the next."""

from collections.abc import Mapping
from typing import Any, Literal

import moderngl
from msgspec import Struct, field

from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.view import Box
from fxreel.headless_gl.gl.programs import Shader, program
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.shading import NO_VARIANT, Blend, Variant

_SRC1_COLOR = 0x88F9  # moderngl has no name for it
_FACTORS = {  # of what a pixel holds already
    Blend.REPLACE: moderngl.ZERO,
    Blend.ADD: moderngl.ONE,
    Blend.OVER: moderngl.ONE_MINUS_SRC_ALPHA,
    Blend.DUAL_SOURCE: _SRC1_COLOR,
}


class Geometry(Struct, frozen=True):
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
    gl.blend_func, gl.depth_func = (moderngl.ONE, _FACTORS[blend]), "<="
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
