"""Uploads footage, and starts a target from it."""

import moderngl

from fxreel.core.images import Frame
from fxreel.headless_gl.draw_list.post.footage import LoadPlate
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import draw
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.pipeline.backend import PassContext

_SHADER = screen_shader("plate.frag")


def footage_texture(frame: Frame, backend: GlBackend) -> moderngl.Texture:
    size, dtype = (frame.shape[1], frame.shape[0]), "f1" if frame.itemsize == 1 else "nu2"
    texture = backend.cached(
        "footage", lambda resources: resources.own(backend.gl.texture(size, 4, dtype=dtype))
    )
    texture.write(frame)
    return texture


@GlBackend.draws(LoadPlate)
def load_plate(batch: LoadPlate, context: PassContext, backend: GlBackend) -> None:
    uniforms = {"footage": footage_texture(batch.frame, backend), "supersample": batch.supersample}
    draw(backend.framebuffer(context.write("color")), _SHADER, uniforms, context.draw_list.features)
