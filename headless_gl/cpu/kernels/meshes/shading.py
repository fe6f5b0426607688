"""The counterpart of mesh.frag, for 16 fragments of one material.

A fragment is the samples of one pixel that one triangle covers, and is shaded at their centroid.
Textures, shadows and spot lights' edges still take all samples where that would show.
"""

from collections import namedtuple
from typing import Any

import numpy as np

from fxreel.core.simd.functions import (
    absolute,
    any_lane,
    dot,
    limit,
    maximum,
    minimum,
    mix,
    normalize,
    power,
    saturate,
    sqrt,
    vec,
    where,
)
from fxreel.core.simd.memory import fetch
from fxreel.core.simd.tracing import f32x16, inline, vec2, vec3, vec4
from fxreel.headless_gl.cpu.kernels.camera import Camera, linear_to_srgb, to_eye, unproject
from fxreel.headless_gl.cpu.kernels.lighting import Lights, direct_light, shadow_pcf
from fxreel.headless_gl.cpu.kernels.meshes.setup import (
    COLOR,
    INSTANCE_LAYERS,
    INSTANCE_SIZE,
    NORMAL,
    UV,
)
from fxreel.headless_gl.cpu.kernels.sampling import sample_tiled
from fxreel.headless_gl.cpu.kernels.triangles import PLANE_SIZE

# A row of the table of materials. Colours and transforms take several columns.
_WIDTHS = {"base_color": 4, "emissive": 3, "rim_light": 3, "uv_transform": 4, "textures": 6}
_WIDTHS |= {"wrap": 2}
_WIDTHS |= dict.fromkeys(
    [
        *(
            "metallic",
            "roughness",
            "alpha_cutoff",
            "layer_gain",
            "intensity",
            "rim_power",
            "rim_fade",
        ),
        *("wire_half_width", "coverage", "layers", "has_mask", "is_lit", "is_opaque", "is_forward"),
    ],
    1,
)
MATERIAL: Any = namedtuple("Material", _WIDTHS)(*np.cumsum([0, *_WIDTHS.values()])[:-1].tolist())
_MASK, _EMISSIVE = 4, 5  # among the textures


def material_row(**values: Any) -> Any:
    return np.hstack([values[name] for name in _WIDTHS])


def _centroid(mask: int) -> tuple[float, ...]:
    offsets = np.array([(n % 2 - 0.5, n // 2 - 0.5) for n in range(4) if (mask or 15) >> n & 1])
    return *offsets.mean(axis=0), *offsets.std(axis=0)


# By the mask of a fragment's samples: their centroid from the pixel's centre, and their spread.
CENTROIDS = np.array([*map(_centroid, range(16))], np.float32)


@inline
def _planes(planes: Any, triangle: f32x16, first: int) -> tuple[vec4, vec4, vec4]:
    value, across = (
        fetch(planes, triangle, PLANE_SIZE, first),
        fetch(planes, triangle, PLANE_SIZE, first + 16),
    )
    return value, across, fetch(planes, triangle, PLANE_SIZE, first + 32)


@inline
def _interpolated(plane: Any, offset: vec2, w: f32x16) -> vec4:
    return (plane[0] + plane[1] * offset.x + plane[2] * offset.y) * w


@inline
def _vec3(row: Any, first: int) -> vec3:
    return vec(row[first], row[first + 1], row[first + 2])


@inline
def _albedo(
    m: Any, levels: Any, instances: Any, instance: f32x16, uv: vec2, gradient: vec4, spread: vec2
) -> tuple[vec4, vec4]:
    """Return premultiplied colour, and the emissive map's. `gradient` is that of uv along x, and
    then along y."""
    texel, first, wrap = vec(1.0, 1.0, 1.0, 1.0), MATERIAL.uv_transform, MATERIAL.wrap
    shared, glow = vec(_vec3(m, first), m[first + 3]), texel
    count = int(m[MATERIAL.layers] + m[MATERIAL.has_mask])
    for step in range(count + (m[MATERIAL.textures + _EMISSIVE] >= 0)):
        if step == count:
            source, scale = m[MATERIAL.textures + _EMISSIVE], shared.xy
            at = uv * scale + shared.zw
        elif step < m[MATERIAL.layers]:
            own = fetch(instances, instance, INSTANCE_SIZE, INSTANCE_LAYERS + 4 * step)
            source, scale = m[MATERIAL.textures + step], shared.xy * own.xy
            at = uv * scale + (shared.zw * own.xy + own.zw)
        else:  # kept off the border, where the repeating texture would show its other side
            source, scale, at = m[MATERIAL.textures + _MASK], vec(1.0, 1.0), limit(uv, 0.004, 0.996)
        across, down = gradient.xy * scale, gradient.zw * scale
        rate = maximum(sqrt(across * across + down * down), 1e-9)
        offsets = vec(across * spread.x, down * spread.y)
        read = sample_tiled(levels, source, at, rate, offsets, (m[wrap], m[wrap + 1]))
        if step == count:
            glow = read
        else:
            texel *= read
    return texel, glow


@inline
def shade(
    camera: Camera,
    scene: Any,
    m: Any,
    nearby: Any,
    triangle: f32x16,
    pixel: vec2,
    mask: f32x16,
    facing: float,
) -> tuple[vec4, f32x16]:
    """Return premultiplied colour, which is 0 where a fragment is discarded, and the nearness.

    `camera` and `pixel` count in samples. `facing` is mesh.frag's.
    """
    planes, centroid = scene.triangles.planes, fetch(CENTROIDS, mask, 4, 0)
    pixel, spread, base = pixel + centroid.xy, centroid.zw, _planes(planes, triangle, 0)
    offset, nothing = pixel - vec(base[1].w, base[2].w), vec(0.0, 0.0, 0.0, 0.0)
    common = _interpolated(base, offset, vec(1.0))
    nearness, side = common.x, where(common.z < 0, -1.0, 1.0)
    w, w_rate, step = vec(1.0), vec(0.0, 0.0), 1 / camera.focal  # w's gradient is w * w_rate
    if camera.perspective:
        w = 1 / nearness
        w_rate, point = -vec(base[1].x, base[2].x) * w, unproject(camera, pixel, w)
        across = point * w_rate.x + vec(w * step, 0.0, 0.0)
        down = point * w_rate.y - vec(0.0, w * step, 0.0)
    else:
        point = unproject(camera, pixel, -nearness)
        across, down = vec(step, 0.0, -base[1].x), vec(0.0, -step, -base[2].x)

    normals = _planes(planes, triangle, NORMAL)
    normal = _interpolated(normals, offset, w)
    is_opaque, is_cut = m[MATERIAL.is_opaque] > 0, m[MATERIAL.alpha_cutoff] > 0
    texel, kept = vec(1.0, 1.0, 1.0, 1.0), where(side == -facing, 0.0, 1.0)
    glow, has_glow = texel, m[MATERIAL.textures + _EMISSIVE] >= 0
    if has_glow or m[MATERIAL.layers] + m[MATERIAL.has_mask] + m[MATERIAL.wire_half_width] > 0:
        uvs = _planes(planes, triangle, UV)
        uv = _interpolated(uvs, offset, w)
        uv_across, uv_down = uvs[1] * w + uv * w_rate.x, uvs[2] * w + uv * w_rate.y
        if m[MATERIAL.wire_half_width] > 0:
            wire_across = vec(normals[1].w * w + normal.w * w_rate.x, uv_across.zw)
            wire_down = vec(normals[2].w * w + normal.w * w_rate.y, uv_down.zw)
            pixels = vec(normal.w, uv.zw) / sqrt(
                wire_across * wire_across + wire_down * wire_down + 1e-20
            )
            wire = saturate(
                m[MATERIAL.wire_half_width] + 0.5 - minimum(minimum(pixels.x, pixels.y), pixels.z)
            )
            kept *= where(wire < 0.5, 0.0, 1.0) if is_opaque else wire
            if not any_lane(kept > 0):
                return nothing, nearness
        gradient = vec(uv_across.xy, uv_down.xy)
        texel, glow = _albedo(m, scene.levels, scene.instances, base[0].w, uv.xy, gradient, spread)
        if is_opaque and not is_cut:
            texel = vec(texel.rgb * m[MATERIAL.layer_gain], 1.0)
        else:
            texel = vec(texel.rgb * (1 / maximum(texel.a, 1e-6)), texel.a) * m[MATERIAL.layer_gain]
    color = vec(texel.rgb, minimum(texel.a, 1)) * _interpolated(
        _planes(planes, triangle, COLOR), offset, w
    )
    color *= vec(_vec3(m, MATERIAL.base_color), m[MATERIAL.base_color + 3])
    if is_cut:
        kept = where(color.a < m[MATERIAL.alpha_cutoff], 0.0, kept)
    alpha = kept if is_opaque else kept * color.a
    if not any_lane(alpha > 0):
        return nothing, nearness

    N, V, light = normalize(normal.xyz) * side, to_eye(camera, point), color.rgb
    if m[MATERIAL.is_lit]:
        lights: Lights = scene.lights
        metallic, corners = m[MATERIAL.metallic], (across * spread.x, down * spread.y)
        material = (
            light * (0.99 * (1 - metallic)),
            mix(0.04, light, metallic),
            vec(m[MATERIAL.roughness]),
        )
        shadow = shadow_pcf(lights, point, corners, N)
        light = light * vec(lights.ambient) + direct_light(
            lights, nearby, point, corners, N, V, material, shadow, 0.0
        )
    light = (light + _vec3(m, MATERIAL.emissive) * glow.rgb) * m[MATERIAL.intensity]
    if m[MATERIAL.rim_power] > 0:
        rim, fade = (
            power(maximum(1 - absolute(dot(N, V)), 1e-6), m[MATERIAL.rim_power]),
            m[MATERIAL.rim_fade],
        )
        light += _vec3(m, MATERIAL.rim_light) * rim
        if not is_opaque:
            alpha *= mix(1.0, rim if fade > 0 else 1 - rim, abs(fade))
    if scene.is_silhouette:
        return nothing + saturate(8 * alpha), nearness
    if not camera.linear:
        light = linear_to_srgb(light)
    return vec(light, m[MATERIAL.coverage]) * alpha, nearness
