"""The counterpart of shapes.glsl and textures.glsl."""

import math
from typing import Any

from fxreel.core.simd.functions import (
    absolute,
    dot,
    floor,
    fract,
    lane_max,
    lane_min,
    limit,
    log2,
    maximum,
    minimum,
    saturate,
    smoothstep,
    sqrt,
    vec,
)
from fxreel.core.simd.tracing import f32x16, inline, vec2, vec4, vectorized
from fxreel.effects.assets.models.model import MIRROR, REPEAT
from fxreel.headless_gl.cpu.kernels.texels import LEVEL, level_at, read_level
from fxreel.headless_gl.draw_list.textures.ramps import RAMP_TEXELS
from fxreel.headless_gl.draw_list.textures.shapes import SHAPES

SOFT_DISC, DISC, SQUARE, GLOW, RING, SPARK = (
    SHAPES[name] for name in ("soft_disc", "disc", "square", "glow", "ring", "spark")
)
SOFT_MEAN = 0.2617994
# One tap stands for a pixel's four samples if that errs by less than this fraction of a texel.
_TAP_ERROR = 0.02


@vectorized
def quartic_falloff(squared: f32x16) -> f32x16:
    inside = maximum(1 - squared, 0)
    return inside * inside


@inline
def shape_mean(source: float) -> float:
    if source in (SOFT_DISC, DISC):
        return SOFT_MEAN if source == SOFT_DISC else 0.7853982
    if source in (GLOW, RING):
        return 0.09339 if source == GLOW else 0.21363
    return 0.24352 if source == SPARK else 1.0


@inline
def shape_alpha(source: float, at: vec2, rate: f32x16) -> f32x16:
    """`rate` is how far `at` moves from one pixel to the next across the shape's edge."""
    if source >= SQUARE:
        return vec(1.0)
    squared = dot(at, at)
    if source == SOFT_DISC:
        return quartic_falloff(squared)
    if source == GLOW:
        return quartic_falloff(squared) / (1 + 12 * squared)
    if source == SPARK:
        head = maximum(at.y - 0.6, 0) * 2.5
        along = quartic_falloff(head * head) * smoothstep((at.y + 1) * 0.625)
        return along * quartic_falloff(at.x * at.x / (0.3 + 0.7 * along))
    if source == DISC:
        return saturate((1 - sqrt(squared)) / rate + 0.5)
    narrowness = 1 / maximum(rate, 0.15)
    off = (sqrt(squared) - 0.85) * narrowness
    return quartic_falloff(off * off) * 0.15 * narrowness


@vectorized
def mip_level(texels: vec2) -> f32x16:
    narrow, wide = minimum(texels.x, texels.y), maximum(texels.x, texels.y)
    return log2(maximum(maximum(narrow, wide * 0.5), 1))


@inline
def _taps(spread: Any, error: float) -> int:
    return 1 if spread is None or error < _TAP_ERROR else 4


@vectorized
def _tap_offset(spread: vec4, across: f32x16, down: f32x16) -> vec2:
    return spread.xy * across + spread.zw * down


@inline
def _wrapped(at: f32x16, mode: float, texels: float) -> f32x16:
    if mode == MIRROR:
        at = 1 - absolute(1 - 2 * fract(0.5 * at))
    return limit(at, 0.5 / texels, 1 - 0.5 / texels) if mode != REPEAT else at


@inline
def sample_tiled(levels: Any, source: float, uv: vec2, rate: vec2, spread: Any, wrap: Any) -> vec4:
    """Read an image or a procedural shape. `uv` has v up, and moves by `rate` between samples.

    With `spread`, return the mean at uv +- spread.xy +- spread.zw. `wrap` is None, or an image's
    modes along u and v.
    """
    reach, texel = 0.0, vec(0.0, 0.0, 0.0, 0.0)
    if source == SQUARE:
        return texel + 1
    if source < 0:
        if spread is not None:
            reach = lane_max(maximum(rate.x, rate.y))
        taps, shape = _taps(spread, reach * (2 if source == SOFT_DISC else 20)), vec(0.0)
        for tap in range(taps):
            at = uv
            if spread is not None and taps > 1:
                at = uv + _tap_offset(spread, tap % 2 * 2 - 1, tap // 2 * 2 - 1)
            shape += shape_alpha(source, fract(at) * 2 - 1, 2 * maximum(rate.x, rate.y))
        return texel + shape * (1 / taps)

    image = int(source)
    texels = rate * vec(levels[image, 0, LEVEL.width], levels[image, 0, LEVEL.height])
    lod = minimum(mip_level(texels), levels[image, 0, LEVEL.last])
    if spread is not None:
        reach = 0.7 * lane_max(maximum(texels.x, texels.y))
    for level in range(int(lane_min(lod)), math.ceil(lane_max(lod)) + 1):
        sampler = level_at(levels, image, level, 0.0, 0.0)
        offset = reach / (1 << level)  # of a sample from its pixel's centre, in texels
        taps = _taps(
            spread, 0.5 * levels[image, level, LEVEL.curvature] * offset * max(offset, 1.0)
        )
        weight = saturate(1 - absolute(lod - level)) * (1 / taps)
        for tap in range(taps):
            at = uv
            if spread is not None and taps > 1:
                at = uv + _tap_offset(spread, tap % 2 * 2 - 1, tap // 2 * 2 - 1)
            if wrap is not None:
                columns, rows = (
                    levels[image, level, LEVEL.width],
                    levels[image, level, LEVEL.height],
                )
                at = vec(_wrapped(at.x, wrap[0], columns), _wrapped(at.y, wrap[1], rows))
            texel += read_level(sampler, vec(at.x, 1 - at.y), True) * weight
    return texel


@inline
def ramp_color(
    levels: Any, ramp: float, brightness: f32x16, width: f32x16, is_smooth: bool
) -> vec4:
    level, middle = (
        level_at(levels, int(ramp), 0, 0.0, 0.0),
        saturate(brightness) * (RAMP_TEXELS - 1) + 0.5,
    )
    reach = vec(0.5)
    if is_smooth:
        room = minimum(middle, RAMP_TEXELS - middle)
        reach = maximum(minimum(0.5 * RAMP_TEXELS * minimum(width, 0.1), room), 0.5)
    else:
        middle = floor(middle) + 0.5
    total = vec(0.0, 0.0, 0.0, 0.0)
    for side in range(-1, 2, 2):
        total += (
            read_level(
                level, vec((middle + reach * side + 0.5) * (1 / (RAMP_TEXELS + 1)), 0.5), False
            )
            * side
        )
    return maximum(total, 0) * (0.5 / reach)
