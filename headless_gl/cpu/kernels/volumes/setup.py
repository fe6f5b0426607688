"""Prepares a fluid for ray marching: its light, and where it is empty."""

from typing import Any, NamedTuple

import numpy as np

from fxreel.core.exact import Floats, column
from fxreel.core.grids import Cells, Size, ghosts, in_slabs, interior, padded_shape
from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu.inputs import as_tuples
from fxreel.headless_gl.cpu.kernels.volumes import data as data_kernels
from fxreel.headless_gl.cpu.kernels.volumes import lighting as kernels
from fxreel.headless_gl.cpu.kernels.volumes.lighting import BRICK
from fxreel.headless_gl.draw_list.data_layers import pixel_rows
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.draw_list.volumes import Medium

_MOST_LAMPS, _MOST_SUNS = 32, 4
_CLEARANCES = 4  # bricks, up to which the empty space round each is measured
_DIFFUSION_STEPS = 5


def fades_of(medium: Medium) -> Cells:
    """Return, for x, y and z, what the cells at each index are multiplied by."""
    grid = medium.grid
    fades = np.zeros((3, max(grid.cells.shape)), np.float32)
    for axis, (side, walls) in enumerate(zip(grid.domain.size, grid.domain.walls, strict=True)):
        share = (np.arange(count := grid.region.size[axis]) + grid.region.low[axis] + 0.5) / side
        fades[axis, 1 : count + 1] = 1
        for is_wall, distance in zip(
            walls, (share * (2 if axis == 1 else 1), 1 - share), strict=True
        ):
            t = np.minimum(distance / max(medium.material.fade_edges, 1e-9), 1)
            fades[axis, 1 : count + 1] *= 1 if is_wall else t * t * (3 - 2 * t)
    return fades


def swept(smoke: Cells, direction: Floats, out: Cells) -> float:
    """Sum the smoke against a light's direction into `out`. Return a slice's length in cells."""
    x, y, z = direction
    is_by_x = abs(x) > max(abs(y), abs(z))
    if is_by_x:
        smoke, x, z = np.ascontiguousarray(smoke.T), z, x
    by_z, sums = abs(z) >= abs(y), np.zeros_like(smoke) if is_by_x else out
    main, other = (z, y) if by_z else (y, z)
    down, across = abs(other / main), abs(x / main)
    weights = np.outer([1 - down, down], [1 - across, across]).astype(np.float32).ravel()
    shifts = -1 if other > 0 else 1, -1 if x > 0 else 1
    compiled(kernels.sweep)(smoke, bool(by_z), 1 if main > 0 else -1, shifts, tuple(weights), sums)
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
            sky += np.exp(-0.5 * depth) / 6
    # It spreads a brick at a time, and the smoke on the way takes its toll.
    spreading = means[..., :3] * (side * material.light_scale / (1 + thickness))[..., None]
    fire, passing = np.zeros_like(spreading), (1 / (1 + 0.5 * thickness))[..., None]
    for _ in range(_DIFFUSION_STEPS if spreading.any() else 0):
        spreading = _neighbours(spreading, lambda a, b, c: (a + b + c) / 3) * passing
        fire += spreading
    return fire / np.float32(4), sky


def _phase(anisotropy: float, cosine: Floats) -> Floats:
    """Henyey-Greenstein, as a multiple of even scattering."""
    phase: Floats = (1 - anisotropy**2) / (1 + anisotropy**2 - 2 * anisotropy * cosine) ** 1.5
    return phase


class Occupancy(NamedTuple):
    fades: Cells
    smoke: Cells
    means: Cells  # of each brick: glow and smoke
    clearance: Cells
    bricks: Size


def occupancy_of(medium: Medium) -> Occupancy:
    grid, size, glow = medium.grid, medium.grid.region.size, medium.emission
    fades, smoke = fades_of(medium), np.zeros(grid.cells.shape[:3], np.float32)
    in_slabs(compiled(kernels.condense), size, grid.cells, fades, medium.density, smoke)
    x, y, z = (-(-side // BRICK) for side in size)
    sums = np.zeros((*padded_shape(bricks := (x, y, z)), 8), np.float32)
    layers = [(layer, layer + 1) for layer in range(1, z + 1)]
    given = grid.cells, smoke, size, fades, glow.table, glow.entries_a_unit, sums
    parallel_map(lambda slab: compiled(kernels.coarsen)(slab, *given), layers)
    means = sums[interior(bricks)][..., :4] / np.float32(BRICK**3)
    has_smoke = means[..., 3] * grid.domain.cell > 2e-6
    glows = means[..., :3].sum(axis=-1) * grid.domain.cell > 1e-7
    return Occupancy(
        fades, smoke, means, clearances(has_smoke | glows, 1 + 2 * medium.material.detail), bricks
    )


def _with_ghosts(lit: Cells, size: Size) -> Cells:
    """Beyond the last cell there is light, but nothing to take it."""
    for axis, side in np.ndindex(3, 2):
        layer = lit[ghosts(size, axis, side)]
        layer[:] = lit[ghosts(size, axis, side, 1)]
        layer[..., 3:5] = 0
    return lit


def described_volume(medium: Medium, occupancy: Occupancy, view: View, has_normals: bool) -> Cells:
    """As `lit_volume`, with normals, or motion and depth, in place of light."""
    grid, later, coming = medium.grid, medium.next_frame, medium.later_grid or medium.grid
    to_world = np.eye(4) * [*[grid.domain.cell] * 3, 1]
    to_world[:3, 3:] = grid.domain.to_world(column(grid.region.low) - 1)
    flow = data_kernels.Flow(
        as_tuples(np.linalg.inv(np.vstack([medium.to_cells, [0, 0, 0, 1]]))[:3]),
        as_tuples(pixel_rows(view) @ to_world),
        as_tuples(pixel_rows(later.view.through(view.lens_point) if later else view) @ to_world),
        coming.cells,
        coming.region.size,
        as_tuples(np.subtract(grid.region.low, coming.region.low)),
        later.seconds / grid.domain.cell if later else 0.0,
    )
    out, size = np.empty_like(grid.cells), grid.region.size
    in_slabs(
        compiled(data_kernels.describe),
        size,
        grid.cells,
        occupancy.fades,
        occupancy.smoke,
        occupancy.clearance,
        flow,
        has_normals,
        out,
    )
    return _with_ghosts(out, size)


def lit_volume(medium: Medium, occupancy: Occupancy, shadows: Any) -> Cells:
    """Return the cells that rays read."""
    grid, material, lighting = medium.grid, medium.material, medium.lighting
    fades, smoke, means, clear, bricks = occupancy
    (x, y, z), size = bricks, grid.region.size
    coarse = np.zeros((*padded_shape(bricks), 8), np.float32)
    fire, sky = _indirect(means, medium)
    coarse[: z + 2, : y + 2, : x + 2, :5] = np.pad(
        np.concatenate([fire, sky[..., None], clear[..., None] < 0], axis=-1),
        (*[(1, 1)] * 3, (0, 0)),
        "edge",
    )

    table = lighting.table.astype(np.float64)
    suns, lamps = table[: lighting.directional][:_MOST_SUNS], lighting.table[lighting.directional :]
    to_view = np.linalg.inv(np.vstack([medium.to_cells, [0, 0, 0, 1]]))[:3]
    ahead = to_view @ [*np.add(size, 1) / 2, 1]
    colors = (
        suns[:, 4:7]
        * _phase(material.anisotropy, -suns[:, 8:11] @ ahead / max(np.linalg.norm(ahead), 1e-9))[
            :, None
        ]
    )
    depths = np.zeros((len(suns), *smoke.shape), np.float32)
    lengths = parallel_map(
        lambda n: swept(smoke, medium.to_cells[:, :3] @ suns[n, 8:11], depths[n]), range(len(suns))
    )
    scattering = kernels.Scattering(
        colors,
        as_tuples(lighting.ambient),
        lamps[np.argsort(-lamps[:, 4:7].max(axis=1), kind="stable")[:_MOST_LAMPS]],
        as_tuples(to_view),
        as_tuples(medium.to_cells),
        as_tuples(medium.albedo),
        grid.domain.cell * material.self_shadow,
        float(material.multiple_scattering),
    )
    lit = np.empty_like(grid.cells)
    in_slabs(
        compiled(kernels.illuminate),
        size,
        grid.cells,
        fades,
        medium.density,
        smoke,
        depths,
        np.array(lengths, float),
        coarse,
        bricks,
        scattering,
        shadows,
        lit,
    )
    return _with_ghosts(lit, size)
