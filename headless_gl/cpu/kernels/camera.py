"""The counterpart of view.glsl, color.glsl and occlusion.glsl."""

from typing import Any, NamedTuple

from fxreel.core.simd.functions import dot, maximum, normalize, power, saturate, total, vec, where
from fxreel.core.simd.tracing import f32x16, inline, vec2, vec3, vec4, vectorized

FAR_AWAY = 1e30  # the depth where no mesh is


class Camera(NamedTuple):
    width: int
    height: int
    center_x: float  # the principal point
    center_y: float
    focal: float
    perspective: bool
    near: float
    far: float
    lens_radius: float  # in pixels at depth 1
    focus_depth: float
    clip_plane: tuple[float, ...]
    linear: bool  # the working space is
    aliased: bool

    @classmethod
    def of(cls, view: Any, linear: bool, aliased: bool = False) -> "Camera":
        (width, height), (x, y) = view.size, view.principal_point
        lens = float(view.lens_radius * view.focal), float(view.focus_depth)
        planes = float(view.near), float(view.far), *lens, tuple(map(float, view.clip_plane))
        return cls(
            width,
            height,
            float(x),
            float(y),
            float(view.focal),
            view.perspective,
            *planes,
            linear,
            aliased,
        )


@inline
def unproject(camera: Camera, pixel: vec2, depth: f32x16) -> vec3:
    scale = 1 / camera.focal
    xy = (pixel - vec((camera.center_x, camera.center_y))) * vec(scale, -scale)
    return vec(xy * depth if camera.perspective else xy, depth)


@inline
def to_eye(camera: Camera, point: vec3) -> vec3:
    return -normalize(point) if camera.perspective else vec(0.0, 0.0, -1.0)


@vectorized
def linear_to_srgb(light: Any) -> Any:
    return where(light < 0.0031308, light * 12.92, 1.055 * power(light, 1 / 2.4) - 0.055)


@vectorized
def srgb_to_linear(encoded: Any) -> Any:
    curve = power((maximum(encoded, 0) + 0.055) / 1.055, 2.4)
    return where(encoded < 0.04045, encoded / 12.92, curve)


@inline
def soft_visibility(
    camera: Camera, depths: vec4, point: vec3, slope: f32x16, soft: float
) -> f32x16:
    """`slope` is GLSL's `fwidth` of the point's depth."""
    gap = depths - point.z
    if soft > 0:
        passed = saturate(gap * (1 / soft))
    else:
        passed = where(gap >= -1e-4 * point.z - 0.3 * slope, 1.0, 0.0)
    return where(dot(vec(camera.clip_plane), vec(point, 1.0)) < 0, 0.0, total(passed) * 0.25)
