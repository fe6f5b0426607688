"""Draws fluids. This is the one volume renderer, on any driver."""

from functools import cache
from typing import Any

import numpy as np

from fxreel.core.grids import Cells
from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map
from fxreel.effects.assets import noise
from fxreel.headless_gl.cpu import inputs
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.data_layers import DataLayer
from fxreel.headless_gl.draw_list.features import DATA_FEATURES, VIEW_FEATURES, Feature
from fxreel.headless_gl.draw_list.volumes import Medium, VolumeSlab
from fxreel.headless_gl.pipeline.backend import PassContext

STEP = 0.8  # cells, along the view's axis
_NOISE_STRENGTH = (
    0.42,
    0.42,
    0.42,
    0.3,
)  # root mean square: three displacements in cells, and thickness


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
    return np.pad(block, (*[(0, 0)] * 3, (0, 4))).astype(np.float32)


def _volume(medium: Medium, context: PassContext) -> Any:
    from fxreel.headless_gl.cpu.kernels.volumes.marching import NOISE_SIDE, Volume
    from fxreel.headless_gl.cpu.kernels.volumes.setup import (
        described_volume,
        lit_volume,
        occupancy_of,
    )

    grid, layer = medium.grid, context.draw_list.layer
    occupancy = medium.shared.get("occupancy") or occupancy_of(medium)
    if layer is not None:
        medium.shared["occupancy"], medium = occupancy, medium.in_layer(layer)
    if is_described := layer in (DataLayer.MOTION, DataLayer.NORMAL):
        lit = described_volume(medium, occupancy, context.draw_list.view, layer is DataLayer.NORMAL)
    else:
        shadows = inputs.lights_of(context) if Feature.SHADOW in medium.lighting.features else None
        lit = lit_volume(medium, occupancy, shadows)
    first, second = (weight * medium.material.detail for weight in medium.detail_weights)
    return Volume(
        lit=lit,
        size=grid.region.size,
        low=inputs.as_tuples(grid.region.low),
        clearance=occupancy.clearance[..., None].repeat(4, axis=-1),
        bricks=occupancy.bricks,
        offsets=grid.offsets,
        half=grid.region.halved.size,
        noise=_noise(NOISE_SIDE),
        detail=(first, second),
        glow=medium.emission.table,
        glow_entries=medium.emission.entries_a_unit,
        to_cells=inputs.as_tuples(medium.to_cells),
        cell=grid.domain.cell,
        step=STEP * grid.domain.cell,
        glow_is_opacity=is_described,
    )


@CpuBackend.draws(VolumeSlab, VIEW_FEATURES | DATA_FEATURES | Feature.DEPTH_BUFFER)
def draw_slab(slab: VolumeSlab, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.camera import Camera
    from fxreel.headless_gl.cpu.kernels.volumes.marching import march

    volume = backend.while_needed(
        slab.medium, lambda: _volume(slab.medium, context), slab.is_nearest
    )
    target, (_, top, _, height) = context.write("color"), slab.box
    if Feature.DEPTH_BUFFER in context.draw_list.features:
        target.device_image(writes=True)  # GL's depth buffer is cleared only with its colour
    camera = Camera.of(
        context.draw_list.view, inputs.is_linear(context) or bool(context.draw_list.layer)
    )
    pixels, depths, kernel = (
        target.host_pixels(writes=True),
        inputs.scene_depths(context),
        compiled(march),
    )
    bands = [(y, min(y + 8, top + height)) for y in range(top & -4, top + height, 8)]
    parallel_map(
        lambda rows: kernel(camera, volume, slab.depths, slab.box, rows, depths, pixels), bands
    )
