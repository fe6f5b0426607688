"""Spawn scheduling: by rate, by distance, in bursts, from a pool or from a parent's events."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from fxreel.core.exact import TIME_EPSILON, Floats, Indices, Mask, expand_counts
from fxreel.core.rng import Key, Rng, derive, key_of
from fxreel.effects import limits
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.emission import Burst
from fxreel.effects.values.forms import Inputs, form_of
from fxreel.errors import InputError
from fxreel.sim.particles.arrays import Particles, TimeStep, TimeSteps
from fxreel.sim.particles.spawn_requests import NO_REQUESTS, Events, SpawnRequests
from fxreel.sim.transforms import AnimatedTransform


class Emission:
    """Schedules an emitter's spawns. Its only state is the distance moved."""

    def __init__(
        self,
        emitter: Emitter,
        transform: AnimatedTransform,
        rng: Rng,
        prewarm: float,
        shares_event: bool = False,
    ) -> None:
        """With `shares_event`, its times count from the event that started its parent's effect."""
        self._shares_event = shares_event
        emit = self._emit = emitter.emit
        self._transform, self._rng = transform, rng.of(derive(key_of("emitter"), 0))
        self._earliest = -math.inf if emit.start is None else emit.start
        self._start = -prewarm if emit.start is None else emit.start
        self._stop = math.inf if emit.stop is None else emit.stop
        self._distance = 0.0

    def scheduled(self, time_steps: TimeSteps) -> SpawnRequests:
        """Return the spawns that depend on time alone. Call this once for each step."""
        return SpawnRequests.merge([*self._schedule(time_steps)])

    def _schedule(self, time_steps: TimeSteps) -> Iterator[SpawnRequests]:
        emit = self._emit
        if emit.pool and time_steps.begin[0] <= self._start <= self._stop:
            held, step = time_steps.locate(start := np.array([self._start]))
            yield self._burst(step, start[held], derive(key_of("pool"), 0), [emit.pool] * len(held))
        for number, burst in enumerate(emit.bursts):
            yield self._bursts(number, burst, time_steps)
        if emit.rate is None and not emit.per_distance:
            return
        begin, end = (
            np.maximum(time_steps.begin, self._start),
            np.minimum(time_steps.end, self._stop),
        )
        if not len(running := np.flatnonzero(end > begin)):
            return
        steps, edges = time_steps.index[running], np.append(begin[running[0]], end[running])
        if emit.rate is not None:
            yield self._stream(
                "rate", steps, edges, self._integrated_rate(self._rng, self._start, edges)
            )
        if emit.per_distance:
            distances = np.cumsum(np.append(self._distance, self._transform.distances(edges)))
            self._distance = float(distances[-1])
            yield self._stream("distance", steps, edges, distances * emit.per_distance)

    def respawns(self, particles: Particles, time_step: TimeStep) -> SpawnRequests:
        """Return a respawn for each pooled particle that dies in this step."""
        rows = np.flatnonzero(time_step.contains(particles.death) & (particles.death < self._stop))
        # The key is a hash of the slot's previous key, so it identifies slot and generation.
        keys = derive(particles.key[rows], 0)
        return SpawnRequests.merge(
            [SpawnRequests.individual(time_step.index, particles.death[rows], keys)]
        )

    def top_up(self, alive: int, time_step: TimeStep) -> SpawnRequests:
        """Return the births at the step's end that make up `min_alive`."""
        if not self._start - TIME_EPSILON <= time_step.end <= self._stop + TIME_EPSILON:
            return NO_REQUESTS
        step, missing = np.array([time_step.index]), max((self._emit.min_alive or 0) - alive, 0)
        keys = derive(key_of("min_alive"), step)
        return self._burst(step, np.array([time_step.end]), keys, [missing])

    def from_events(self, events: Events, time_step: TimeStep) -> SpawnRequests:
        """Return a sub-emitter's burst at each event."""
        accepted = self._rng.of(events.key).uniform("emit.chance") < self._emit.chance
        time = events.time - self._epoch(events.particles)
        events = events[rows := np.flatnonzero(self._is_active(time) & accepted)]
        counts = form_of(self._emit.count).sample_count(
            Inputs(time[rows], self._rng.of(events.key), "emit.count")
        )
        steps = np.full(len(events.key), time_step.index)
        return SpawnRequests.merge([self._burst(steps, events.time, events.key, counts, events)])

    def along_parents(self, parents: Particles, time_step: TimeStep) -> SpawnRequests:
        """Return a sub-emitter's births at its rate along each living parent."""
        epoch = self._epoch(parents)
        since = np.maximum(parents.birth, self._earliest + epoch)
        begin = np.maximum(since, time_step.begin)
        stop = np.minimum(time_step.end, self._stop + epoch)
        end = np.maximum(begin, np.minimum(parents.death, stop))
        rng = self._rng.of(parents.key)
        phase = rng.uniform("emit.phase")  # or short-lived parents would all lose their fractions
        before, after = (
            self._integrated_rate(rng, since - epoch, time - epoch) + phase for time in (begin, end)
        )
        owner, index, time = self._crossings(begin, end, before, after)
        events = Events.at(parents[owner], time, time_step)
        births = SpawnRequests.individual(time_step.index, time, derive(events.key, index))
        return SpawnRequests.merge([replace(births, parents=events)])

    def _epoch(self, parents: Particles) -> Floats | float:
        return parents.epoch if self._shares_event else 0.0

    def _is_active(self, times: Floats) -> Mask:
        return (times >= self._earliest - TIME_EPSILON) & (times <= self._stop + TIME_EPSILON)

    def _integrated_rate(self, rng: Rng, since: Floats | float, time: Floats) -> Floats:
        """Return the integral of the rate: how many are due, fractions included."""
        assert self._emit.rate is not None
        start = self._emit.start or 0.0
        span = self._stop - start
        return form_of(self._emit.rate).integrate_span(
            Inputs(rng=rng, attribute="emit.rate", per_particle=rng is not self._rng),
            since,
            time,
            lambda: ((since - start) / span, (time - start) / span, span),
        )

    def _stream(self, name: str, steps: Indices, edges: Floats, totals: Floats) -> SpawnRequests:
        """`totals` is the cumulative spawn count at each of the step boundaries, `edges`."""
        owner, index, time = self._crossings(edges[:-1], edges[1:], totals[:-1], totals[1:])
        return SpawnRequests.individual(steps[owner], time, derive(key_of(name), index))

    def _crossings(
        self, begin: Floats, end: Floats, before: Floats, after: Floats
    ) -> tuple[Indices, Floats, Floats]:
        """Find where cumulative counts cross integers: which count, which integer, and when."""
        first, last = (np.floor(total * (1 + 1e-14) + 1e-9) for total in (before, after))
        owner, offset = self._expand(np.maximum(last - first, 0))
        index: Floats = first[owner] + offset.astype(np.float64)
        fraction = np.clip((index + 1 - before[owner]) / (after - before)[owner], 0, 1)
        return owner, index, begin[owner] + fraction * (end - begin)[owner]

    def _bursts(self, number: int, burst: Burst, time_steps: TimeSteps) -> SpawnRequests:
        cycle, times = burst.firings(time_steps.begin[0], time_steps.end[-1])
        if not len(cycle):
            return NO_REQUESTS
        is_active = self._is_active(times)
        cycle, times = cycle[is_active], times[is_active]
        due, steps = time_steps.locate(times)
        if not len(due):
            return NO_REQUESTS
        keys = derive(key_of("burst", number), cycle[due])
        counts = form_of(burst.count).sample_count(Inputs(times[due], self._rng.of(keys), "count"))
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
        owner, index = self._expand(sizes)
        in_burst, parents = (index.astype(float), sizes[owner]), parents and parents[owner]
        return SpawnRequests(
            steps[owner], times[owner], derive(keys[owner], index), *in_burst, parents
        )

    def _expand(self, counts: Floats) -> tuple[Indices, Indices]:
        check_count(self._rng.emitter, counts.sum())
        return expand_counts(counts.astype(np.intp))


def check_count(emitter: str, count: float) -> None:
    """Enforce the limit that the loader could only estimate."""
    if count > limits.LIVE_PARTICLES:
        raise InputError(
            f"emitters.{emitter}.emit: passed the limit of {limits.LIVE_PARTICLES:,} live "
            "particles; emit fewer, shorten lifetimes or set max_alive"
        )


def within_cap(
    births: SpawnRequests, cap: int, particles: Particles, time_step: TimeStep
) -> SpawnRequests:
    """Drop each birth that falls at a moment when `cap` particles are alive."""
    deaths = particles.death[particles.death > time_step.begin + TIME_EPSILON]
    dying = np.sort(deaths[deaths <= time_step.end + TIME_EPSILON])
    room = cap - len(deaths) + np.searchsorted(dying, births.time + TIME_EPSILON, side="right")
    # admitted[j] = min(admitted[j - 1] + 1, room[j]), without a loop
    order = np.arange(len(births))
    admitted = np.minimum(order + 1, np.minimum.accumulate(room - order) + order)
    return births[np.flatnonzero(np.diff(admitted, prepend=0) > 0)]
