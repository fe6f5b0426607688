"""Grids whose cells have eight floats each, as [z, y, x, 8] with a border of one ghost cell.

Two neighbours in x fill one vector, so a trilinear read takes four loads for all eight channels.
Positions count cells of the array, ghosts included, and a cell's centre is at a whole number.
"""

from typing import Any

from fxreel.core.simd.functions import (
    floor,
    lane_constant,
    limit,
    maximum,
    minimum,
    mix,
    permuted,
    vec,
)
from fxreel.core.simd.memory import lane_offsets, pointer_to, read_floats, scaled_ints, times
from fxreel.core.simd.tracing import LANES, LONG, Traced, inline, shuffle, vec3, vec8, vectorized

row_positions = lane_constant(list(range(LANES)), [0] * LANES, [0] * LANES)
_PAIRED = [[half + lane + n for lane in (0, LANES) for n in range(8)] for half in (0, 8)]


_ZIPPED = [[first + n + side for n in range(8) for side in (0, LANES)] for first in (0, 8)]


def _by_channel(builder: Any, vectors: list[Any]) -> Traced:
    """From eight vectors of two cells each, to one for each channel."""
    for _ in range(3):
        pairs = list(zip(vectors[::2], vectors[1::2], strict=True))
        vectors = [shuffle(builder, a, b, range(odd, 32, 2)) for odd in (0, 1) for a, b in pairs]
    return Traced(builder, *vectors)


@vectorized
def load_cells(data: Any, cell: int) -> vec8:
    """Load sixteen cells of a row."""
    return _by_channel(
        data.builder, [read_floats(data, LANES, times(cell, 8), LONG(LANES * n)) for n in range(8)]
    )


@vectorized
def store_cells(data: Any, cell: int, values: vec8) -> None:
    builder, vectors = data.builder, list(values.parts)
    for _ in range(3):
        vectors = [
            shuffle(builder, vectors[n], vectors[n + 4], lanes)
            for n in range(4)
            for lanes in _ZIPPED
        ]
    for n, vector in enumerate(vectors):
        builder.store(vector, pointer_to(data, LANES, times(cell, 8), LONG(LANES * n)), align=4)


def _corners(data: Any, row: Any, plane: Any, corner: vec3) -> list[list[Traced]]:
    """Return, for each lane, the four pairs of cells round it."""
    builder, down, back = data.builder, times(row, 8), times(plane, 8)
    index = builder.add(scaled_ints(corner.x, LONG(8)), scaled_ints(corner.y, down))
    return [
        [
            Traced(builder, read_floats(data, LANES, z, y, offset))
            for z in (LONG(0), back)
            for y in (LONG(0), down)
        ]
        for offset in lane_offsets(builder, builder.add(index, scaled_ints(corner.z, back)))
    ]


def _sides(first: Traced, second: Traced) -> tuple[Traced, Traced]:
    """From two lanes' pairs, return their left cells and their right cells."""
    builder = first.builder
    left, right = (shuffle(builder, first.parts[0], second.parts[0], lanes) for lanes in _PAIRED)
    return Traced(builder, left), Traced(builder, right)


def _filtered(corners: list[list[Traced]], weights: vec3) -> Traced:
    lanes = []
    for lane, (a, b, c, d) in enumerate(corners):
        y, z = (permuted(each, [lane] * LANES) for each in (weights.y, weights.z))
        lanes.append(mix(mix(a, b, y), mix(c, d, y), z))
    vectors = [
        mix(*_sides(lanes[n], lanes[n + 1]), permuted(weights.x, [n] * 8 + [n + 1] * 8)).parts[0]
        for n in range(0, LANES, 2)
    ]
    return _by_channel(weights.builder, vectors)


@vectorized
def _trilinear(data: Any, row: int, plane: int, at: vec3) -> vec8:
    corner = floor(at)
    return _filtered(_corners(data, row, plane, corner), at - corner)


@vectorized
def _clamped(data: Any, row: int, plane: int, at: vec3, value: vec8) -> vec8:
    corners, bounds = _corners(data, row, plane, floor(at)), []
    for extreme in (minimum, maximum):
        lanes = [extreme(extreme(a, b), extreme(c, d)) for a, b, c, d in corners]
        vectors = [extreme(*_sides(*lanes[n : n + 2])).parts[0] for n in range(0, LANES, 2)]
        bounds.append(_by_channel(data.builder, vectors))
    return limit(value, *bounds)


@inline
def _inside(size: Any, at: vec3) -> vec3:
    return limit(at, 0, vec(size) + 0.999)


@inline
def sample(cells: Any, size: Any, at: vec3) -> vec8:
    """Read trilinearly. `size` is x, y and z without ghosts. Even a NaN reads a real cell."""
    return _trilinear(cells, cells.shape[2], cells.shape[1] * cells.shape[2], _inside(size, at))


@inline
def clamp_to_neighbours(cells: Any, size: Any, at: vec3, value: vec8) -> vec8:
    """Keep a value within those of the eight cells that `sample` would read."""
    return _clamped(
        cells, cells.shape[2], cells.shape[1] * cells.shape[2], _inside(size, at), value
    )


@inline
def index_of(array: Any, x: int, y: int, z: int) -> int:
    index: int = (z * array.shape[1] + y) * array.shape[2] + x
    return index
