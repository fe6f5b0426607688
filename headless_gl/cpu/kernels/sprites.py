"""The counterpart of sprite.frag: draws one band's sprites in order, 4x4 pixels at a time."""

import math
from typing import Any, NamedTuple

from fxreel.headless_gl.cpu.kernels.binning import Bins
from fxreel.headless_gl.cpu.kernels.camera import Camera, soft_visibility, to_eye, unproject
from fxreel.headless_gl.cpu.kernels.lighting import direct_light, shadow_pcf
from fxreel.headless_gl.cpu.kernels.memory import (
    blend_block,
    block_pixels,
    load_block,
    multiply_block,
)
from fxreel.headless_gl.cpu.kernels.sampling import (
    DISC,
    LEVEL,
    RING,
    SPARK,
    SQUARE,
    read_level,
    sample_tiled,
    shape_alpha,
)
from fxreel.headless_gl.cpu.kernels.simd import (
    absolute,
    any_lane,
    clamp,
    dot,
    length,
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
from fxreel.headless_gl.cpu.kernels.sprite_setup import VARYING, pixel_at, read_record, smooth
from fxreel.headless_gl.cpu.kernels.tracing import f32x16, inline, vec2, vec3, vec4
from fxreel.headless_gl.draw_list.attributes import SLOT
from fxreel.headless_gl.draw_list.blending import BLEND_MODES

BAND = 16  # rows
_MULTIPLY = BLEND_MODES["multiply"]


class Chunk(NamedTuple):
    records: Any  # each sprite's own attributes
    slots: Any  # where those belong among all
    varyings: Any
    boxes: Any
    bins: Bins


@inline
def _row_span(s: Any, v: Any, top: int, left: int, right: int) -> tuple[int, int]:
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
def _image(s: Any, v: Any, levels: Any, at: vec2) -> vec4:
    image, lod, texel = int(s[SLOT.texture]), v[VARYING.lod], vec(0.0, 0.0, 0.0, 0.0)
    uv, finer = at * vec(0.5, -0.5) + 0.5, int(lod)
    for frame in range(1 + (s[SLOT.frame_blend] > 0)):
        cell = s[SLOT.column + 2 * frame], s[SLOT.row + 2 * frame]
        weight = s[SLOT.frame_blend] if frame else 1 - s[SLOT.frame_blend]
        for level in range(finer, finer + 1 + (lod > finer)):
            texel += read_level(levels, image, level, cell, uv, False) * (
                weight * (1 - abs(lod - level))
            )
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
            texel *= sample_tiled(levels, source, uv, 0.5 * rate * absolute(scale), None)
    return vec(texel.rgb * gain, texel.a) * (1 / maximum(texel.a, 1))


@inline
def _texel(
    s: Any, v: Any, levels: Any, offset: vec2, at: vec2, gradient: vec4, has_layers: bool
) -> vec4:
    """`gradient` is that of u, and then that of v, from pixel to pixel."""
    source, detail = s[SLOT.texture], v[VARYING.detail]
    softness = max(1.5 * v[VARYING.blur], 1.0)
    rate, radial_rate = vec(length(gradient.xy), length(gradient.zw)) * softness, vec(1.0)
    if source in (DISC, RING):
        outwards = normalize(at + 1e-6)
        radial_rate = length(gradient.xy * outwards.x + gradient.zw * outwards.y) * softness
    if source >= SQUARE:
        covered = saturate((1 - absolute(at)) / rate + 0.5)
        shape = covered.x * covered.y
    else:
        shape = shape_alpha(source, at, radial_rate)
    if detail < 1:
        shape = mix(_spot(v, offset), shape, detail)
    texel = _image(s, v, levels, at) * shape if source >= 0 else vec(shape, shape, shape, shape)
    if has_layers:
        texel *= _layers(s, levels, at, rate)
    if s[SLOT.erosion_amount] > 0:
        width = s[SLOT.erosion_softness]
        threshold = s[SLOT.erosion_amount] * (1 + width)
        lost, left = (
            clamp(threshold - 0.5 * width, 0.0, 1.0),
            saturate((texel.a - threshold) * (1 / width) + 1),
        )
        texel *= mix(1 - lost * math.sqrt(lost), left, detail)
    return texel


@inline
def _find_nearby(lights: Any, camera: Camera, s: Any, v: Any, box: Any, nearby: Any) -> None:
    """List the local lights that reach the part of a sprite within a box of pixels."""
    table, depth, count = lights.table, s[SLOT.z], 0
    scale = (depth if camera.perspective else 1.0) / camera.focal
    left, right = (box[0] - camera.center_x) * scale, (box[2] - camera.center_x) * scale
    top, bottom = (camera.center_y - box[1]) * scale, (camera.center_y - box[3]) * scale
    is_tilted = s[SLOT.right_z] != 0 or s[SLOT.up_z] != 0
    for index in range(lights.directional, len(table)):
        x, y, z = table[index, 0], table[index, 1], table[index, 2] - depth
        x, y = x - clamp(x, left, right), y - clamp(y, bottom, top)
        nearby[count + 1] = index
        count += is_tilted | ((x * x + y * y + z * z) * table[index, 3] < 1)
    nearby[0] = count


@inline
def _shading(camera: Camera, lights: Any, nearby: Any, s: Any, point: vec3) -> vec3:
    radius, none = 0.5 * s[SLOT.width], vec(0.0, 0.0, 0.0)
    outwards = (point.xy - vec(s[SLOT.x], s[SLOT.y])) * (1 / max(radius, 1e-9))
    N, shadow = normalize(vec(outwards, -sqrt(maximum(1 - dot(outwards, outwards), 0)))), vec(1.0)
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
def _draw_sprite(
    camera: Camera,
    s: Any,
    v: Any,
    box: Any,
    levels: Any,
    lights: Any,
    nearby: Any,
    pixels: Any,
    depths: Any,
) -> None:
    (left, top, right, bottom), stride, source = box, pixels.shape[1], s[SLOT.texture]
    center, copies = vec(v[VARYING.center_x], v[VARYING.center_y]), int(v[VARYING.copies])
    to_local = vec(v[VARYING.u_x], v[VARYING.u_y], v[VARYING.v_x], v[VARYING.v_y])
    w_local, grow = vec(v[VARYING.w_u], v[VARYING.w_v]), vec(v[VARYING.grow_u], v[VARYING.grow_v])
    w_pixel = to_local.xy * w_local.x + to_local.zw * w_local.y
    z_local = vec(s[SLOT.right_z], s[SLOT.up_z]) * (0.5 * s[SLOT.width])
    is_tilted, is_whole = s[SLOT.right_z] != 0 or s[SLOT.up_z] != 0, v[VARYING.detail] == 1
    color = vec(s[SLOT.red], s[SLOT.green], s[SLOT.blue], s[SLOT.alpha]) * (
        v[VARYING.dimming] / copies
    )
    stride_of_copies = vec(s[SLOT.motion_x], s[SLOT.motion_y]) * (1 / copies)
    has_layers = s[SLOT.layer_gain] != 1
    for layer in range(4):
        has_layers |= s[SLOT.layer_0_texture + layer] != SQUARE
    radius = math.inf  # past this, nothing shows
    if is_whole and source >= 0:
        radius = levels[int(source), math.ceil(v[VARYING.lod]), LEVEL.radius]
    elif is_whole and source not in (SQUARE, SPARK, DISC, RING):
        radius = 1.0

    for y in range(top & -4, bottom, 4):
        start, end = (
            _row_span(s, v, y, left, right) if is_whole and right - left > 12 else (left, right)
        )
        for x in range(start & -4, end, 4):
            pixel = block_pixels((x + 0.5, y + 0.5))
            texel, at, inverse_w, shows = vec(0.0, 0.0, 0.0, 0.0), vec(0.0, 0.0), vec(1.0), False
            for copy in range(copies):
                offset = pixel - center - stride_of_copies * (copy - 0.5 * (copies - 1))
                at, gradient = vec(dot(to_local.xy, offset), dot(to_local.zw, offset)), to_local
                if is_tilted:
                    inverse_w = maximum(1 - dot(w_local, at), 1e-6)
                    at *= 1 / inverse_w
                    gradient = (to_local + vec(w_pixel * at.x, w_pixel * at.y)) * (1 / inverse_w)
                if any_lane(dot(at, at) < radius * radius):
                    texel, shows = (
                        texel + _texel(s, v, levels, offset, at, gradient, has_layers),
                        True,
                    )
            if not shows:
                continue
            depth, slope = vec(s[SLOT.z]), vec(0.0)
            if is_tilted:
                rates = to_local.xy * z_local.x + to_local.zw * z_local.y
                depth = depth / inverse_w if camera.perspective else depth + dot(z_local, at)
                slope = (absolute(rates.x) + absolute(rates.y)) / (inverse_w * inverse_w)
                inside = (absolute(at) <= grow * (1.0 if is_whole else math.inf)) & (
                    depth >= camera.near
                )
                texel = where(inside.x & inside.y & (depth <= camera.far), texel, 0.0)
            point = unproject(camera, pixel, depth)
            if len(depths):
                scene = load_block(depths, y * stride + x, stride)
                texel *= soft_visibility(camera, scene, point, slope, s[SLOT.soft])
            if (
                lights is not None
                and s[SLOT.lit]
                and any_lane(maximum(maximum(texel.r, texel.g), texel.b) > 0)
            ):
                texel = vec(texel.rgb * _shading(camera, lights, nearby, s, point), texel.a)
            if s[SLOT.distortion]:
                pull = texel.a * color.a * -s[SLOT.distortion]
                blend_block(pixels, y * stride + x, stride, vec((pixel - center) * pull, 0.0, 0.0))
            elif s[SLOT.blend_mode] == _MULTIPLY:
                multiply_block(pixels, y * stride + x, stride, texel * color)
            else:
                blend_block(pixels, y * stride + x, stride, texel * color)


@inline
def _draw_band(
    camera: Camera,
    chunk: Chunk,
    s: Any,
    band: int,
    levels: Any,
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
        _draw_sprite(camera, s, v, box, levels, lights, nearby, pixels, depths)


def draw_band(
    camera: Camera,
    chunk: Chunk,
    s: Any,
    band: int,
    levels: Any,
    lights: Any,
    nearby: Any,
    pixels: Any,
    depths: Any,
) -> None:
    """`s` holds the attributes that all sprites share. Without lights, none of that is compiled."""
    _draw_band(camera, chunk, s, band, levels, lights, nearby, pixels, depths)
