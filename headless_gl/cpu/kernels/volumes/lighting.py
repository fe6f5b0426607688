"""Lights a volume's cells: single scattering with shadows, and stand-ins for the rest."""

from typing import Any, NamedTuple

import numpy as np

from fxreel.core.simd.cells import index_of, load_cells, row_positions, sample, store_cells
from fxreel.core.simd.functions import (
    any_lane,
    dot,
    exp2,
    length,
    maximum,
    minimum,
    mix,
    smoothstep,
    vec,
)
from fxreel.core.simd.memory import load_floats, store_floats
from fxreel.core.simd.tracing import f32x16, inline, vec3
from fxreel.headless_gl.cpu.kernels.lighting import shadow_pcf

BRICK = 4  # cells along a side of the coarse grid's
LOG2_E = 1.4426950408889634
SHADOWED_LIGHTS, _SHADOW_STEPS = 4, 10


class Scattering(NamedTuple):
    suns: Any  # the light of each sweep; the first casts the meshes' shadow
    ambient: tuple[float, ...]
    lamps: Any  # rows of `Lighting.table`
    to_view: tuple[tuple[float, ...], ...]  # three rows of four
    to_cells: tuple[tuple[float, ...], ...]
    albedo: tuple[float, ...]
    shadow: float  # optical depth for each unit of smoke across one cell
    multiple: float


@inline
def transformed(rows: Any, point: vec3) -> vec3:
    whole = vec(point, 1.0)
    return vec(dot(vec(rows[0]), whole), dot(vec(rows[1]), whole), dot(vec(rows[2]), whole))


@inline
def fade_at(fades: Any, x: int, y: int, z: int) -> f32x16:
    return load_floats(fades, x) * (fades[1, y] * fades[2, z])


def condense(size: Any, slab: Any, cells: Any, fades: Any, density: float, smoke: Any) -> None:
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index, fade = index_of(cells, x, y, z), fade_at(fades, x, y, z)
                store_floats(
                    smoke,
                    index,
                    minimum(maximum(load_cells(cells, index).hi.x * fade, 0) * density, 1e9),
                )


def coarsen(
    slab: Any,
    cells: Any,
    smoke: Any,
    size: Any,
    fades: Any,
    glow: Any,
    entries: float,
    out: Any,
) -> None:
    """Sum each brick's glow and smoke."""
    for z in range(BRICK * slab[0] - BRICK + 1, min(BRICK * slab[1] - BRICK, size[2]) + 1):
        for y in range(1, size[1] + 1):
            line = out[(z + BRICK - 1) // BRICK, (y + BRICK - 1) // BRICK]
            for first in range(1, size[0] + 1, 16):
                index = index_of(cells, first, y, z)
                if not any_lane(load_floats(smoke, index) + load_cells(cells, index).hi.y > 0):
                    continue
                for x in range(np.uint64(first), np.uint64(min(first + 16, size[0] + 1))):
                    brick, own = (x + np.uint64(BRICK - 1)) // np.uint64(BRICK), smoke[z, y, x]
                    heat = cells[z, y, x, 5] * fades[0, x] * fades[1, y] * fades[2, z]
                    entry = np.uint64(max(min(heat * entries, len(glow) - 1), 0))
                    for channel in range(3):
                        line[brick, channel] += glow[entry, channel] * (1 + own)
                    line[brick, 3] += own


def sweep(smoke: Any, by_z: bool, order: int, shifts: Any, weights: Any, out: Any) -> None:
    """Sum the smoke towards a light, slice by slice. A ray meets the slice before between a cell's
    own place and that one step along each of `shifts`."""
    slices, rows = (smoke.shape[0], smoke.shape[1]) if by_z else (smoke.shape[1], smoke.shape[0])
    (down, across), width = shifts, smoke.shape[2] - 2
    for count in range(1, slices - 1):
        k = count if order > 0 else slices - 1 - count
        for j in range(1, rows - 1):
            line = out[k, j, 1:] if by_z else out[j, k, 1:]
            own = smoke[k, j, 1:] if by_z else smoke[j, k, 1:]
            near = out[k - order, j] if by_z else out[j, k - order]
            far = out[k - order, j + down] if by_z else out[j + down, k - order]
            a, b, c, d = near[1:], near[1 + across :], far[1:], far[1 + across :]
            for x in range(width):
                line[x] = (
                    own[x]
                    + a[x] * weights[0]
                    + b[x] * weights[1]
                    + c[x] * weights[2]
                    + d[x] * weights[3]
                )


@inline
def _passed(s: Scattering, depth: f32x16) -> f32x16:
    """Two octaves of Wrenninge's (2013) stand-in for multiple scattering."""
    return mix(exp2(depth * -LOG2_E), exp2(depth * (-LOG2_E / 5)), s.multiple)


@inline
def _lamp(
    s: Scattering, index: int, cells: Any, size: Any, here: vec3, point: vec3, density: float
) -> vec3:
    row = s.lamps[index]
    position = vec(row[0], row[1], row[2])
    offset = position - point
    squared = maximum(dot(offset, offset), 1e-8)
    window = maximum(1 - squared * squared * (row[3] * row[3]), 0)
    cone = smoothstep(
        dot(offset, vec(row[8], row[9], row[10])) * (-row[7] / length(offset + 1e-12)) + row[11]
    )
    way = transformed(s.to_cells, position) - here
    cells_away = length(way) + 1e-6
    strength = window * window * cone / (squared * (1 + 4 / (cells_away * cells_away)))
    if index < SHADOWED_LIGHTS and any_lane(strength > 0):
        reach, total = minimum(cells_away, max(size[0], size[1], size[2])), vec(0.0)
        for step in range(_SHADOW_STEPS):  # short steps first, where they count most
            share = (step + 0.5) / _SHADOW_STEPS
            at = here + way * (reach / cells_away * (share * share))
            total += sample(cells, size, at).hi.x * (2 * share / _SHADOW_STEPS)
        strength *= _passed(s, total * reach * (s.shadow * density))
    return vec(row[4], row[5], row[6]) * strength


def illuminate(
    size: Any,
    slab: Any,
    cells: Any,
    fades: Any,
    density: float,
    smoke: Any,
    depths: Any,
    lengths: Any,
    coarse: Any,
    bricks: Any,
    s: Scattering,
    shadows: Any,
    out: Any,
) -> None:
    """Write the light that each cell scatters, its smoke, and its heat.

    `coarse` holds the fire's light, the share of ambient that arrives, and whether any is near.
    """
    volume = smoke.size
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index, here = index_of(cells, x, y, z), row_positions((x, y, z))
                around = sample(coarse, bricks, (here + (BRICK - 1) / 2) * (1 / BRICK))
                if not any_lane(around.hi.x > 0):
                    store_cells(out, index, vec(vec(0.0, 0.0, 0.0, 0.0), vec(0.0, 0.0, 0.0, 0.0)))
                    continue
                own, point = load_floats(smoke, index), transformed(s.to_view, here)
                light = around.xyz + vec(s.ambient) * around.w
                for sun in range(len(s.suns)):
                    depth = maximum(load_floats(depths, sun * volume + index) - own * 0.75, 0)
                    passed = _passed(s, depth * (s.shadow * lengths[sun]))
                    if shadows is not None and sun == 0:
                        none, table = vec(0.0, 0.0, 0.0), shadows.table
                        passed *= shadow_pcf(
                            shadows,
                            point,
                            (none, none),
                            -vec(table[0, 8], table[0, 9], table[0, 10]),
                        )
                    light += vec(s.suns[sun, 0], s.suns[sun, 1], s.suns[sun, 2]) * passed
                for lamp in range(len(s.lamps)):
                    light += _lamp(s, lamp, cells, size, here, point, density)
                heat = load_cells(cells, index).hi.y * fade_at(fades, x, y, z)
                store_cells(out, index, vec(light * vec(s.albedo), own, heat, 0.0, 0.0, 0.0))
