"""The counterpart of resolve.frag, for 8 bits. Sixteen pixels of a row are taken as one block."""

from typing import Any, NamedTuple

import numpy as np

from fxreel.core.simd.functions import (
    any_lane,
    clamp,
    floor,
    fract,
    limit,
    maximum,
    minimum,
    mix,
    polynomial,
    saturate,
    sqrt,
    total,
    vec,
    where,
)
from fxreel.core.simd.memory import (
    address_of,
    bilinear,
    line_pixels,
    load_block,
    load_bytes,
    load_floats,
    store_bytes,
    store_floats,
    transposed_lanes,
)
from fxreel.core.simd.tracing import f32x16, inline, unaliased, vec3, vectorized
from fxreel.headless_gl.cpu.kernels.camera import srgb_to_linear

_SRGB_CURVE: tuple[float, ...] = (-0.0449706, 1.6663061, -2.9755808, 9.9845007, -23.6533717)
_SRGB_CURVE += (36.0592603, -33.5199926, 17.2280562, -3.744243)
_LINEAR_CURVE = 0.0008883, 0.0339889, 0.5030865, 0.7516782, -0.5026031, 0.2892869, -0.0763704
_UNTOUCHED = 5e-5  # less light than this changes no level of the footage


class Grade(NamedTuple):
    is_linear: bool  # the scene is, or is decoded
    decodes: bool
    gain: float
    vignette: float
    filmic: bool
    dither: bool
    transparent: bool
    coverage_alpha: bool


@vectorized
def _to_srgb(light: vec3) -> vec3:
    """A polynomial in the square root, good to a twentieth of a level."""
    curve = polynomial(sqrt(maximum(light, 0.0031308)), *_SRGB_CURVE)
    return minimum(light * 12.92, curve)


@vectorized
def _filmic(light: vec3) -> vec3:
    x = light * (0.8 * 0.96) + total(light) * (0.8 * 0.04 / 3)
    return x * (2.43 * x + 0.085) / (x * (2.43 * x + 0.59) + 0.14)


@inline
def _tone_mapped(grade: Grade, light: vec3) -> vec3:
    return minimum(_filmic(minimum(light, 1e6)) if grade.filmic else light, 1)


@inline
def _encoded(grade: Grade, light: vec3) -> vec3:
    return _to_srgb(_tone_mapped(grade, light))


@vectorized
def _from_srgb(color: vec3) -> vec3:
    """From 0 to 1, a polynomial that is good to a thirtieth of a level."""
    return maximum(
        where(color < 0.04045, color * (1 / 12.92), polynomial(color, *_LINEAR_CURVE)), 0
    )


@inline
def _over_plate(grade: Grade, effect: vec3, alpha: f32x16, plate: vec3) -> vec3:
    return effect + plate * (
        1 - (maximum(effect, alpha) if grade.filmic else vec(alpha, alpha, alpha))
    )


@vectorized
def _brightest(color: vec3) -> f32x16:
    return maximum(maximum(color.r, color.g), color.b)


@inline
def _stretch(glow: Any, glow_size: Any, row: int, width: int, out: Any) -> None:
    """Stretch a row of the glow to the frame's width, as planes of 16 pixels."""
    for x in range(0, width, 16):
        across = limit(line_pixels(x + 0.5) * (glow_size[0] / width) - 0.5, 0, glow_size[0] - 1)
        light = bilinear(address_of(glow), glow.shape[1], vec(across, row))
        for channel, plane in enumerate((light.r, light.g, light.b)):
            store_floats(out, 3 * x + 16 * channel, plane)


@inline
def _planes(row: Any, x: int) -> vec3:
    return vec(load_floats(row, 3 * x), load_floats(row, 3 * x + 16), load_floats(row, 3 * x + 32))


@unaliased
def _resolve_row(
    pixels: Any,
    size: Any,
    grade: Grade,
    upper: Any,
    lower: Any,
    weight: float,
    phases: Any,
    y: int,
    footage: Any,
    frame: Any,
) -> None:
    (width, height), stride = size, pixels.shape[1]
    down, phase = (2 * y + 1) / height - 1, (y * 2447445414 & 0xFFFFFFFF) / 2**32
    for x in range(0, width, 16):
        scene = load_block(pixels, y * stride + x, 4)
        color, alpha, dithered = scene.rgb, saturate(scene.a), vec(1.0)
        light = color
        if grade.is_linear:
            light = minimum(color, 1e6)
            if grade.decodes:
                light = srgb_to_linear(light)
            if len(upper):
                light += mix(_planes(upper, x), _planes(lower, x), weight)
            across = line_pixels(x + 0.5) * (2 / width) - 1
            out = (across * across + down * down) * 0.5
            light *= grade.gain * (1 - grade.vignette * out * out * (3 - 2 * out))
        if footage is not None:
            plate = load_bytes(footage, y * footage.shape[1] + x)
            if not any_lane(_brightest(light) + alpha > _UNTOUCHED):
                store_bytes(frame, y * frame.shape[1] + x, plate)
                continue
            behind = transposed_lanes(plate.rgb) * (1 / 255)
            is_linear = grade.is_linear and not grade.decodes
            if grade.is_linear:
                color = _tone_mapped(grade, light) if is_linear else _encoded(grade, light)
            dithered = minimum(4096 * (_brightest(color) + alpha), 1)
            color = _over_plate(grade, color, alpha, _from_srgb(behind) if is_linear else behind)
            if is_linear:
                color = _to_srgb(minimum(color, 1))
        elif grade.is_linear:
            color = _encoded(grade, light)
            if grade.transparent and not (grade.decodes or grade.coverage_alpha):
                own = _brightest(_encoded(grade, light * (1 / maximum(alpha, 1e-6))))
                alpha = saturate(maximum(alpha, _brightest(color) / maximum(own, 1e-6)))
        if grade.dither:
            color += (fract(load_floats(phases, x) + phase) - 0.5) * (0.96 / 255) * dithered
        levels = vec(saturate(color) * 255 + 0.5, 255.0)
        if grade.coverage_alpha:
            levels = vec(levels.rgb, alpha * 255 + 0.5)
        elif grade.transparent:
            whole = floor(vec(levels.rgb, alpha * 255 + 0.5))
            most = maximum(maximum(whole.r, whole.g), maximum(whole.b, whole.a))
            levels = vec(whole.rgb * 255 / maximum(most, 1) + 0.5, most)
        store_bytes(frame, y * frame.shape[1] + x, transposed_lanes(levels))


def resolve(
    pixels: Any,
    size: Any,
    grade: Grade,
    glow: Any,
    glow_size: Any,
    rows: Any,
    footage: Any,
    frame: Any,
) -> None:
    """The rows of the frame and of any footage are padded to 16 pixels."""
    room, stretched = 3 * frame.shape[1] * (len(glow) > 0), -2
    upper, lower, phases = (
        np.empty(room, np.float32),
        np.empty(room, np.float32),
        np.empty(frame.shape[1], np.float32),
    )
    for index in range(len(phases) * grade.dither):
        x = (index & -16) + (index >> 2 & 3) + 4 * (index & 3)
        phases[index] = (x * 3242174889 & 0xFFFFFFFF) / 2**32
    for y in range(rows[0], rows[1]):
        at = clamp((y + 0.5) * glow_size[1] / size[1] - 0.5, 0.0, glow_size[1] - 1.0)
        for row in range(max(int(at), stretched + 1), int(at) + 2 if room else 0):
            upper, lower, stretched = lower, upper, row
            _stretch(glow, glow_size, min(row, glow_size[1] - 1), size[0], lower)
        _resolve_row(pixels, size, grade, upper, lower, at - int(at), phases, y, footage, frame)
