"""libGDX's scaled value: low + (high - low) * scaling(t), with low and high each from a range."""

import math
from typing import Any

import numpy as np
from msgspec import Struct

from fxreel.effects.importers.libgdx.text_format import Section
from fxreel.effects.importers.translation import range_or_constant

Span = tuple[float, float]


def span_of(section: Section, end: str = "low") -> Span:
    if not section.is_active:
        return 0.0, 0.0
    low, high = sorted(section.number(f"{end}{side}") for side in ("Min", "Max"))
    return low, high


def timeline_of(section: Section, count: int) -> list[float]:
    times = section.numbers("timeline")
    if len(times) != count or times != sorted(times):
        message = f'"{section.name}": the timeline must rise, with a time for each value'
        raise section.document.fatal(section.line, message)
    return [min(max(time, 0.0), 1.0) for time in times]


def _is_animated(written: Any) -> bool:
    return isinstance(written, list) or (isinstance(written, dict) and "from" in written)


class Scaled(Struct, frozen=True):
    low: Span = (0.0, 0.0)
    high: Span = (0.0, 0.0)
    is_relative: bool = False  # then `high` is added to `low`
    times: tuple[float, ...] = (0.0,)
    scaling: tuple[float, ...] = (1.0,)

    @classmethod
    def of(cls, section: Section) -> "Scaled":
        if not section.is_active:
            return cls()
        scaling = section.numbers("scaling")
        if not 0 <= min(scaling) <= max(scaling) <= 1:
            section.document.warn((), f'"{section.name}": scaling outside 0..1 is clamped')
        times, is_relative = timeline_of(section, len(scaling)), bool(section.number("relative", 0))
        spans = span_of(section), span_of(section, "high")
        return cls(*spans, is_relative, tuple(times), tuple(np.clip(scaling, 0, 1).tolist()))

    def extreme(self, side: int) -> list[float]:
        """Return the least (0) or the greatest (1) value at each of its times."""
        low, high = self.low[side], self.high[side]
        return [
            low + (high if self.is_relative else high - low) * factor for factor in self.scaling
        ]

    @property
    def is_random(self) -> bool:
        return self.extreme(0) != self.extreme(1)

    def over_life(self, most: float = math.inf) -> Any:
        """Convert exactly to a constant, a range, keys or a tween over the lifetime."""
        low_counts = self.low[0] != self.low[1] and (self.is_relative or self.scaling[0] < 1)
        high_counts = self.high[0] != self.high[1] and self.scaling[0] > 0
        if len({*self.scaling}) == 1 and not (low_counts and high_counts):
            return range_or_constant(self.extreme(0)[0], self.extreme(1)[0])
        if not self.is_random and min(self.extreme(0)) >= 0 and max(self.extreme(0)) <= most:
            return [list(key) for key in zip(self.times, self.extreme(0), strict=True)]
        tween = {
            "from": range_or_constant(*self.low),
            "by" if self.is_relative else "to": range_or_constant(*self.high),
        }
        along = [list(key) for key in zip(self.times, self.scaling, strict=True)]
        return tween if along == [[0, 0], [1, 1]] else tween | {"along": along}

    def random_keyed_or_over_life(self) -> Any:
        """As `over_life`, for a field where bare keys would run over the effect's time."""
        value = self.over_life()
        return {"over_life": value} if _is_animated(value) else value


class Cycle(Struct, frozen=True):
    """An emitter waits, runs and, if it is continuous, begins again. In seconds."""

    delay: float
    duration: float
    repeats: bool

    def keys(self, times: tuple[float, ...], values: list[Any], idle: Any = None) -> Any:
        """Return keys over one run. `idle` is the value during the delay, if that matters."""
        pauses = idle is not None and self.repeats and self.delay > 0
        if not pauses and all(value == values[0] for value in values):
            return values[0]
        keys = [
            [self.delay + time * self.duration, value]
            for time, value in zip(times, values, strict=True)
        ]
        if not self.repeats:
            return keys
        waiting = (
            [[0, idle], [self.delay, idle], [self.delay, values[0]]] if pauses else [[0, values[0]]]
        )
        return {"keys": [*waiting, *keys, [self.delay + self.duration, values[-1]]], "loop": True}

    def random_between(self, value: Scaled, scale: float, least: float, idle: Any = None) -> Any:
        """Return a value over the run that lies, at random, between its least and its greatest."""
        low, high = (
            self.keys(value.times, [max(each * scale, least) for each in value.extreme(side)], idle)
            for side in (0, 1)
        )
        if isinstance(low, float) and isinstance(high, float):
            return range_or_constant(low, high)
        return low if low == high else {"between": [low, high]}


def clamped(value: Scaled, most: float) -> Any:
    """A tween clamps its own ends; a constant or a range must be within bounds as it is written."""
    if _is_animated(written := value.over_life(most)):
        return written
    return range_or_constant(*(min(max(value.extreme(side)[0], 0.0), most) for side in (0, 1)))


def paired(x: Scaled, y: Scaled) -> dict[str, Any]:
    times = sorted({*x.times, *y.times})
    factors = zip(
        *(np.interp(times, each.times, each.scaling).tolist() for each in (x, y)), strict=True
    )
    both = x.is_relative and y.is_relative
    highs = [
        np.add(e.high, e.low).tolist() if e.is_relative and not both else e.high for e in (x, y)
    ]
    return {
        "from": range_or_constant(*map(list, zip(x.low, y.low, strict=True))),
        "by" if both else "to": range_or_constant(*map(list, zip(*highs, strict=True))),
        "along": [[time, list(factor)] for time, factor in zip(times, factors, strict=True)],
    }
