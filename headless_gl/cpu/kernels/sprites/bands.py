"""The counterpart of sprite.frag: draws one band's sprites in order, 4x4 pixels at a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from fxreel.core.simd.functions import (
    absolute,
    any_lane,
    bits_of,
    clamp,
    dot,
    floor,
    lane_constant,
    length,
    limit,
    maximum,
    mix,
    normalize,
    power,
    saturate,
    smoothstep,
    sqrt,
    vec,
    where,
)
from fxreel.core.simd.memory import blend_block, block_pixels, load_block, multiply_block
from fxreel.core.simd.tracing import f32x16, inline, unaliased, vec2, vec3, vec4
from fxreel.headless_gl.cpu.kernels.binning import Bins
from fxreel.headless_gl.cpu.kernels.camera import Camera, soft_visibility, to_eye, unproject
from fxreel.headless_gl.cpu.kernels.data import MOTION, as_data
from fxreel.headless_gl.cpu.kernels.lighting import direct_light, shadow_pcf
from fxreel.headless_gl.cpu.kernels.sampling import (
    DISC,
    RING,
    SPARK,
    SQUARE,
    ramp_color,
    sample_tiled,
    shape_alpha,
)
from fxreel.headless_gl.cpu.kernels.sprites.baked import (
    six_way_emission,
    six_way_light,
    warped_image,
    warped_uvs,
)
from fxreel.headless_gl.cpu.kernels.sprites.setup import VARYING, pixel_at, read_record, smooth
from fxreel.headless_gl.cpu.kernels.texels import LEVEL, PEAK_TILES, level_at, peak_near, read_level
from fxreel.headless_gl.draw_list.attributes import SLOT
from fxreel.headless_gl.draw_list.blending import BLEND_MODES

BAND = 16  # rows
_row_of_blocks = lane_constant(list(range(0, 64, 4)), [0] * 16)
_MULTIPLY = BLEND_MODES["multiply"]


class Chunk(NamedTuple):
    records: Any  # each sprite's own attributes
    slots: Any  # where those belong among all
    varyings: Any
    boxes: Any
    bins: Bins


@inline
def _is_tilted(s: Any) -> bool:
    return bool(s[SLOT.right_z] != 0 or s[SLOT.up_z] != 0)


@inline
def _row_span(v: Any, top: int, left: int, right: int) -> tuple[int, int]:
    """Narrow a span to where four rows meet the quad, which lies behind four lines."""
    low, high, y = -1e9, 1e9, top + 2.0 - v[VARYING.center_y]
    w_x = v[VARYING.w_u] * v[VARYING.u_x] + v[VARYING.w_v] * v[VARYING.v_x]
    w_y = v[VARYING.w_u] * v[VARYING.u_y] + v[VARYING.w_v] * v[VARYING.v_y]
    for side in range(4):
        sign, axis, grow = side % 2 * 2 - 1, VARYING.u_x + (side & 2), v[VARYING.grow_u + side // 2]
        a, b = sign * v[axis] + grow * w_x, sign * v[axis + 1] + grow * w_y
        room = grow - b * y + 1.5 * abs(b)
        if abs(a) > 1e-12:
            low, high = (low, min(high, room / a)) if a > 0 else (max(low, room / a), high)
    x = v[VARYING.center_x]
    return max(left, pixel_at(x + low, right)), pixel_at(x + high, right)


@inline
def _spot(v: Any, offset: vec2) -> f32x16:
    """A tiny sprite is a box of the same total light; out of focus, a disc."""
    area, blur = v[VARYING.area], v[VARYING.blur]
    box = saturate(0.5 * math.sqrt(max(area, 1.0)) + 0.5 - absolute(offset))
    spot = box.x * box.y * min(area, 1.0)
    if blur <= 0.5:
        return spot
    own = math.sqrt(area * v[VARYING.dimming] / math.pi)
    radius, rim = max(blur, own, 1.0), max(min(blur, own), 1.0)
    disc = 1 - smoothstep((length(offset) - (radius - rim)) * (0.5 / rim))
    return mix(
        spot, disc * (area / (math.pi * (radius * radius + 0.2 * rim * rim))), smooth(blur - 0.5)
    )


@inline
def _reads(s: Any, v: Any, levels: Any, texture: float) -> Any:
    """Prepare the bilinear reads of a sprite's image: count and step, levels, weights, inset."""
    image, lod, blend = (
        int(max(texture, 0)),
        v[VARYING.lod],
        np.float32(s[SLOT.frame_blend]),
    )
    finer, fraction = int(lod), np.float32(lod - int(lod))
    cell, following = (s[SLOT.column], s[SLOT.row]), (s[SLOT.next_column], s[SLOT.next_row])
    samplers = (
        level_at(levels, image, finer, *cell),
        level_at(levels, image, finer + 1, *cell),
        level_at(levels, image, finer, *following),
        level_at(levels, image, finer + 1, *following),
    )
    one = np.float32(1)
    weights = (
        (one - blend) * (one - fraction),
        (one - blend) * fraction,
        blend * (one - fraction),
        blend * fraction,
    )
    coarsest = samplers[1] if fraction else samplers[0]
    inset = vec(0.5 * s[SLOT.is_cell] / coarsest[3], 0.5 * s[SLOT.is_cell] / coarsest[4])
    return (4 if blend else 2, 1 if fraction else 2), samplers, weights, inset


@inline
def _image(reads: Any, at: vec2) -> vec4:
    (count, step), samplers, weights, inset = reads
    uv, texel, index = (
        limit(at * vec(0.5, -0.5) + 0.5, inset, 1 - inset),
        vec(0.0, 0.0, 0.0, 0.0),
        0,
    )
    while index < count:
        texel += read_level(samplers[index], uv, False) * weights[index]
        index += step
    return texel


@inline
def _layers(s: Any, levels: Any, at: vec2, rate: vec2) -> vec4:
    gain = s[SLOT.layer_gain]
    texel = vec(gain, gain, gain, gain)
    for layer in range(4):
        source = s[SLOT.layer_0_texture + layer]
        if source != SQUARE:
            first = SLOT.layer_0_scale_u + 4 * layer
            scale, shift = vec(s[first], s[first + 1]), vec(s[first + 2], s[first + 3])
            uv = (at * 0.5 + 0.5) * scale + shift
            texel *= sample_tiled(levels, source, uv, 0.5 * rate * absolute(scale), None, None)
    return vec(texel.rgb * gain, texel.a) * (1 / maximum(texel.a, 1))


@inline
def _shape(camera: Camera, s: Any, v: Any, at: vec2, gradient: vec4, rate: vec2) -> f32x16:
    source, radial_rate = s[SLOT.texture], vec(1.0)
    if source >= SQUARE:
        covered = saturate((1 - absolute(at)) * (1 / rate) + 0.5)
        if camera.aliased:
            covered = floor(covered + 0.5)
        return covered.x * covered.y
    if source in (DISC, RING):
        outwards, softness = normalize(at + 1e-6), max(1.5 * v[VARYING.blur], 1.0)
        radial_rate = length(gradient.xy * outwards.x + gradient.zw * outwards.y) * softness
    shape = shape_alpha(source, at, radial_rate)
    return floor(shape + 0.5) if camera.aliased and source == DISC else shape


@inline
def _eroded(s: Any, texel: vec4, detail: float) -> vec4:
    if not s[SLOT.erosion_amount] > 0:
        return texel
    width = s[SLOT.erosion_softness]
    threshold = s[SLOT.erosion_amount] * (1 + width)
    lost, left = (
        clamp(threshold - 0.5 * width, 0.0, 1.0),
        saturate((texel.a - threshold) * (1 / width) + 1),
    )
    return texel * (left if detail == 1 else mix(1 - lost * math.sqrt(lost), left, detail))


@inline
def _ramped(s: Any, levels: Any, texel: vec4, rate: vec2, detail: float) -> vec4:
    width, is_smooth = maximum(rate.x, rate.y), s[SLOT.ramp_smoothing] > 0
    color = ramp_color(levels, s[SLOT.ramp], texel.r, width, is_smooth)
    color *= mix(texel.a, 1.0, s[SLOT.ramp_replaces])
    if detail < 1:
        return mix(
            ramp_color(levels, s[SLOT.ramp], vec(0.6), width, False) * texel.a, color, detail
        )
    return color


@inline
def _rate(v: Any, gradient: vec4) -> vec2:
    """`gradient` is that of u, and then that of v, from pixel to pixel."""
    return vec(length(gradient.xy), length(gradient.zw)) * max(1.5 * v[VARYING.blur], 1.0)


@inline
def _radius(s: Any, v: Any, levels: Any) -> float:
    """Return how far from its centre the sprite shows anything, where its edge is at 1."""
    source = s[SLOT.texture]
    if v[VARYING.detail] < 1 or source in (SQUARE, SPARK, DISC, RING):
        return math.inf
    return (
        float(levels[int(source), math.ceil(v[VARYING.lod]), LEVEL.radius]) if source >= 0 else 1.0
    )


@inline
def _find_nearby(lights: Any, camera: Camera, s: Any, v: Any, box: Any, nearby: Any) -> None:
    """List the local lights that reach the part of a sprite within a box of pixels."""
    table, depth, count = lights.table, s[SLOT.z], 0
    scale = (depth if camera.perspective else 1.0) / camera.focal
    left, right = (box[0] - camera.center_x) * scale, (box[2] - camera.center_x) * scale
    top, bottom = (camera.center_y - box[1]) * scale, (camera.center_y - box[3]) * scale
    is_tilted = _is_tilted(s)
    for index in range(lights.directional, len(table)):
        x, y, z = table[index, 0], table[index, 1], table[index, 2] - depth
        x, y = x - clamp(x, left, right), y - clamp(y, bottom, top)
        nearby[count + 1] = index
        count += is_tilted | ((x * x + y * y + z * z) * table[index, 3] < 1)
    nearby[0] = count


@inline
def _sphere_normal(s: Any, point: vec3) -> vec3:
    outwards = (point.xy - vec(s[SLOT.x], s[SLOT.y])) * (1 / max(0.5 * s[SLOT.width], 1e-9))
    return normalize(vec(outwards, -sqrt(maximum(1 - dot(outwards, outwards), 0))))


@inline
def _own_data(s: Any, layer: int, offset: vec2) -> vec3:
    own = vec(s[SLOT.data_x], s[SLOT.data_y], s[SLOT.data_z])
    if layer != MOTION:
        return own
    return vec(own.xy + offset * own.z + vec(-offset.y, offset.x) * s[SLOT.data_w], 0.0)


@inline
def _shading(camera: Camera, lights: Any, nearby: Any, s: Any, point: vec3) -> vec3:
    radius, none = 0.5 * s[SLOT.width], vec(0.0, 0.0, 0.0)
    N, shadow = _sphere_normal(s, point), vec(1.0)
    if lights.shadow_size:
        sun = -vec(lights.table[0, 8], lights.table[0, 9], lights.table[0, 10])
        shadow = shadow_pcf(lights, point, (none, none), sun)
    V = to_eye(camera, point)
    light = direct_light(
        lights, nearby, point, (none, none), N, V, None, shadow, 0.1 * radius * radius
    )
    light += vec(lights.ambient)
    return light if camera.linear else power(light, 1 / 2.2)


@inline
def _to_local(v: Any) -> vec4:
    return vec(v[VARYING.u_x], v[VARYING.u_y], v[VARYING.v_x], v[VARYING.v_y])


@inline
def _color(s: Any, v: Any) -> vec4:
    weight = v[VARYING.dimming] / v[VARYING.copies]
    return vec(s[SLOT.red], s[SLOT.green], s[SLOT.blue], s[SLOT.alpha]) * weight


@inline
def _can_skip(s: Any, v: Any, levels: Any) -> bool:
    """Tell whether all that a block of pixels reads lies within a tile of its middle."""
    if s[SLOT.texture] < 0 or not levels[int(s[SLOT.texture]), 0, LEVEL.peaks]:
        return False
    level = levels[int(s[SLOT.texture]), math.ceil(v[VARYING.lod])]
    across = 0.75 * (abs(v[VARYING.u_x]) + abs(v[VARYING.u_y])) + 2 / level[LEVEL.width]
    down = 0.75 * (abs(v[VARYING.v_x]) + abs(v[VARYING.v_y])) + 2 / level[LEVEL.height]
    return bool(max(across, down) <= 1 / PEAK_TILES)


@inline
def _visible_blocks(s: Any, levels: Any, to_local: vec4, offset: vec2) -> int:
    """Return a bit for each of sixteen blocks in a row that the texture may show in."""
    uv = vec(dot(to_local.xy, offset), dot(to_local.zw, offset)) * vec(0.5, -0.5) + 0.5
    image, softness = int(s[SLOT.texture]), s[SLOT.erosion_softness]
    peak = peak_near(levels, image, s[SLOT.column], s[SLOT.row], uv)
    if s[SLOT.frame_blend]:
        peak = maximum(peak, peak_near(levels, image, s[SLOT.next_column], s[SLOT.next_row], uv))
    eroded = s[SLOT.erosion_amount] * (1 + softness) - softness - 1e-5
    return int(bits_of(peak > max(eroded, 0.0)))


@unaliased
def _draw_plain(
    camera: Camera, s: Any, v: Any, box: Any, levels: Any, pixels: Any, depths: Any
) -> None:
    """The lean loop, for a whole, flat, sharp, unlit sprite of one texture."""
    (left, top, right, bottom), stride, has_image = box, pixels.shape[1], s[SLOT.texture] >= 0
    center, to_local, color = (
        vec(v[VARYING.center_x], v[VARYING.center_y]),
        _to_local(v),
        _color(s, v),
    )
    radius, reads, rate = (
        _radius(s, v, levels),
        _reads(s, v, levels, s[SLOT.texture]),
        _rate(v, to_local),
    )
    can_skip = _can_skip(s, v, levels)
    has_shape, depth = radius > 1 or not has_image, vec(s[SLOT.z])
    for y in range(top & -4, bottom, 4):
        start, end = _row_span(v, y, left, right) if right - left > 12 else (left, right)
        visible = 0
        for x in range(start & -4, end, 4):
            if can_skip:
                visible >>= 1
                if (x - (start & -4)) & 63 == 0:
                    middles = _row_of_blocks((x + 2.0, y + 2.0)) - center
                    visible = _visible_blocks(s, levels, to_local, middles)
                if not visible & 1:
                    continue
            pixel = block_pixels((x + 0.5, y + 0.5))
            at = vec(dot(to_local.xy, pixel - center), dot(to_local.zw, pixel - center))
            if not any_lane(dot(at, at) < radius * radius):
                continue
            texel = _image(reads, at) if has_image else vec(1.0, 1.0, 1.0, 1.0)
            if has_shape:
                texel *= _shape(camera, s, v, at, to_local, rate)
            elif not any_lane(texel.a + texel.r + texel.g + texel.b > 0):
                continue
            texel = _eroded(s, texel, 1.0)
            if len(depths):
                scene, point = (
                    load_block(depths, y * stride + x, stride),
                    unproject(camera, pixel, depth),
                )
                texel *= soft_visibility(camera, scene, point, vec(0.0), s[SLOT.soft])
            blend_block(pixels, y * stride + x, stride, texel * color)


@unaliased
def _draw_any(
    camera: Camera,
    s: Any,
    v: Any,
    box: Any,
    levels: Any,
    has_layers: bool,
    layer: Any,
    lights: Any,
    nearby: Any,
    pixels: Any,
    depths: Any,
) -> None:
    (left, top, right, bottom), stride, detail = box, pixels.shape[1], v[VARYING.detail]
    center, to_local, color = (
        vec(v[VARYING.center_x], v[VARYING.center_y]),
        _to_local(v),
        _color(s, v),
    )
    radius, reads, flat_rate = (
        _radius(s, v, levels),
        _reads(s, v, levels, s[SLOT.texture]),
        _rate(v, to_local),
    )
    w_local, grow = vec(v[VARYING.w_u], v[VARYING.w_v]), vec(v[VARYING.grow_u], v[VARYING.grow_v])
    w_pixel, copies = to_local.xy * w_local.x + to_local.zw * w_local.y, int(v[VARYING.copies])
    z_local = vec(s[SLOT.right_z], s[SLOT.up_z]) * (0.5 * s[SLOT.width])
    is_six_way = s[SLOT.six_way_texture] >= 0
    is_shaded = s[SLOT.lit] != 0 and not is_six_way
    if is_six_way or s[SLOT.vector_texture] >= 0:
        radius = math.inf
    is_tilted, streak = _is_tilted(s), vec(s[SLOT.motion_x], s[SLOT.motion_y]) * (1 / copies)
    for y in range(top & -4, bottom, 4):
        start, end = (
            _row_span(v, y, left, right) if detail == 1 and right - left > 12 else (left, right)
        )
        for x in range(start & -4, end, 4):
            pixel = block_pixels((x + 0.5, y + 0.5))
            texel, at, inverse_w, shows = vec(0.0, 0.0, 0.0, 0.0), vec(0.0, 0.0), vec(1.0), False
            image, uvs = texel, texel
            for copy in range(copies):
                offset = pixel - center - streak * (copy - 0.5 * (copies - 1))
                at, gradient, rate = (
                    vec(dot(to_local.xy, offset), dot(to_local.zw, offset)),
                    to_local,
                    flat_rate,
                )
                if is_tilted:
                    inverse_w = maximum(1 - dot(w_local, at), 1e-6)
                    at *= 1 / inverse_w
                if not any_lane(dot(at, at) < radius * radius):
                    continue
                if is_tilted:
                    gradient = (to_local + vec(w_pixel * at.x, w_pixel * at.y)) * (1 / inverse_w)
                    rate = _rate(v, gradient)
                shape = _shape(camera, s, v, at, gradient, rate)
                if detail < 1:
                    shape = mix(_spot(v, offset), shape, detail)
                if not any_lane(shape > 0):
                    continue
                own = vec(shape, shape, shape, shape)
                if s[SLOT.texture] >= 0:
                    if layer is None:
                        own = _image(reads, at) * shape
                    else:
                        uvs = warped_uvs(s, levels, at)
                        image = warped_image(reads, uvs)
                        own = (vec(1.0, 1.0, 1.0, image.a) if is_six_way else image) * shape
                if has_layers:
                    own *= _layers(s, levels, at, rate)
                own = _eroded(s, own, detail)
                if s[SLOT.ramp] >= 0 and not is_six_way:
                    own = _ramped(s, levels, own, rate, detail)
                texel, shows = texel + own, True
            if not shows:
                continue
            depth, slope = vec(s[SLOT.z]), vec(0.0)
            if is_tilted:
                rates = to_local.xy * z_local.x + to_local.zw * z_local.y
                depth = depth / inverse_w if camera.perspective else depth + dot(z_local, at)
                slope = (absolute(rates.x) + absolute(rates.y)) / (inverse_w * inverse_w)
                inside = (absolute(at) <= grow * (1.0 if detail == 1 else math.inf)) & (
                    depth >= camera.near
                )
                texel = where(inside.x & inside.y & (depth <= camera.far), texel, 0.0)
            point = unproject(camera, pixel, depth)
            if len(depths):
                scene = load_block(depths, y * stride + x, stride)
                texel *= soft_visibility(camera, scene, point, slope, s[SLOT.soft])
            emitted = vec(0.0, 0.0, 0.0)
            if lights is not None and layer is not None and is_six_way:
                other = warped_image(_reads(s, v, levels, s[SLOT.six_way_texture]), uvs)
                emitted = six_way_emission(camera, levels, s, other.a, color.a) * texel.r
                scale = 1 / maximum(image.a, 1e-6)
                light = six_way_light(
                    camera, lights, nearby, s, point, image.rgb * scale, other.rgb * scale
                )
                texel = vec(light * texel.a, texel.a)
            if lights is not None and is_shaded and any_lane(texel.r + texel.g + texel.b > 0):
                texel = vec(texel.rgb * _shading(camera, lights, nearby, s, point), texel.a)
            drawn = texel * color + vec(emitted, 0.0)
            if layer is not None and layer > 0:
                data = _own_data(s, layer, pixel - center)
                drawn = as_data(camera, layer, drawn, point, _sphere_normal(s, point), data)
            if s[SLOT.distortion]:
                pull = texel.a * color.a * -s[SLOT.distortion]
                blend_block(pixels, y * stride + x, stride, vec((pixel - center) * pull, 0.0, 0.0))
            elif s[SLOT.blend_mode] == _MULTIPLY:
                multiply_block(pixels, y * stride + x, stride, drawn)
            else:
                blend_block(pixels, y * stride + x, stride, drawn)


@unaliased
def _draw_band(
    camera: Camera,
    chunk: Chunk,
    s: Any,
    band: int,
    levels: Any,
    layer: Any,
    lights: Any,
    nearby: Any,
    pixels: Any,
    depths: Any,
) -> None:
    boxes = chunk.boxes
    for entry in range(chunk.bins.starts[band], chunk.bins.starts[band + 1]):
        index = chunk.bins.entries[entry]
        read_record(chunk.records, index, chunk.slots, s)
        top, bottom = max(boxes[index, 1], band * BAND), min(boxes[index, 3], (band + 1) * BAND)
        box, v = (boxes[index, 0], top, boxes[index, 2], bottom), chunk.varyings[index]
        if lights is not None and s[SLOT.lit]:
            _find_nearby(lights, camera, s, v, box, nearby)
        has_layers = s[SLOT.layer_gain] != 1
        for number in range(4):
            has_layers |= s[SLOT.layer_0_texture + number] != SQUARE
        is_special = s[SLOT.lit] != 0 or s[SLOT.distortion] != 0 or s[SLOT.blend_mode] == _MULTIPLY
        if (
            is_special
            or layer is not None
            or has_layers
            or s[SLOT.ramp] >= 0
            or _is_tilted(s)
            or v[VARYING.detail] < 1
            or v[VARYING.copies] > 1
        ):
            _draw_any(camera, s, v, box, levels, has_layers, layer, lights, nearby, pixels, depths)
        else:
            _draw_plain(camera, s, v, box, levels, pixels, depths)


def draw_band(
    camera: Camera,
    chunk: Chunk,
    s: Any,
    band: int,
    levels: Any,
    layer: Any,
    lights: Any,
    nearby: Any,
    pixels: Any,
    depths: Any,
) -> None:
    """`s` holds the attributes that all sprites share. Without lights, none of that is compiled.

    Nor, where `layer` is None, are passes and baked sheets; colour with such sheets is layer 0.
    """
    _draw_band(camera, chunk, s, band, levels, layer, lights, nearby, pixels, depths)
