"""Steps the particles of a cohort's members in one buffer."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats, Indices
from fxreel.core.rng import CohortRng
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.motion.forces import Centred
from fxreel.sim.cohorts.snapshots import LOOKS, CohortAppearance, CohortSnapshot, MemberSnapshot
from fxreel.sim.emission.spawner import STEPS_AHEAD, steps_left
from fxreel.sim.forces.motion import Motion
from fxreel.sim.particle_system import COMPACT_EVERY, ParticleSystem
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import ParticleBuffer, Particles, TimeStep
from fxreel.sim.snapshot import EmitterSnapshot, States
from fxreel.sim.transforms import Transform

STEPS_TOGETHER = 3 * STEPS_AHEAD  # for which members spawn at once


class Cohort:
    def __init__(self, effect: Effect, members: Sequence[ParticleSystem]) -> None:
        self._effect, self._members, first = effect, members, members[0]
        self._names = tuple(each.rng.emitter for each in members)
        self._rng = CohortRng.among(effect.seed, self._names)
        self._motion = Motion(
            first.emitter, first.transform, self._rng, effect.period, first.scene, {}
        )
        self._spaces = _stacked([each.scene.space for each in members])
        self._store = ParticleBuffer(self._enrolled(0, first.particles))
        self._ready: deque[Particles | None] = deque()  # the newborn of the next steps
        self._born = np.zeros(len(members), np.int64)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self._store.particles.columns().values())

    def _enrolled(self, index: int, p: Particles) -> Particles:
        """Add to one member's newborn all that the cohort needs to know of it."""
        system = self._members[index]
        emitter = system.emitter
        appearance = Appearance(emitter, system.rng, p, p.birth, p.position, p.velocity)
        p.member, p.looks = np.full(len(p), index), np.empty((LOOKS["stretch"].stop, len(p)))
        for name, rows in LOOKS.items():
            p.looks[rows] = appearance.at_birth(getattr(emitter, name), name)
        if circles_its_emitter(system):
            p.spawn_origin = system.transform.origin(0.0).repeat(len(p), axis=1)
        return p

    def _look_ahead(self, first: int) -> None:
        count = min(steps_left(self._effect, first), STEPS_TOGETHER)
        spawned = [each.spawner.spawn_steps(first, count) for each in self._members]
        steps = np.concatenate([step for _, step in spawned])
        order = np.argsort(steps, kind="stable")
        newborn = Particles.joined([self._enrolled(n, p) for n, (p, _) in enumerate(spawned)])[
            order
        ]
        ends = np.searchsorted(steps[order], first + np.arange(count + 1)).tolist()
        self._ready += (newborn[a:b] if b > a else None for a, b in pairwise(ends))

    def _counts(self, members: Indices) -> Indices:
        return np.bincount(members, minlength=len(self._members))

    def step(self, time_step: TimeStep) -> None:
        if time_step.index % COMPACT_EVERY == 0:
            self._store.compact(time_step.begin)
        self._motion.advance(self._store.particles, [time_step])
        if not self._ready:
            self._look_ahead(time_step.index)
        if (newborn := self._ready.popleft()) is not None:
            self._born += self._counts(_member(newborn))
            self._store.append(newborn)

    def rewind(self, time_step: TimeStep) -> None:
        """As `ParticleSystem.rewind`."""
        p = self._store.particles
        p.birth -= time_step.end
        p.death -= time_step.end
        first, lives = self._born.copy(), p.death > TIME_EPSILON
        np.minimum.at(first, _member(p)[lives], p.id[lives])
        p.id -= first[_member(p)]
        self._born -= first
        for each, born in zip(self._members, self._born.tolist(), strict=True):
            each.spawner.rewind(born, time_step.end)

    def expiry_time(self) -> float:
        return float(self._store.particles.death.max(initial=-np.inf))

    def _by_member(self, rows: Indices) -> tuple[Indices, list[int]]:
        members = _member(self._store.particles)[rows]
        ends = np.cumsum(self._counts(members)).tolist()
        return rows[np.argsort(members, kind="stable")], [0, *ends]

    def lifespans(self) -> dict[str, tuple[Floats, Floats]]:
        p = self._store.particles
        rows, ends = self._by_member(np.arange(len(p)))
        births, deaths = (np.split(times[rows], ends[1:-1]) for times in (p.birth, p.death))
        return dict(zip(self._names, zip(births, deaths, strict=True), strict=True))

    def states(self, time: float, time_step: TimeStep) -> States:
        stored = self._store.particles
        rows, ends = self._by_member(np.flatnonzero(stored.alive(time)))
        born = self._born - self._counts(_member(stored)[stored.birth > time + TIME_EPSILON])
        live = stored[rows]
        p, motion = live.spawn_attributes(None), live.motion_at(time, time_step)
        space = self._spaces and _taken(self._spaces, _member(live))
        looks = CohortAppearance(self._members[0].emitter, self._rng, p, time, *motion)
        whole = EmitterSnapshot(0, p, motion[0], looks.velocity, looks, None, live.heading)
        cohort = CohortSnapshot(
            self._members, self._names, born.tolist(), ends, whole.placed(space), time, *motion
        )
        return {("emitters", name): MemberSnapshot(cohort, n) for n, name in enumerate(self._names)}


def _member(p: Particles) -> Indices:
    assert p.member is not None
    return p.member


def _stacked(spaces: list[Any]) -> Transform | None:
    """Return the members' spaces as one transform with a column for each."""
    if spaces[0] is None:
        return None
    turns = None if spaces[0].rotation is None else np.dstack([each.rotation for each in spaces])
    origins, scales = (np.hstack([getattr(e, key) for e in spaces]) for key in ("origin", "scale"))
    return Transform(origins, turns, scales)


def _taken(spaces: Transform, columns: Indices) -> Transform:
    turns = None if spaces.rotation is None else spaces.rotation[..., columns]
    return Transform(spaces.origin[:, columns], turns, spaces.scale[:, columns])


def circles_its_emitter(system: ParticleSystem) -> bool:
    return any(
        isinstance(each, Centred) and each.position is None for each in system.emitter.forces
    )
