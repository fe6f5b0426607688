"""Composites what was drawn off screen: half-resolution sprites, and distortion."""

from fxreel.headless_gl.draw_list.sprites.half_resolution import Upsample
from fxreel.headless_gl.draw_list.sprites.runs import Distort
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Blend, draw
from fxreel.headless_gl.gl.image import COPY
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.pipeline.backend import PassContext

_UPSAMPLE, _DISTORT = screen_shader("upsample.frag"), screen_shader("distort.frag")


@GlBackend.draws(Upsample)
def upsample(batch: Upsample, context: PassContext, backend: GlBackend) -> None:
    layer = backend.texture(context.read("half_resolution"))
    uniforms = {"layer": layer, "scale": (0.5 / layer.width, 0.5 / layer.height)}
    draw(backend.framebuffer(context.write("color")), _UPSAMPLE, uniforms, blend=Blend.OVER)


@GlBackend.draws(Distort)
def distort(batch: Distort, context: PassContext, backend: GlBackend) -> None:
    color = context.write("color")
    uniforms = {
        "scene": backend.texture(color),
        "offsets": backend.texture(context.read("offsets")),
    }
    distorted = backend.scratch(color.size)
    draw(distorted.framebuffer, _DISTORT, uniforms)
    draw(backend.framebuffer(color), COPY, {"source": distorted.texture})
