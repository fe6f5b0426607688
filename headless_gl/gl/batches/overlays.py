"""Draws a 2D sprite."""

from fxreel.headless_gl.draw_list.post.overlays import Overlay
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Blend, draw
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.gl.uniforms import texture_uniforms
from fxreel.headless_gl.pipeline.backend import PassContext

_SHADER = screen_shader("overlay.frag")
_PLAIN = (
    "center",
    "texture",
    "mask_texture",
    "uv_rect",
    "color",
    "blend_mode",
    "intensity",
    "fisheye",
    "fill",
)


@GlBackend.draws(Overlay)
def draw_overlay(batch: Overlay, context: PassContext, backend: GlBackend) -> None:
    uniforms = {name: getattr(batch, name) for name in _PLAIN}
    uniforms |= texture_uniforms(batch.textures, backend) | {
        "to_local": tuple(batch.to_local.T.ravel())
    }
    draw(
        backend.framebuffer(context.write("color"), batch.box),
        _SHADER,
        uniforms,
        batch.features | context.draw_list.features,
        blend=Blend.for_transparent(batch.features),
        scissor=batch.box,
    )
