"""The counterpart of brdf.glsl, lighting.glsl and shadow.glsl."""

import math
from typing import Any, NamedTuple

from fxreel.core.simd.functions import (
    absolute,
    any_lane,
    bits_of,
    dot,
    floor,
    get_lane,
    lane_constant,
    lane_sum,
    length,
    limit,
    lowest_bit,
    maximum,
    minimum,
    mix,
    saturate,
    set_lane,
    smoothstep,
    sqrt,
    total,
    vec,
    where,
)
from fxreel.core.simd.memory import address_of, gather_texels, load_two_rows
from fxreel.core.simd.tracing import f32x16, inline, vec2, vec3, vectorized
from fxreel.headless_gl.draw_list.lighting.shadow_bounds import BOUNDS_CELL

_window = lane_constant([n % 8 for n in range(16)], [n // 8 for n in range(16)])


class Lights(NamedTuple):
    table: Any  # that of `Lighting`
    directional: int
    ambient: tuple[float, ...]
    shadow_size: int  # 0 if there is no shadow
    shadow_map: Any
    shadow_bounds: Any
    to_shadow: tuple[tuple[float, ...], ...]  # three rows of four
    normal_to_shadow: tuple[tuple[float, ...], ...]  # three rows of three
    filter_radius: float


@vectorized
def _ggx(L: vec3, N: vec3, V: vec3, diffuse: vec3, f0: vec3, roughness: f32x16) -> vec3:
    NoL, NoV, LoV = dot(N, L), dot(N, V), dot(L, V)
    inverse_length = 1 / sqrt(maximum(2 + 2 * LoV, 1e-12))  # of the half vector
    NoH, VoH = minimum((NoL + NoV) * inverse_length, 1), (1 + LoV) * inverse_length
    NoL, NoV, alpha = maximum(NoL, 0), maximum(NoV, 1e-3), maximum(roughness * roughness, 0.01)
    lobe = 1 + NoH * NoH * (alpha * alpha - 1)
    specular = 0.5 * alpha * alpha / (lobe * lobe * mix(2 * NoL * NoV, NoL + NoV, alpha))
    grazing = maximum(1 - VoH, 1e-3)
    fresnel = mix(f0, 1, (grazing * grazing) * (grazing * grazing) * grazing)
    return NoL * (diffuse + fresnel * minimum(specular, 1e4))


@vectorized
def smoke_brdf(NoL: Any, VoL: Any) -> Any:
    wrapped, forward = 0.5 + 0.5 * NoL, maximum(-VoL, 0)
    return 0.1 + 0.9 * wrapped * wrapped + 0.3 * forward * forward


@inline
def _brdf(L: vec3, N: vec3, V: vec3, material: Any) -> Any:
    """`material` is (diffuse, f0, roughness), or None for smoke."""
    if material is None:
        grey = smoke_brdf(dot(N, L), dot(V, L))
        return vec(grey, grey, grey)
    return _ggx(L, N, V, material[0], material[1], material[2])


@inline
def _row(table: Any, light: int, first: int) -> vec3:
    return vec(table[light, first], table[light, first + 1], table[light, first + 2])


@inline
def direct_light(
    lights: Lights,
    nearby: Any,
    point: vec3,
    spread: tuple[vec3, vec3],
    N: vec3,
    V: vec3,
    material: Any,
    shadow: f32x16,
    radius_squared: float,
) -> vec3:
    """`nearby` holds how many local lights may reach the points, and then their rows.

    A spot light's edge is averaged over point +- spread[0] +- spread[1].
    """
    table, light = lights.table, vec(0.0, 0.0, 0.0)
    for index in range(lights.directional):
        L, visibility = -_row(table, index, 8), shadow if index == 0 else vec(1.0)
        light += _row(table, index, 4) * (_brdf(L, N, V, material) * visibility)
    for entry in range(nearby[0]):
        index = nearby[entry + 1]
        offset = _row(table, index, 0) - point
        squared = maximum(dot(offset, offset), 1e-8)
        ratio = squared * table[index, 3]
        if not any_lane(ratio < 1):
            continue
        inverse_distance, window = 1 / sqrt(squared), maximum(1 - ratio * ratio, 0)
        L, falloff = offset * inverse_distance, window * window / (squared + radius_squared)
        scale = table[index, 7]
        if scale != 0:
            axis = _row(table, index, 8)
            cosine = -dot(L, axis)
            gradient = (axis + L * cosine) * (inverse_distance * scale)
            a, b = dot(gradient, spread[0]), dot(gradient, spread[1])
            cone = vec(a + b, a - b, b - a, -a - b) + (cosine * scale + table[index, 11])
            falloff *= total(smoothstep(cone)) * 0.25
        light += _row(table, index, 4) * (_brdf(L, N, V, material) * falloff)
    return light


@inline
def _filter(lights: Lights, at: vec3, slope: vec2, lane: int) -> float:
    """Return the fraction of one lane's disc that is lit."""
    radius, stride = lights.filter_radius + 0.5, lights.shadow_map.shape[1]
    x, y = get_lane(at.x, lane), get_lane(at.y, lane)
    left, top = math.floor(x - radius + 0.5), math.floor(y - radius + 0.5)
    offset, tilt = _window((left + 0.5 - x, top + 0.5 - y)), get_lane(slope.y, lane)
    receiver = get_lane(at.z, lane) + offset.x * get_lane(slope.x, lane) + offset.y * tilt
    shaded = vec(0.0)
    for row in range(0, 8, 2):
        depths = load_two_rows(lights.shadow_map, (top + row) * stride + left, stride)
        shaded = where(depths < minimum(receiver + row * tilt, 1), 1.0, shaded)
    if not any_lane(shaded > 0):  # a sloping caster's own lit side, which the bounds cannot clear
        return 1.0
    shaded = weights = vec(0.0)
    for row in range(0, 8, 2):
        depths = load_two_rows(lights.shadow_map, (top + row) * stride + left, stride)
        weight = saturate(radius - length(vec(offset.x, offset.y + row)))
        shaded += where(depths < minimum(receiver + row * tilt, 1), weight, 0.0)
        weights += weight
    return float(1 - lane_sum(shaded) / lane_sum(weights))


@inline
def _transformed(rows: Any, vector: Any) -> vec3:
    return vec(dot(vec(rows[0]), vector), dot(vec(rows[1]), vector), dot(vec(rows[2]), vector))


@inline
def shadow_pcf(lights: Lights, point: vec3, spread: tuple[vec3, vec3], N: vec3) -> f32x16:
    """Where samples lie more than a texel apart, each is filtered by itself."""
    size = lights.shadow_size
    if not size:
        return vec(1.0)
    center = _transformed(lights.to_shadow, vec(point, 1.0))
    across, down = (
        _transformed(lights.to_shadow, vec(spread[0], 0.0)),
        _transformed(lights.to_shadow, vec(spread[1], 0.0)),
    )
    reach = absolute(across.xy) + absolute(down.xy)
    off_centre = absolute(center.xy - 0.5 * size) - reach
    if not any_lane(maximum(off_centre.x, off_centre.y) < 0.5 * size):
        return vec(1.0)

    plane = _transformed(lights.normal_to_shadow, N)
    slope = where(absolute(plane.z) > 1e-30, limit(-plane.xy / plane.z, -8 / size, 8 / size), 0.0)
    steepness = total(absolute(slope))
    center = vec(center.xy, center.z - 0.5 * (steepness + 1 / size))
    taps = 4 if any_lane(maximum(reach.x, reach.y) > 0.25 * lights.filter_radius) else 1
    lit = vec(0.0)
    for tap in range(taps):
        at = (
            center if taps == 1 else center + across * (tap % 2 * 2 - 1) + down * (tap // 2 * 2 - 1)
        )
        off_centre = absolute(at.xy - 0.5 * size)
        is_on_map = maximum(off_centre.x, off_centre.y) < 0.5 * size - lights.filter_radius - 1.5
        cell = floor(limit(at.xy, 0, size - 1) * (1 / BOUNDS_CELL))
        bounds = gather_texels(
            address_of(lights.shadow_bounds), lights.shadow_bounds.shape[1], cell
        )
        may_be_dark = is_on_map & (bounds.x < minimum(at.z + 4 * steepness, 1))
        visibility = where(may_be_dark, 0.0, 1.0)
        penumbra = bits_of(may_be_dark & (bounds.y >= minimum(at.z - 4 * steepness, 1)))
        while penumbra:
            lane, penumbra = lowest_bit(penumbra), penumbra & (penumbra - 1)
            visibility = set_lane(visibility, lane, _filter(lights, at, slope, lane))
        lit += visibility
    return lit * (1 / taps)


@inline
def lights_in_box(lights: Lights, boxes: Any, box: Any, nearby: Any) -> None:
    """Fill `nearby` with the local lights whose box on the screen meets this one."""
    count = 0
    for index in range(len(boxes)):
        nearby[count + 1] = lights.directional + index
        is_beside = (boxes[index, 0] > box[2]) | (boxes[index, 2] < box[0])
        count += not (is_beside | (boxes[index, 1] > box[3]) | (boxes[index, 3] < box[1]))
    nearby[0] = count
