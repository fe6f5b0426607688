"""Draws the mask of a mesh, and its outline from that."""

from fxreel.headless_gl.draw_list.meshes.outlines import Outline
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.batches.instancing import draw_instances
from fxreel.headless_gl.gl.batches.meshes import DOWNSAMPLE, cleared_samples
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import outline_mask, screen_passes
from fxreel.headless_gl.pipeline.shading import ScreenPass


@GlBackend.draws(Outline)
def draw_outline(batch: Outline, context: PassContext, backend: GlBackend) -> None:
    view = context.draw_list.view
    samples = cleared_samples(view, batch.mask_box, backend)
    draw_instances(
        batch.mesh,
        samples.framebuffer,
        view.doubled(),
        context,
        backend,
        occluded=True,
        silhouette=True,
    )
    uniforms = {"samples": samples.texture}
    mask = ScreenPass(DOWNSAMPLE, outline_mask(context), uniforms, box=batch.mask_box)
    backend.draw_screen([mask, *screen_passes(batch, context)])
