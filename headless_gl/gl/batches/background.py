"""Draws the background, and starts the colour target from it."""

import moderngl

from fxreel.headless_gl.draw_list.meshes.static_layer import StaticLayer
from fxreel.headless_gl.draw_list.post.background import Background, Clear
from fxreel.headless_gl.draw_list.post.footage import Plate
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import draw
from fxreel.headless_gl.gl.programs import NO_VARIANT, Variant, screen_shader
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.backend import PassContext

_SHADER = screen_shader("background.frag")
_MAPPINGS = {"down": Variant.GRADIENT_DOWN, "outwards": Variant.GRADIENT_OUTWARDS}


@GlBackend.draws(Background)
def draw_background(batch: Background, context: PassContext, backend: GlBackend) -> None:
    target, texels = context.write("background"), batch.texels
    target.clear(batch.color)
    if texels is None:
        return

    def upload(resources: Resources) -> moderngl.Texture:
        texture = resources.own(backend.gl.texture(texels.shape[1::-1], 4, texels, dtype="f4"))
        texture.repeat_x = texture.repeat_y = False
        return texture

    uniforms = {
        "image": backend.cached("background", upload, texels),
        "uv_transform": batch.uv_transform,
    }
    variant = _MAPPINGS.get(batch.mapping, NO_VARIANT)
    variant |= Variant.CLAMP_TO_EDGE if batch.extends else NO_VARIANT
    draw(backend.framebuffer(target), _SHADER, uniforms, variant=variant)


@GlBackend.draws(Clear)
def clear(batch: Clear, context: PassContext, backend: GlBackend) -> None:
    """The copy is left to whichever back end draws first."""
    context.write("color").clear(context.read(batch.start))


@GlBackend.draws(Plate)
@GlBackend.draws(StaticLayer)
def keep(batch: StaticLayer | Plate, context: PassContext, backend: GlBackend) -> None:
    pass
