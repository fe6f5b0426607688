"""Emission in a loop, whose steps cover the times in (0, period] again and again."""

import math
from collections.abc import Iterator, Sized

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import TIME_EPSILON, Floats, Indices
from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.emission import Burst
from fxreel.effects.values.forms import Inputs, form_of
from fxreel.sim.emission.births import Emission, check_count
from fxreel.sim.particles.arrays import Particles, TimeStep, TimeSteps
from fxreel.sim.particles.lifetimes import lifetimes
from fxreel.sim.particles.spawn_requests import NO_REQUESTS, SpawnRequests
from fxreel.sim.transforms import AnimatedTransform

_TICKS = 720_720 * 64  # per period. Lifetimes are whole ticks, so that they add up exactly.


def _rounding_scale(total: float) -> float:
    """Return the factor that rounds a period's spawn count to an integer, at least 1."""
    return max(round(total), 1) / total if total > 0 else 0.0


def _placeholder_steps(births: Sized) -> Indices:
    """Return placeholder step indices. The real ones are looked up when the spawns are due."""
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
            self._streams["rate"] = self._integrated_rate(self._rng, self._start, times)
        if emit.per_distance:
            moves = transform.distances(times)
            self._streams["distance"] = np.cumsum(np.append(0, moves)) * emit.per_distance
        for due in self._streams.values():
            due *= _rounding_scale(float(due[-1]))

        parts = [self._period_of_bursts(number, burst) for number, burst in enumerate(emit.bursts)]
        if emit.pool and self._is_endless:
            parts = [self._period_of_pool(emitter, emit.pool)]
        elif emit.pool and self._start < self._end:
            start = self._wrapped(np.array([self._start]))
            parts = [
                self._burst(
                    _placeholder_steps(start), start, derive(key_of("pool"), 0), [emit.pool]
                )
            ]
        self._table = SpawnRequests.merge(parts)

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
        if burst.onsets is not None:
            times = burst.firings(burst.time, self._period - 2e-6)[1]
        is_due = self._is_active(times % self._period) & (burst.time < self._period - TIME_EPSILON)
        keys = derive(key_of("burst", number), np.flatnonzero(is_due))
        counts = form_of(burst.count).sample_count(
            Inputs(times[is_due], self._rng.of(keys), "count")
        )
        return self._burst(_placeholder_steps(keys), self._wrapped(times[is_due]), keys, counts)

    def _period_of_pool(self, emitter: Emitter, slots: int) -> SpawnRequests:
        """Chain lifetimes end to end, scaled so that they wrap round the period once for each slot.

        Then `slots` particles are alive at all times, whether lifetimes are shorter or longer than
        the period.
        """

        def sample(count: int) -> tuple[Rng, Floats]:
            rng = self._rng.of(derive(key_of("pool"), np.arange(count)))
            return rng, np.broadcast_to(lifetimes(emitter, rng, 0.0), count)

        trial = sample(4096)[1]
        per_slot = self._period * len(trial) / math.fsum(trial)  # lifetimes per slot and period
        in_sync = trial.min() == trial.max() and per_slot > 2 / 3  # equal lifetimes stay in sync
        count = slots * round(per_slot) if in_sync else max(round(slots * per_slot), 1)
        check_count(self._rng.emitter, count)
        rng, durations = sample(count)
        ends = np.cumsum(durations / durations.max())
        ticks = np.rint(np.append(0, ends / ends[-1]) * (slots * _TICKS)).astype(np.int64)
        slot, phase = np.divmod(ticks[:-1], _TICKS)
        time, lifetime = (t / _TICKS * self._period for t in (phase, np.maximum(np.diff(ticks), 1)))
        in_burst = slot.astype(np.float64), np.full(count, float(slots))
        return SpawnRequests(
            _placeholder_steps(time), self._wrapped(time), rng.keys, *in_burst, None, lifetime
        )

    def _schedule(self, time_steps: TimeSteps) -> Iterator[SpawnRequests]:
        ends = time_steps.begin[0] + TIME_EPSILON, time_steps.end[-1] + TIME_EPSILON
        births = self._table[np.arange(*np.searchsorted(self._table.time, ends, side="right"))]
        yield replace(births, step=time_steps.locate(births.time)[1])
        edges = slice(time_steps.index[0] - 1, time_steps.index[-1] + 1)
        for name, due in self._streams.items():
            yield self._stream(name, time_steps.index, self._times[edges], due[edges])

    def respawns(self, particles: Particles, time_step: TimeStep) -> SpawnRequests:
        if self._is_endless:
            return NO_REQUESTS
        # A pool with `start` or `stop` restarts each period; older particles do not respawn.
        this_period = (particles.birth > self._start - TIME_EPSILON) & (
            particles.death < self._end - TIME_EPSILON
        )
        return super().respawns(particles[np.flatnonzero(this_period)], time_step)
