"""Animated values. Any reading of a scene can be sampled over time, and written as keys."""

from bisect import bisect
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats
from fxreel.effects.assets.models import poses
from fxreel.effects.importers.godot.files.text_format import Call, Packed
from fxreel.effects.importers.sampled_curves import JUMP, Curve
from fxreel.effects.importers.translation import FRAME

HORIZON = 20.0  # seconds for which loops of different lengths are written out
NEAREST, LINEAR, CUBIC, LINEAR_ANGLE, CUBIC_ANGLE = range(5)
_MOST_SAMPLES = 480

Reading = TypeVar("Reading")


def _eased(x: float, curve: float) -> float:
    """Godot's `ease`."""
    if curve < 0:
        half = (2 * min(x, 1 - x)) ** -curve / 2
        return float(half if x < 0.5 else 1 - half)
    return float(x**curve if curve >= 1 else 1 - (1 - x) ** (1 / curve) if curve else 0)


def _components(value: Any) -> list[Any]:
    if isinstance(value, Packed):
        return [*value.numbers().astype(float).tolist()]
    return value.arguments if isinstance(value, Call) else [value]


def _cubic(times: list[float], points: list[Floats], time: float) -> Floats:
    """Barry and Goldman's pyramid: a Catmull-Rom spline through unevenly timed keys."""
    for span in (1, 2, 1):
        first = int(len(points) == 2)
        ends = [(times[first + n], times[first + n + span]) for n in range(len(points) - 1)]
        points = [
            points[n] + (points[n + 1] - points[n]) * ((time - a) / (b - a) if b > a else n)
            for n, (a, b) in enumerate(ends)
        ]
    return points[0]


class Track(Struct, eq=False, dict=True):
    """The keys of one property."""

    name: str
    timeline: "Timeline"
    times: list[float]
    values: list[Any]
    transitions: list[float]
    interpolation: int | None  # None is discrete: nothing is set before its first key
    length: float  # of its animation
    loop_mode: int = 0  # 1 repeats, and 2 goes back and forth
    pace: float = 1.0
    is_carried: bool = False  # its keys have been written, and not only its first value

    @property
    def period(self) -> float | None:
        return self.loop_mode * self.length / self.pace or None

    @cached_property
    def varies(self) -> bool:
        return self.interpolation is None or any(each != self.values[0] for each in self.values)

    @cached_property
    def _numbers(self) -> Floats | None:
        rows = [*map(_components, self.values)]
        are_numbers = all(type(each) is float for row in rows for each in row)
        if not (self.interpolation and are_numbers and len({*map(len, rows)}) == 1):
            return None
        numbers = np.array(rows)
        is_angle = self.interpolation in (LINEAR_ANGLE, CUBIC_ANGLE)
        return np.unwrap(numbers, axis=0) if is_angle else numbers

    def key_times(self, end: float) -> Floats:
        own: Floats = np.array(self.times) / self.pace
        if (period := self.period) is None:
            return own
        own = np.append(own, period - own) if self.loop_mode == 2 else own
        return np.ravel(np.arange(0, end + period, period)[:_MOST_SAMPLES, None] + own)

    def _key(self, index: int) -> tuple[float, int]:
        """Return the time and the index of a key, which in a loop may be another period's."""
        turns, own = divmod(index, len(self.times))
        if self.loop_mode != 1:
            turns, own = 0, min(max(index, 0), len(self.times) - 1)
        return self.times[own] + turns * self.length, own

    def now(self, rest: Any) -> Any:
        """Return its value at the timeline's time. `rest` is what the scene itself says."""
        self.timeline.touched[self] = None
        time = self.timeline.time * self.pace + JUMP / 100
        time = time % (self.loop_mode * self.length) if self.period else min(time, self.length)
        time = min(time, 2 * self.length - time)
        index = bisect(self.times, time) - 1
        if index < 0 and self.interpolation is None:
            return rest
        times, keys = zip(*(self._key(index + step) for step in (-1, 0, 1, 2)), strict=True)
        if self._numbers is None or times[2] <= times[1]:
            return self.values[keys[1]]
        share = _eased((time - times[1]) / (times[2] - times[1]), self.transitions[keys[1]])
        like, points = self.values[0], [*self._numbers[[*keys]]]
        if isinstance(like, Call) and like.name.startswith("Quat"):
            numbers = poses.slerp(poses.normalised(points[1]), poses.normalised(points[2]), share)
        elif self.interpolation in (CUBIC, CUBIC_ANGLE):
            numbers = _cubic([*times], points, times[1] + share * (times[2] - times[1]))
        else:
            numbers = points[1] + (points[2] - points[1]) * share
        if isinstance(like, Packed):
            return Packed(numbers)
        return Call(like.name, numbers.tolist()) if isinstance(like, Call) else float(numbers[0])


class Keys(Struct, frozen=True, eq=False):
    """Values over the effect's time."""

    times: Floats
    values: Floats  # (times, components)
    period: float | None = None

    def mapped(self, change: Callable[[Floats], Floats]) -> "Keys":
        return replace(self, values=change(self.values))

    def part(self, first: int, last: int) -> "Keys":
        return self.mapped(lambda values: values[:, first:last])

    @property
    def first(self) -> Floats:
        first: Floats = self.values[0]
        return first

    @property
    def varies(self) -> bool:
        return not Curve(self.times, self.values).is_constant

    def _thinned(self) -> Curve:
        kept = Curve(self.times, self.values - self.first).corners()
        return Curve(self.times[kept], self.values[kept])

    def written(self) -> Any:
        curve = self._thinned() if self.varies else Curve.constant(self.first)
        rows = (curve.values * (abs(curve.values) > 1e-6 * abs(curve.values).max()) + 0.0).tolist()
        items = [row if len(row) > 1 else row[0] for row in rows]
        if not self.varies:
            return items[0]
        keys = [[time, item] for time, item in zip(curve.times.tolist(), items, strict=True)]
        return {"keys": keys, "loop": True} if self.period else keys

    def expression(self) -> str:
        curve = self._thinned() if self.varies else Curve.constant(self.first)
        return curve.expression(f"mod(time, {self.period:.7g})" if self.period else "time")

    def spans(self) -> list[tuple[float, float]]:
        """Return from when to when a switch is on. The last may have no end."""
        is_on = np.concatenate([[False], self.values[:, 0] > 0.5, [False]])
        edges = np.append(self.times, self.period or np.inf)[np.flatnonzero(np.diff(is_on))]
        return [(float(on), float(off)) for on, off in edges.reshape(-1, 2)]


class Timeline:
    """The time at which a scene's animated properties are read."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self.time, self._note = 0.0, note
        self.touched: dict[Track, None] = {}

    def at(self, time: float, read: Callable[[], Reading]) -> Reading:
        self.time = time
        reading, self.time = read(), 0.0
        return reading

    def keyed(self, read: Callable[[], ArrayLike]) -> Keys:
        """Sample a reading at all times that matter to the tracks that it touches."""
        self.touched = {}
        first = np.array(read(), float).reshape(1, -1)
        if not (tracks := [track for track in self.touched if track.varies]):
            return Keys(np.zeros(1), first)
        periods = {track.period for track in tracks}
        period = tracks[0].period if len(periods) == 1 else None
        end = period or max(HORIZON if e.period else e.length / e.pace for e in tracks)
        keys = np.unique(np.concatenate([e.key_times(end) for e in tracks]))
        if len(keys) > _MOST_SAMPLES and any(not track.interpolation for track in tracks):
            self._note(f"only the first {_MOST_SAMPLES} keys of an animated value are exact")
        keys = keys[:_MOST_SAMPLES]
        times = [
            0.0,
            end,
            *keys,
            *keys - JUMP * max(end, 1),
            *[end - JUMP * max(end, 1)] * bool(period),
        ]
        if any(track.interpolation for track in tracks):
            times += [*np.arange(0, end, max(FRAME, end / _MOST_SAMPLES))]
        rows, sampled = [], np.unique(np.clip(times, 0, end).round(6))
        for self.time in sampled.tolist():
            rows.append(np.ravel(read()))
        self.time = 0.0
        for track in tracks:
            track.is_carried = True
        if not np.isfinite(values := np.array(rows, float)).all():
            raise ValueError("an animation holds a number that is not finite")
        return Keys(sampled, values, period)
