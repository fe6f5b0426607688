"""Draws meshes at twice the view's size and downsamples them; and their shadow map."""

import moderngl

from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.lighting.shadow_bounds import BOUNDS_CELL
from fxreel.headless_gl.draw_list.meshes.batches import BlendedMeshes, Solids
from fxreel.headless_gl.draw_list.meshes.shadow_casters import ShadowCasters
from fxreel.headless_gl.draw_list.view import Box, View
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.batches.instancing import draw_instances
from fxreel.headless_gl.gl.batches.water import draw_water
from fxreel.headless_gl.gl.draw import Blend, draw
from fxreel.headless_gl.gl.image import GlImage
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.gl.uniforms import view_uniforms
from fxreel.headless_gl.pipeline.backend import PassContext

_PACK_DEPTHS, _DOWNSAMPLE = screen_shader("pack_depths.frag"), screen_shader("downsample.frag")
_BOUNDS = screen_shader("shadow_bounds.frag")


def cleared_samples(view: View, box: Box, backend: GlBackend) -> GlImage:
    """Return an image of twice the view's size, cleared within a box of the view's pixels."""
    image, (left, top, width, height) = backend.scratch(view.doubled().size), box
    image.framebuffer.clear(viewport=(2 * left, 2 * top, 2 * width, 2 * height))
    return image


@GlBackend.draws(Solids)
def draw_solids(batch: Solids, context: PassContext, backend: GlBackend) -> None:
    gl, view, water = backend.gl, context.draw_list.view, batch.water
    size = view.doubled().size
    colors = backend.scratch(size).texture

    def attachments(resources: Resources) -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        depths = resources.own(gl.texture(size, 1, dtype="f4"))
        depth_buffer = resources.own(gl.depth_renderbuffer(size))
        return depths, resources.own(gl.framebuffer([colors, depths], depth_buffer))

    depths, samples = backend.cached(("solids", size), attachments)
    samples.clear()
    for instances in batch.meshes:
        draw_instances(instances, samples, view.doubled(), context, backend)

    uniforms = view_uniforms(view) | {"sample_depths": depths, "water_plane": water and water.plane}
    target = backend.framebuffer(context.write("depth"))
    draw(target, _PACK_DEPTHS, uniforms, batch.features & Feature.WATER)
    if water is None:
        target = backend.framebuffer(context.write("color"))
        draw(target, _DOWNSAMPLE, {"samples": colors}, blend=Blend.OVER)
    else:
        draw_water(water, uniforms | {"sample_colors": colors}, context, backend)


@GlBackend.draws(BlendedMeshes)
def draw_blended(batch: BlendedMeshes, context: PassContext, backend: GlBackend) -> None:
    view = context.draw_list.view
    samples = cleared_samples(view, batch.box, backend)
    for instances in batch.meshes:
        facings = (-1, 1) if instances.surface.blend == "alpha" else (0,)
        draw_instances(
            instances,
            samples.framebuffer,
            view.doubled(),
            context,
            backend,
            occluded=True,
            facings=facings,
        )
    target = backend.framebuffer(context.write("color"), batch.box)
    draw(target, _DOWNSAMPLE, {"samples": samples.texture}, blend=Blend.OVER, scissor=batch.box)


@GlBackend.draws(ShadowCasters)
def draw_shadow_map(batch: ShadowCasters, context: PassContext, backend: GlBackend) -> None:
    (shadow_map := context.write("shadow_map", batch.view.size)).clear()
    target = backend.framebuffer(shadow_map)
    for instances in batch.meshes:
        draw_instances(instances, target, batch.view, context, backend, silhouette=True)
    size = batch.bounds_size
    cells = backend.cached("cells", lambda kept: kept.own(GlImage(backend.gl, size)), shadow_map)
    bounds = context.write("shadow_bounds", batch.bounds_size)
    reduce = {
        "source": backend.texture(shadow_map),
        "window": (BOUNDS_CELL, 0, BOUNDS_CELL),
        "max_channel": 0,
    }
    draw(cells.framebuffer, _BOUNDS, reduce)
    draw(
        backend.framebuffer(bounds),
        _BOUNDS,
        {"source": cells.texture, "window": (1, -1, 3), "max_channel": 1},
    )
