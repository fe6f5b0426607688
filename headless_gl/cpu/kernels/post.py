"""The counterparts of bloom_prefilter.frag and, for 8 bits, resolve.frag."""

import math
from typing import Any, NamedTuple

import numpy as np

from fxreel.headless_gl.cpu.kernels.camera import srgb_to_linear
from fxreel.headless_gl.cpu.kernels.memory import (
    alpha,
    blue,
    green,
    load,
    load_repeated,
    red,
    rgba,
    run_pixels,
    store,
    store_bytes,
)
from fxreel.headless_gl.cpu.kernels.simd import (
    clamp,
    floor,
    fract,
    maximum,
    minimum,
    mix,
    polynomial,
    saturate,
    sqrt,
    vec,
    where,
)
from fxreel.headless_gl.cpu.kernels.tracing import f32x16, inline, vectorized


class Grade(NamedTuple):
    is_linear: bool  # the scene is, or is decoded
    decodes: bool
    gain: float
    vignette: float
    filmic: bool
    dither: bool
    transparent: bool


def bloom_prefilter(
    pixels: Any, size: Any, decodes: bool, threshold: float, glow_size: Any, rows: Any, glow: Any
) -> None:
    across, down, stride = size[0] / glow_size[0], size[1] / glow_size[1], pixels.shape[1]
    sums = np.empty(4 * stride, np.float32)
    for row in range(rows[0], min(rows[1], glow_size[1])):
        top, bottom = row * down, min((row + 1) * down, size[1])
        sums[:] = 0
        for y in range(int(top), math.ceil(bottom)):
            weight = vec((min(y + 1, bottom) - max(y, top)) / (across * down))
            for x in range(0, stride, 4):
                light = load(pixels, y * stride + x)
                store(
                    sums, x, load(sums, x) + (srgb_to_linear(light) if decodes else light) * weight
                )
        for first in range(0, glow_size[0], 4):
            run = vec(0.0)
            for column in range(first, min(first + 4, glow_size[0])):
                left, right, light = column * across, min((column + 1) * across, size[0]), vec(0.0)
                for x in range(int(left), math.ceil(right)):
                    light += load_repeated(sums, x) * (min(x + 1.0, right) - max(x * 1.0, left))
                run = where(run_pixels(first) == column, light, run)
            peak = maximum(maximum(red(run), green(run)), blue(run))
            run *= maximum(peak - threshold, 0) / maximum(peak, 1e-9)
            store(glow, row * glow.shape[1] + first, rgba(run, run, run, 0.0))


@vectorized
def _to_srgb(light: f32x16) -> f32x16:
    """A polynomial in the fourth root, good to a hundredth of a level."""
    root = sqrt(sqrt(maximum(light, 0.0031308)))
    curve = polynomial(root, -0.0614502, 0.1628565, 1.2532897, -0.5754549, 0.2892082, -0.0684649)
    return minimum(light * 12.92, curve)


@vectorized
def _filmic(light: f32x16) -> f32x16:
    x = light * (0.8 * 0.96) + (red(light) + green(light) + blue(light)) * (0.8 * 0.04 / 3)
    return x * (2.43 * x + 0.085) / (x * (2.43 * x + 0.59) + 0.14)


@inline
def _stretch(glow: Any, glow_width: int, row: int, width: int, out: Any) -> None:
    """Stretch a row of the glow to the frame's width."""
    for first in range(0, width, 4):
        run = vec(0.0)
        for x in range(first, first + 4):
            at = clamp((x + 0.5) * (glow_width / width) - 0.5, 0.0, glow_width - 1.0)
            left = row * glow.shape[1] + int(at)
            pair = load_repeated(glow, left), load_repeated(glow, left + (at > int(at)))
            run = where(run_pixels(first) == x, mix(pair[0], pair[1], at - int(at)), run)
        store(out, first, run)


def resolve(
    pixels: Any, size: Any, grade: Grade, glow: Any, glow_size: Any, rows: Any, frame: Any
) -> None:
    (width, height), stride = size, pixels.shape[1]
    upper, lower, stretched = np.empty(4 * stride, np.float32), np.empty(4 * stride, np.float32), -2
    phases = np.empty(4 * stride, np.float32)
    for x in range(stride if grade.dither else 0):
        phases[4 * x : 4 * x + 4] = (x * 3242174889 & 0xFFFFFFFF) / 2**32
    for y in range(rows[0], rows[1]):
        at = clamp((y + 0.5) * glow_size[1] / height - 0.5, 0.0, glow_size[1] - 1.0)
        if len(glow) and int(at) != stretched:
            upper, lower = lower, upper
            if int(at) != stretched + 1:
                _stretch(glow, glow_size[0], int(at), width, upper)
            stretched = int(at)
            _stretch(glow, glow_size[0], min(stretched + 1, glow_size[1] - 1), width, lower)
        down, phase = (2 * y + 1) / height - 1, (y * 2447445414 & 0xFFFFFFFF) / 2**32
        for x in range(0, stride, 4):
            scene = color = load(pixels, y * stride + x)
            if grade.is_linear:
                light = minimum(scene, 1e6)
                if grade.decodes:
                    light = srgb_to_linear(light)
                if len(glow):
                    light += mix(load(upper, x), load(lower, x), at - stretched)
                light *= grade.gain
                if grade.vignette > 0:
                    across = run_pixels(x + 0.5) * (2 / width) - 1
                    out = (across * across + down * down) * 0.5
                    light *= 1 - grade.vignette * out * out * (3 - 2 * out)
                color = _to_srgb(
                    minimum(_filmic(minimum(light, 1e6)) if grade.filmic else light, 1)
                )
            if grade.dither:
                color += (fract(load(phases, x) + phase) - 0.5) * (0.96 / 255)
            levels = (
                saturate(rgba(color, color, color, scene if grade.transparent else vec(1.0))) * 255
                + 0.5
            )
            if grade.transparent:
                levels = floor(levels)
                most = maximum(
                    maximum(red(levels), green(levels)), maximum(blue(levels), alpha(levels))
                )
                straight = levels * 255 / maximum(most, 1) + 0.5
                levels = rgba(straight, straight, straight, most)
            store_bytes(frame, y * stride + x, levels)
