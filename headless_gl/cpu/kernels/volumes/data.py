"""Gives a volume's cells the values of a pass: motion and depth, or normals."""

from typing import Any, NamedTuple

from fxreel.core.simd.cells import index_of, load_cells, row_positions, sample, store_cells
from fxreel.core.simd.functions import length, maximum, mix, vec
from fxreel.core.simd.memory import load_floats
from fxreel.core.simd.tracing import f32x16, inline, vec2, vec3
from fxreel.headless_gl.cpu.kernels.volumes.lighting import BRICK, fade_at, transformed

_SUBSTEPS = 3
_HEAT_AS_SMOKE = 4.0  # so that a clear flame has a surface too


class Flow(NamedTuple):
    to_view: tuple[tuple[float, ...], ...]
    to_pixels: tuple[tuple[float, ...], ...]  # homogeneous
    to_later_pixels: tuple[tuple[float, ...], ...]
    later: Any  # the next frame's cells
    later_size: tuple[int, int, int]
    shift: tuple[float, ...]  # from positions in this frame's array to those in the next's
    scale: float  # from a velocity to the cells that it covers until then


@inline
def _pixel(rows: Any, at: vec3) -> vec2:
    pixel = transformed(rows, at)
    return pixel.xy * (1 / maximum(pixel.z, 1e-6))


@inline
def _motion(flow: Flow, cells: Any, size: Any, here: vec3) -> vec3:
    """Follow the flow, which changes evenly from this frame's to the next's."""
    at = here
    for step in range(_SUBSTEPS if flow.scale else 0):
        later = sample(flow.later, flow.later_size, at + vec(flow.shift)).xyz
        at += mix(sample(cells, size, at).xyz, later, step / _SUBSTEPS) * (flow.scale / _SUBSTEPS)
    moved = _pixel(flow.to_later_pixels, at) - _pixel(flow.to_pixels, here)
    return vec(moved, transformed(flow.to_view, here).z)


@inline
def _fall(cells: Any, smoke: Any, index: int, stride: int) -> f32x16:
    heat = load_cells(cells, index - stride).hi.y - load_cells(cells, index + stride).hi.y
    return (
        load_floats(smoke, index - stride)
        - load_floats(smoke, index + stride)
        + heat * _HEAT_AS_SMOKE
    )


@inline
def _normal(flow: Flow, cells: Any, smoke: Any, index: int) -> vec3:
    row, plane = cells.shape[2], cells.shape[1] * cells.shape[2]
    fall = vec(
        _fall(cells, smoke, index, 1),
        _fall(cells, smoke, index, row),
        _fall(cells, smoke, index, plane),
    )
    fall *= 1 / (length(fall) + 1e-6)
    seen = transformed(flow.to_view, fall) - transformed(flow.to_view, fall * 0)
    cell = length(vec(flow.to_view[0]).xyz)
    return vec(seen.xy, -seen.z) * (1 / cell)


def describe(
    size: Any,
    slab: Any,
    cells: Any,
    fades: Any,
    smoke: Any,
    clearance: Any,
    flow: Flow,
    has_normals: bool,
    out: Any,
) -> None:
    none = vec(0.0, 0.0, 0.0, 0.0)
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            bricks = clearance[(z - 1) // BRICK, (y - 1) // BRICK]
            for x in range(1, size[0] + 1, 16):
                index = index_of(cells, x, y, z)
                if bricks[(x - 1) // BRICK : (x + 15) // BRICK].min() >= 0:
                    store_cells(out, index, vec(none, none))
                    continue
                if has_normals:
                    values = _normal(flow, cells, smoke, index)
                else:
                    values = _motion(flow, cells, size, row_positions((x, y, z)))
                heat = load_cells(cells, index).hi.y * fade_at(fades, x, y, z)
                store_cells(out, index, vec(values, load_floats(smoke, index), heat, 0.0, 0.0, 0.0))
