"""Who is born in a step, and when: by rate, by distance, in bursts, in a pool or from a parent."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import TIME_EPSILON, Floats, Indices, Mask, expand_counts, length
from fxreel.core.rng import Key, Rng, derive, key_of
from fxreel.effects import limits
from fxreel.effects.schema.emission import Burst
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.values import Inputs, form_of
from fxreel.errors import InputError
from fxreel.sim.births import NO_REQUESTS, Events, SpawnRequests
from fxreel.sim.particles import Particles, TimeStep, TimeSteps
from fxreel.sim.transforms import AnimatedTransform


class Emission:
    """An emitter's births. Its only state is the distance moved."""

    def __init__(
        self, emitter: Emitter, transform: AnimatedTransform, rng: Rng, prewarm: float
    ) -> None:
        emit = self._emit = emitter.emit
        self._transform, self._rng = transform, rng.of(derive(key_of("emitter"), 0))
        self._earliest = -math.inf if emit.start is None else emit.start
        self._start = -prewarm if emit.start is None else emit.start
        self._stop = math.inf if emit.stop is None else emit.stop
        self._distance = 0.0

    def own(self, windows: TimeSteps) -> SpawnRequests:
        """Return the births that need neither a parent nor a death. Ask for each step once."""
        return SpawnRequests.in_order([*self._scheduled(windows)])

    def _scheduled(self, windows: TimeSteps) -> Iterator[SpawnRequests]:
        emit = self._emit
        if emit.pool and windows.begin[0] <= self._start <= self._stop:
            held, step = windows.holding(start := np.array([self._start]))
            yield self._burst(step, start[held], derive(key_of("pool"), 0), [emit.pool] * len(held))
        for number, burst in enumerate(emit.bursts):
            yield self._bursts(number, burst, windows)
        if emit.rate is None and not emit.per_distance:
            return
        begin, end = np.maximum(windows.begin, self._start), np.minimum(windows.end, self._stop)
        if not len(running := np.flatnonzero(end > begin)):
            return
        steps, edges = windows.index[running], np.append(begin[running[0]], end[running])
        if emit.rate is not None:
            yield self._stream("rate", steps, edges, self._total(self._rng, self._start, edges))
        if emit.per_distance:
            moves = length(np.diff(np.broadcast_to(self._transform.origin(edges), (3, len(edges)))))
            distances = np.cumsum(np.append(self._distance, moves))
            self._distance = float(distances[-1])
            yield self._stream("distance", steps, edges, distances * emit.per_distance)

    def reborn(self, particles: Particles, window: TimeStep) -> SpawnRequests:
        """Return a new life for each pooled particle that dies in this step."""
        rows = np.flatnonzero(window.holds(particles.death) & (particles.death < self._stop))
        # The key hashes the slot's last one, so it stands for the slot and the generation.
        keys = derive(particles.key[rows], 0)
        return SpawnRequests.in_order(
            [SpawnRequests.singly(window.index, particles.death[rows], keys)]
        )

    def from_events(self, events: Events, window: TimeStep) -> SpawnRequests:
        """Return a sub-emitter's burst at each event."""
        lucky = self._rng.of(events.key).uniform("emit.chance") < self._emit.chance
        events = events[np.flatnonzero(self._open(events.time) & lucky)]
        counts = form_of(self._emit.count).whole_number(
            Inputs(rng=self._rng.of(events.key), attribute="emit.count")
        )
        steps = np.full(len(events.key), window.index)
        return SpawnRequests.in_order([self._burst(steps, events.time, events.key, counts, events)])

    def along(self, parents: Particles, window: TimeStep) -> SpawnRequests:
        """Return a sub-emitter's births at its rate along each living parent."""
        since = np.maximum(parents.birth, self._earliest)
        begin = np.maximum(since, window.begin)
        end = np.maximum(begin, np.minimum(parents.death, min(window.end, self._stop)))
        rng = self._rng.of(parents.key)
        phase = rng.uniform("emit.phase")  # or short-lived parents would all lose their fractions
        before, after = (self._total(rng, since, time) + phase for time in (begin, end))
        owner, index, time = self._crossings(begin, end, before, after)
        events = Events.at(parents[owner], time, window)
        births = SpawnRequests.singly(window.index, time, derive(events.key, index))
        return SpawnRequests.in_order([replace(births, parents=events)])

    def _open(self, times: Floats) -> Mask:
        return (times >= self._earliest - TIME_EPSILON) & (times <= self._stop + TIME_EPSILON)

    def _total(self, rng: Rng, since: Floats | float, time: Floats) -> Floats:
        """Return the integral of the rate: how many are due, fractions included."""
        assert self._emit.rate is not None
        start = self._emit.start or 0.0
        span = self._stop - start
        return form_of(self._emit.rate).integrate_span(
            Inputs(rng=rng, attribute="emit.rate"),
            since,
            time,
            lambda: ((since - start) / span, (time - start) / span, span),
        )

    def _stream(self, name: str, steps: Indices, edges: Floats, totals: Floats) -> SpawnRequests:
        """`totals` says how many are due by each of the times between the steps, `edges`."""
        owner, index, time = self._crossings(edges[:-1], edges[1:], totals[:-1], totals[1:])
        return SpawnRequests.singly(steps[owner], time, derive(key_of(name), index))

    def _crossings(
        self, begin: Floats, end: Floats, before: Floats, after: Floats
    ) -> tuple[Indices, Floats, Floats]:
        """Find where running totals pass whole numbers: whose total, which number, and when."""
        first, last = (np.floor(total * (1 + 1e-14) + 1e-9) for total in (before, after))
        owner, offset = self._runs(np.maximum(last - first, 0))
        index: Floats = first[owner] + offset.astype(np.float64)
        share = np.clip((index + 1 - before[owner]) / (after - before)[owner], 0, 1)
        return owner, index, begin[owner] + share * (end - begin)[owner]

    def _bursts(self, number: int, burst: Burst, windows: TimeSteps) -> SpawnRequests:
        interval, begin, end = burst.interval or 1.0, windows.begin[0], windows.end[-1]
        cycles = (burst.cycles or math.inf) if burst.interval else 1
        first = max(math.floor((begin - burst.time) / interval), 0)
        last = min(math.floor((end + TIME_EPSILON - burst.time) / interval) + 1, cycles - 1)
        if last < first or burst.time + last * interval < begin:
            return NO_REQUESTS
        cycle = np.arange(first, last + 1)
        cycle = cycle[self._open(burst.time + cycle * interval)]
        due, steps = windows.holding(times := burst.time + cycle * interval)
        if not len(due):
            return NO_REQUESTS
        keys = derive(key_of("burst", number), cycle[due])
        counts = form_of(burst.count).whole_number(
            Inputs(rng=self._rng.of(keys), attribute="count")
        )
        return self._burst(steps, times[due], keys, counts)

    def _burst(
        self,
        steps: Indices,
        times: Floats,
        keys: Key,
        counts: ArrayLike,
        parents: Events | None = None,
    ) -> SpawnRequests:
        sizes = np.asarray(counts, np.float64)
        owner, index = self._runs(sizes)
        places, parents = (index.astype(float), sizes[owner]), parents and parents[owner]
        return SpawnRequests(
            steps[owner], times[owner], derive(keys[owner], index), *places, parents
        )

    def _runs(self, counts: Floats) -> tuple[Indices, Indices]:
        check_count(self._rng.emitter, counts.sum())
        return expand_counts(counts.astype(np.intp))


def check_count(emitter: str, count: float) -> None:
    """Enforce the limit that the loader could only estimate."""
    if count > limits.LIVE_PARTICLES:
        raise InputError(
            f"emitters.{emitter}.emit: passed the limit of {limits.LIVE_PARTICLES:,} live "
            "particles; emit fewer, shorten their lives or set max_alive"
        )


def within_cap(
    births: SpawnRequests, cap: int, particles: Particles, window: TimeStep
) -> SpawnRequests:
    """Drop each birth that falls at a moment when `cap` particles are alive."""
    deaths = particles.death[particles.death > window.begin + TIME_EPSILON]
    dying = np.sort(deaths[deaths <= window.end + TIME_EPSILON])
    room = cap - len(deaths) + np.searchsorted(dying, births.time + TIME_EPSILON, side="right")
    # admitted[j] = min(admitted[j - 1] + 1, room[j]), without a loop
    order = np.arange(len(births))
    admitted = np.minimum(order + 1, np.minimum.accumulate(room - order) + order)
    return births[np.flatnonzero(np.diff(admitted, prepend=0) > 0)]
