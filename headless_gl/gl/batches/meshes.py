"""Draws meshes at twice the view's size and downsamples them; and their shadow map."""

import moderngl

from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.meshes.batches import BlendedMeshes, Solids
from fxreel.headless_gl.draw_list.meshes.shadow_casters import ShadowCasters
from fxreel.headless_gl.draw_list.view import Box, View
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.batches.instancing import draw_instances
from fxreel.headless_gl.gl.image import GlImage
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.gl.uniforms import lit_uniforms
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import screen_passes
from fxreel.headless_gl.pipeline.shading import Blend, ScreenPass
from fxreel.headless_gl.pipeline.uniforms import light_features, view_uniforms, water_uniforms

DOWNSAMPLE = "gl/downsample.frag"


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
    pack = ScreenPass("meshes/pack_depths.frag", context.write("depth"), uniforms, batch.features)
    shader, uniforms, features = (
        DOWNSAMPLE,
        {"samples": colors, "white": batch.white},
        context.draw_list.features | batch.features & Feature.BRIGHT_EDGES,
    )
    if water is not None:
        shader = "meshes/water.frag"
        uniforms = water_uniforms(water, context) | lit_uniforms(Feature.LIT, context, backend)
        uniforms |= {"sample_colors": colors, "sample_depths": depths}
        features |= water.features | light_features(Feature.LIT, context)
    composite = ScreenPass(shader, context.write("color"), uniforms, features, blend=Blend.OVER)
    backend.draw_screen([pack, composite])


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
    color, uniforms = context.write("color"), {"samples": samples.texture, "white": batch.white}
    features = batch.features & Feature.BRIGHT_EDGES
    backend.draw_screen(
        [ScreenPass(DOWNSAMPLE, color, uniforms, features, blend=Blend.OVER, box=batch.box)]
    )


@GlBackend.draws(ShadowCasters)
def draw_shadow_map(batch: ShadowCasters, context: PassContext, backend: GlBackend) -> None:
    (shadow_map := context.write("shadow_map", batch.view.size)).clear()
    target = backend.framebuffer(shadow_map)
    for instances in batch.meshes:
        draw_instances(instances, target, batch.view, context, backend, silhouette=True)
    backend.draw_screen(screen_passes(batch, context))
