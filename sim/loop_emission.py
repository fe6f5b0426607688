"""Emission in a loop, whose steps cover the times in (0, period] again and again."""

import math
from collections.abc import Iterator, Sized
from dataclasses import replace

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats, Indices, length
from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.schema.emission import Burst
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.values import Inputs, form_of
from fxreel.sim.births import NO_REQUESTS, SpawnRequests
from fxreel.sim.emission import Emission, check_count
from fxreel.sim.lifetimes import lifetimes
from fxreel.sim.particles import Particles, TimeStep, TimeSteps
from fxreel.sim.transforms import AnimatedTransform

_TICKS = 720_720 * 64  # in a period. SpawnAttributes are whole ticks, so that they add up exactly.


def _rounding(total: float) -> float:
    """Return what makes a period's births a whole number, and at least one."""
    return max(round(total), 1) / total if total > 0 else 0.0


def _unplaced(births: Sized) -> Indices:
    """Stands in for the steps of a period's births, which are found when they are due."""
    return np.zeros(len(births), np.intp)


class LoopEmission(Emission):
    """`start` and `stop` apply within each period. It has no state."""

    def __init__(
        self,
        emitter: Emitter,
        transform: AnimatedTransform,
        rng: Rng,
        period: float,
        step_rate: float,
    ) -> None:
        super().__init__(emitter, transform, rng, 0.0)
        emit, self._period = emitter.emit, period
        self._start, self._end = max(self._start, 0.0), min(self._stop, period)
        self._earliest = self._start or -math.inf
        self._is_endless = self._start == 0 and self._end == period
        steps = np.arange(round(period * step_rate) + 1) / step_rate
        times = np.clip(steps, self._start, max(self._start, self._end))
        self._times = times
        self._streams: dict[str, Floats] = {}  # births due by the end of each step
        if emit.rate is not None and emit.parent is None:
            self._streams["rate"] = self._total(self._rng, self._start, times)
        if emit.per_distance:
            moves = length(np.diff(np.broadcast_to(transform.origin(times), (3, len(times)))))
            self._streams["distance"] = np.cumsum(np.append(0, moves)) * emit.per_distance
        for due in self._streams.values():
            due *= _rounding(float(due[-1]))

        parts = [self._period_of_bursts(number, burst) for number, burst in enumerate(emit.bursts)]
        if emit.pool and self._is_endless:
            parts = [self._period_of_pool(emitter, emit.pool)]
        elif emit.pool and self._start < self._end:
            start = self._wrapped(np.array([self._start]))
            parts = [self._burst(_unplaced(start), start, derive(key_of("pool"), 0), [emit.pool])]
        self._table = SpawnRequests.in_order(parts)

    def __deepcopy__(self, _: object) -> "LoopEmission":
        return self

    def _wrapped(self, times: Floats) -> Floats:
        phase = times % self._period
        return np.where(phase <= TIME_EPSILON, self._period, phase)

    def _period_of_bursts(self, number: int, burst: Burst) -> SpawnRequests:
        count = 1
        if burst.interval:
            count = min(math.ceil(self._period / burst.interval - 1e-6), burst.cycles or 1 << 62)
        check_count(self._rng.emitter, count)
        times = burst.time + np.arange(count) * (burst.interval or 0)
        is_due = self._open(times % self._period) & (burst.time < self._period - TIME_EPSILON)
        keys = derive(key_of("burst", number), np.flatnonzero(is_due))
        counts = form_of(burst.count).whole_number(
            Inputs(rng=self._rng.of(keys), attribute="count")
        )
        return self._burst(_unplaced(keys), self._wrapped(times[is_due]), keys, counts)

    def _period_of_pool(self, emitter: Emitter, slots: int) -> SpawnRequests:
        """Lay lives end to end, stretched to wind round the period once for each slot. Then that
        many are alive at every instant, whether lives are shorter or longer than the period."""

        def drawn(count: int) -> tuple[Rng, Floats]:
            rng = self._rng.of(derive(key_of("pool"), np.arange(count)))
            return rng, np.broadcast_to(lifetimes(emitter, rng, 0.0), count)

        trial = drawn(4096)[1]
        each = self._period * len(trial) / math.fsum(trial)  # lives of a slot in a period
        in_step = trial.min() == trial.max() and each > 2 / 3  # equal lives stay together
        count = slots * round(each) if in_step else max(round(slots * each), 1)
        check_count(self._rng.emitter, count)
        rng, lives = drawn(count)
        ends = np.cumsum(lives / lives.max())
        ticks = np.rint(np.append(0, ends / ends[-1]) * (slots * _TICKS)).astype(np.int64)
        slot, phase = np.divmod(ticks[:-1], _TICKS)
        time, lifetime = (t / _TICKS * self._period for t in (phase, np.maximum(np.diff(ticks), 1)))
        places = slot.astype(np.float64), np.full(count, float(slots))
        return SpawnRequests(
            _unplaced(time), self._wrapped(time), rng.keys, *places, None, lifetime
        )

    def _scheduled(self, windows: TimeSteps) -> Iterator[SpawnRequests]:
        ends = windows.begin[0] + TIME_EPSILON, windows.end[-1] + TIME_EPSILON
        births = self._table[np.arange(*np.searchsorted(self._table.time, ends, side="right"))]
        yield replace(births, step=windows.holding(births.time)[1])
        edges = slice(windows.index[0] - 1, windows.index[-1] + 1)
        for name, due in self._streams.items():
            yield self._stream(name, windows.index, self._times[edges], due[edges])

    def reborn(self, particles: Particles, window: TimeStep) -> SpawnRequests:
        if self._is_endless:
            return NO_REQUESTS
        # A pool that starts or stops begins anew in each period, and the last one's lives run out.
        ours = (particles.birth > self._start - TIME_EPSILON) & (
            particles.death < self._end - TIME_EPSILON
        )
        return super().reborn(particles[np.flatnonzero(ours)], window)
