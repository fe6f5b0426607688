"""Spawn requests, and the parent particles' events that trigger a sub-emitter."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from fxreel.core.exact import Floats, Indices
from fxreel.core.rng import Key
from fxreel.sim.particles.arrays import Particles, TimeStep


class Events(Struct, frozen=True):
    """Birth, death or collision events of a parent emitter. One particle may have several."""

    particles: Particles
    key: Key
    time: Floats
    position: Floats
    velocity: Floats

    def __getitem__(self, rows: Indices) -> "Events":
        motion = self.position.take(rows, axis=1), self.velocity.take(rows, axis=1)
        return Events(self.particles[rows], self.key[rows], self.time[rows], *motion)

    @classmethod
    def at(cls, particles: Particles, time: Floats, time_step: TimeStep) -> "Events":
        return cls(particles, particles.key, time, *particles.motion_at(time, time_step))


class SpawnRequests(Struct, frozen=True):
    step: Indices  # the index of the step that each falls in
    time: Floats
    key: Key
    index: Floats  # its index within its burst
    burst_size: Floats  # 0 outside a burst
    parents: Events | None = None  # one for each request
    lifetime: Floats | None = None  # set if a loop has fitted it to the period
    occurrence: Floats | None = None  # (n, 4): when and where an event started its effect

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Indices | slice) -> "SpawnRequests":
        columns = asdict(self).items()
        return SpawnRequests(**{name: each[rows] for name, each in columns if each is not None})

    @classmethod
    def individual(cls, step: Indices | int, time: Floats, key: Key) -> "SpawnRequests":
        return cls(np.full(len(key), step), time, key, np.zeros(len(key)), np.zeros(len(key)))

    @classmethod
    def merge(cls, parts: Sequence["SpawnRequests"]) -> "SpawnRequests":
        """Concatenate requests, all with parents or all without, and sort them by time."""
        joined, *others = [births for births in parts if len(births)] or [NO_REQUESTS]
        if others:
            columns = [name for name, each in asdict(joined).items() if each is not None]
            arrays = {n: [getattr(births, n) for births in (joined, *others)] for n in columns}
            joined = cls(parents=None, **{n: np.concatenate(each) for n, each in arrays.items()})
        if not others and (joined.time[1:] >= joined.time[:-1]).all():
            return joined
        return joined[np.lexsort((joined.time, joined.step))]


NO_REQUESTS = SpawnRequests.individual(0, np.zeros(0), np.zeros(0, np.uint64))
