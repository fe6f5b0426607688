"""Resolves the HDR frame to an output's pixels, and reads them back."""

from functools import partial

from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.post.batches import Resolve
from fxreel.headless_gl.draw_list.view import box_union
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import draw
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.gl.readback import OutputImage
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import resolve_pass, screen_passes


@GlBackend.draws(Resolve)
def resolve(batch: Resolve, context: PassContext, backend: GlBackend) -> None:
    backend.draw_screen(screen_passes(batch, context))
    each = resolve_pass(batch, context)
    scene, dtype = each.target, batch.request.dtype
    output = backend.cached(
        batch.request, partial(OutputImage, scene.size, dtype, backend.is_on_gpu)
    )
    box, has_more = None, batch.features & (Feature.BLOOM | Feature.FOOTAGE)
    if not has_more and scene.cleared_to is not None and scene.cleared_to == output.cleared_to:
        box = box_union(scene.dirty, output.dirty)  # the rest is the same background as before
    output.cleared_to, output.dirty = scene.cleared_to, scene.dirty
    if box is None or all(box[2:]):
        shader, uniforms = screen_shader(each.shader), backend.uploaded(each.uniforms)
        backend.await_drawing()
        draw(output.framebuffer, shader, uniforms, each.features, scissor=box)
    backend.await_drawing()
    context.readbacks[batch.request] = output.read_back(box)
