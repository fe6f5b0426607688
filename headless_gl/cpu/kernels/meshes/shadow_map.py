"""Draws the shadow map, and the counterpart of shadow_bounds.frag."""

from typing import Any

from fxreel.core.simd.functions import get_lane, lane_constant, maximum, minimum, vec, where
from fxreel.core.simd.memory import load_floats, store_floats
from fxreel.headless_gl.cpu.kernels.binning import Bins
from fxreel.headless_gl.cpu.kernels.triangles import Triangles, is_inside, local_edges, plane_rows
from fxreel.headless_gl.draw_list.lighting.shadow_bounds import BOUNDS_CELL

TILE = 64, 32

_texels = lane_constant([n + 0.5 for n in range(16)], [0.5] * 16)


def draw_depths(
    triangles: Triangles, bins: Bins, size: int, far: float, band: int, depths: Any
) -> None:
    (width, height), stride = TILE, depths.shape[1]
    top, columns, boxes = band * height, -(-size // width), triangles.boxes
    for index in range(top * stride, min(top + height, len(depths)) * stride, 16):
        store_floats(depths, index, vec(1.0))
    for column in range(columns):
        left = column * width
        for entry in range(
            bins.starts[band * columns + column], bins.starts[band * columns + column + 1]
        ):
            triangle = bins.entries[entry]
            edges = local_edges(triangles.edges, triangle, left, top)
            value, across, down = plane_rows(triangles.planes, triangle, 0)
            for y in range(max(boxes[triangle, 1], top), min(boxes[triangle, 3], top + height)):
                for x in range(
                    max(boxes[triangle, 0] & -16, left), min(boxes[triangle, 2], left + width), 16
                ):
                    at, before = _texels((x, y)), load_floats(depths, y * stride + x)
                    depth = (value.x + across.x * (at.x - across.w) + down.x * (at.y - down.w)) * (
                        -1 / far
                    )
                    passes = is_inside(edges, at - vec(left, top)) & (depth >= 0) & (depth < before)
                    store_floats(depths, y * stride + x, where(passes, depth, before))


def find_bounds(depths: Any, size: int, rows: Any, bounds: Any) -> None:
    """Each cell gets the least and the greatest depth of itself and the eight round it."""
    stride, cells = depths.shape[1], -(-size // BOUNDS_CELL)
    for row in range(rows[0], min(rows[1], cells)):
        low, high = (1.0, 1.0), (0.0, 0.0)  # of the two cells before
        for x in range(0, stride, 16):
            least, most = vec(1.0), vec(0.0)
            for y in range(max(row - 1, 0) * BOUNDS_CELL, min((row + 2) * BOUNDS_CELL, size)):
                texels = load_floats(depths, y * stride + x)
                least, most = minimum(texels, least), maximum(texels, most)
            for first in range(0, 16, BOUNDS_CELL):
                near, far, column = 1.0, 0.0, (x + first) // BOUNDS_CELL
                for lane in range(first, first + BOUNDS_CELL):
                    near, far = min(near, get_lane(least, lane)), max(far, get_lane(most, lane))
                if 0 < column <= cells:
                    bounds[row, column - 1, 0] = min(low[0], low[1], near)
                    bounds[row, column - 1, 1] = max(high[0], high[1], far)
                if column < cells:  # in case it is the last
                    bounds[row, column, 0], bounds[row, column, 1] = (
                        min(low[1], near),
                        max(high[1], far),
                    )
                low, high = (low[1], near), (high[1], far)
