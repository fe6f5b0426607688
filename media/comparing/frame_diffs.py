"""The images of a report: the worst pairs of frames, with their heat maps."""

import heapq
import math
from itertools import count
from typing import NamedTuple, TypedDict

import numpy as np

from fxreel.core import heat_maps
from fxreel.core.images import Frame
from fxreel.media.comparing.layer_metrics import Measured, as_pictures
from fxreel.media.comparing.metrics import (
    Tolerance,
    alpha_weighted,
    as_8_bits,
    ignored,
    largest_channel,
)
from fxreel.media.pixels.png import data_uri, encode_png
from fxreel.media.reading.pictures import Layer

PIXEL_BUDGET = 6_000_000  # the budget for the frames that are kept, which are 3 to 24


class FrameDiff(TypedDict):
    frame: int
    passes: bool
    is_worst: bool
    mark: tuple[float, float] | None  # the worst pixel, in fractions of the frame
    expected: str  # data URIs
    actual: str
    heat: str


class LayerPair(NamedTuple):
    """The layer in which two frames differ most."""

    number: int
    expected: Layer
    actual: Layer
    measured: Measured | None  # None if they cannot be measured against each other


def heat_map(expected: Frame, actual: Frame, errors: Frame | None, tolerance: Tolerance) -> Frame:
    a, b = map(as_8_bits if tolerance.exact else alpha_weighted, (expected, actual))
    errors = largest_channel(np.maximum(a, b) - np.minimum(a, b)) if errors is None else errors
    image: Frame = np.where(errors[..., None] > 0, heat_maps.heat_map(errors), a[..., 1:2] // 5)
    for region in ignored(a.shape, tolerance.ignore):
        image[region] = 20, 60, 40, 255
    return image


def severity(measured: Measured | None, tolerance: Tolerance) -> float:
    """Return a number that is larger for a worse difference."""
    if measured is None:
        return math.inf
    metrics = measured.metrics
    peaks = zip((metrics.local, metrics.bias), tolerance.limits, strict=True)
    worst = max(peak.value / (limit or 1) for peak, limit in peaks)
    return worst + 1000 * (not metrics.passes) + (not metrics.is_identical)


class WorstFrames:
    def __init__(self, tolerance: Tolerance) -> None:
        self._tolerance, self._arrivals = tolerance, count()
        self._kept: list[tuple[float, int, LayerPair]] = []

    def add(self, pair: LayerPair) -> None:
        entry = severity(pair.measured, self._tolerance), -next(self._arrivals), pair
        heapq.heappush(self._kept, entry)
        pixels = math.prod(pair.expected.values.shape[:2])
        if len(self._kept) > min(max(PIXEL_BUDGET // pixels, 3), 24):
            heapq.heappop(self._kept)

    def diffs(self) -> list[FrameDiff]:
        def uri(frame: Frame, with_alpha: bool = True) -> str:
            return data_uri(encode_png(frame, with_alpha), "png")

        found, worst = [], max(self._kept, default=None)
        for entry in sorted(self._kept, key=lambda entry: -entry[1]):
            number, first, second, measured = entry[2]
            (expected, actual), mark, heat = as_pictures(first, second), None, ""
            metrics = None if measured is None else measured.metrics
            if measured is not None and metrics is not None:
                heat = uri(heat_map(expected, actual, measured.errors, self._tolerance), False)
                (x, y), (height, width) = metrics.local.pixel, expected.shape[:2]
                mark = None if metrics.passes else ((x + 0.5) / width, (y + 0.5) / height)
            found.append(
                FrameDiff(
                    frame=number,
                    passes=metrics is not None and metrics.passes,
                    is_worst=entry is worst,
                    mark=mark,
                    expected=uri(expected),
                    actual=uri(actual),
                    heat=heat,
                )
            )
        return found
