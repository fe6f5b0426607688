"""Triangle set-up by 2D homogeneous rasterisation (Olano and Greer 1997), which needs no clipping.

A triangle becomes three edge functions, a box, and a plane in screen space for each of 16
attributes divided by w. Its first attributes are the same for meshes and for ribbons.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fxreel.core.simd.functions import clamp, set_lane, vec
from fxreel.core.simd.memory import store_floats
from fxreel.core.simd.tracing import f32x16, inline, vec3, vec4
from fxreel.headless_gl.cpu.kernels.camera import Camera

NEARNESS = 0  # 1 / depth in perspective, and otherwise -depth: it is linear on the screen
CLIP_DISTANCE = 1
ORIGIN = 3  # in the rows of the two gradients, this holds the point where the plane has its value
PLANE_SIZE = 48  # values, gradients along x, gradients along y

f32 = np.float32


class Triangles(NamedTuple):
    boxes: Any  # int32: left, top, right, bottom; right is 0 if nothing shows
    edges: Any  # float64 (n, 3, 3): inside, a * x + b * y + c > 0
    planes: Any  # float32 (n, PLANE_SIZE)

    @classmethod
    def empty(cls, count: int) -> "Triangles":
        planes = np.empty((count, PLANE_SIZE), f32)
        return cls(np.empty((count, 4), np.int32), np.empty((count, 3, 3)), planes)


@inline
def _snapped(coordinate: Any, center: float, size: int, w: Any) -> float:
    """In the float32 steps of `to_clip` and `snap_to_subpixel`, so that edges fall as in GL."""
    clip = (coordinate + f32(center) * w) * f32(2) / f32(size) - w
    return float((np.floor(clip * (f32(64 * size) / w)) + 0.5) / 128 + size / 2)


@inline
def _projected(camera: Camera, point: Any) -> tuple[float, float, float, float]:
    """Return a homogeneous pixel, and what to multiply it by to give it its true w."""
    x, y = point[0] * f32(camera.focal), point[1] * f32(-camera.focal)
    w = point[2] if camera.perspective else f32(1)
    if w > 1e-9:
        across = _snapped(x, camera.center_x, camera.width, w)
        return across, _snapped(y, camera.center_y, camera.height, w), 1.0, float(w)
    return x + camera.center_x * w, y + camera.center_y * w, float(w), 1.0


@inline
def cross_product(p: Any, q: Any) -> tuple[float, float, float]:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@inline
def _span(p: Any, q: Any, r: Any, axis: int, size: int) -> tuple[int, int]:
    """Return the pixels whose centres the triangle may cover along an axis."""
    if min(p[2], q[2], r[2]) < 1:  # it reaches behind the eye
        is_before = max(p[axis], q[axis], r[axis]) < 0
        is_after = min(p[axis] - size * p[2], q[axis] - size * q[2], r[axis] - size * r[2]) > 0
        return (0, 0) if is_before or is_after else (0, size)
    low, high = min(p[axis], q[axis], r[axis]), max(p[axis], q[axis], r[axis])
    return int(clamp(low + 0.5, 0.0, size)), int(clamp(high + 0.5, 0.0, size))


@inline
def set_up(
    camera: Camera, a: Any, b: Any, c: Any, out: Triangles, index: int, winding: float
) -> Any:
    """Store the box and the edges of a triangle of float32 points in view space. It is culled if
    its signed area on the screen has the sign of `winding`.

    Return whether it shows, and for each corner the plane of its barycentric coordinate over w.
    """
    out.boxes[index, 2], none = 0, (0.0, 0.0, 0.0)
    if max(a[2], b[2], c[2]) < camera.near or min(a[2], b[2], c[2]) > camera.far:
        return False, (none, none, none)
    p, q, r = _projected(camera, a), _projected(camera, b), _projected(camera, c)
    (left, right), (top, bottom) = _span(p, q, r, 0, camera.width), _span(p, q, r, 1, camera.height)
    edges = cross_product(q, r), cross_product(r, p), cross_product(p, q)
    area = edges[0][0] * p[0] + edges[0][1] * p[1] + edges[0][2] * p[2]
    if left >= right or top >= bottom or not 0 < abs(area) < math.inf or area * winding > 0:
        return False, (none, none, none)
    out.boxes[index, 0], out.boxes[index, 1] = left, top
    out.boxes[index, 2], out.boxes[index, 3] = right, bottom
    for n in range(3):  # the two triangles at an edge get exactly opposite functions
        x, y, constant = edges[n]
        scale = math.copysign(1 / max(abs(x), abs(y), 1e-30), area)
        out.edges[index, n, 0], out.edges[index, n, 1] = x * scale, y * scale
        out.edges[index, n, 2] = constant * scale
    origin = (left + right) // 2, (top + bottom) // 2
    return True, (
        _plane(edges[0], 1 / (area * p[3]), origin),
        _plane(edges[1], 1 / (area * q[3]), origin),
        _plane(edges[2], 1 / (area * r[3]), origin),
    )


@inline
def _plane(edge: Any, scale: float, origin: Any) -> tuple[float, float, float]:
    value = edge[0] * origin[0] + edge[1] * origin[1] + edge[2]
    return value * scale, edge[0] * scale, edge[1] * scale


@inline
def with_position(camera: Camera, attributes: f32x16, point: Any) -> f32x16:
    plane = camera.clip_plane
    distance = plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] + plane[3]
    nearness = 1.0 if camera.perspective else -float(point[2])
    return set_lane(set_lane(attributes, NEARNESS, nearness), CLIP_DISTANCE, distance)


@inline
def store_planes(out: Triangles, index: int, weights: Any, a: f32x16, b: f32x16, c: f32x16) -> None:
    """The corners' attributes, `a` to `c`, come from `with_position`."""
    for row in range(3):
        first, second, third = weights[0][row], weights[1][row], weights[2][row]
        plane = a * (first + second + third) + (b - a) * second + (c - a) * third
        if row:
            plane = set_lane(
                plane, ORIGIN, (out.boxes[index, row - 1] + out.boxes[index, row + 1]) // 2
            )
        store_floats(out.planes, index * PLANE_SIZE + 16 * row, plane)


@inline
def nearness_of(camera: Camera, depth: Any) -> Any:
    return 1 / depth if camera.perspective else -depth


@inline
def local_edges(edges: Any, index: int, left: int, top: int) -> tuple[vec3, vec3, vec3, vec3]:
    """Return the three edges' gradients along x and y, their values at a tile's corner, and what
    they must exceed: a pixel centre on a left edge is inside, as in GL."""
    a = edges[index, 0, 0], edges[index, 1, 0], edges[index, 2, 0]
    b = edges[index, 0, 1], edges[index, 1, 1], edges[index, 2, 1]
    at_corner = (
        a[0] * left + b[0] * top + edges[index, 0, 2],
        a[1] * left + b[1] * top + edges[index, 1, 2],
        a[2] * left + b[2] * top + edges[index, 2, 2],
    )
    ties = -1e-30 * (a[0] > 0), -1e-30 * (a[1] > 0), -1e-30 * (a[2] > 0)
    return vec(a), vec(b), vec(at_corner), vec(ties)


@inline
def is_inside(edges: Any, local: Any) -> Any:
    passed = edges[0] * local.x + (edges[1] * local.y + edges[2]) > edges[3]
    return passed.x & passed.y & passed.z


@inline
def plane_rows(planes: Any, index: int, first: int) -> tuple[vec4, vec4, vec4]:
    """Return four attributes' values and gradients."""
    return (
        _four(planes, index, first),
        _four(planes, index, first + 16),
        _four(planes, index, first + 32),
    )


@inline
def _four(table: Any, row: int, first: int) -> vec4:
    return vec(
        table[row, first], table[row, first + 1], table[row, first + 2], table[row, first + 3]
    )
