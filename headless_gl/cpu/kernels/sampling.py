"""The twin of shapes.glsl and images.glsl."""

import math
from typing import Any

from fxreel.headless_gl.cpu.kernels.simd import (
    absolute,
    clamp,
    f32x16,
    floor,
    gather_corners,
    inline,
    maximum,
    minimum,
    mix,
    saturate,
    sqrt,
)
from fxreel.headless_gl.draw_list.textures import SHAPES

SOFT_DISC, DISC, SQUARE, GLOW, RING, SPARK = (
    SHAPES[name] for name in ("soft_disc", "disc", "square", "glow", "ring", "spark")
)
SOFT_MEAN = 0.2617994


@inline
def bump(squared: f32x16) -> f32x16:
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
def shape_alpha(source: float, u: f32x16, v: f32x16, local: Any, sharp: Any) -> f32x16:
    """`local` turns pixels into u and v; `sharp` is how many pixels make one of each."""
    if source >= SQUARE:
        return saturate((1 - absolute(u)) * sharp[0] + 0.5) * saturate(
            (1 - absolute(v)) * sharp[1] + 0.5
        )
    squared = u * u + v * v
    if source == SOFT_DISC:
        return bump(squared)
    if source == GLOW:
        return bump(squared) / (1 + 12 * squared)
    if source == SPARK:
        head, tail = maximum(v - 0.6, 0) * 2.5, saturate((v + 1) * 0.625)
        along = bump(head * head) * tail * tail * (3 - 2 * tail)
        return along * bump(u * u / (0.3 + 0.7 * along))
    u, v = u + 1e-6, v + 1e-6
    across, down = u * local[0] + v * local[2], u * local[1] + v * local[3]
    rate = sqrt((across * across + down * down) / (u * u + v * v))
    if source == DISC:
        return saturate((1 - sqrt(squared)) / rate + 0.5)
    width = maximum(rate, 0.15)
    off = (sqrt(squared) - 0.85) / width
    return bump(off * off) * 0.15 / width


@inline
def mip_level(across: float, down: float) -> float:
    return math.log2(max(min(across, down), 0.5 * max(across, down), 1.0))


@inline
def _window(levels: Any, image: float, level: int, part: Any) -> Any:
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    start += int(image) * (width + 1) * (height + 1)
    return start, width + 1, _axis(width, *part[0]), _axis(height, *part[1])


@inline
def _axis(texels: int, gain: float, shift: float, low: float, high: float) -> Any:
    low, high = (
        clamp(low * texels - 0.5, 0.0, texels - 1.0),
        clamp(high * texels - 0.5, 0.0, texels - 1.0),
    )
    return gain * texels, shift * texels - 0.5, low, high, float(texels)


@inline
def sampler(levels: Any, image: float, level: float, part: Any) -> Any:
    """Prepare to read a part of an image. For each axis, `part` gives the gain and the shift from
    the sprite's -1..1 to the image's 0..1, and the least and the most that is read."""
    level = clamp(level, 0.0, len(levels) - 1.0)
    finer, coarser = int(level), min(int(level) + 1, len(levels) - 1)
    return _window(levels, image, finer, part), _window(levels, image, coarser, part), level - finer


@inline
def _place(at: f32x16, axis: Any, tiled: bool) -> tuple[f32x16, f32x16]:
    """Return a texel and the way to the next. Even a NaN gives one that exists."""
    gain, shift, low, high, texels = axis
    if tiled:
        turns = at * (gain / texels) + shift / texels
        place = minimum((turns - floor(turns)) * texels, texels * 0.999999)
    else:
        place = minimum(maximum(at * gain + shift, low), high)
    return floor(place), place - floor(place)


@inline
def _bilinear(texels: Any, window: Any, u: f32x16, v: f32x16, tiled: bool) -> f32x16:
    (column, across), (row, down) = _place(u, window[2], tiled), _place(v, window[3], tiled)
    a, b, c, d = gather_corners(texels, window[0], window[1], column, row)
    return mix(mix(a, b, across), mix(c, d, across), down)


@inline
def sample(texels: Any, prepared: Any, u: f32x16, v: f32x16, tiled: bool) -> f32x16:
    texel, share = _bilinear(texels, prepared[0], u, v, tiled), prepared[2]
    return mix(texel, _bilinear(texels, prepared[1], u, v, tiled), share) if share > 0 else texel
