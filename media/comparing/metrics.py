"""Image difference metrics, and the tolerances that decide pass or fail.

A mean error misses a lost spark, and an outlier count misses a faint tint. So there are two
metrics: the error in the worst small window, and the worst colour shift over a region.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fxreel.core.color import encode_srgb
from fxreel.core.images import Frame
from fxreel.errors import InputError, MissingExtra
from fxreel.media.comparing.details import detail_change
from fxreel.media.comparing.windows import Peak, peak_of, sums_across, sums_down, window_sums
from fxreel.media.pixels.alpha import premultiplied
from fxreel.media.pixels.palettes import quantized

Region = tuple[float, float, float, float]  # left, top, width, height: fractions of the frame

_NO_PEAK = Peak()
_CELL = 8  # pixels
_PALETTE_SLACK = 5  # times the limits: the most that a palette is forgiven
_DETAIL_SHARE = 0.25  # of the local limit
_BAND = 10 * _CELL  # rows


@dataclass(frozen=True)
class Tolerance:
    """In levels of 255. None is the default."""

    local: float | None = None
    bias: float | None = None
    exact: bool = False
    lossy: bool = False
    are_both_lossy: bool = False
    ignore: tuple[Region, ...] = ()
    palette: bytes = b""  # of a GIF that is compared

    def __post_init__(self) -> None:
        for option, value in (("--tolerance", self.local), ("--bias", self.bias)):
            if value and self.exact:
                raise InputError(f"--exact allows no difference; leave out --exact or {option}")
            if value is not None and not 0 <= value <= 255:
                raise InputError(f"{option} {value:g}: give 0 to 255, in levels of 255")

    @property
    def limits(self) -> tuple[float, float]:
        local, bias = (0.0, 0.0) if self.exact else (24.0, 8.0) if self.lossy else (2.0, 1.25)
        if self.local is not None:  # scale the bias limit in proportion
            local, bias = self.local, self.local if self.exact else bias * self.local / local
        return local, bias if self.bias is None else self.bias

    @property
    def detail_limit(self) -> float:
        return _DETAIL_SHARE * self.limits[0]

    @property
    def windows(self) -> tuple[int, int]:
        """The sides of the local window and of the region, in pixels."""
        return (_CELL, 4 * _CELL) if self.lossy else (3, 2 * _CELL)


@dataclass(frozen=True)
class FrameMetrics:
    passes: bool = True
    is_identical: bool = True
    largest: Peak = _NO_PEAK  # in one channel of one pixel
    local: Peak = _NO_PEAK
    bias: Peak = _NO_PEAK
    detail: Peak = _NO_PEAK  # of lossy files
    squared: float = 0.0  # the mean squared error
    ssim: float = 1.0


def as_8_bits(frame: Frame) -> Frame:
    if frame.dtype == np.uint16:
        frame = ((frame + np.uint32(128)) // 257).astype(np.uint8)
    if frame.dtype == np.uint8:
        return frame
    light = np.nan_to_num(frame.astype(np.float32)).clip(0, 1)
    color, coverage = encode_srgb(light[..., :3]), light[..., 3:]
    brightest = light[..., :3].max(axis=2, keepdims=True)  # the alpha is that of resolve.frag
    own = encode_srgb(np.minimum(brightest / np.maximum(coverage, 1e-6), 1))
    alpha = np.maximum(coverage, encode_srgb(brightest) / np.maximum(own, 1e-6)).clip(0, 1)
    levels: Frame = np.rint(255 * np.dstack([color / np.maximum(alpha, 1e-9), alpha]))
    return levels.astype(np.uint8)


def _is_opaque(frame: Frame) -> bool:
    return bool(frame.view("<u4").min() >> 24 == 255)


def alpha_weighted(frame: Frame) -> Frame:
    """Weight colour by alpha: the colour of a transparent pixel is not seen."""
    frame = as_8_bits(frame)
    return frame if _is_opaque(frame) else premultiplied(frame)


def ignored(shape: tuple[int, ...], regions: tuple[Region, ...]) -> list[tuple[slice, slice]]:
    def span(start: float, extent: float, pixels: int) -> slice:
        return slice(math.floor(start * pixels + 1e-9), math.ceil((start + extent) * pixels - 1e-9))

    return [(span(y, h, shape[0]), span(x, w, shape[1])) for x, y, w, h in regions]


def largest_channel(difference: Frame) -> Frame:
    pairs = (
        np.maximum(difference[..., 0], difference[..., 1]),
        np.maximum(difference[..., 2], difference[..., 3]),
    )
    result: Frame = np.maximum(*pairs)
    return result


def _in_bands(work: Callable[[Frame, Frame], list[Frame]], a: Frame, b: Frame) -> list[Frame]:
    """Return what `work` gives for whole frames. A band at a time stays in the CPU's cache."""
    bands = (work(a[top : top + _BAND], b[top : top + _BAND]) for top in range(0, len(a), _BAND))
    return [np.concatenate(parts) for parts in zip(*bands, strict=True)]


def _worst_shift(shifts: Frame, size: tuple[int, int], side: int) -> Peak:
    """Return the largest mean of signed errors in a window of cells, and the window's middle."""
    heights, widths = (np.diff(np.minimum(np.arange(0, n + _CELL, _CELL), n)) for n in size)
    areas = window_sums(np.outer(heights, widths), side // _CELL)
    peak = peak_of(largest_channel(abs(window_sums(shifts, side // _CELL))) / areas)
    x, y = (
        min(n * _CELL + side // 2, end - 1) for n, end in zip(peak.pixel, size[::-1], strict=True)
    )
    return Peak(peak.value, (x, y))


def ssim_of(first: Frame, second: Frame) -> float:
    """SSIM (Wang et al. 2004) of luma, in 8x8 box windows with a stride of 4."""
    from PIL import Image

    side = min(4, *first.shape[:2])

    def cells(*bands: Frame) -> list[Frame]:
        # These sums stay below 2^24, so they are exact.
        a, b = (np.asarray(Image.fromarray(band).convert("L")).astype(np.float32) for band in bands)
        return [sums_across(sums_down(v, side), side) for v in (a, b, np.square(a - b), a * b)]

    count = side * side * math.prod(min(n // side, 2) for n in first.shape[:2])
    x, y, difference, xy = (window_sums(v, 2) / count for v in _in_bands(cells, first, second))
    unbiased, mean_difference, means = count / max(count - 1, 1), np.square(x - y), 2 * x * y
    structure = (2 * xy - means) * unbiased + 7.65**2
    light = means + 2.55**2
    ssim = (
        light
        * structure
        / ((light + mean_difference) * (structure + (difference - mean_difference) * unbiased))
    )
    return float(ssim.mean(dtype=float))


def _differences(a: Frame, b: Frame) -> list[Frame]:
    """Return each pixel's largest error, each cell's sum of signed ones, and the sum of squares."""
    signed = np.subtract(a, b, dtype=np.int16)
    difference = abs(signed)
    squares = (difference * difference).view(np.uint16).sum(dtype=np.uint64)
    margins = (0, -len(a) % _CELL), (0, -a.shape[1] % _CELL), (0, 0)
    whole = np.pad(signed, margins) if margins[0][1] or margins[1][1] else signed
    shifts = sums_across(sums_down(whole, _CELL), _CELL)
    return [largest_channel(difference), shifts.astype(np.int32), np.array([squares])]


def measure_levels(a: Frame, b: Frame, tolerance: Tolerance, ssim: float) -> FrameMetrics:
    """Measure four channels of integers that are not identical, and at most 255 apart."""
    (errors, shifts, squares), size = _in_bands(_differences, a, b), (a.shape[0], a.shape[1])
    window, region_side = tolerance.windows
    bias, detail = _worst_shift(shifts, size, region_side), Peak()
    if tolerance.lossy:  # an encoder's noise cancels in a signed mean
        local = _worst_shift(shifts, size, window)
        detail = detail_change(a, b, tolerance.are_both_lossy) if a.dtype == np.uint8 else detail
    else:
        high, wide = (min(n, window) for n in size)
        # Drivers disagree on lone pixels at edges, so a window's worst pixel counts half.
        doubled = 2 * window_sums(errors, window) - window_sums(errors, window, np.maximum)
        local = peak_of(doubled, 1 / (2 * high * wide))
        local = Peak(local.value, (local.pixel[0] + wide // 2, local.pixel[1] + high // 2))

    has_alpha = a[..., 3].min() < 255 or b[..., 3].min() < 255
    squared = float(squares.sum()) / (errors.size * (3 + has_alpha))
    limits = tolerance.limits
    passes = not tolerance.exact and local.value <= limits[0] + 1e-9 and bias.value <= limits[1]
    passes = passes and detail.value <= tolerance.detail_limit
    return FrameMetrics(passes, False, peak_of(errors), local, bias, detail, squared, ssim)


def without_ignored(expected: Frame, actual: Frame, tolerance: Tolerance) -> Frame:
    """Return the actual frame, with the expected one's values in the ignored regions."""
    actual = actual.copy() if tolerance.ignore else actual
    for region in ignored(actual.shape, tolerance.ignore):
        actual[region] = expected[region]
    return actual


def measure(expected: Frame, actual: Frame, tolerance: Tolerance) -> FrameMetrics:
    """Measure two 8-bit frames of one size, with straight alpha."""
    actual = without_ignored(expected, actual, tolerance)
    if np.array_equal(expected.view(np.uint32), actual.view(np.uint32)):
        return FrameMetrics()
    a, b = (expected, actual) if tolerance.exact else map(alpha_weighted, (expected, actual))
    return measure_levels(a, b, tolerance, ssim_of(a, b))


def within_palette(
    metrics: FrameMetrics, expected: Frame, actual: Frame, tolerance: Tolerance
) -> FrameMetrics:
    """Forgive a GIF the colours that its palette lacks."""
    limits = *tolerance.limits, tolerance.detail_limit
    peaks = zip((metrics.local, metrics.bias, metrics.detail), limits, strict=True)
    is_far = any(peak.value > _PALETTE_SLACK * limit for peak, limit in peaks)
    if metrics.passes or is_far or not tolerance.palette:
        return metrics
    pair = [quantized(as_8_bits(frame), tolerance.palette) for frame in (expected, actual)]
    nearest = measure(pair[0], pair[1], tolerance)
    forgiven = replace(
        metrics, passes=True, local=nearest.local, bias=nearest.bias, detail=nearest.detail
    )
    return forgiven if nearest.passes else metrics


def flip(expected: Frame, actual: Frame) -> float:
    """Return FLIP (Andersson et al. 2020) of two frames over black: 0 is identical, 1 the worst."""
    try:
        import flip_evaluator
    except ImportError as error:
        raise MissingExtra("--flip", "flip", "flip-evaluator") from error
    pair = [alpha_weighted(frame)[..., :3] / np.float32(255) for frame in (expected, actual)]
    if np.array_equal(pair[0], pair[1]):
        return 0.0
    return float(flip_evaluator.evaluate(*pair, "LDR", applyMagma=False)[1])
