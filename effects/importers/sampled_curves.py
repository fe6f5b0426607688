"""Engines' curves and gradients as polylines over 0..1, which can be combined and then written
as few keys."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats
from fxreel.effects.importers.translation import range_or_constant

JUMP = 1e-5  # the time that a step takes
_SAMPLES = 32  # between two keys
_TOLERANCE = 0.002  # of the largest value
_MOST_KEYS = 256


def vector_text(row: Floats) -> str:
    """Return a vector, or one number, as an expression has it."""
    listed = ", ".join(f"{each:.6g}" for each in row)
    return f"vec{len(row)}({listed})" if len(row) > 1 else listed


class Key(NamedTuple):
    """Of a cubic Bezier curve. The weights are its handles' lengths, in segments."""

    time: float
    value: float
    in_slope: float = 0.0
    out_slope: float = 0.0
    in_weight: float = 1 / 3
    out_weight: float = 1 / 3


class Curve(Struct, frozen=True, eq=False):
    times: Floats
    values: Floats  # (times, components)

    @classmethod
    def constant(cls, value: ArrayLike) -> "Curve":
        return cls(np.zeros(1), np.array(value, float).reshape(1, -1))

    @classmethod
    def through(cls, times: ArrayLike, values: ArrayLike, holds: bool = False) -> "Curve":
        """With `holds`, each value stays until the next."""
        order = np.argsort(np.asarray(times, float), kind="stable")[: _MOST_KEYS * _SAMPLES]
        at = np.asarray(times, float)[order]
        rows = np.asarray(values, float)[order].reshape(len(order), -1)
        if holds:
            at, rows = np.repeat(at, 2)[1:], np.repeat(rows, 2, axis=0)[:-1]
        at[:-1] -= JUMP * (at[:-1] == at[1:])
        if not (np.isfinite(at).all() and np.isfinite(rows).all()):
            raise ValueError("a curve holds a number that is not finite")
        whole = cls(np.maximum.accumulate(at), rows)
        inside = np.unique(at.clip(0, 1))
        return cls(inside, whole.at(inside))

    @classmethod
    def bezier(cls, keys: Sequence[Key]) -> "Curve":
        """A slope that is not finite makes a step."""
        keys = sorted(keys)[:_MOST_KEYS]
        s = np.arange(1, _SAMPLES + 1)[:, None] / _SAMPLES
        basis = np.hstack([(1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s * s * (1 - s), s**3])
        points = [np.array([keys[0][:2]])]
        for a, b in pairwise(keys):
            out, into = (b.time - a.time) * a.out_weight, (b.time - a.time) * b.in_weight
            if np.isfinite([a.out_slope, b.in_slope]).all():
                first = a.time + out, a.value + out * a.out_slope
                second = b.time - into, b.value - into * b.in_slope
                points.append(basis @ np.array([a[:2], first, second, b[:2]]))
            else:
                points.append(np.array([(b.time, a.value), b[:2]]))
        return cls.through(*np.vstack(points).T)

    def at(self, times: ArrayLike) -> Floats:
        at = np.atleast_1d(np.asarray(times, float))
        return np.stack([np.interp(at, self.times, each) for each in self.values.T], axis=1)

    def mapped(self, change: Callable[[Floats], Floats]) -> "Curve":
        return Curve(self.times, change(self.values))

    def refined(self) -> "Curve":
        """Return the same curve with enough points to be bent."""
        times = np.union1d(self.times, np.linspace(0, 1, _SAMPLES + 1))
        return Curve(times, self.at(times))

    def combined(self, other: "Curve", join: Callable[[Floats, Floats], Floats]) -> "Curve":
        times = np.union1d(self.times, other.times)
        if len(self.times) > 1 and len(other.times) > 1:  # a product bends between the keys
            times = np.union1d(times, np.linspace(0, 1, _SAMPLES + 1))
        return Curve(times, join(self.at(times), other.at(times)))

    def __mul__(self, factor: "Curve | ArrayLike") -> "Curve":
        other = factor if isinstance(factor, Curve) else Curve.constant(factor)
        return self.combined(other, np.multiply)

    def __add__(self, term: "Curve | ArrayLike") -> "Curve":
        return self.combined(term if isinstance(term, Curve) else Curve.constant(term), np.add)

    def beside(self, other: "Curve") -> "Curve":
        return self.combined(other, lambda a, b: np.hstack([a, b]))

    @property
    def is_constant(self) -> bool:
        return bool(np.ptp(self.values, axis=0).max() <= 1e-6 * abs(self.values).max())

    @property
    def mean(self) -> Floats:
        mean: Floats = self.at(np.linspace(0, 1, 101)).mean(axis=0)
        return mean

    def corners(self) -> list[int]:
        """Douglas-Peucker: return the points that the rest lie between, within the tolerance."""
        kept, pending = {0, len(self.times) - 1}, [(0, len(self.times) - 1)]
        while pending:
            first, last = pending.pop()
            line = Curve(self.times[[first, last]], self.values[[first, last]])
            errors = abs(line.at(self.times[first:last]) - self.values[first:last]).max(axis=1)
            if last > first + 1 and errors.max() > _TOLERANCE * abs(self.values).max():
                kept.add(worst := first + 1 + int(errors[1:].argmax()))
                pending += [(first, worst), (worst, last)]
        return sorted(kept)

    def expression(self, variable: str) -> str:
        """Return the same as a sum of ramps, for where keys would run over something else."""
        kept = self.corners()
        times, values = self.times[kept], self.values[kept]
        ramps = (
            f" + {vector_text(rise)} * clamp(({variable} - {begin:.7g}) / {span:.6g}, 0, 1)"
            for begin, span, rise in zip(
                times, np.diff(times), np.diff(values, axis=0), strict=False
            )
            if rise.any()
        )
        return f"({vector_text(values[0])}{''.join(ramps)})"

    def written(self, start: float = 0.0, span: float = 1.0, loop: bool = False) -> Any:
        """Return a constant, or keys whose times run from `start` over `span`."""

        def item(row: Floats) -> Any:
            numbers = (row * (abs(row) > 1e-9 * abs(self.values).max())).tolist()
            return numbers if len(numbers) > 1 else numbers[0]

        if self.is_constant:
            return item(self.values[0])
        times = self.times[self.corners()]
        times = np.union1d(times, [0, 1]) if loop else times
        keys = [[start + span * t, item(row)] for t, row in zip(times, self.at(times), strict=True)]
        return {"keys": keys, "loop": True} if loop else keys


LINEAR = Curve(np.array([0.0, 1.0]), np.array([[0.0], [1.0]]))


class Varying(Struct, frozen=True, eq=False):
    """Each particle has its own blend of two curves."""

    low: Curve
    high: Curve

    @classmethod
    def of(cls, low: Curve | ArrayLike, high: Curve | ArrayLike | None = None) -> "Varying":
        ends = (low, low if high is None else high)
        return cls(*(each if isinstance(each, Curve) else Curve.constant(each) for each in ends))

    def __mul__(self, factor: Curve | ArrayLike) -> "Varying":
        return Varying(self.low * factor, self.high * factor)

    def __bool__(self) -> bool:
        return self.peak > 1e-12

    def mapped(self, change: Callable[[Floats], Floats]) -> "Varying":
        return Varying(self.low.mapped(change), self.high.mapped(change))

    def clipped(self, least: float = 0.0, most: float = np.inf) -> "Varying":
        return self.mapped(lambda values: values.clip(least, most))

    def beside(self, other: "Varying") -> "Varying":
        return Varying(self.low.beside(other.low), self.high.beside(other.high))

    def held_at(self, time: float) -> "Varying":
        return Varying.of(self.low.at(time), self.high.at(time))

    @property
    def peak(self) -> float:
        return float(max(abs(self.low.values).max(), abs(self.high.values).max()))

    @property
    def mean(self) -> float:
        return float((self.low.mean + self.high.mean).mean() / 2)

    @property
    def is_steady(self) -> bool:
        return self.low.is_constant and self.high.is_constant

    @property
    def is_random(self) -> bool:
        return bool(self.low.written() != self.high.written())

    def written(self, start: float = 0.0, span: float = 1.0, loop: bool = False) -> Any:
        low, high = (each.written(start, span, loop) for each in (self.low, self.high))
        if isinstance(low, float) and isinstance(high, float):
            return range_or_constant(low, high)
        return low if low == high else {"between": [low, high]}

    def expression(self, random: int) -> str:
        """Over the life. It blends by the particle's random number of that index."""
        low, high = self.low.expression("life"), self.high.expression("life")
        return low if low == high else f"mix({low}, {high}, rand({random}))"

    def over_life(self) -> Any:
        """As `written`, for a field whose bare keys would run over the effect's time."""
        return self.written() if self.is_steady else {"over_life": self.written()}
