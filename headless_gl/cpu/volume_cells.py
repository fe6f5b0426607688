"""Prepares a fluid for ray marching: its light, and where it is empty."""

from typing import Any, NamedTuple

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.core.exact import Floats, column, exp_neg, length, power, product
from fxreel.core.grids import Cells, Size, ghosts, in_slabs
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.draw_list.data_layers import pixel_rows
from fxreel.headless_gl.draw_list.lighting.smoke import fades_of
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.draw_list.volumes import Medium
from fxreel.headless_gl.pipeline.shading import Uniforms

BRICK = 4  # cells along a side of the coarse grid's
FIND_SMOKE, COARSEN, SWEEP = (
    kernel("volumes/occupancy.comp", entry) for entry in ("find_smoke", "coarsen", "sweep")
)
_MOST_LAMPS, _MOST_SUNS = 32, 4
_CLEARANCES = 4  # bricks, up to which the empty space round each is measured
_DIFFUSION_STEPS = 5


def swept(smoke: Cells, direction: Floats, out: Cells) -> float:
    """Sum the smoke against a light's direction into `out`. Return a slice's length in cells."""
    x, y, z = direction
    is_by_x = abs(x) > max(abs(y), abs(z))
    if is_by_x:
        smoke, x, z = np.ascontiguousarray(smoke.T), z, x
    by_z, sums = abs(z) >= abs(y), np.zeros(smoke.shape, np.float32) if is_by_x else out
    main, other = (z, y) if by_z else (y, z)
    down, across = abs(other / main), abs(x / main)
    weights = np.outer([1 - down, down], [1 - across, across]).astype(np.float32).ravel()
    planes, rows, columns = smoke.shape
    SWEEP.bind(
        smoke=smoke,
        counts=(columns, rows, planes) if by_z else (columns, planes, rows),
        strides=(columns, columns * rows) if by_z else (columns * rows, columns),
        order=1 if main > 0 else -1,
        shifts=(-1 if x > 0 else 1, -1 if other > 0 else 1),
        weights=weights,
        sums=sums,
    )()
    if is_by_x:
        out[:] = sums.T
    return float(np.sqrt(1 + down * down + across * across))


def _neighbours(values: Any, combine: Any) -> Any:
    """Combine each brick with the two beside it, along each axis in turn."""
    for axis in range(3):
        moved = np.moveaxis(values, axis, 0)
        values = np.moveaxis(
            combine(
                np.concatenate([moved[:1], moved[:-1]]),
                moved,
                np.concatenate([moved[1:], moved[-1:]]),
            ),
            0,
            axis,
        )
    return values


def clearances(is_occupied: Any, reach: float) -> Cells:
    """Return -1 where the noise can read something, and else how many cells a ray may skip."""
    found = np.zeros(is_occupied.shape, np.float32)
    for _ in range(int(reach // BRICK) + 1):
        is_occupied = _neighbours(is_occupied, lambda a, b, c: a | b | c)
    found -= is_occupied
    for _ in range(_CLEARANCES):
        is_occupied = _neighbours(is_occupied, lambda a, b, c: a | b | c)
        found += BRICK * ~is_occupied
    return found


def _indirect(means: Cells, medium: Medium) -> tuple[Any, Any]:
    """Return the fire's light at each brick, and the share of the ambient light that reaches it."""
    material, side = medium.material, BRICK * medium.grid.domain.cell
    thickness = means[..., 3] * np.float32(side * material.self_shadow)
    sky = np.zeros_like(thickness)
    for axis in range(3):
        before = thickness.cumsum(axis=axis)
        for depth in (before - 0.7 * thickness, before.take([-1], axis) - before + 0.3 * thickness):
            sky += exp_neg(0.5 * depth) / 6
    # It spreads a brick at a time, and the smoke on the way takes its toll.
    spreading = means[..., :3] * (side * material.light_scale / (1 + thickness))[..., None]
    fire, passing = np.zeros_like(spreading), (1 / (1 + 0.5 * thickness))[..., None]
    for _ in range(_DIFFUSION_STEPS if spreading.any() else 0):
        spreading = _neighbours(spreading, lambda a, b, c: (a + b + c) / 3) * passing
        fire += spreading
    return fire / np.float32(4), sky


def _phase(anisotropy: float, cosine: Floats) -> Floats:
    """Henyey-Greenstein, as a multiple of even scattering."""
    squared = anisotropy * anisotropy
    phase: Floats = (1 - squared) / power(1 + squared - 2 * anisotropy * cosine, 1.5)
    return phase


class Occupancy(NamedTuple):
    means: Cells  # of each brick: emission and smoke
    clearance: Cells
    uniforms: Uniforms  # of cells.glsl, with the smoke and the clearance


def occupancy_of(medium: Medium) -> Occupancy:
    grid, size, emission = medium.grid, medium.grid.region.size, medium.emission
    bricks = [-(-side // BRICK) for side in size]
    uniforms = {"size": size, "bricks": bricks, "cells": grid.cells, "density": medium.density}
    uniforms |= {
        "fades": fades_of(grid, medium.material),
        "smoke": np.zeros(grid.cells.shape[:3], np.float32),
    }
    in_slabs(FIND_SMOKE.bind(**uniforms), size)
    means = np.empty((*bricks[::-1], 4), np.float32)
    coarsen = COARSEN.bind(
        **uniforms, emission=emission.table, emission_entries=emission.entries_a_unit, means=means
    )
    parallel_map(coarsen, range(bricks[2]))
    has_smoke = means[..., 3] * grid.domain.cell > 2e-6
    glows = means[..., :3].sum(axis=-1) * grid.domain.cell > 1e-7
    clearance = np.ascontiguousarray(clearances(has_smoke | glows, 1 + 2 * medium.material.detail))
    return Occupancy(means, clearance, uniforms | {"clearance": clearance})


def _with_ghosts(lit: Cells, size: Size) -> Cells:
    """Beyond the last cell there is light, but nothing to take it."""
    for axis, side in np.ndindex(3, 2):
        layer = lit[ghosts(size, axis, side)]
        layer[:] = lit[ghosts(size, axis, side, 1)]
        layer[..., 3:5] = 0
    return lit


def _to_view(medium: Medium) -> Floats:
    """Invert `to_cells`, which turns, scales evenly and shifts."""
    back = medium.to_cells[:, :3].T * medium.grid.domain.world_cell**2
    return np.hstack([back, -product(back, medium.to_cells[:, 3:])])


def data_volume(fill_data: Kernel, medium: Medium, occupancy: Occupancy, view: View) -> Cells:
    """As `lit_volume`, with normals, or motion and depth, in place of light."""
    grid, later, coming = medium.grid, medium.next_frame, medium.later_grid or medium.grid
    origin = np.append(grid.domain.to_world(column(grid.region.low) - 1), 1)

    def to_pixels(seen_from: View) -> Floats:
        rows = pixel_rows(seen_from)
        return np.column_stack(
            [product(rows[:, :3], grid.domain.axes) * grid.domain.world_cell, product(rows, origin)]
        )

    kernel = fill_data.bind(
        **occupancy.uniforms,
        to_view=_to_view(medium),
        to_pixels=to_pixels(view),
        to_later_pixels=to_pixels(later.view.through(view.lens_point) if later else view),
        later=coming.cells,
        later_size=coming.region.size,
        shift=np.subtract(grid.region.low, coming.region.low),
        scale=later.seconds / grid.domain.cell if later else 0.0,
        data_cells=(data_cells := np.empty_like(grid.cells)),
    )
    in_slabs(kernel, grid.region.size)
    return _with_ghosts(data_cells, grid.region.size)


def lit_volume(illuminate: Kernel, medium: Medium, occupancy: Occupancy, lights: Uniforms) -> Cells:
    """Return the cells that rays read."""
    grid, material, lighting = medium.grid, medium.material, medium.lighting
    fire, sky = _indirect(occupancy.means, medium)
    coarse = np.zeros((*sky.shape, 8), np.float32)
    coarse[..., :3], coarse[..., 3], coarse[..., 4] = fire, sky, occupancy.clearance < 0

    size, to_view, smoke = grid.region.size, _to_view(medium), occupancy.uniforms["smoke"]
    suns = lighting.table[: lighting.directional][:_MOST_SUNS].astype(np.float64)
    ahead = product(to_view, [*np.add(size, 1) / 2, 1])
    cosines = -product(suns[:, 8:11], ahead) / max(float(length(ahead)), 1e-9)
    depths = np.zeros((len(suns), *smoke.shape), np.float32)
    ways = product(suns[:, 8:11], medium.to_cells[:, :3].T)
    lengths = parallel_map(lambda n: swept(smoke, ways[n], depths[n]), range(len(suns)))
    colors = suns[:, 4:7] * _phase(material.anisotropy, cosines)[:, None]
    brightness = lighting.table[lighting.directional :, 4:7].max(axis=1)
    lamps = lighting.directional + np.argsort(-brightness, kind="stable")[:_MOST_LAMPS]
    kernel = illuminate.bind(
        **occupancy.uniforms,
        **lights,
        suns=np.column_stack([colors, lengths]).astype(np.float32, order="C"),
        depths=depths,
        lamps=lamps.astype(np.int32),
        coarse=np.pad(coarse, (*[(1, 1)] * 3, (0, 0)), "edge"),
        to_view=to_view,
        to_cells=medium.to_cells,
        albedo=medium.albedo,
        shadow=grid.domain.cell * material.self_shadow,
        multiple_scattering=material.multiple_scattering,
        lit=(lit := np.empty_like(grid.cells)),
    )
    in_slabs(kernel, size)
    return _with_ghosts(lit, size)
