"""The integral of a function of one number, such as a rate, to about twelve digits.

The function is cut into cubics, finer where it bends or jumps. The cuts depend on the function
alone, so the order in which times are asked for changes no bit.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats

_CHUNK, _CELLS = 2.0, 512
_HALVINGS, _MOST_PENDING = 30, 8192  # past either, a piece is its mean
_SIXTHS = np.arange(7)[:, None] / 6
_GAUSS = (0.5 - math.sqrt(0.15), 5 / 18), (0.5, 8 / 18), (0.5 + math.sqrt(0.15), 5 / 18)
_PANELS = 8

Function = Callable[[Floats], Floats]


class _Chunk(NamedTuple):
    starts: Floats
    spans: Floats
    cubics: Floats  # (power, piece), over 0..1
    before: Floats  # the area before each piece, and then the whole
    faults: Floats  # where the function is not finite, and counts as 0


def _cubics(samples: Floats) -> Floats:
    """Through the samples at 0, 1/3, 2/3 and 1, by Newton's differences."""
    first, second, third = (np.diff(samples[::2], n, axis=0)[0] for n in (1, 2, 3))
    return np.array(
        [samples[0], 3 * first - 1.5 * second + third, 4.5 * (second - third), 4.5 * third]
    )


def _area(c: Floats, u: Floats | float) -> Floats:
    area: Floats = u * (c[0] + u * (c[1] / 2 + u * (c[2] / 3 + u * c[3] / 4)))
    return area


class Antiderivative:
    def __init__(self, function: Function) -> None:
        self._function, self._offsets = function, {0: 0.0}
        self._chunk = lru_cache(8)(self._fitted)

    def _fitted(self, number: int) -> _Chunk:
        span, done, faults = _CHUNK / _CELLS, [], []
        starts = number * _CHUNK + np.arange(_CELLS) * span
        for halvings in range(_HALVINGS + 1):
            at = starts + _SIXTHS * span
            samples = np.broadcast_to(self._function(at.ravel()), at.size).reshape(at.shape)
            faults.append(at[~np.isfinite(samples)])
            samples = np.where(np.isfinite(samples), samples, 0.0)
            c, u = _cubics(samples), _SIXTHS[1::2]
            error = abs(c[0] + u * (c[1] + u * (c[2] + u * c[3])) - samples[1::2]).max(axis=0)
            is_rough = error * span > 1e-14 * (abs(samples).max(axis=0) + 1)
            if halvings == _HALVINGS or is_rough.sum() > _MOST_PENDING:
                c[0, is_rough], c[1:, is_rough] = _area(c[:, is_rough], 1.0), 0
                is_rough[:] = False
            done.append(np.vstack([starts, np.full(len(starts), span), c])[:, ~is_rough])
            if not is_rough.any():
                break
            span /= 2
            starts = np.append(starts[is_rough], starts[is_rough] + span)
        table = np.hstack(done)
        table = table[:, np.argsort(table[0])]
        before = np.append(0, np.cumsum(_area(table[2:], 1.0) * table[1]))
        return _Chunk(table[0], table[1], table[2:], before, np.sort(np.concatenate(faults)))

    def _offset(self, number: int) -> float:
        """Return the area from 0 to a chunk's start."""
        offsets = self._offsets
        for n in range(max(offsets), number) if number not in offsets else ():
            offsets[n + 1] = offsets[n] + self._chunk(n).before[-1]
        for n in range(min(offsets), number, -1) if number not in offsets else ():
            offsets[n - 1] = offsets[n] - self._chunk(n - 1).before[-1]
        return offsets[number]

    def at(self, times: ArrayLike) -> Floats:
        times = np.atleast_1d(np.asarray(times, np.float64))
        numbers, areas = np.floor(times / _CHUNK), np.empty(times.shape)
        for number in np.unique(numbers).astype(int).tolist():
            chunk, own = self._chunk(number), times[numbers == number]
            piece = np.searchsorted(chunk.starts[1:], own, side="right")
            within = _area(chunk.cubics[:, piece], (own - chunk.starts[piece]) / chunk.spans[piece])
            areas[numbers == number] = (
                self._offset(number) + chunk.before[piece] + within * chunk.spans[piece]
            )
        return areas

    def first_fault(self, begin: float, end: float) -> float | None:
        """Return a point between two at which the function is not finite."""
        for number in sorted({math.floor(each / _CHUNK) for each in (begin, end)}):
            faults = self._chunk(number).faults
            if len(found := faults[(faults >= begin) & (faults < end)]):
                return float(found[0])
        return None


def quadrature(function: Function, begin: ArrayLike, end: ArrayLike) -> Floats:
    """Gauss and Legendre's, for a function that differs from particle to particle."""
    width, total = np.atleast_1d(np.subtract(end, begin)) / _PANELS, np.zeros(1)
    for panel in range(_PANELS):
        for place, weight in _GAUSS:
            total = total + function(begin + (panel + place) * width) * weight
    area: Floats = total * width
    return area
