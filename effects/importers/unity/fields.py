"""Reads Unity's fields, in their old and their new layouts: numbers, curves and gradients."""

from typing import Any

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.importers.sampled_curves import JUMP, Curve, Key, Varying

_CONSTANT, _CURVE, _TWO_CURVES, _TWO_CONSTANTS = range(4)
_COLOR, _GRADIENT, _TWO_COLORS, _TWO_GRADIENTS, _RANDOM_COLOR = range(5)
_RANDOM_CHOICES = 12  # stand for all the colours of a gradient


class Fields(Struct, frozen=True):
    """A mapping. What it lacks has a default, since each version of Unity adds fields."""

    values: dict[str, Any]

    def __getitem__(self, key: str) -> "Fields":
        value = self.values.get(key)
        return Fields(value if isinstance(value, dict) else {})

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def items(self, key: str) -> list["Fields"]:
        value = self.values.get(key)
        entries = value if isinstance(value, list) else self[key].values.values()
        return [Fields(each) for each in entries if isinstance(each, dict)]

    def text(self, key: str) -> str:
        return value if isinstance(value := self.values.get(key), str) else ""

    def number(self, key: str, default: float = 0.0) -> float:
        """Some were plain numbers before they became mappings with a `value`."""
        text = self.text(key) or self[key].text("value")
        return min(max(float(text), -limits.NUMBER), limits.NUMBER) if text else default

    @property
    def is_enabled(self) -> bool:
        return bool(self.number("enabled"))

    @property
    def file_id(self) -> int:
        return int(self.text("fileID") or 0)

    def vector(self, key: str, default: tuple[float, ...]) -> Floats:
        return np.array([self[key].number(*each) for each in zip("xyzw", default, strict=False)])

    def color(self, key: str, default: float = 1.0) -> Floats:
        if packed := self[key].text("rgba"):
            return np.array([byte / 255 for byte in (int(packed) % 2**32).to_bytes(4, "little")])
        return np.array([self[key].number(channel, default) for channel in "rgba"])

    def _animation_curve(self, key: str) -> Curve:
        keys = []
        for each in self[key].items("m_Curve"):
            mode = int(each.number("weightedMode"))
            slopes = (float(each.text(f"{side}Slope") or 0) for side in ("in", "out"))
            weights = (
                min(max(each.number(f"{side}Weight"), 0), 1) if mode & bit else 1 / 3
                for side, bit in (("in", 1), ("out", 2))
            )
            keys.append(Key(each.number("time"), each.number("value"), *slopes, *weights))
        return Curve.bezier(keys) if keys else Curve.constant(1)

    def curve(self, key: str, default: float = 0.0) -> Varying:
        """Read a MinMaxCurve."""
        own = self[key]
        if "scalar" not in own:
            return Varying.of(self.number(key, default))
        scalar, mode = own.number("scalar"), own.number("minMaxState")
        if mode == _CONSTANT:
            return Varying.of(scalar)
        if mode == _TWO_CONSTANTS and "minScalar" in own:
            return Varying.of(own.number("minScalar"), scalar)
        low, high = (own._animation_curve(f"{end}Curve") * scalar for end in ("min", "max"))
        both = Varying(high if mode == _CURVE else low, high)
        return both.held_at(0) if mode == _TWO_CONSTANTS else both

    def _gradient(self, key: str) -> Curve:
        own, parts = self[key], []
        for kind, count, channels in (("c", "Color", slice(3)), ("a", "Alpha", slice(3, 4))):
            numbers = range(int(min(max(own.number(f"m_Num{count}Keys", 1), 1), 8)))
            times = np.array([own.number(f"{kind}time{n}") / 65535 for n in numbers])
            values = [own.color(f"key{n}")[channels] for n in numbers]
            is_fixed = own.number("m_Mode") == 1  # then a key's value holds up to its time
            times = np.append(-JUMP, times[:-1]) if is_fixed else times
            parts.append(Curve.through(times, values, holds=is_fixed))
        return parts[0].beside(parts[1])

    def gradient(self, key: str) -> tuple[str, list[Curve]]:
        """Read a MinMaxGradient, as a form (`between` or `choose`) and its colours."""
        own = self[key]
        mode = own.number("minMaxState")
        ends = ("min", "max") if mode in (_TWO_COLORS, _TWO_GRADIENTS) else ("max",)
        if mode in (_COLOR, _TWO_COLORS):
            return "between", [Curve.constant(own.color(f"{end}Color")) for end in ends]
        gradients = [own._gradient(f"{end}Gradient") for end in ends]
        if mode != _RANDOM_COLOR:
            return "between", gradients
        shares = (np.arange(_RANDOM_CHOICES) + 0.5) / _RANDOM_CHOICES
        return "choose", [Curve.constant(color) for color in gradients[0].at(shares)]
