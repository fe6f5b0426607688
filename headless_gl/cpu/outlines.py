"""Draws an outline with a separable distance transform of the mesh's mask."""

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map, parallel_rows
from fxreel.headless_gl.cpu import inputs
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.cpu.meshes import MESH_FEATURES, mesh_drawer
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.meshes.outlines import Outline
from fxreel.headless_gl.draw_list.textures.sets import premultiplied
from fxreel.headless_gl.pipeline.backend import PassContext


@CpuBackend.draws(Outline, MESH_FEATURES & ~Feature.CLIPPED)
def draw_outline(batch: Outline, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.meshes import outline

    pixels, depths = context.write("color").host_pixels(writes=True), inputs.scene_depths(context)
    (left, top, width, height), radius = batch.box, batch.radius
    left, width = left & -4, width + left % 4
    mask = backend.scratch(pixels.shape)
    mask[top : top + height, left : left + width] = 0
    draw, bands = mesh_drawer([batch.mesh], context, backend, blended=True, silhouette=True)
    parallel_map(lambda band: draw(band, inputs.NO_IMAGE, mask, depths, inputs.NO_IMAGE), bands)

    padded = width + -width % 16
    coverage = np.zeros((height + 2 * radius, padded + 2 * radius), np.float32)
    coverage[radius:-radius, radius : radius + width] = mask[
        top : top + height, left : left + width, 3
    ]
    distances, amounts = np.empty((2, len(coverage), padded), np.float32)
    search, composite = compiled(outline.search_rows), compiled(outline.draw_outline)
    parallel_rows(lambda rows: search(coverage, radius, rows, distances, amounts), len(coverage))
    colors = premultiplied(
        np.array([batch.color, batch.highlight], np.float32), inputs.is_linear(context)
    )
    given = (
        coverage,
        distances,
        amounts,
        radius,
        float(batch.width),
        colors,
        (left, top, width, height),
    )
    parallel_rows(lambda rows: composite(*given, rows, pixels), height)
