"""Edits of a curve or a gradient, which keep it in the notation that it was written in."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats
from fxreel.editor import fields
from fxreel.effects.values.curves import Curve


class Keys(Struct, frozen=True):
    """Each edit returns the new value for the file."""

    kind: fields.Curve
    written: Any

    @property
    def entries(self) -> list[list[Any]]:
        keys: list[list[Any]] = self.setting("keys", self.written)
        return keys

    def setting(self, name: str, default: Any) -> Any:
        return self.written.get(name, default) if isinstance(self.written, dict) else default

    def time(self, index: int) -> float:
        return float(self.entries[index][0])

    def components(self, index: int) -> list[float]:
        item, value = self.kind.item, self.entries[index][1]
        return [value] if isinstance(item, fields.Number) else item.spread(value)

    def ease(self, index: int) -> Any:
        ease = (*self.entries[index][2:], self.setting("ease", "linear"))[0]
        return ease.lower() if isinstance(ease, str) else ease

    def at(self, times: ArrayLike) -> Floats:
        """Return (components, n), as the simulation reads it."""
        keys = [(self.time(i), self.components(i), self.ease(i)) for i in range(len(self.entries))]
        return Curve(keys, self.setting("loop", False) is True).at(times)

    def _with(self, entries: list[list[Any]]) -> Any:
        return self.written | {"keys": entries} if isinstance(self.written, dict) else entries

    def _with_entry(self, index: int, entry: list[Any]) -> Any:
        return self._with([*self.entries[:index], entry, *self.entries[index + 1 :]])

    def value_of(self, components: list[float], like: Any) -> Any:
        """Return numbers as a key's value, within its limits and in the notation of `like`."""
        if isinstance(item := self.kind.item, fields.Color):
            return item.written(components, like)
        if isinstance(item, fields.Number):
            return item.clamped(components[0])
        numbers = [*map(item.item.clamped, components)]
        return numbers if isinstance(like, list) or len({*numbers}) > 1 else numbers[0]

    def moved(self, index: int, time: float | None = None, value: Any = None) -> Any:
        """A key cannot pass its neighbours."""
        entry, last = list(self.entries[index]), len(self.entries) - 1
        if time is not None:
            time = max(time, self.time(index - 1)) if index else time
            entry[0] = min(time, self.time(index + 1)) if index < last else time
        entry[1] = entry[1] if value is None else value
        return self._with_entry(index, entry)

    def added(self, time: float, components: list[float] | None = None) -> tuple[Any, int]:
        """Return the new key's index too. By default the key lies on the curve."""
        index = sum(entry[0] <= time for entry in self.entries)
        before = self.entries[max(index - 1, 0)]
        numbers = components or [float(f"{n:.4g}") for n in np.ravel(self.at(time))]
        entry = [time, self.value_of(numbers, before[1]), *before[2:]]
        return self._with([*self.entries[:index], entry, *self.entries[index:]]), index

    def without(self, index: int) -> Any:
        """The last key stays."""
        return self._with([*self.entries[:index], *self.entries[index + 1 :]] or self.entries)

    def eased(self, index: int, ease: Any) -> Any:
        own = [] if ease == self.setting("ease", "linear") else [ease]
        return self._with_entry(index, [*self.entries[index][:2], *own])

    def looping(self, loops: bool) -> Any:
        settings = self.written if isinstance(self.written, dict) else {"keys": self.written}
        return {key: v for key, v in (settings | {"loop": loops}).items() if v is not False}
