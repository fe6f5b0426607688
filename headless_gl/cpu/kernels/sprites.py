"""The twin of sprite.vert and sprite.frag: draws one band's sprites, in order."""

import math
from typing import Any

from fxreel.headless_gl.cpu.kernels.sampling import (
    GLOW,
    SOFT_DISC,
    SOFT_MEAN,
    SPARK,
    SQUARE,
    bump,
    mip_level,
    sample,
    sampler,
    shape_alpha,
    shape_mean,
)
from fxreel.headless_gl.cpu.kernels.simd import (
    absolute,
    alpha,
    blue,
    clamp,
    f32x16,
    green,
    inline,
    load,
    maximum,
    mix,
    ramp,
    red,
    rgba,
    saturate,
    splat,
    store,
)
from fxreel.headless_gl.draw_list.attributes import SLOT
from fxreel.headless_gl.draw_list.color import BLEND_MODES

_MULTIPLY = BLEND_MODES["multiply"]


@inline
def _read(records: Any, index: int, slots: Any, s: Any) -> None:
    for column in range(4, len(slots)):
        s[slots[column]] = records[index, column]


@inline
def _detail(half: float) -> float:
    share = clamp(half - 1, 0.0, 1.0)
    return share * share * (3 - 2 * share)


@inline
def _span(middle: float, reach: float, low: int, high: int) -> tuple[int, int]:
    """Return the pixels whose middles lie within reach."""
    return int(clamp(middle - reach + 0.5, low, high)), int(clamp(middle + reach + 0.5, low, high))


@inline
def blend_over(pixels: Any, at: int, light: f32x16) -> None:
    store(pixels, at, load(pixels, at) * (1 - alpha(light)) + light)


def draw_discs(records: Any, slots: Any, s: Any, rows: Any, pixels: Any, width: int) -> None:
    """Draw round soft discs that have no other feature. They are most of what comes in millions."""
    for index in range(len(records)):
        _read(records, index, slots, s)
        center_x, center_y, half = (
            records[index, 0],
            records[index, 1],
            float(records[index, SLOT.width]),
        )
        color = rgba(s[SLOT.red], s[SLOT.green], s[SLOT.blue], s[SLOT.alpha])
        detail, area, rate = _detail(half), 4 * SOFT_MEAN * half * half, splat(1 / (half * half))
        half_box, strength = (
            max(math.sqrt(SOFT_MEAN) * half, 0.5) + 0.5,
            min(area, 1.0) * (1 - detail),
        )
        reach = half if detail == 1 else max(half, half_box)
        (left, right), (top, bottom) = (
            _span(center_x, reach, 0, width),
            _span(center_y, reach, *rows),
        )
        for x in range(left & -4, right, 4):
            across = ramp(x + 0.5 - center_x)
            spot = saturate(half_box - absolute(across)) * strength
            for y in range(top, bottom):
                down = splat(y + 0.5 - center_y)
                shape = bump((across * across + down * down) * rate)
                if detail < 1:
                    shape = shape * detail + spot * saturate(half_box - absolute(down))
                blend_over(pixels, y * width + x, color * shape)


@inline
def _widened(axes: Any, longest: float, core: float) -> Any:
    ax, ay, bx, by = axes
    widen = max(min(1.5 / core, longest) * longest / abs(ax * by - ay * bx), 1.0)
    x, y = (-by, bx) if ax * ax + ay * ay < bx * bx + by * by else (-ay, ax)
    gain = (widen - 1) / (longest * longest)
    a, b = gain * (x * ax + y * ay), gain * (x * bx + y * by)
    return (ax + a * x, ay + a * y, bx + b * x, by + b * y), widen


@inline
def _chord(row: Any, local: Any, sharp: Any, radius: float) -> tuple[float, float]:
    """Return where a row of pixels crosses the sprite's square, within a radius of its middle."""
    steepness = local[0] * local[0] + local[2] * local[2]
    middle = -(row[0] * local[0] + row[1] * local[2]) / steepness
    spare = middle * middle + (radius * radius - row[0] * row[0] - row[1] * row[1]) / steepness
    first, last = middle - math.sqrt(max(spare, 0.0)), middle + math.sqrt(max(spare, 0.0))
    for offset, rate, edge in ((row[0], local[0], sharp[0]), (row[1], local[2], sharp[1])):
        if abs(rate) > 1e-9:
            reach = (1 + 1 / edge) / abs(rate)
            first, last = max(first, -offset / rate - reach), min(last, -offset / rate + reach)
    return first, last


@inline
def _cell(s: Any, at: int, levels: Any, level: float) -> Any:
    """Prepare to read a flipbook's cell, staying half a texel inside it, or else a whole image."""
    wide, high = 0.5 / s[SLOT.columns], 0.5 / s[SLOT.rows]
    x, y = (2 * s[at] + 1) * wide, (2 * s[at + 1] + 1) * high
    inset = 0.5 * (1 << math.ceil(level)) * (wide + high < 1)
    left, top = max(wide - inset / levels[0, 1], 0.0), max(high - inset / levels[0, 2], 0.0)
    part = (wide, x, x - left, x + left), (-high, y, y - top, y + top)
    return sampler(levels, max(s[SLOT.texture], 0.0), level, part)


@inline
def _layer(s: Any, index: int, levels: Any, sharp: Any) -> Any:
    at, image = SLOT.layer_0_scale_u + 4 * index, s[SLOT.layer_0_texture + index]
    wide, high = 0.5 * s[at], 0.5 * s[at + 1]
    rates = abs(wide) * levels[0, 1] / sharp[0], abs(high) * levels[0, 2] / sharp[1]
    part = (wide, wide + s[at + 2], 0.0, 1.0), (-high, 1 - high - s[at + 3], 0.0, 1.0)
    return image >= 0, sampler(
        levels, max(image, 0.0), mip_level(*rates) if image >= 0 else 0.0, part
    )


@inline
def _times(texel: f32x16, texels: Any, layer: Any, u: f32x16, v: f32x16) -> f32x16:
    return texel * sample(texels, layer[1], u, v, True) if layer[0] else texel


@inline
def _visible(depths: f32x16, depth: float, soft: float) -> f32x16:
    gap = depths - depth
    seen = saturate(gap * (1 / soft) if soft > 0 else (gap + 1e-4 * depth) * 1e30)
    return (red(seen) + green(seen) + blue(seen) + alpha(seen)) * 0.25


@inline
def _paint(plain: bool, s: Any, geometry: Any, box: Any, canvas: Any, images: Any) -> None:
    """`plain` is a constant, which compiles a leaner loop for whole sprites of one image."""
    (center_x, center_y, depth), local, sharp, detail, area, dim, level = geometry
    ((left, right), (top, bottom)), (pixels, width, depths) = box, canvas
    (clamped, tiled, levels, radii), source, soft = images, s[SLOT.texture], s[SLOT.soft]
    color = rgba(s[SLOT.red], s[SLOT.green], s[SLOT.blue], s[SLOT.alpha]) * dim
    has_image, is_whole = plain or source >= 0, plain or detail == 1
    multiplies, share = (
        not plain and s[SLOT.blend_mode] == _MULTIPLY,
        0.0 if plain else s[SLOT.frame_blend],
    )
    half_box, strength = 0.5 * math.sqrt(max(area, 1.0)) + 0.5, min(area, 1.0)
    cell, next_cell = (
        _cell(s, SLOT.column, levels, level),
        _cell(s, SLOT.next_column, levels, level),
    )
    first, second = _layer(s, 0, levels, sharp), _layer(s, 1, levels, sharp)
    third, fourth = _layer(s, 2, levels, sharp), _layer(s, 3, levels, sharp)
    gain, gains = (
        splat(s[SLOT.layer_gain]),
        rgba(s[SLOT.layer_gain], s[SLOT.layer_gain], s[SLOT.layer_gain], 1),
    )
    eaten, hardness = (
        s[SLOT.erosion_amount] * (1 + s[SLOT.erosion_softness]),
        1 / s[SLOT.erosion_softness],
    )
    lost = clamp(eaten - 0.5 / hardness, 0.0, 1.0)
    radius = 9.0 if source in (SQUARE, SPARK) else 1.0  # past this, nothing shows
    if has_image:
        radius = 9.0 if s[SLOT.columns] * s[SLOT.rows] > 1 else radii[int(source), math.ceil(level)]
    has_edge = not plain or radius > 1.0
    radius += 1 / min(sharp[0], sharp[1])

    for y in range(top, bottom):
        down, start, end = y + 0.5 - center_y, left, right
        row = local[1] * down, local[3] * down
        if is_whole and right - left > 16:
            low, high = _chord(row, local, sharp, radius)
            start, end = _span(center_x + (low + high) / 2, (high - low) / 2, left, right)
        offset = ramp((start & -4) - 3.5 - center_x)
        for at in range(y * width + (start & -4), y * width + end, 4):
            offset = offset + 4
            u, v = offset * local[0] + row[0], offset * local[2] + row[1]
            texel = sample(clamped, cell, u, v, False) if has_image else splat(1)
            if share > 0:
                texel = mix(texel, sample(clamped, next_cell, u, v, False), share)
            if has_edge:
                shape = shape_alpha(0.0 if plain else source, u, v, local, sharp)
                if not is_whole:
                    spot = saturate(half_box - absolute(offset)) * saturate(half_box - abs(down))
                    shape = mix(spot * strength, shape, detail)
                texel = texel * shape
            if not plain and first[0]:
                layers = _times(_times(gain, tiled, first, u, v), tiled, second, u, v)
                layers = _times(_times(layers, tiled, third, u, v), tiled, fourth, u, v)
                texel = texel * layers * gains / maximum(alpha(layers), 1)
            if eaten > 0:
                kept = saturate(alpha(texel) * hardness + (1 - eaten * hardness))
                texel = texel * (
                    kept if is_whole else mix(1 - lost * math.sqrt(lost), kept, detail)
                )
            if len(depths):
                texel = texel * _visible(load(depths, at), depth, soft)
            if multiplies:
                store(pixels, at, load(pixels, at) * (texel * color + (1 - alpha(texel * color))))
            else:
                blend_over(pixels, at, texel * color)


def draw_sprites(
    records: Any, slots: Any, s: Any, rows: Any, pixels: Any, width: int, depths: Any, images: Any
) -> None:
    """Each record holds the values of `s`, at `slots`, that are its own."""
    for index in range(len(records)):
        _read(records, index, slots, s)
        center = float(records[index, 0]), float(records[index, 1]), float(records[index, SLOT.z])
        half, source = float(records[index, SLOT.width]), s[SLOT.texture]
        ax, ay, bx, by = (
            s[SLOT.right_x] * half,
            -s[SLOT.right_y] * half,
            s[SLOT.up_x] * half,
            -s[SLOT.up_y] * half,
        )
        longest, mean = math.sqrt(max(ax * ax + ay * ay, bx * bx + by * by)), shape_mean(source)
        core, area = math.sqrt(min(mean / SOFT_MEAN, 1.0)), 4 * abs(ax * by - ay * bx) * mean
        if not area > 1e-12:
            continue
        detail, ((ax, ay, bx, by), widen) = (
            _detail(longest * core),
            _widened((ax, ay, bx, by), longest, core),
        )
        determinant, lengths = (
            ax * by - ay * bx,
            (math.sqrt(ax * ax + ay * ay), math.sqrt(bx * bx + by * by)),
        )
        local = by / determinant, -bx / determinant, -ay / determinant, ax / determinant
        sharp = abs(determinant) / lengths[1], abs(determinant) / lengths[0]

        reach = abs(ax) + abs(bx) + 1, abs(ay) + abs(by) + 1
        if source in (SOFT_DISC, GLOW):
            reach = math.sqrt(ax * ax + bx * bx), math.sqrt(ay * ay + by * by)
        if detail < 1:
            least = 0.5 * math.sqrt(max(area * widen, 1.0)) + 0.5
            reach = (max(reach[0], least), max(reach[1], least)) if detail else (least, least)
        box = _span(center[0], reach[0], 0, width), _span(center[1], reach[1], *rows)

        level = 0.0
        if source >= 0:
            across, down = images[2][0, 1] / s[SLOT.columns], images[2][0, 2] / s[SLOT.rows]
            coarsest = math.log2(max(across, down, 1.0))
            level = min(mip_level(0.5 * across / sharp[0], 0.5 * down / sharp[1]), coarsest)
            level = level if detail == 1 else coarsest + (level - coarsest) * detail
        geometry, canvas = (
            (center, local, sharp, detail, area * widen, 1 / widen, level),
            (pixels, width, depths),
        )
        if (
            detail == 1
            and source >= 0
            and s[SLOT.layer_0_texture] < 0
            and not (s[SLOT.blend_mode] == _MULTIPLY or s[SLOT.frame_blend])
        ):
            _paint(True, s, geometry, box, canvas, images)
        else:
            _paint(False, s, geometry, box, canvas, images)
