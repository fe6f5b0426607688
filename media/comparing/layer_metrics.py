"""Measures two layers as what they hold: colour, light without bound, or data."""

import dataclasses
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from fxreel.core.color import decode_srgb, encode_srgb
from fxreel.core.images import Frame
from fxreel.media.comparing.metrics import (
    FrameMetrics,
    Tolerance,
    alpha_weighted,
    as_8_bits,
    measure_levels,
    ssim_of,
    within_palette,
    without_ignored,
)
from fxreel.media.pixels.alpha import full_scale, opaque
from fxreel.media.reading.pictures import Layer

_LEVELS_PER_E_FOLD = 255 * 1.055 / 2.4  # sRGB's slope at white: two levels are 1.8% of the light
_FAR_AWAY = 60_000  # renderers mark "nothing here" with the largest half float, or with more
_LEAST_RANGE = 0.01  # of the largest value, so that a flat layer's rounding is no difference
_NOISE = 1e-4  # no range is smaller


class Measured(NamedTuple):
    metrics: FrameMetrics
    errors: Frame | None = None  # in levels, if the pictures do not show them
    remark: str = ""  # on what the levels mean, or on what has none


def _are_identical(a: Layer, b: Layer) -> bool:
    first, second = sorted((a.values, b.values), key=lambda values: values.itemsize)
    if a.kind != b.kind and (
        "data" in (a.kind, b.kind) or (first[..., 3] < full_scale(first)).any()
    ):
        return False
    if first.dtype == second.dtype:
        return first is second or first.tobytes() == second.tobytes()
    if second.dtype.kind == "f":
        light = first / np.float32(full_scale(first))
        light[..., :3] = decode_srgb(light[..., :3])
        return np.array_equal(light, second)
    return np.array_equal(first * np.uint16(257), second)


def _as_seen(layer: Layer) -> Frame:
    """Return 8-bit colour as it shows over black, and alpha."""
    is_weighted = layer.kind == "premultiplied" and layer.values.dtype.kind != "f"
    return as_8_bits(layer.values) if is_weighted else alpha_weighted(layer.values)


def _for_report(layer: Layer) -> Frame:
    """Added light has no alpha, so it is shown over black."""
    frame = as_8_bits(layer.values)
    return (
        opaque(frame) if layer.kind == "premultiplied" and layer.values.dtype.kind != "f" else frame
    )


def _light_levels(layer: Layer, other: Layer) -> Frame:
    """sRGB's levels, continued below 0 by symmetry and above 255 by a logarithm."""
    if layer.values.dtype.kind != "f":
        return _as_seen(layer).astype(np.float32)
    values = np.nan_to_num(layer.values, posinf=0, neginf=0)
    light = abs(values[..., :3])
    levels = 255 * encode_srgb(np.minimum(light, 1)) + _LEVELS_PER_E_FOLD * np.log(light.clip(1))
    # A straight image gives added light an alpha, where this has none.
    alpha = as_8_bits(values)[..., 3] if other.kind == "straight" else 255 * values[..., 3]
    return np.dstack([np.copysign(levels, values[..., :3]), alpha])


def _range_of(a: Layer, b: Layer) -> tuple[float, float]:
    """Return the least value, and the range that 255 levels stand for."""
    drawn = []
    for layer in (a, b):
        values = layer.values[layer.values.any(axis=2) if layer.empty is None else ~layer.empty]
        drawn.append(values[np.isfinite(values)].astype(float))
    values = np.concatenate(drawn)
    values = near if (near := values[abs(values) < _FAR_AWAY]).size else values
    low, high = (values.min(), values.max()) if values.size else (0.0, 0.0)
    least = _LEAST_RANGE * max(-low, high), a.least_range, b.least_range, _NOISE
    return float(low), float(max(high - low, *least))


def _near(mask: Frame) -> Frame:
    padded = np.pad(mask, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    near: Frame = rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]
    return near


def _scaled(a: Layer, b: Layer) -> tuple[list[Frame], float]:
    """Return both layers in levels of their range, and what one level is."""
    low, extent = _range_of(a, b)
    numbers = (np.nan_to_num(each.values, posinf=0, neginf=0).astype(float) for each in (a, b))
    return [(values - low) * (255 / extent) for values in numbers], extent / 255


def _data_pictures(a: Layer, b: Layer) -> list[Frame]:
    pictures = []
    for levels in _scaled(a, b)[0]:
        frame, count = np.full((*levels.shape[:2], 4), 255, np.uint8), levels.shape[2]
        frame[..., : 2 if count == 2 else 3] = levels[..., :3].clip(0, 255)
        pictures.append(frame)
    return pictures


def _data_differences(a: Layer, b: Layer) -> tuple[Frame, str]:
    (first, second), level = _scaled(a, b)
    difference, count = np.zeros((*first.shape[:2], 4)), min(first.shape[2], second.shape[2])
    difference[..., :count] = first[..., :count] - second[..., :count]
    if a.values.dtype == np.uint32:  # such as identifiers, of which none is near another
        difference[..., 0] = 255 * (a.values[..., :count] != b.values[..., :count]).any(axis=2)
    if a.empty is not None and b.empty is not None:
        # Where a sprite fades to nothing, drivers disagree by a pixel on where its values end.
        is_rim = _near(a.empty & b.empty) & _near(~a.empty & ~b.empty)
        difference[(a.empty != b.empty) & is_rim] = 0
    if a.weight is not None and b.weight is not None:
        difference *= np.maximum(a.weight, b.weight)[..., None]
        difference[..., 3] = 255 * (a.weight - b.weight)
    return difference, f"a level of this data is {level:.3g}"


def _unlike_non_numbers(a: Frame, b: Frame) -> Frame:
    """Return the pixels in which one has a NaN or an infinity that the other has not."""
    count = min(a.shape[2], b.shape[2])
    a, b = a[..., :count], b[..., :count]
    with np.errstate(invalid="ignore"):
        unlike = ~(np.isfinite(a) & np.isfinite(b)) & (a != b) & ~(np.isnan(a) & np.isnan(b))
    pixels: Frame = unlike.any(axis=2)
    return pixels


def _unbounded(a: Layer, b: Layer, tolerance: Tolerance) -> Measured:
    if "data" in (a.kind, b.kind):
        difference, remark = _data_differences(a, b)
    else:
        difference = _light_levels(a, b) - _light_levels(b, a)
        peaks = [
            np.nan_to_num(e.values, posinf=0)[..., :3].max() / full_scale(e.values) for e in (a, b)
        ]
        remark = f"their light reaches {peaks[0]:.3g} and {peaks[1]:.3g}" if max(peaks) > 1 else ""
    levels = np.rint(difference.clip(-255, 255)).astype(np.int16)
    if (unlike := _unlike_non_numbers(a.values, b.values)).any():
        row, column = np.argwhere(unlike)[0]
        levels[unlike], remark = 255, f"only one has NaN or infinity at ({column}, {row})"
    metrics = measure_levels(levels, np.zeros_like(levels), tolerance, ssim_of(*as_pictures(a, b)))
    passes = metrics.passes and not unlike.any()
    return Measured(dataclasses.replace(metrics, passes=passes), abs(levels).max(axis=2), remark)


def as_pictures(a: Layer, b: Layer) -> list[Frame]:
    """Return both as a report shows them. Data shares one scale."""
    if "data" in (a.kind, b.kind):
        return _data_pictures(a, b)
    return [_for_report(a), _for_report(b)]


def _settled(layer: Layer, other: Layer) -> Layer:
    """A file that does not say what its alpha means takes the other's word for it."""
    is_telling = not other.is_guessed or other.kind == "premultiplied"
    is_comparable = other.kind != "data" and other.values.dtype.kind != "f"
    follows = layer.is_guessed and is_telling and is_comparable
    return replace(layer, kind=other.kind) if follows else layer


def measure_layers(a: Layer, b: Layer, tolerance: Tolerance) -> Measured:
    """Measure two layers of one size."""
    a, b = _settled(a, b), _settled(b, a)
    if tolerance.ignore:  # only `check` has such regions, and both of its frames have 8 bits
        b = replace(b, values=without_ignored(a.values, b.values, tolerance))
    is_bounded = all(e.kind != "data" and e.values.dtype.kind != "f" for e in (a, b))
    if _are_identical(a, b):
        return Measured(FrameMetrics())
    if not is_bounded:
        return _unbounded(a, b, tolerance)
    pair = [as_8_bits(each.values) if tolerance.exact else _as_seen(each) for each in (a, b)]
    metrics = measure_levels(pair[0], pair[1], tolerance, ssim_of(*pair))
    metrics = within_palette(metrics, a.values, b.values, tolerance)
    if a.kind == b.kind == "straight":
        return Measured(metrics)
    errors = abs(np.subtract(*pair, dtype=np.int16)).max(axis=2)
    return Measured(metrics, errors)
