"""Draws fluids. This is the one volume renderer, on any driver."""

from functools import cache

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.core.grids import Cells
from fxreel.core.threads import parallel_map
from fxreel.effects.assets import noise
from fxreel.headless_gl.cpu import volume_cells
from fxreel.headless_gl.cpu.backend import CpuBackend, lit_uniforms
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.draw_list.data_layers import DataLayer
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.volumes import Medium, VolumeSlab
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import Uniforms
from fxreel.headless_gl.pipeline.uniforms import occlusion_uniforms, view_uniforms

_DESCRIBED = DataLayer.MOTION, DataLayer.NORMAL
_NOISE_SIDE = 32
STEP = 1.0  # cells, along the view's axis
# Root mean square: three displacements in cells, and thickness.
_NOISE_STRENGTH = (
    0.42,
    0.42,
    0.42,
    0.3,
)


@cache
def _noise(side: int) -> Cells:
    """A repeating block, with one more layer on each far side."""
    values = noise.table("volume", side, side, side, 4) - 0.5
    for axis in (0, 1, 2, 0, 1, 2):
        values = np.roll(values, 1, axis) + 2 * values + np.roll(values, -1, axis)
    values -= values.mean(axis=(0, 1, 2))
    block = np.pad(
        values * _NOISE_STRENGTH / values.std(axis=(0, 1, 2)), (*[(0, 1)] * 3, (0, 0)), "wrap"
    )
    return np.ascontiguousarray(block, np.float32)


def _medium(slab: VolumeSlab, context: PassContext) -> Medium:
    layer = context.draw_list.layer
    return slab.medium if layer is None else slab.medium.in_layer(layer)


@CpuBackend.plans(VolumeSlab)
def _kernels(slab: VolumeSlab, context: PassContext, _: CpuBackend) -> tuple[Kernel, ...]:
    draw_list, lighting = context.draw_list, _medium(slab, context).lighting
    features = draw_list.features | Feature.LINEAR.when(draw_list.layer)
    switches, perspective = (
        ["DETAIL"] * bool(slab.medium.material.detail),
        draw_list.view.perspective,
    )
    return (
        kernel(
            "volumes/marching.comp", "march", features, *switches, perspective=float(perspective)
        ),
        kernel("volumes/data.comp", "fill_data", features)
        if draw_list.layer in _DESCRIBED
        else kernel("volumes/lighting.comp", "illuminate", lighting.features),
        volume_cells.FIND_SMOKE,
        volume_cells.COARSEN,
        *[volume_cells.SWEEP] * bool(lighting.directional),
    )


def _volume(
    slab: VolumeSlab, prepare: Kernel, context: PassContext, backend: CpuBackend
) -> Uniforms:
    medium, grid, draw_list = _medium(slab, context), slab.medium.grid, context.draw_list
    occupancy = medium.shared.get("occupancy") or volume_cells.occupancy_of(slab.medium)
    if draw_list.layer is not None:
        medium.shared["occupancy"] = occupancy
    if draw_list.layer in _DESCRIBED:
        lit = volume_cells.data_volume(prepare, medium, occupancy, draw_list.view)
    else:
        lights = backend.prepared(lit_uniforms(medium.lighting, context))
        lit = volume_cells.lit_volume(prepare, medium, occupancy, lights)
    return occupancy.uniforms | {
        "lit": lit,
        "low": grid.region.low,
        "offsets": grid.offsets,
        "halved": grid.region.halved.size,
        "noise": _noise(_NOISE_SIDE),
        "noise_side": _NOISE_SIDE,
        "detail": [weight * medium.material.detail for weight in medium.detail_weights],
        "emission": medium.emission.table,
        "emission_entries": medium.emission.entries_a_unit,
        "to_cells": medium.to_cells,
        "cell": grid.domain.cell,
        "step": STEP * grid.domain.world_cell,
    }


@CpuBackend.draws(VolumeSlab)
def draw_slab(slab: VolumeSlab, context: PassContext, backend: CpuBackend) -> None:
    march, prepare, *_ = _kernels(slab, context, backend)
    volume = backend.while_needed(
        slab.medium, lambda: _volume(slab, prepare, context, backend), slab.is_nearest
    )
    (left, top, width, height), pixels = slab.box, context.write("color").host_pixels(writes=True)
    draw = march.bind(
        **volume,
        **view_uniforms(context.draw_list.view),
        **backend.prepared(occlusion_uniforms(context)),
        depths=slab.depths,
        front=slab.front,
        opacity=slab.medium.opacity,
        columns=(left, left + width),
        pixels=pixels,
        pitch=pixels.shape[1],
    )
    parallel_map(lambda y: draw(y, min(y + 8, top + height)), range(top & -4, top + height, 8))
