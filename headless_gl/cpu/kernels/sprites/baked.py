"""The counterpart of sprite.frag's motion vectors and six-way light."""

from typing import Any

from fxreel.core.simd.functions import (
    cross,
    dot,
    limit,
    maximum,
    normalize,
    power,
    smoothstep,
    sqrt,
    total,
    vec,
    where,
)
from fxreel.core.simd.tracing import f32x16, inline, vec2, vec3, vec4
from fxreel.headless_gl.cpu.kernels.camera import Camera
from fxreel.headless_gl.cpu.kernels.lighting import shadow_pcf
from fxreel.headless_gl.cpu.kernels.sampling import ramp_color
from fxreel.headless_gl.cpu.kernels.texels import level_at, read_level
from fxreel.headless_gl.draw_list.attributes import SLOT


@inline
def warped_uvs(s: Any, levels: Any, at: vec2) -> vec4:
    """Return where this frame and the next are read."""
    uv = at * vec(0.5, -0.5) + 0.5
    if s[SLOT.vector_texture] < 0:
        return vec(uv, uv)
    vectors = level_at(levels, int(s[SLOT.vector_texture]), 0, s[SLOT.column], s[SLOT.row])
    blend = s[SLOT.frame_blend]
    moved = read_level(vectors, uv - read_level(vectors, uv, False).xy * blend, False).xy
    return vec(uv - moved * blend, uv + moved * (1 - blend))


@inline
def warped_image(reads: Any, uvs: vec4) -> vec4:
    (count, step), samplers, weights, inset = reads
    texel, index = vec(0.0, 0.0, 0.0, 0.0), 0
    while index < count:
        uv = limit(uvs.xy if index < 2 else uvs.zw, inset, 1 - inset)
        texel += read_level(samplers[index], uv, False) * weights[index]
        index += step
    return texel


@inline
def _lightmap(axes: Any, positive: vec3, negative: vec3, L: vec3) -> f32x16:
    local = vec(dot(L, axes[0]), dot(L, axes[1]), dot(L, axes[2]))
    return dot(local * local, where(local >= 0, positive, negative))


@inline
def six_way_light(
    camera: Camera, lights: Any, nearby: Any, s: Any, point: vec3, positive: vec3, negative: vec3
) -> vec3:
    right = normalize(vec(s[SLOT.right_x], s[SLOT.right_y], s[SLOT.right_z]) + 1e-12)
    up = normalize(vec(s[SLOT.up_x], s[SLOT.up_y], s[SLOT.up_z]) + 1e-12)
    back, none, table = cross(right, up), vec(0.0, 0.0, 0.0), lights.table
    axes = right, up, where(back.z < 0, -back, back)
    light = vec(lights.ambient) * (total(positive + negative) * (1 / 6))
    for index in range(lights.directional):
        L = -vec(table[index, 8], table[index, 9], table[index, 10])
        share = _lightmap(axes, positive, negative, L)
        if index == 0:
            share *= shadow_pcf(lights, point, (none, none), L)
        light += vec(table[index, 4], table[index, 5], table[index, 6]) * share
    for entry in range(nearby[0]):
        row = table[nearby[entry + 1]]
        offset = vec(row[0], row[1], row[2]) - point
        squared = maximum(dot(offset, offset), 1e-8)
        L, window = (
            offset * (1 / sqrt(squared)),
            maximum(1 - squared * squared * (row[3] * row[3]), 0),
        )
        cone = smoothstep(row[11] - dot(L, vec(row[8], row[9], row[10])) * row[7])
        falloff = cone * window * window / (squared + 0.025 * s[SLOT.width] * s[SLOT.width])
        light += vec(row[4], row[5], row[6]) * (_lightmap(axes, positive, negative, L) * falloff)
    return light if camera.linear else power(light, 1 / 2.2)


@inline
def six_way_emission(camera: Camera, levels: Any, s: Any, amount: f32x16, weight: float) -> vec3:
    light = amount * (s[SLOT.emission_scale] * weight)
    light = light if camera.linear else power(light, 1 / 2.2)
    if s[SLOT.ramp] < 0:
        return vec(light, light, light)
    return ramp_color(levels, s[SLOT.ramp], amount, vec(0.0), False).rgb * light
