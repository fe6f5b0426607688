"""Draws the shadow map."""

from collections.abc import Iterator

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.core.threads import parallel_map, parallel_rows
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.cpu.binning import BIN_TRIANGLES
from fxreel.headless_gl.cpu.materials import Material, draws_of, materials_of
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.cpu.tiles import MOST_TRIANGLES, Images, draw_tiles, tile_kernels
from fxreel.headless_gl.cpu.triangles import in_chunks, set_up
from fxreel.headless_gl.draw_list.meshes.shadow_casters import ShadowCasters
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import screen_passes
from fxreel.headless_gl.pipeline.targets import PADDING, HdrImage

_TILE = 64, 32
_DRAW_DEPTHS = kernel("triangles/shadow_map.comp", "draw_band")


def _casters(
    batch: ShadowCasters, context: PassContext, backend: CpuBackend
) -> tuple[list[Material], list[Material]]:
    """Return the solid ones, and those that must be shaded to find their holes."""
    every = materials_of(batch.meshes, batch.view, context, backend, True)
    return [m for m in every if not m.is_cut_out], [m for m in every if m.is_cut_out]


@CpuBackend.plans(ShadowCasters)
def _kernels(batch: ShadowCasters, context: PassContext, backend: CpuBackend) -> Iterator[Kernel]:
    solid, cut_out = _casters(batch, context, backend)
    yield from (*(each.vertex_kernel(True) for each in solid), _DRAW_DEPTHS, BIN_TRIANGLES)
    yield from tile_kernels(cut_out, batch.view) if cut_out else ()
    yield from backend.screen_kernels(batch, context)


def _draw_cut_outs(
    materials: list[Material], depths: HdrImage, context: PassContext, backend: CpuBackend
) -> None:
    """Each 2x2 texels of the map are drawn as one pixel's samples."""
    view = materials[0].view
    half = view.size[0] // 2
    shape = half + -half % PADDING, half + -half % PADDING, 4
    samples = backend.scratch("cut-outs", shape[0] * shape[1] * 4).reshape(shape)
    draw_tiles(materials, view, Images(shape, depths=samples), context, backend)
    for index in range(4):
        own = depths[index // 2 :: 2, index % 2 :: 2][:half, :half]
        np.minimum(samples[:half, :half, index], view.far, out=own)
    depths /= np.float32(view.far)


@CpuBackend.draws(ShadowCasters)
def draw_shadow_map(batch: ShadowCasters, context: PassContext, backend: CpuBackend) -> None:
    (solid, cut_out), view = _casters(batch, context, backend), batch.view
    depths = context.write("shadow_map", view.size).overwritten_pixels()
    parallel_rows(lambda rows: depths[slice(*rows)].fill(1), len(depths), 256)
    if cut_out:
        _draw_cut_outs(cut_out, depths, context, backend)
    for chunk in in_chunks(draws_of(solid, is_depth_only=True), MOST_TRIANGLES):
        triangles = set_up(chunk, view.size, _TILE, backend)
        draw = _DRAW_DEPTHS.bind(
            **triangles.uniforms, depths=depths, pitch=depths.shape[1], far=view.far
        )
        parallel_map(draw, triangles.bins.occupied_bands)
    backend.draw_screen(screen_passes(batch, context))
