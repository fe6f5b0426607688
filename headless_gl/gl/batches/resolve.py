"""Resolves the HDR frame to an output's pixels, and reads them back."""

from collections.abc import Hashable
from functools import partial

import moderngl
import numpy as np

from fxreel.core.images import Frame
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.post.batches import Resolve
from fxreel.headless_gl.draw_list.view import box_union
from fxreel.headless_gl.gl.backend import GL_TYPES, GlBackend
from fxreel.headless_gl.gl.context import current
from fxreel.headless_gl.gl.draw import draw
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import resolve_pass, screen_passes
from fxreel.headless_gl.pipeline.targets import EMPTY_BOX, Size


class _Output:
    def __init__(self, size: Size, dtype: str, is_on_gpu: bool, resources: Resources) -> None:
        gl = resources.gl
        pixels = resources.own(gl.texture(size, 4, dtype=GL_TYPES[dtype]))
        self.framebuffer = resources.own(gl.framebuffer(pixels))
        # Of the scene that it last resolved.
        self.cleared_to: Hashable = None
        self.dirty = EMPTY_BOX
        # A GPU copies into a pixel buffer while the next frame is prepared; a software driver
        # would only copy twice.
        nbytes = size[0] * size[1] * 4 * np.dtype(dtype).itemsize
        self.buffers = [resources.own(gl.buffer(reserve=nbytes)) for _ in range(2 * is_on_gpu)]


@GlBackend.draws(Resolve)
def resolve(batch: Resolve, context: PassContext, backend: GlBackend) -> None:
    backend.draw_screen(screen_passes(batch, context))
    each = resolve_pass(batch, context)
    scene, dtype = each.target, batch.request.dtype
    width, height = scene.size
    output = backend.cached(batch.request, partial(_Output, scene.size, dtype, backend.is_on_gpu))
    box, has_more = None, batch.features & (Feature.BLOOM | Feature.FOOTAGE)
    if not has_more and scene.cleared_to is not None and scene.cleared_to == output.cleared_to:
        box = box_union(scene.dirty, output.dirty)  # the rest is the same background as before
    output.cleared_to, output.dirty = scene.cleared_to, scene.dirty
    if box is None or all(box[2:]):
        shader, uniforms = screen_shader(each.shader), backend.uploaded(each.uniforms)
        backend.await_drawing()
        draw(output.framebuffer, shader, uniforms, each.features, scissor=box)

    frame = np.empty((height, width, 4), dtype)
    output.buffers.reverse()
    destination = output.buffers[0] if output.buffers else frame
    backend.await_drawing()
    # Four components are three times as fast to read as three.
    output.framebuffer.read_into(destination, components=4, dtype=GL_TYPES[dtype])

    def fetch() -> Frame:
        if isinstance(destination, moderngl.Buffer):
            with current():
                destination.read_into(frame)
        return frame

    context.readbacks[batch.request] = fetch
