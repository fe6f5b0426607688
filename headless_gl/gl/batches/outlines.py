"""Draws an outline with a separable distance transform of the mesh's mask."""

from fxreel.headless_gl.draw_list.meshes.outlines import Outline
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.batches.instancing import draw_instances
from fxreel.headless_gl.gl.batches.meshes import cleared_samples
from fxreel.headless_gl.gl.draw import Blend, draw
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.pipeline.backend import PassContext

_ROWS, _COLUMNS = screen_shader("outline_rows.frag"), screen_shader("outline.frag")


@GlBackend.draws(Outline)
def draw_outline(batch: Outline, context: PassContext, backend: GlBackend) -> None:
    view = context.draw_list.view
    mask, rows = cleared_samples(view, batch.mask_box, backend), backend.scratch(view.size)
    draw_instances(
        batch.mesh,
        mask.framebuffer,
        view.doubled(),
        context,
        backend,
        occluded=True,
        silhouette=True,
    )
    rows.framebuffer.clear(viewport=batch.mask_box)
    draw(rows.framebuffer, _ROWS, {"mask": mask.texture, "radius": batch.radius}, scissor=batch.box)
    uniforms = {name: getattr(batch, name) for name in ("radius", "width", "color", "highlight")}
    draw(
        backend.framebuffer(context.write("color"), batch.box),
        _COLUMNS,
        uniforms | {"rows": rows.texture},
        context.draw_list.features,
        blend=Blend.OVER,
        scissor=batch.box,
    )
