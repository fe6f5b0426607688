"""Compares two streams of frames."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from fxreel.core.threads import cores
from fxreel.media.comparing.frame_diffs import FrameDiff, LayerPair, WorstFrames, severity
from fxreel.media.comparing.layer_metrics import Measured, as_pictures, measure_layers
from fxreel.media.comparing.metrics import Tolerance, flip
from fxreel.media.comparing.windows import Peak
from fxreel.media.reading.frames import FrameSource, decoded_pair
from fxreel.media.reading.pictures import COLOR, Picture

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
    identical: bool = False  # all that both hold is, bit for bit

    def failing(self, problem: str) -> "Comparison":
        message = problem if self.same else f"{problem}; {self.message}"
        return replace(self, same=False, identical=False, message=message)

    def remarking(self, remark: str) -> "Comparison":
        """Add a difference that fails nothing."""
        message = self.message.replace(" are identical", " are alike")
        return replace(self, identical=False, message=f"{message}; {remark}")

    @property
    def figures(self) -> str:
        """The metrics in one line, or "" if there is no error."""
        if not self.max_difference:
            return ""
        where = f"at {tuple(self.worst_pixel or ())} in frame {self.worst_frame}"
        parts = [f"PSNR {self.psnr:.1f} dB", f"SSIM {self.ssim:.4f}"]
        parts += [] if self.flip is None else [f"FLIP {self.flip:.4f}"]
        return ", ".join([*parts, f"largest error {self.max_difference} {where}"])


Finding = tuple[Comparison, list[FrameDiff]]  # with the pictures for a report


@dataclass(frozen=True)
class _Pair:
    worst: LayerPair
    layer: str
    problems: dict[str, str]  # by their subjects, each of which is reported once
    flip: float = 0.0


class _Accumulator:
    def __init__(self, tolerance: Tolerance) -> None:
        self._tolerance, self.frames, self._differing = tolerance, 0, 0
        self._peaks = dict.fromkeys(("largest", "local", "bias", "detail"), (Peak(), 0))
        self._is_identical = True
        self._layers: dict[str, None] = {}  # those that differ
        self._remark = ""
        self._squared = self._ssim = self._flip = 0.0
        self._errors: list[tuple[int, float, float]] = []
        self._run = 1  # frames per point of `errors`

    def add(self, number: int, layer: str, measured: Measured, flip_error: float) -> None:
        metrics = measured.metrics
        self._is_identical &= metrics.is_identical
        if not metrics.passes:
            self._layers[layer] = None
            if not self._remark or metrics.local.value > self._peaks["local"][0].value:
                self._remark = measured.remark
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
        layers = ", ".join(name or "the colour" for name in self._layers)
        where = f" in {layers}" if self._layers.keys() - {COLOR} else ""
        yield f"{self._differing} of {self.frames} frames differ{where}"
        yield from filter(None, [self._remark])
        if tolerance.exact:
            amount = f"up to {largest.value:g} at {largest.pixel} in frame {number}"
            yield f"by {amount if largest.value else 'less than one level of 255'}"
            return
        if (detail := self._peaks["detail"])[0].value > tolerance.detail_limit:
            where = f"in frame {detail[1]}, near {detail[0].pixel}"
            yield f"{where}, small details have another colour or are gone"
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
        if not largest.value:
            closeness = (
                "are identical" if self._is_identical else "are alike (none shows a difference)"
            )
        subject = "the frames" if self.frames == 1 else f"all {self.frames} frames"
        message = "; ".join(problems) or f"{subject} {closeness}"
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
            identical=self._is_identical and not problems,
        )


def _mismatches(expected: Picture, actual: Picture, number: int) -> dict[str, str]:
    found = {
        trait: f"{trait} differ: {value} and {actual.traits[trait]}"
        for trait, value in expected.traits.items()
        if actual.traits.get(trait, value) != value
    }
    if expected.size != actual.size:
        found["sizes"] = f"sizes differ at frame {number}: {expected.size} and {actual.size}"
    for side, own, other in (("expected", expected, actual), ("actual", actual, expected)):
        if extra := [name or "colour" for name in own.layers if name not in other.layers]:
            found[side] = f"only the {side} frame {number} has the layers {', '.join(extra)}"
    return found


def _measure_pair(
    first: FrameSource, second: FrameSource, tolerance: Tolerance, with_flip: bool
) -> _Pair:
    number, (expected, actual) = first[0], decoded_pair(first[1], second[1])
    problems, pairs = _mismatches(expected, actual, number), {}
    for name, layer in expected.layers.items():
        if (other := actual.layers.get(name)) is None:
            continue
        if layer.values.shape[:2] == other.values.shape[:2]:
            pairs[name] = LayerPair(number, layer, other, measure_layers(layer, other, tolerance))
        else:
            problems.setdefault("sizes", f"the sizes of {name} differ at frame {number}")
    if not pairs:
        own, other = (next(iter(each.layers.values())) for each in (expected, actual))
        return _Pair(LayerPair(number, own, other, None), COLOR, problems)
    worst = max(pairs, key=lambda name: severity(pairs[name].measured, tolerance))
    shown = pairs.get(COLOR, pairs[worst])
    flip_error = flip(*as_pictures(shown.expected, shown.actual)) if with_flip else 0.0
    return _Pair(pairs[worst], worst, problems, flip_error)


def compare_frames(
    expected: Iterable[FrameSource],
    actual: Iterable[FrameSource],
    tolerance: Tolerance,
    with_flip: bool = False,
    with_diffs: bool = False,
) -> Finding:
    """Compare frames in order. If they differ, also return report images of the worst pairs."""
    totals, worst_frames, counts = _Accumulator(tolerance), WorstFrames(tolerance), [0, 0]
    problems: dict[str, str] = {}
    waiting: deque[Future[_Pair]] = deque()

    def collect() -> None:
        pair = waiting.popleft().result()
        is_news = bool(pair.problems.keys() - problems.keys())
        problems.update(pair.problems | problems)
        if (measured := pair.worst.measured) is not None:
            totals.add(pair.worst.number, pair.layer, measured, pair.flip)
        if with_diffs and (measured is not None or is_news):
            worst_frames.add(pair.worst)

    with ThreadPoolExecutor(count := min(cores(), 8)) as threads:
        for first, second in zip_longest(expected, actual):
            counts = [counts[0] + (first is not None), counts[1] + (second is not None)]
            if first is not None and second is not None:
                waiting.append(threads.submit(_measure_pair, first, second, tolerance, with_flip))
            if len(waiting) > count:
                collect()
        while waiting:
            collect()
    if counts[0] != counts[1]:
        problems["counts"] = f"frame counts differ: {counts[0]} and {counts[1]}"
    verdict = totals.verdict([*problems.values()], with_flip)
    return verdict, [] if verdict.same else worst_frames.diffs()
