"""The counterparts of upsample.frag, bloom_prefilter.frag and, for 8 bits, resolve.frag."""

from typing import Any, NamedTuple

import numpy as np

from fxreel.headless_gl.cpu.kernels.simd import (
    alpha,
    blue,
    clamp,
    f32x16,
    floor,
    gather_corners,
    green,
    inline,
    load,
    maximum,
    minimum,
    mix,
    ramp,
    red,
    rgba,
    saturate,
    splat,
    sqrt,
    store,
    store_bytes,
)

# sRGB's curve as a polynomial in the fourth root of the light, good to a hundredth of a level.
_CURVE = (-0.0614502, 0.1628565, 1.2532897, -0.5754549, 0.2892082, -0.0684649)


class Grade(NamedTuple):
    linear: bool
    gain: float
    vignette: float
    filmic: bool
    dither: bool
    transparent: bool


def bloom_prefilter(
    pixels: Any, stride: int, size: Any, threshold: float, glow_size: Any, rows: Any, glow: Any
) -> None:
    """Average the picture onto these rows of `glow`, by exact areas."""
    across, down = size[0] / glow_size[0], size[1] / glow_size[1]
    sums = np.empty(4 * stride, np.float32)
    for row in range(*rows):
        top, bottom = row * down, min((row + 1) * down, size[1])
        sums[:] = 0
        for y in range(int(top), int(np.ceil(bottom))):
            weight = splat((min(y + 1, bottom) - max(y, top)) / (across * down))
            for x in range(0, stride, 4):
                store(sums, x, load(sums, x) + load(pixels, y * stride + x) * weight)
        for column in range(glow_size[0]):
            left, right, r, g, b = (
                column * across,
                min((column + 1) * across, size[0]),
                0.0,
                0.0,
                0.0,
            )
            for x in range(np.uint64(left), np.uint64(np.ceil(right))):
                share = min(x + 1.0, right) - max(x * 1.0, left)
                at = np.uint64(4) * x
                r, g, b = (
                    r + share * sums[at],
                    g + share * sums[at + np.uint64(1)],
                    b + share * sums[at + np.uint64(2)],
                )
            kept = max(max(r, g, b) - threshold, 0.0) / max(r, g, b, 1e-9)
            glow[row, column, 0], glow[row, column, 1], glow[row, column, 2] = (
                r * kept,
                g * kept,
                b * kept,
            )


@inline
def _to_srgb(light: f32x16) -> f32x16:
    root, curve = sqrt(sqrt(maximum(light, 0.0031308))), splat(_CURVE[5])
    for power in (4, 3, 2, 1, 0):
        curve = curve * root + _CURVE[power]
    return minimum(light * 12.92, curve)


@inline
def _filmic(light: f32x16) -> f32x16:
    x = light * (0.8 * 0.96) + (red(light) + green(light) + blue(light)) * (0.8 * 0.04 / 3)
    return x * (2.43 * x + 0.085) / (x * (2.43 * x + 0.59) + 0.14)


@inline
def _widen(glow: Any, glow_size: Any, row: int, width: int, upper: Any, lower: Any) -> None:
    """Stretch a row of the glow, and the one below it, to the frame's width."""
    columns = glow_size[0]
    for x in range(0, width, 4):
        place = minimum(maximum(ramp(x + 0.5) * (columns / width) - 0.5, 0), columns - 1)
        a, b, c, d = gather_corners(glow, row * (columns + 1), columns + 1, floor(place), 0)
        store(upper, x, mix(a, b, place - floor(place)))
        store(lower, x, mix(c, d, place - floor(place)))


def resolve(
    pixels: Any,
    stride: int,
    size: Any,
    grade: Grade,
    glow: Any,
    glow_size: Any,
    rows: Any,
    frame: Any,
) -> None:
    """`glow` has one more row and column than its size says, or none at all."""
    (width, height), (linear, gain, vignette, filmic, dither, transparent) = size, grade
    upper, lower, widened = np.empty(4 * stride, np.float32), np.empty(4 * stride, np.float32), -1
    grain = np.empty(4 * stride, np.float32)
    for x in range(4 * stride if dither else 0):
        grain[x] = ((x >> 2) * 3242174889 & 0xFFFFFFFF) / 2**32
    for y in range(*rows):
        place = clamp((y + 0.5) * glow_size[1] / height - 0.5, 0.0, glow_size[1] - 1.0)
        if len(glow) and int(place) != widened:
            widened = int(place)
            _widen(glow, glow_size, widened, width, upper, lower)
        down, phase = (2 * y + 1) / height - 1, (y * 2447445414 & 0xFFFFFFFF) / 2**32
        for x in range(0, stride, 4):
            scene = color = load(pixels, y * stride + x)
            if linear:
                light = minimum(scene, 1e6)
                if len(glow):
                    light = light + mix(load(upper, x), load(lower, x), place - widened)
                light = light * gain
                if vignette > 0:
                    across = ramp(x + 0.5) * (2 / width) - 1
                    out = (across * across + down * down) * 0.5
                    light = light * (1 - vignette * out * out * (3 - 2 * out))
                color = _to_srgb(minimum(_filmic(minimum(light, 1e6)) if filmic else light, 1))
            if dither:
                turns = load(grain, x) + phase
                color = color + (turns - floor(turns) - 0.5) * (0.96 / 255)
            levels = (
                saturate(rgba(color, color, color, scene if transparent else splat(1))) * 255 + 0.5
            )
            if transparent:
                levels = floor(levels)
                most = maximum(
                    maximum(red(levels), green(levels)), maximum(blue(levels), alpha(levels))
                )
                straight = levels * 255 / maximum(most, 1) + 0.5
                levels = rgba(straight, straight, straight, most)
            store_bytes(frame, y * stride + x, levels)


def upsample(layer: Any, layer_stride: int, rows: Any, pixels: Any, stride: int) -> None:
    """Lay a layer of half the size, with a border of one pixel, over these rows."""
    for y in range(*rows):
        row, down = divmod(0.5 * y + 0.75, 1.0)
        for x in range(0, stride, 4):
            place = minimum(ramp(x) * 0.5 + 0.75, layer_stride - 1.001)
            a, b, c, d = gather_corners(
                layer, int(row) * layer_stride, layer_stride, floor(place), 0
            )
            light = mix(mix(a, c, down), mix(b, d, down), place - floor(place))
            store(pixels, y * stride + x, load(pixels, y * stride + x) * (1 - alpha(light)) + light)
