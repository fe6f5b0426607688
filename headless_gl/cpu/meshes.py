"""Draws opaque meshes with the water, blended meshes, and the masks of outlines."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.headless_gl.cpu.backend import NOTHING, CpuBackend, lit_uniforms
from fxreel.headless_gl.cpu.materials import materials_of
from fxreel.headless_gl.cpu.tiles import FAR_AWAY, Images, draw_tiles, tile_kernels
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.meshes.batches import BlendedMeshes, Solids
from fxreel.headless_gl.draw_list.meshes.outlines import Outline
from fxreel.headless_gl.draw_list.meshes.water import WaterSurface
from fxreel.headless_gl.pipeline.bands import BAND
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import outline_mask, screen_passes
from fxreel.headless_gl.pipeline.shading import Blend, ScreenPass, Uniforms
from fxreel.headless_gl.pipeline.uniforms import light_features, water_uniforms


def _water_passes(water: WaterSurface, context: PassContext) -> list[ScreenPass]:
    color, depth, draw_list = context.write("color"), context.write("depth"), context.draw_list
    uniforms = water_uniforms(water, context) | lit_uniforms(draw_list.lighting, context)
    uniforms["mesh_depths"] = depth
    features = water.features | light_features(Feature.LIT, context) | draw_list.features
    return [
        ScreenPass("meshes/water.frag", color, uniforms, features, blend=Blend.OVER),
        ScreenPass("meshes/pack_depths.frag", depth, uniforms, Feature.WATER),
    ]


@CpuBackend.plans(Solids)
@CpuBackend.plans(BlendedMeshes)
def _kernels(
    batch: Solids | BlendedMeshes, context: PassContext, backend: CpuBackend
) -> Iterator[Kernel]:
    view = context.draw_list.view.doubled()
    yield from tile_kernels(materials_of(batch.meshes, view, context, backend), view)
    if isinstance(batch, Solids) and batch.water is not None:
        yield from map(backend.screen_kernel, _water_passes(batch.water, context))


def _water_drawer(
    steps: list[tuple[Kernel, Uniforms]], height: int, samples: Uniforms
) -> Callable[[int], None]:
    kernels = [kernel.bind(**uniforms, **samples) for kernel, uniforms in steps]

    def draw(band: int) -> None:
        for kernel in kernels:
            kernel(band * BAND, min((band + 1) * BAND, height))

    return draw


@CpuBackend.draws(Solids)
def draw_solids(batch: Solids, context: PassContext, backend: CpuBackend) -> None:
    view, color = context.draw_list.view.doubled(), context.write("color")
    (pixels, initial), finisher = color.unfilled_pixels(), None
    depths = context.write("depth").overwritten_pixels() if batch.keeps_depth else NOTHING
    if batch.water is not None:
        passes = _water_passes(batch.water, context)
        uniforms = backend.prepared(passes[0].uniforms)
        uniforms |= {"pitch": pixels.shape[1], "columns": (0, color.size[0])}
        steps = [
            (backend.screen_kernel(each), uniforms | {"pixels": image})
            for each, image in zip(passes, (pixels, depths), strict=True)
        ]
        finisher = partial(_water_drawer, steps, color.size[1])
    # Their depths, or the water's, could be read before the colours.
    bands = color.bands() if initial is not None and not batch.keeps_depth else None
    images = Images(pixels.shape, pixels, pixels if initial is None else initial, depths, bands)
    materials = materials_of(batch.meshes, view, context, backend)
    draw_tiles(materials, view, images, context, backend, finisher=finisher, white=batch.white)


@CpuBackend.draws(BlendedMeshes)
def draw_blended(batch: BlendedMeshes, context: PassContext, backend: CpuBackend) -> None:
    view, pixels = context.draw_list.view.doubled(), context.write("color").host_pixels(writes=True)
    depths = context.read("depth").host_pixels()
    if Feature.NO_DEPTH_TEST in batch.features:
        depths = np.full_like(depths, FAR_AWAY)
    images = Images(pixels.shape, pixels, pixels, depths)
    materials = materials_of(batch.meshes, view, context, backend)
    draw_tiles(materials, view, images, context, backend, is_blended=True, white=batch.white)


@CpuBackend.plans(Outline)
def _outline_kernels(batch: Outline, context: PassContext, backend: CpuBackend) -> Iterator[Kernel]:
    view = context.draw_list.view.doubled()
    yield from tile_kernels(materials_of([batch.mesh], view, context, backend, True), view)
    yield from backend.screen_kernels(batch, context)


@CpuBackend.draws(Outline)
def draw_outline(batch: Outline, context: PassContext, backend: CpuBackend) -> None:
    view, mask = context.draw_list.view.doubled(), outline_mask(context).overwritten_pixels()
    left, top, width, height = batch.mask_box
    mask[top : top + height, left : left + width] = 0
    images = Images(mask.shape, mask, mask, context.read("depth").host_pixels())
    materials = materials_of([batch.mesh], view, context, backend, True)
    draw_tiles(materials, view, images, context, backend, is_blended=True)
    backend.draw_screen(screen_passes(batch, context))
