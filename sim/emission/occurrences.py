"""The emission of an effect that starts anew at each event of a parent's particles."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import TIME_EPSILON, Floats, Indices
from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.emission import Burst, Triggered
from fxreel.effects.values.forms import Inputs, form_of
from fxreel.sim.emission.births import Emission, check_count
from fxreel.sim.particles.arrays import TimeStep
from fxreel.sim.particles.spawn_requests import NO_REQUESTS, Events, SpawnRequests
from fxreel.sim.transforms import AnimatedTransform


class EventEmission(Emission):
    """Its state is the occurrences that may still emit. All its times count from their events."""

    def __init__(
        self, emitter: Emitter, transform: AnimatedTransform, rng: Rng, instance: str
    ) -> None:
        super().__init__(emitter, transform, rng, 0.0)
        assert isinstance(emitter.emit, Triggered)
        self._seconds = emitter.emit.seconds
        self._chance = Rng(rng.seed, instance, rng.keys)  # all its emitters draw the same lot
        self._keys = NO_REQUESTS.key
        self._occurrences = np.zeros((0, 4))  # each one's time, and its place in the world
        self._older = 0  # how many of them began before this step

    def begin(self, events: Events, places: Floats) -> None:
        rows = np.flatnonzero(self._chance.of(events.key).uniform("chance") < self._emit.chance)
        self._keys = np.append(self._keys, events.key[rows])
        self._occurrences = np.vstack([self._occurrences, np.vstack([events.time, places]).T[rows]])
        check_count(self._rng.emitter, len(self._keys))

    def rewind(self, period: float) -> None:
        self._occurrences[:, 0] -= period

    @property
    def last_birth(self) -> float:
        """Of the occurrences so far."""
        return float(self._occurrences[:, 0].max(initial=-np.inf)) + self._seconds

    def due(self, time_step: TimeStep) -> SpawnRequests:
        """Return the births in a step, and forget the occurrences that end with it."""
        if not len(self._keys):
            return NO_REQUESTS
        births = SpawnRequests.merge([*self._births(time_step)])
        lasts = self._occurrences[:, 0] + self._seconds > time_step.end + TIME_EPSILON
        self._keys, self._occurrences = self._keys[lasts], self._occurrences[lasts]
        self._older = len(self._keys)
        return births

    def _births(self, time_step: TimeStep) -> Iterator[SpawnRequests]:
        for number, burst in enumerate(self._emit.bursts):
            yield self._fired(number, burst, time_step)
        if self._emit.rate is None:
            return
        epoch, rng = self._occurrences[:, 0], self._rng.of(self._keys)
        begin, end = (
            np.clip(time - epoch, self._start, self._stop)
            for time in (time_step.begin, time_step.end)
        )
        before, after = (self._integrated_rate(rng, self._start, each) for each in (begin, end))
        owner, index, time = self._crossings(begin, end, before, after)
        keys = derive(derive(self._keys[owner], 0), index)
        births = SpawnRequests.individual(time_step.index, time + epoch[owner], keys)
        yield replace(births, occurrence=self._occurrences[owner])

    def _fired(self, number: int, burst: Burst, time_step: TimeStep) -> SpawnRequests:
        epoch, interval = self._occurrences[:, 0], burst.interval or 1.0
        cycles = (burst.cycles or np.inf) if burst.interval else 1

        def fired_by(time: float) -> Floats:
            since = time + TIME_EPSILON - epoch - burst.time
            count: Floats = np.clip(np.floor(since / interval) + 1, 0, cycles)
            return count

        first = fired_by(time_step.begin)
        first[self._older :] = 0  # even of an event at the very start of the step
        owner, offset = self._expand(fired_by(time_step.end) - first)
        cycle = first[owner] + offset
        rows: Indices = np.flatnonzero(self._is_active(burst.time + cycle * interval))
        owner, cycle = owner[rows], cycle[rows]
        times = burst.time + cycle * interval
        keys = derive(self._keys[owner] ^ key_of("burst", number), cycle)
        counts = form_of(burst.count).sample_count(Inputs(times, self._rng.of(keys), "count"))
        steps = np.full(len(keys), time_step.index)
        births = self._burst(steps, times + epoch[owner], keys, counts)
        return replace(births, occurrence=self._occurrences[owner.repeat(counts.astype(np.intp))])
