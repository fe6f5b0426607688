"""Averages a frame's samples."""

from fxreel.headless_gl.draw_list.post.batches import Accumulate
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Blend, draw
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.pipeline.backend import PassContext

_SHADER = screen_shader("accumulate.frag")


@GlBackend.draws(Accumulate)
def accumulate(batch: Accumulate, context: PassContext, backend: GlBackend) -> None:
    source = backend.texture(context.read("color"))
    uniforms = {"source": source, "supersample": batch.supersample, "weight": batch.weight}
    target = backend.framebuffer(context.write("accumulated", batch.size))
    draw(target, _SHADER, uniforms, blend=Blend.REPLACE if batch.is_first else Blend.ADD)
