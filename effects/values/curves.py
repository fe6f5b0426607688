"""Keyframes as a piecewise cubic, which can be evaluated, differentiated and integrated exactly."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fxreel.core.exact import Floats
from fxreel.effects.values.splines import tangents

Ease = str | tuple[float, float, float, float]  # a name, or a Bezier's two handles

# The blend factor towards the next key, as a cubic in normalised time.
_POLYNOMIALS = {"linear": (0, 1, 0, 0), "smooth": (0, 0, 3, -2), "step": (0, 0, 0, 0)}
_POLYNOMIALS["spline"] = _POLYNOMIALS["smooth"]
_BEZIER_SEGMENTS = 128


def _pieces(ease: Ease) -> Iterator[tuple[float, float, Sequence[float]]]:
    """Yield (start, end, cubic) for the pieces of an ease over 0..1."""
    if isinstance(ease, str):
        yield 0.0, 1.0, _POLYNOMIALS[ease]
        return
    s = np.arange(_BEZIER_SEGMENTS + 1) / _BEZIER_SEGMENTS
    first, second, end = 3 * s * (1 - s) * (1 - s), 3 * s * s * (1 - s), s * s * s
    xs = first * ease[0] + second * ease[2] + end
    ys = first * ease[1] + second * ease[3] + end
    for (x0, y0), (x1, y1) in pairwise(zip(xs, ys, strict=True)):
        yield x0, x1, (y0, y1 - y0, 0, 0)


class Curve:
    """A function from a time to one or more components, constant outside its keys or repeating.

    Every method takes n times and returns an array of (components, n).
    """

    def __init__(
        self, keys: Sequence[tuple[float, ArrayLike, Ease]], repeats: bool = False
    ) -> None:
        self._period = keys[-1][0] - keys[0][0] if repeats else None
        values = [np.atleast_1d(np.asarray(value, np.float64)) for _, value, _ in keys]

        def constant(value: Floats) -> Floats:
            return np.outer((1, 0, 0, 0), value)

        starts, spans, cubics = [keys[0][0]], [1.0], [constant(values[0])]
        if any(ease == "spline" for _, _, ease in keys[:-1]):
            is_closed = repeats and bool((values[0] == values[-1]).all())
            slopes = tangents(np.array([key[0] for key in keys]), np.array(values), is_closed)
        for index, ((begin, _, ease), (end, _, _)) in enumerate(pairwise(keys)):
            for low, high, cubic in _pieces(ease):
                if (span := (high - low) * (end - begin)) > 1e-12:
                    starts.append(begin + low * (end - begin))
                    spans.append(span)
                    change = np.outer(cubic, values[index + 1] - values[index])
                    if ease == "spline":  # Hermite's other two terms
                        change += np.outer((0, 1, -2, 1), slopes[index] * span)
                        change += np.outer((0, 0, -1, 1), slopes[index + 1] * span)
                    cubics.append(constant(values[index]) + change)
        self._starts = np.array([*starts, keys[-1][0]])
        self._spans = np.array([*spans, 1.0])
        # (power, component, piece).
        self._cubics = np.stack([*cubics, constant(values[-1])], axis=-1)
        self._degree = 3 if self._cubics[2:].any() else 1

        self.jumps = [  # the times at which it is discontinuous, within one cycle
            end
            for (begin, first, ease), (end, second, _) in pairwise(keys)
            if (ease == "step" or begin == end) and np.any(np.not_equal(first, second))
        ]
        if repeats and (values[0] != values[-1]).any():
            self.jumps.append(keys[-1][0])

        c = self._cubics
        areas = (c[0] + c[1] / 2 + c[2] / 3 + c[3] / 4) * self._spans
        self._area_before = np.zeros_like(areas)  # counted from the first key
        self._area_before[:, 2:] = np.cumsum(areas[:, 1:-1], axis=1)

    def _cycles(self, times: ArrayLike) -> Floats:
        cycles: Floats = np.floor(np.subtract(times, self._starts[0]) / self._period)
        return cycles

    def _locate(self, times: ArrayLike) -> tuple[NDArray[np.intp], Floats]:
        times = np.atleast_1d(np.asarray(times, np.float64))
        if self._period:
            times = times - self._cycles(times) * self._period
        piece = self._starts[1:].searchsorted(times, side="right")
        return piece, (times - self._starts.take(piece)) / self._spans.take(piece)

    def jumps_within(self, begin: float, end: float) -> list[float]:
        """Return the times of its jumps after `begin`, up to and including `end`."""
        shifts = [0.0]
        if self._period:
            first, last = self._cycles([begin, end])
            shifts = [cycle * self._period for cycle in range(int(first) - 1, int(last) + 1)]
        return [t + shift for shift in shifts for t in self.jumps if begin < t + shift <= end]

    def at(self, times: ArrayLike) -> Floats:
        piece, u = self._locate(times)
        value: Floats = self._cubics[self._degree].take(piece, axis=1)
        for power in reversed(range(self._degree)):
            value *= u
            value += self._cubics[power].take(piece, axis=1)
        return value

    def slope(self, times: ArrayLike) -> Floats:
        piece, u = self._locate(times)
        c = self._cubics.take(piece, axis=2)
        slope: Floats = (c[1] + u * (2 * c[2] + u * 3 * c[3])) / self._spans[piece]
        return slope

    def integral(self, times: ArrayLike) -> Floats:
        """Return the area under the curve from its first key to each time."""
        piece, u = self._locate(times)
        c = self._cubics.take(piece, axis=2)
        within = u * (c[0] + u * (c[1] / 2 + u * (c[2] / 3 + u * c[3] / 4)))
        area: Floats = self._area_before[:, piece] + within * self._spans[piece]
        return area + self._area_before[:, -1:] * self._cycles(times) if self._period else area

    @cached_property
    def _hull(self) -> Floats:
        """Each piece's four Bezier points, as (point, component, piece). It lies among them."""
        c0, c1, c2, c3 = self._cubics
        return np.stack([c0, c0 + c1 / 3, c0 + (2 * c1 + c2) / 3, c0 + c1 + c2 + c3])

    def bounds(self) -> tuple[Floats, Floats]:
        """Return bounds on each component. Only a path's spline overshoots its keys."""
        points = self._hull if len(self._cubics[0]) in (2, 3) else self._cubics[:1]
        return points.min(axis=(0, 2)), points.max(axis=(0, 2))

    def length_bound(self) -> float:
        """Return no less than the distance along one cycle, jumps included."""
        points = self._hull.transpose(2, 0, 1).reshape(-1, len(self._cubics[0]))
        return math.fsum(math.dist(a, b) for a, b in pairwise(points.tolist()))

    @cached_property
    def _resting_headings(self) -> Floats:
        """For each piece, the direction in which it last moved, or else in which it first will."""
        c0, c1, c2, c3 = self._cubics
        chords = c1 + c2 + c3
        arrivals, departures = (c1 + 2 * c2 + 3 * c3) + 1e-9 * chords, c1 + 1e-9 * chords
        moving = np.flatnonzero(chords.any(axis=0))
        if not len(moving):
            return np.zeros(c0.shape)
        latest = np.searchsorted(moving, np.arange(c0.shape[1]), side="right") - 1
        held: Floats = np.where(latest < 0, departures[:, moving[:1]], arrivals[:, moving[latest]])
        return held

    def heading(self, times: ArrayLike) -> Floats:
        """As `slope`, at any length. At rest, it keeps pointing as it did."""
        slope = self.slope(times)
        is_moving = (abs(slope) > 1e-9).any(axis=0)
        return np.where(is_moving, slope, self._resting_headings[:, self._locate(times)[0]])
