"""Compares two streams of frames."""

import math
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from fxreel.core.images import Frame
from fxreel.media.frame_diffs import FrameDiff, WorstFrames
from fxreel.media.metrics import (
    FrameMetrics,
    Peak,
    Tolerance,
    flip,
    measure_within_palette,
)
from fxreel.media.readers import FrameSource, decoded_pair

MAX_POINTS = 1000  # in `errors`


@dataclass(frozen=True)
class Comparison:
    """The verdict on two sets of frames. Errors are in levels of 255."""

    same: bool
    message: str
    tolerance: float
    bias_tolerance: float
    lossy: bool  # it was judged as lossy video
    frames: int  # how many pairs were compared
    differing_frames: int
    local_error: float  # in the worst small window
    bias: float  # the worst shift of colour over a region
    max_difference: int  # the largest in any channel
    worst_frame: int | None  # the one that has it, if it is not 0
    worst_pixel: tuple[int, int] | None  # its column and row
    psnr: float | None  # decibels; None if there is no error
    ssim: float
    flip: float | None
    # Frame, local error and bias. In a long clip, each is the worst of a run of frames.
    errors: list[tuple[int, float, float]] = field(repr=False)
    report: list[str] = field(default_factory=list)  # the files that were written

    def failing(self, problem: str) -> "Comparison":
        message = problem if self.same else f"{problem}; {self.message}"
        return replace(self, same=False, message=message)

    @property
    def figures(self) -> str:
        """The metrics in one line, or "" if there is no error."""
        if not self.max_difference:
            return ""
        where = f"at {tuple(self.worst_pixel or ())} in frame {self.worst_frame}"
        parts = [f"PSNR {self.psnr:.1f} dB", f"SSIM {self.ssim:.4f}"]
        parts += [] if self.flip is None else [f"FLIP {self.flip:.4f}"]
        return ", ".join([*parts, f"largest error {self.max_difference} {where}"])


@dataclass(frozen=True)
class _Pair:
    number: int
    expected: Frame
    actual: Frame
    metrics: FrameMetrics | None  # None if their sizes differ
    flip: float


class _Accumulator:
    def __init__(self, tolerance: Tolerance) -> None:
        self._tolerance, self.frames, self._differing = tolerance, 0, 0
        self._peaks = dict.fromkeys(("largest", "local", "bias"), (Peak(), 0))
        self._squared = self._ssim = self._flip = 0.0
        self._errors: list[tuple[int, float, float]] = []
        self._run = 1  # frames per point of `errors`

    def add(self, number: int, metrics: FrameMetrics, flip_error: float) -> None:
        for name, (peak, _) in self._peaks.items():
            if getattr(metrics, name).value > peak.value:
                self._peaks[name] = getattr(metrics, name), number
        self._errors.append((number, round(metrics.local.value, 3), round(metrics.bias.value, 3)))
        if self.frames % self._run:
            self._errors[-2:] = [self._merged(*self._errors[-2:])]
        elif len(self._errors) > MAX_POINTS:
            *even, last = self._errors
            self._errors = [*map(self._merged, even[::2], even[1::2]), last]
            self._run *= 2
        self.frames, self._differing = self.frames + 1, self._differing + (not metrics.passes)
        self._squared += metrics.squared
        self._ssim += metrics.ssim
        self._flip += flip_error

    @staticmethod
    def _merged(
        a: tuple[int, float, float], b: tuple[int, float, float]
    ) -> tuple[int, float, float]:
        return a[0], max(a[1], b[1]), max(a[2], b[2])

    def _failures(self) -> Iterator[str]:
        tolerance, (largest, number) = self._tolerance, self._peaks["largest"]
        yield f"{self._differing} of {self.frames} frames differ"
        if tolerance.exact:
            amount = f"up to {largest.value:g} at {largest.pixel} in frame {number}"
            yield f"by {amount if largest.value else 'less than one level of 255'}"
            return
        kinds = ("local", "are off by"), ("bias", "shift by")
        for (name, verb), limit, side in zip(
            kinds, tolerance.limits, tolerance.windows, strict=True
        ):
            peak, number = self._peaks[name]
            if peak.value > limit:
                where = f"in frame {number}, {side}x{side} pixels at {peak.pixel}"
                yield f"{where} {verb} {peak.value:.1f} ({limit:.3g} is allowed)"

    def verdict(self, problems: list[str], with_flip: bool) -> Comparison:
        count, (largest, number) = max(self.frames, 1), self._peaks["largest"]
        problems = [*problems, *(self._failures() if self._differing else ())]
        closeness = f"are alike (no pixel is off by more than {largest.value:g})"
        subject = "the frames" if self.frames == 1 else f"all {self.frames} frames"
        message = "; ".join(problems) or (
            f"{subject} {closeness if largest.value else 'are identical'}"
        )
        if self._tolerance.ignore:
            message += ", outside the ignored regions"
        return Comparison(
            not problems,
            message
            + ("; judged as lossy, with a wider tolerance" if self._tolerance.lossy else ""),
            *self._tolerance.limits,
            self._tolerance.lossy,
            self.frames,
            self._differing,
            round(self._peaks["local"][0].value, 3),
            round(self._peaks["bias"][0].value, 3),
            int(largest.value),
            number if largest.value else None,
            largest.pixel if largest.value else None,
            round(10 * math.log10(255**2 * count / self._squared), 3) if self._squared else None,
            round(self._ssim / count, 6),
            round(self._flip / count, 6) if with_flip else None,
            self._errors,
        )


def _measure_pair(
    first: FrameSource, second: FrameSource, tolerance: Tolerance, with_flip: bool
) -> _Pair:
    number, (expected, actual) = first[0], decoded_pair(first[1], second[1])
    if expected.shape != actual.shape:
        return _Pair(number, expected, actual, None, 0.0)
    flip_error = flip(expected, actual) if with_flip else 0.0
    return _Pair(
        number, expected, actual, measure_within_palette(expected, actual, tolerance), flip_error
    )


def compare_frames(
    expected: Iterable[FrameSource],
    actual: Iterable[FrameSource],
    tolerance: Tolerance,
    with_flip: bool = False,
    with_diffs: bool = False,
) -> tuple[Comparison, list[FrameDiff]]:
    """Compare frames in order. If they differ, also return report images of the worst pairs."""
    totals, worst_frames, counts = _Accumulator(tolerance), WorstFrames(tolerance), [0, 0]
    problems: list[str] = []
    waiting: deque[Future[_Pair]] = deque()

    def collect() -> None:
        pair = waiting.popleft().result()
        if pair.metrics is not None:
            totals.add(pair.number, pair.metrics, pair.flip)
        elif problems:
            return
        else:
            sizes = (f"{f.shape[1]}x{f.shape[0]}" for f in (pair.expected, pair.actual))
            problems.append(f"sizes differ at frame {pair.number}: {' and '.join(sizes)}")
        if with_diffs:
            worst_frames.add(pair.number, pair.expected, pair.actual, pair.metrics)

    with ThreadPoolExecutor(count := min(os.cpu_count() or 1, 8)) as threads:
        for first, second in zip_longest(expected, actual):
            counts = [counts[0] + (first is not None), counts[1] + (second is not None)]
            if first is not None and second is not None:
                waiting.append(threads.submit(_measure_pair, first, second, tolerance, with_flip))
            if len(waiting) > count:
                collect()
        while waiting:
            collect()
    if counts[0] != counts[1]:
        problems.append(f"frame counts differ: {counts[0]} and {counts[1]}")
    verdict = totals.verdict(problems, with_flip)
    return verdict, [] if verdict.same else worst_frames.diffs()
