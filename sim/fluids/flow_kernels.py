"""The solver's passes over cells: velocity, expansion; smoke, heat, fuel, and one spare.

Velocities are in world units a second, and `scale` turns one into cells moved in a step.
"""

import math
from typing import Any, NamedTuple

from fxreel.core.simd.cells import (
    clamp_to_neighbours,
    index_of,
    load_cells,
    row_positions,
    sample,
    store_cells,
)
from fxreel.core.simd.functions import (
    absolute,
    any_lane,
    cross,
    lane_max,
    lane_min,
    length,
    limit,
    maximum,
    minimum,
    mix,
    saturate,
    vec,
    where,
)
from fxreel.core.simd.memory import load_floats, store_floats
from fxreel.core.simd.tracing import Mask, f32x16, inline, vec3, vec8

MOST_CELLS_A_STEP = 24.0
_MOST = 1e6  # of smoke, heat or fuel


class Chemistry(NamedTuple):
    """Over one step."""

    smoke_kept: float
    heat_kept: float
    burned: float  # of the fuel that is alight
    ignition: float
    heat_yield: float
    smoke_yield: float
    expansion: float
    thresholds: tuple[float, float, float]  # less smoke, heat or fuel than this is none


@inline
def _velocity(cells: Any, index: int) -> vec3:
    return load_cells(cells, index).xyz


@inline
def _midpoint_velocity(cells: Any, size: Any, here: vec3, own: vec3, scale: float) -> vec3:
    return sample(cells, size, here - own * (0.5 * scale)).xyz


@inline
def _is_within(size: Any, at: vec3) -> Mask:
    inside = (at > 0.9) & (at < vec(size) + 0.1)
    return inside.x & inside.y & inside.z


def advect(size: Any, slab: Any, cells: Any, scale: float, out: Any) -> None:
    """A semi-Lagrangian step, traced back by the midpoint rule."""
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index, here = index_of(cells, x, y, z), row_positions((x, y, z))
                middle = _midpoint_velocity(cells, size, here, _velocity(cells, index), scale)
                store_cells(out, index, sample(cells, size, here - middle * scale))


@inline
def _reacted(c: Chemistry, value: vec8, scale: float) -> vec8:
    matter, fastest = limit(value.hi.xyz, 0, _MOST), MOST_CELLS_A_STEP / scale
    burned = matter.z * c.burned * saturate((matter.y - c.ignition) * 10 + 1)
    growth = limit(burned * c.expansion, 0, 1)  # of the gas's volume, which thins its fuel
    matter = vec(
        matter.x * c.smoke_kept + burned * c.smoke_yield,
        matter.y * c.heat_kept + burned * c.heat_yield,
        (matter.z - burned) / (1 + growth),
    )
    # Numbers that fade for ever would become denormal, and very slow.
    velocity = where(absolute(value.xyz) > fastest * 1e-9, limit(value.xyz, -fastest, fastest), 0.0)
    return vec(velocity, growth, where(matter > vec(c.thresholds) * 0.1, matter, 0.0), 0.0)


def correct_and_react(
    size: Any, slab: Any, cells: Any, advected: Any, scale: float, chemistry: Chemistry, out: Any
) -> None:
    """MacCormack's correction (Selle et al. 2008), clamped so that it makes no new extremes."""
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index, here = index_of(cells, x, y, z), row_positions((x, y, z))
                own = load_cells(cells, index)
                middle = _midpoint_velocity(cells, size, here, own.xyz, scale)
                behind, ahead = here - middle * scale, here + (own.xyz * 2 - middle) * scale
                # The error is unknown where a path leaves the grid, and a guess would feed itself.
                share = where(_is_within(size, behind) & _is_within(size, ahead), 0.5, vec(0.0))
                value = load_cells(advected, index) + (own - sample(advected, size, ahead)) * share
                value = clamp_to_neighbours(cells, size, behind, value)
                store_cells(out, index, _reacted(chemistry, value, scale))


def curl(size: Any, slab: Any, cells: Any, planes: Any) -> None:
    """Write twice the vorticity, times a cell's side, and its length."""
    row, plane, volume = cells.shape[2], cells.shape[1] * cells.shape[2], planes[0].size
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index = index_of(cells, x, y, z)
                by_x = _velocity(cells, index + 1) - _velocity(cells, index - 1)
                by_y = _velocity(cells, index + row) - _velocity(cells, index - row)
                by_z = _velocity(cells, index + plane) - _velocity(cells, index - plane)
                spin = vec(by_y.z - by_z.y, by_z.x - by_x.z, by_x.y - by_y.x)
                store_floats(planes, index, spin.x)
                store_floats(planes, index + volume, spin.y)
                store_floats(planes, index + 2 * volume, spin.z)
                store_floats(planes, index + 3 * volume, length(spin))


@inline
def _difference(data: Any, index: int, stride: int) -> f32x16:
    return load_floats(data, index + stride) - load_floats(data, index - stride)


def accelerate(
    size: Any,
    slab: Any,
    planes: Any,
    confinement: float,
    lift: float,
    pushes: Any,
    lattice: Any,
    thick: float,
    cells: Any,
) -> None:
    """Vorticity confinement (Fedkiw et al. 2001), buoyancy, and the forces.

    `pushes` has a node for every second cell: what they add to the air's velocity, and to that of
    smoke and fire. `thick` is the smoke that takes all of the latter.
    """
    row, plane, volume = cells.shape[2], cells.shape[1] * cells.shape[2], planes[0].size
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index = index_of(cells, x, y, z)
                own = load_cells(cells, index)
                velocity = own.xyz + vec(0.0, own.hi.y * lift, 0.0)
                here = row_positions((x, y, z))
                matter = saturate(own.hi.x * (1 / thick) + (own.hi.y + own.hi.z) * 4)
                if confinement:
                    at = index + 3 * volume
                    towards = vec(
                        _difference(planes, at, 1),
                        _difference(planes, at, row),
                        _difference(planes, at, plane),
                    )
                    spin = vec(
                        load_floats(planes, index),
                        load_floats(planes, index + volume),
                        load_floats(planes, index + 2 * volume),
                    )
                    # Where the vorticity hardly varies, its gradient's direction is only noise.
                    steepness = length(towards) + load_floats(planes, at) * 0.05 + 1e-20
                    # The still air beyond the sides looks like a swirl, which must not be fed.
                    inset = minimum(here, vec(size) + 1 - here)
                    within = saturate((minimum(minimum(inset.x, inset.y), inset.z) - 2) * 0.25)
                    velocity += cross(towards, spin) * (confinement * within * matter / steepness)
                if len(pushes):
                    push = sample(pushes, lattice, here * 0.5)
                    velocity += push.xyz + push.hi.xyz * matter
                store_cells(cells, index, vec(velocity, own.w, own.hi))


@inline
def _on_face(own: f32x16, other: f32x16, fluid_fraction: f32x16) -> f32x16:
    """A wall moves as itself, and an open side of the box as the cell within."""
    return where(fluid_fraction == 0, other, where(fluid_fraction > 1, own, (own + other) * 0.5))


@inline
def _axis(
    cells: Any, fluid_fraction: Any, index: int, stride: int
) -> tuple[vec3, vec3, f32x16, f32x16]:
    before, after = _velocity(cells, index - stride), _velocity(cells, index + stride)
    return (
        before,
        after,
        load_floats(fluid_fraction, index - stride),
        load_floats(fluid_fraction, index + stride),
    )


def negative_divergence(
    size: Any, slab: Any, cells: Any, fluid_fraction: Any, scale: float, out: Any
) -> None:
    """Write what flows into each cell, plus what burning wants to flow out."""
    row, plane = cells.shape[2], cells.shape[1] * cells.shape[2]
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index = index_of(cells, x, y, z)
                own = load_cells(cells, index)
                a, b, p, q = _axis(cells, fluid_fraction, index, 1)
                inflow = own.w * (1 / scale) + _on_face(own.x, a.x, p) - _on_face(own.x, b.x, q)
                a, b, p, q = _axis(cells, fluid_fraction, index, row)
                inflow += _on_face(own.y, a.y, p) - _on_face(own.y, b.y, q)
                a, b, p, q = _axis(cells, fluid_fraction, index, plane)
                inflow += _on_face(own.z, a.z, p) - _on_face(own.z, b.z, q)
                is_fluid = (load_floats(fluid_fraction, index) > 0) & (
                    row_positions((x, y, z)).x <= size[0]
                )
                store_floats(out, index, where(is_fluid, inflow, 0.0))


@inline
def _gradient(
    cells: Any, fluid_fraction: Any, pressure: Any, index: int, stride: int, own: vec3
) -> vec3:
    """The mean over a cell's two faces; only the component along `stride` means anything."""
    before, after = (
        load_floats(fluid_fraction, index - stride),
        load_floats(fluid_fraction, index + stride),
    )
    here = load_floats(pressure, index)
    low, high = (
        (here - load_floats(pressure, index - stride)) * before,
        (load_floats(pressure, index + stride) - here) * after,
    )
    total = vec(low + high, low + high, low + high)
    if any_lane(before * after == 0):  # at a wall, it is whatever stops the flow into that
        total += where(before == 0, own - _velocity(cells, index - stride), 0.0)
        total += where(after == 0, own - _velocity(cells, index + stride), 0.0)
    return total * 0.5


def project(size: Any, slab: Any, fluid_fraction: Any, pressure: Any, cells: Any) -> None:
    """Subtract the pressure's gradient. A cell reads the velocity only of solid neighbours."""
    row, plane = cells.shape[2], cells.shape[1] * cells.shape[2]
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index = index_of(cells, x, y, z)
                own = load_cells(cells, index)
                gradient = vec(
                    _gradient(cells, fluid_fraction, pressure, index, 1, own.xyz).x,
                    _gradient(cells, fluid_fraction, pressure, index, row, own.xyz).y,
                    _gradient(cells, fluid_fraction, pressure, index, plane, own.xyz).z,
                )
                is_fluid = (load_floats(fluid_fraction, index) > 0) & (
                    row_positions((x, y, z)).x <= size[0]
                )
                store_cells(
                    cells, index, vec(where(is_fluid, own.xyz - gradient, own.xyz), own.w, own.hi)
                )


def active_bounds(
    size: Any, slab: Any, cells: Any, thresholds: Any, ambient: Any, least_speed: float, out: Any
) -> None:
    """For each z, write the least and the greatest x and y at which there is matter or moving air,
    the greatest speed along any axis, and whether there is matter."""
    for z in range(slab[0], slab[1]):
        low, high, fastest, has_matter = vec(1e9, 1e9), vec(-1e9, -1e9), vec(0.0), False
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                own, here = load_cells(cells, index_of(cells, x, y, z)), row_positions((x, y, z))
                present, drift, speed = (
                    own.hi.xyz > vec(thresholds),
                    absolute(own.xyz - vec(ambient)) > least_speed,
                    absolute(own.xyz),
                )
                is_matter = (present.x | present.y | present.z) & (here.x <= size[0])
                is_live = is_matter | ((drift.x | drift.y | drift.z) & (here.x <= size[0]))
                low, high = (
                    where(is_live & (here.xy < low), here.xy, low),
                    where(is_live & (here.xy > high), here.xy, high),
                )
                fastest = maximum(
                    where(is_live, maximum(maximum(speed.x, speed.y), speed.z), 0.0), fastest
                )
                has_matter |= any_lane(is_matter)
        out[z, 0], out[z, 1], out[z, 2], out[z, 3] = (
            lane_min(low.x),
            lane_min(low.y),
            lane_max(high.x),
            lane_max(high.y),
        )
        out[z, 4], out[z, 5] = lane_max(fastest), has_matter


def interpolate(
    size: Any, slab: Any, before: Any, after: Any, scale: float, fraction: float, out: Any
) -> None:
    """Carry both states along the flow to an instant between them, and blend them there."""
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index, here = index_of(out, x, y, z), row_positions((x, y, z))
                move = (
                    _midpoint_velocity(
                        before, size, here, _velocity(before, index), scale * (2 * fraction - 1)
                    )
                    * scale
                )
                earlier = sample(before, size, here - move * fraction)
                store_cells(
                    out,
                    index,
                    mix(earlier, sample(after, size, here + move * (1 - fraction)), fraction),
                )


def advect_offsets(
    half: Any, slab: Any, offsets: Any, cells: Any, size: Any, scale: float, kept: Any, out: Any
) -> None:
    """Texture coordinates that move with the flow (Neyret 2003): two sets of offsets in cells, for
    every second cell. One that is not `kept` starts again."""
    for z in range(slab[0], slab[1]):
        for y in range(1, half[1] + 1):
            for x in range(1, half[0] + 1, 16):
                here = row_positions((x, y, z))
                move = sample(cells, size, limit(here * 2 - 0.5, 1, vec(size))).xyz * scale
                old = sample(offsets, half, limit(here - move * 0.5, 1, vec(half)))
                first, second = (old.xyz - move) * kept[0], (old.hi.xyz - move) * kept[1]
                store_cells(out, index_of(out, x, y, z), vec(first, 0.0, second, 0.0))


def splat(size: Any, cells: Any, points: Any, grip: float) -> None:
    """Each row is a ball: place and radius in cells, weight, smoke, heat, fuel, velocity."""
    for n in range(len(points)):
        px, py, pz, radius, weight = (
            points[n, 0],
            points[n, 1],
            points[n, 2],
            points[n, 3],
            points[n, 4],
        )
        reach = radius + 0.499
        for z in range(
            math.ceil(max(pz - reach, 1.0)), int(max(min(pz + reach, size[2]), 0.0)) + 1
        ):
            for y in range(
                math.ceil(max(py - reach, 1.0)), int(max(min(py + reach, size[1]), 0.0)) + 1
            ):
                for x in range(
                    math.ceil(max(px - reach, 1.0)), int(max(min(px + reach, size[0]), 0.0)) + 1
                ):
                    distance = math.sqrt(
                        (x - px) * (x - px) + (y - py) * (y - py) + (z - pz) * (z - pz)
                    )
                    cover = min(radius + 0.5 - distance, 1.0) * weight
                    if cover <= 0:
                        continue
                    for k in range(3):
                        cells[z, y, x, 4 + k] = max(
                            cells[z, y, x, 4 + k], min(cover * points[n, 5 + k], _MOST)
                        )
                        cells[z, y, x, k] += (points[n, 8 + k] - cells[z, y, x, k]) * min(
                            cover * grip, 1.0
                        )
