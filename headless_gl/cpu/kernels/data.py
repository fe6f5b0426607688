"""The counterpart of data.glsl."""

from fxreel.core.simd.functions import maximum, minimum, vec
from fxreel.core.simd.tracing import inline, vec3, vec4
from fxreel.headless_gl.cpu.kernels.camera import Camera, to_eye
from fxreel.headless_gl.cpu.kernels.lighting import smoke_brdf
from fxreel.headless_gl.draw_list.data_layers import DataLayer

MOTION, NORMAL, SIX_WAY_A = map(int, (DataLayer.MOTION, DataLayer.NORMAL, DataLayer.SIX_WAY_A))


@inline
def as_data(camera: Camera, layer: int, color: vec4, point: vec3, normal: vec3, own: vec3) -> vec4:
    weight = minimum(maximum(maximum(color.r, color.g), maximum(color.b, color.a)), 1)
    if layer == MOTION:
        return vec(own.xy, point.z, 1.0) * weight
    if layer == NORMAL:
        return vec(normal.xy, -normal.z, 1.0) * weight
    sign = 1.0 if layer == SIX_WAY_A else -1.0
    return vec(smoke_brdf(normal * sign, to_eye(camera, point) * sign) * own, 1.0) * color.a
