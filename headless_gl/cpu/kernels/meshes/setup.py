"""The counterpart of mesh.vert."""

import math
from collections import namedtuple
from typing import Any

import numpy as np

from fxreel.core.simd.functions import set_lane
from fxreel.core.simd.memory import load_floats
from fxreel.core.simd.tracing import f32x16, inline
from fxreel.headless_gl.cpu.kernels.camera import Camera
from fxreel.headless_gl.cpu.kernels.triangles import (
    ORIGIN,
    Triangles,
    cross_product,
    set_up,
    store_planes,
    with_position,
)

# A corner's 16 attributes, after those of triangles.py. They are fetched in groups of four.
FACING = 2  # the shading normal along the side of the triangle that faces the eye
INSTANCE = ORIGIN  # in the row of values
NORMAL, COLOR, UV = 4, 8, 12
BARYCENTRIC = 7, 14, 15

# An instance's row: origin, axes, a factor for each attribute, and four layers' uv transforms.
INSTANCE_SIZE, INSTANCE_FACTORS, INSTANCE_LAYERS = 48, 16, 32

HAS_BACK, HAS_FRONT, PER_SAMPLE = 1, 2, 4  # a triangle's flags
# A triangle's pixels are shaded once each while its normal turns by less than these between
# samples: radians, and a fraction of the width of its highlight.
_MAX_TURN, _MAX_TURN_IN_LOBE = 0.02, 0.1

Job = namedtuple(
    "Job",
    "first_triangle triangle_count first_instance instance_count output material lobe_width closed "
    "one_sided",
)


@inline
def _linear(m: Any, row: int, x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    return (
        m[row, 3] * x + m[row, 6] * y + m[row, 9] * z,
        m[row, 4] * x + m[row, 7] * y + m[row, 10] * z,
        m[row, 5] * x + m[row, 8] * y + m[row, 11] * z,
    )


@inline
def _point(m: Any, row: int, positions: Any, corner: int) -> tuple[Any, Any, Any]:
    x, y, z = _linear(m, row, positions[corner, 0], positions[corner, 1], positions[corner, 2])
    return m[row, 0] + x, m[row, 1] + y, m[row, 2] + z


@inline
def _dot(p: Any, q: Any) -> float:
    return float(p[0] * q[0] + p[1] * q[1] + p[2] * q[2])


@inline
def _minus(p: Any, q: Any) -> tuple[float, float, float]:
    return float(p[0]) - q[0], float(p[1]) - q[1], float(p[2]) - q[2]


@inline
def _scaled(p: Any, factor: float) -> tuple[float, float, float]:
    return p[0] * factor, p[1] * factor, p[2] * factor


@inline
def _normal(cofactors: Any, normals: Any, corner: int) -> tuple[float, float, float]:
    own = normals[corner, 0], normals[corner, 1], normals[corner, 2]
    n = (
        _dot(cofactors[0], own) + 1e-18,
        _dot(cofactors[1], own) + 1e-18,
        _dot(cofactors[2], own) + 1e-18,
    )
    return _scaled(n, 1 / math.sqrt(_dot(n, n)))


@inline
def _corner(camera: Camera, fixed: f32x16, point: Any, normal: Any, facing: float) -> f32x16:
    attributes = set_lane(
        set_lane(with_position(camera, fixed, point), FACING, facing), NORMAL, normal[0]
    )
    return set_lane(set_lane(attributes, NORMAL + 1, normal[1]), NORMAL + 2, normal[2])


@inline
def _turn_squared(first: Any, second: Any, weights: Any, w: float) -> float:
    """Return about how far the normal turns from one sample to the next."""
    sum_of_squares = 0.0
    for axis in (1, 2):
        change = _minus(_scaled(first, weights[1][axis]), _scaled(second, -weights[2][axis]))
        sum_of_squares += _dot(change, change)
    return sum_of_squares * w * w


def set_up_meshes(
    camera: Camera,
    job: Any,
    positions: Any,
    normals: Any,
    fixed: Any,
    instances: Any,
    out: Triangles,
    info: Any,
) -> None:
    """`fixed` holds each corner's attributes before instancing; without it, only depth is set up.

    `info` gets each triangle's material and flags.
    """
    index, limit = job.output, min(_MAX_TURN, _MAX_TURN_IN_LOBE * job.lobe_width)
    for instance in range(job.first_instance, job.first_instance + job.instance_count):
        m = instances[instance]
        size = 1 / (np.abs(m[3:12]).max() + 1e-20)
        x, y, z = _scaled(m[3:6], size), _scaled(m[6:9], size), _scaled(m[9:12], size)
        handedness = -1.0 if _dot(cross_product(x, y), z) < 0 else 1.0
        u, v, w = (
            _scaled(cross_product(y, z), handedness),
            _scaled(cross_product(z, x), handedness),
            _scaled(cross_product(x, y), handedness),
        )
        cofactors = (u[0], v[0], w[0]), (u[1], v[1], w[1]), (u[2], v[2], w[2])
        factors = load_floats(instances, instance * INSTANCE_SIZE + INSTANCE_FACTORS)
        # A closed mesh that the near plane leaves whole shows no back face.
        is_whole = m[2] - 0.5 * (abs(m[5]) + abs(m[8]) + abs(m[11])) > camera.near
        winding = -handedness if job.one_sided or (job.closed and is_whole) else 0.0
        for corner in range(
            3 * job.first_triangle, 3 * (job.first_triangle + job.triangle_count), 3
        ):
            a, b = (
                _point(instances, instance, positions, corner),
                _point(instances, instance, positions, corner + 1),
            )
            c = _point(instances, instance, positions, corner + 2)
            shows, weights = set_up(camera, a, b, c, out, index, winding)
            if shows and not len(fixed):
                p, q = with_position(camera, factors, a), with_position(camera, factors, b)
                store_planes(out, index, weights, p, q, with_position(camera, factors, c))
            elif shows:
                face = cross_product(_minus(b, a), _minus(c, a))
                towards_eye = -_dot(face, a) if camera.perspective else -face[2]
                face = _scaled(
                    face, math.copysign(1 / math.sqrt(_dot(face, face) + 1e-300), towards_eye)
                )
                na, nb, nc = (
                    _normal(cofactors, normals, corner),
                    _normal(cofactors, normals, corner + 1),
                    _normal(cofactors, normals, corner + 2),
                )
                fa, fb, fc = _dot(na, face), _dot(nb, face), _dot(nc, face)
                p = _corner(camera, load_floats(fixed, 16 * corner) * factors, a, na, fa)
                q = _corner(camera, load_floats(fixed, 16 * corner + 16) * factors, b, nb, fb)
                r = _corner(camera, load_floats(fixed, 16 * corner + 32) * factors, c, nc, fc)
                store_planes(out, index, weights, p, q, r)
                out.planes[index, INSTANCE] = instance
                depth = float(max(a[2], b[2], c[2])) if camera.perspective else 1.0
                turn = _turn_squared(_minus(nb, na), _minus(nc, na), weights, depth)
                flags = HAS_BACK * (min(fa, fb, fc) < 0) + HAS_FRONT * (max(fa, fb, fc) >= 0)
                is_uneven = (
                    turn + 1 / (camera.focal * camera.focal) * camera.perspective >= limit * limit
                )
                info[index, 0] = job.material
                info[index, 1] = flags + PER_SAMPLE * (is_uneven or flags == HAS_BACK + HAS_FRONT)
            index += 1
