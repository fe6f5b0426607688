"""Jumps: where keys are discontinuous, as at a `step`, nothing travels between the two values."""

from collections.abc import Iterable

from fxreel.effects.values.curves import Curve
from fxreel.effects.values.forms import Keys
from fxreel.effects.values.sections import parts_of

MARGIN = 1e-7  # seconds: so far before and after a jump, the two sides are evaluated


class Jumps:
    def __init__(self, *values: object, inherited: Iterable["Jumps"] = ()) -> None:
        """`values` are keys, or sections that may hold some."""
        keys = [part for _, part in parts_of(values) if isinstance(part, Keys)]
        self._curves: list[Curve] = [each.curve for each in keys if each.curve.jumps]
        self._curves += [curve for jumps in inherited for curve in jumps._curves]

    def __bool__(self) -> bool:
        return bool(self._curves)

    def within(self, begin: float, end: float) -> list[float]:
        """Return those after `begin`, up to and including `end`, in order."""
        return sorted({time for curve in self._curves for time in curve.jumps_within(begin, end)})

    def unbroken(self, begin: float, end: float, time: float) -> tuple[float, float]:
        """Shift an interval to `time`'s side of any jump, keeping its length if possible."""
        if not self or not self.within(begin, end):
            return begin, end
        span = end - begin
        low = max((jump + MARGIN for jump in self.within(time - span, time)), default=time - span)
        high = min((jump - MARGIN for jump in self.within(time, time + span)), default=time + span)
        return low, max(min(low + span, high), low + MARGIN)
