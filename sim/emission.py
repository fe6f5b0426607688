"""Who is born in a step, and when: by rate, by distance, in bursts, in a pool or from a parent."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fxreel.effects import limits
from fxreel.effects.schema.emission import Burst
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.values import OverLife
from fxreel.errors import InputError
from fxreel.sim.dice import Dice, Key, derive, key_of
from fxreel.sim.exact import INSTANT, Floats, Mask, Rows, length, runs
from fxreel.sim.particles import Particles, Window
from fxreel.sim.placement import Mover
from fxreel.sim.values import integrate, whole_count


@dataclass(frozen=True)
class Events:
    """Moments in the lives of a parent emitter's particles. One particle may have several."""

    particles: Particles
    key: Key
    time: Floats
    position: Floats
    velocity: Floats

    def __getitem__(self, rows: Rows) -> "Events":
        motion = self.position.take(rows, axis=1), self.velocity.take(rows, axis=1)
        return Events(self.particles[rows], self.key[rows], self.time[rows], *motion)

    @classmethod
    def at(cls, particles: Particles, time: Floats, window: Window) -> "Events":
        return cls(particles, particles.key, time, *particles.motion_at(time, window))


@dataclass(frozen=True)
class Births:
    time: Floats
    key: Key
    index: Floats  # its place in its burst
    burst_size: Floats  # 0 outside a burst
    parents: Events | None = None  # one for each birth
    lifetime: Floats | None = None  # if a loop has settled it

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Rows) -> "Births":
        parents = None if self.parents is None else self.parents[rows]
        lifetime = None if self.lifetime is None else self.lifetime[rows]
        places = self.index[rows], self.burst_size[rows]
        return Births(self.time[rows], self.key[rows], *places, parents, lifetime)

    @classmethod
    def singly(cls, time: Floats, key: Key, parents: Events | None = None) -> "Births":
        return cls(time, key, np.zeros(len(key)), np.zeros(len(key)), parents)

    @classmethod
    def in_order(cls, parts: Sequence["Births"]) -> "Births":
        """Join births of the emitter's own, or those from a parent, and sort them by time."""
        joined = parts[0]
        if len(parts) > 1:
            names = "time", "key", "index", "burst_size"
            joined = cls(
                parents=None,
                **{name: np.concatenate([getattr(p, name) for p in parts]) for name in names},
            )
        if (joined.time[1:] >= joined.time[:-1]).all():
            return joined
        return joined[np.argsort(joined.time, kind="stable")]


NO_BIRTHS = Births.singly(np.zeros(0), np.zeros(0, np.uint64))


class Emission:
    """An emitter's births. Its only state is the distance moved."""

    def __init__(self, emitter: Emitter, mover: Mover, dice: Dice, prewarm: float) -> None:
        emit = self._emit = emitter.emit
        self._mover, self._dice = mover, dice.of(derive(key_of("emitter"), 0))
        self._earliest = -math.inf if emit.start is None else emit.start
        self._start = -prewarm if emit.start is None else emit.start
        self._stop = math.inf if emit.stop is None else emit.stop
        self._distance = 0.0

    def own(self, particles: Particles, window: Window) -> Births:
        """Return the births that need no parent. Call it once for each step, in order."""
        renewed = [self.reborn(particles, window)] if self._emit.pool and len(particles) else []
        parts = [births for births in (*self._scheduled(window), *renewed) if len(births)]
        return Births.in_order(parts) if parts else NO_BIRTHS

    def _scheduled(self, window: Window) -> Iterator[Births]:
        emit = self._emit
        if emit.pool and window.holds(np.array(self._start)) and self._start <= self._stop:
            yield self._burst(np.array([self._start]), derive(key_of("pool"), 0), [emit.pool])
        for number, burst in enumerate(emit.bursts):
            yield self._bursts(number, burst, window)
        begin, end = max(window.begin, self._start), min(window.end, self._stop)
        if end > begin and emit.rate is not None:
            totals = self._total(self._dice, self._start, np.array([begin, end]))
            yield self._stream("rate", begin, end, *totals)
        if end > begin and emit.per_distance:
            places = self._mover.origin([begin, end])
            before = self._distance * emit.per_distance
            self._distance += float(length(places[:, -1] - places[:, 0]))
            yield self._stream("distance", begin, end, before, self._distance * emit.per_distance)

    def reborn(self, particles: Particles, window: Window) -> Births:
        """Return a new life for each pooled particle that dies in this step."""
        rows = np.flatnonzero(window.holds(particles.death) & (particles.death < self._stop))
        # The key hashes the slot's last one, so it stands for the slot and the generation.
        return Births.in_order(
            [Births.singly(particles.death[rows], derive(particles.key[rows], 0))]
        )

    def from_events(self, events: Events) -> Births:
        """Return a sub-emitter's burst at each event."""
        lucky = self._dice.of(events.key).uniform("emit.chance") < self._emit.chance
        events = events[np.flatnonzero(self._open(events.time) & lucky)]
        counts = whole_count(self._emit.count, "emit.count", self._dice.of(events.key))
        return Births.in_order([self._burst(events.time, events.key, counts, events)])

    def along(self, parents: Particles, window: Window) -> Births:
        """Return a sub-emitter's births at its rate along each living parent."""
        since = np.maximum(parents.birth, self._earliest)
        begin = np.maximum(since, window.begin)
        end = np.maximum(begin, np.minimum(parents.death, min(window.end, self._stop)))
        dice = self._dice.of(parents.key)
        phase = dice.uniform("emit.phase")  # or short-lived parents would all lose their fractions
        before, after = (self._total(dice, since, time) + phase for time in (begin, end))
        owner, index, time = self._crossings(begin, end, before, after)
        events = Events.at(parents[owner], time, window)
        return Births.in_order([Births.singly(time, derive(events.key, index), events)])

    def _open(self, times: Floats) -> Mask:
        return (times >= self._earliest - INSTANT) & (times <= self._stop + INSTANT)

    def _total(self, dice: Dice, since: Floats | float, time: Floats) -> Floats:
        """Return the integral of the rate: how many are due, fractions included."""
        rate = self._emit.rate
        assert rate is not None
        if not isinstance(rate, OverLife):
            return integrate(rate, "emit.rate", dice, since, time)
        zero = self._emit.start or 0.0
        span = self._stop - zero
        ends = ((moment - zero) / span for moment in (since, time))
        return span * integrate(rate.over_life, "emit.rate", dice, *ends)

    def _stream(self, name: str, *bounds: float) -> Births:
        _, index, time = self._crossings(*(np.array([bound]) for bound in bounds))
        return Births.singly(time, derive(key_of(name), index))

    def _crossings(
        self, begin: Floats, end: Floats, before: Floats, after: Floats
    ) -> tuple[Rows, Floats, Floats]:
        """Find where running totals pass whole numbers: whose total, which number, and when."""
        first, last = (np.floor(total * (1 + 1e-14) + 1e-9) for total in (before, after))
        owner, offset = self._runs(np.maximum(last - first, 0))
        index: Floats = first[owner] + offset.astype(np.float64)
        share = np.clip((index + 1 - before[owner]) / (after - before)[owner], 0, 1)
        return owner, index, begin[owner] + share * (end - begin)[owner]

    def _bursts(self, number: int, burst: Burst, window: Window) -> Births:
        interval = burst.interval or 1.0
        cycles = (burst.cycles or math.inf) if burst.interval else 1
        first = max(math.floor((window.begin - burst.time) / interval), 0)
        last = min(math.floor((window.end + INSTANT - burst.time) / interval) + 1, cycles - 1)
        if last < first or burst.time + last * interval < window.begin:
            return NO_BIRTHS
        cycle = np.arange(first, last + 1)
        times = burst.time + cycle * interval
        due = window.holds(times) & self._open(times)
        if not due.any():
            return NO_BIRTHS
        keys = derive(key_of("burst", number), cycle[due])
        return self._burst(times[due], keys, whole_count(burst.count, "count", self._dice.of(keys)))

    def _burst(
        self, times: Floats, keys: Key, counts: ArrayLike, parents: Events | None = None
    ) -> Births:
        sizes = np.asarray(counts, np.float64)
        owner, index = self._runs(sizes)
        parents = None if parents is None else parents[owner]
        return Births(
            times[owner], derive(keys[owner], index), index.astype(float), sizes[owner], parents
        )

    def _runs(self, counts: Floats) -> tuple[Rows, Rows]:
        check_count(self._dice.emitter, counts.sum())
        return runs(counts.astype(np.intp))


def check_count(emitter: str, count: float) -> None:
    """Enforce the limit that the loader could only estimate."""
    if count > limits.LIVE_PARTICLES:
        raise InputError(
            f"emitters.{emitter}.emit: passed the limit of {limits.LIVE_PARTICLES:,} live "
            "particles; emit fewer, shorten their lives or set max_alive"
        )


def within_cap(births: Births, cap: int, particles: Particles, window: Window) -> Births:
    """Drop each birth that falls at a moment when `cap` particles are alive."""
    deaths = particles.death[particles.death > window.begin + INSTANT]
    dying = np.sort(deaths[deaths <= window.end + INSTANT])
    room = cap - len(deaths) + np.searchsorted(dying, births.time + INSTANT, side="right")
    # admitted[j] = min(admitted[j - 1] + 1, room[j]), without a loop
    order = np.arange(len(births))
    admitted = np.minimum(order + 1, np.minimum.accumulate(room - order) + order)
    return births[np.flatnonzero(np.diff(admitted, prepend=0) > 0)]
