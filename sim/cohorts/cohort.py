"""Steps the particles of a cohort's members in one buffer."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats, Indices
from fxreel.core.rng import CohortRng
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.motion.forces import Centred
from fxreel.sim.cohorts.curves import member_curves, with_curves
from fxreel.sim.cohorts.motion import CohortMotion, member_of
from fxreel.sim.cohorts.snapshots import (
    LOOKS,
    CohortAppearance,
    CohortSnapshot,
    MemberSnapshot,
    Sharing,
)
from fxreel.sim.emission.spawner import STEPS_AHEAD, steps_left
from fxreel.sim.particle_system import COMPACT_EVERY, ParticleSystem
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import ParticleBuffer, Particles, TimeStep
from fxreel.sim.snapshot import EmitterSnapshot, States

STEPS_TOGETHER = 3 * STEPS_AHEAD  # for which members spawn at once


class Cohort:
    def __init__(self, effect: Effect, members: Sequence[ParticleSystem], sharing: Sharing) -> None:
        self._sharing, self._last_step = sharing, TimeStep.of(0, effect.step_rate)
        self._effect, self._members, first = effect, members, members[0]
        shares_looks = sharing >= Sharing.LOOKS
        self._curves = member_curves([each.emitter for each in members]) if shares_looks else {}
        self._idle_until = -math.inf  # a step's index
        self._names = tuple(each.rng.emitter for each in members)
        self._rng = CohortRng.among(effect.seed, self._names)
        self._motion = CohortMotion(members, self._rng, effect.period)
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
        p.member = np.full(len(p), index)
        if self._sharing >= Sharing.LOOKS:
            appearance = Appearance(emitter, system.rng, p, p.birth, p.position, p.velocity)
            p.looks = np.empty((LOOKS["stretch"].stop, len(p)))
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

    def head_for(self, time: float) -> None:
        """As `ParticleSystem.head_for`, as far as all members can."""
        for each in self._members:
            each.head_for(time)
        self._idle_until = min(each.idle_until for each in self._members)

    def _skip(self, step: int) -> None:
        if not self._ready:
            until = min(step + STEPS_TOGETHER, int(self._idle_until))
            self._born += [each.spawner.skip(step, until) for each in self._members]
            self._ready += [None] * (until - step)
        if (newborn := self._ready.popleft()) is not None:
            self._born += self._counts(member_of(newborn))
        if self._store.count:
            self._store.compact(math.inf)

    def step(self, time_step: TimeStep) -> None:
        if time_step.index < self._idle_until:
            self._skip(time_step.index)
            return
        self._last_step = time_step
        if time_step.index % COMPACT_EVERY == 0:
            self._store.compact(time_step.begin)
        self._motion.advance(self._store.particles, [time_step])
        if not self._ready:
            self._look_ahead(time_step.index)
        if (newborn := self._ready.popleft()) is not None:
            self._born += self._counts(member_of(newborn))
            self._store.append(newborn)

    def rewind(self, time_step: TimeStep) -> None:
        """As `ParticleSystem.rewind`."""
        p = self._store.particles
        p.birth -= time_step.end
        p.death -= time_step.end
        first, lives = self._born.copy(), p.death > TIME_EPSILON
        np.minimum.at(first, member_of(p)[lives], p.id[lives])
        p.id -= first[member_of(p)]
        self._born -= first
        for each, born in zip(self._members, self._born.tolist(), strict=True):
            each.spawner.rewind(born, time_step.end)

    def expiry_time(self) -> float:
        return float(self._store.particles.death.max(initial=-np.inf))

    def _by_member(self, rows: Indices) -> tuple[Indices, list[int]]:
        members = member_of(self._store.particles)[rows]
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
        born = self._born - self._counts(member_of(stored)[stored.birth > time + TIME_EPSILON])
        live = stored[rows]
        p, motion = live.spawn_attributes(None), live.motion_at(time, time_step)
        space, carried = self._motion.spaces_of(live), None
        if (frames := self._motion.frames_of(live)) is not None:
            seconds = self._last_step.end - self._last_step.begin
            carried = (motion[0] - frames.to_world(frames.to_local(motion[0]))) / seconds
        emitter = with_curves(self._members[0].emitter, self._curves)
        looks = CohortAppearance(emitter, self._rng, p, time, *motion, carried)
        whole = EmitterSnapshot(0, p, motion[0], looks.velocity, looks, None, live.heading)
        cohort = CohortSnapshot(
            self._members,
            self._names,
            born.tolist(),
            ends,
            whole.placed(space),
            self._sharing,
            time,
            *motion,
            carried,
        )
        return {("emitters", name): MemberSnapshot(cohort, n) for n, name in enumerate(self._names)}


def circles_its_emitter(system: ParticleSystem) -> bool:
    return any(
        isinstance(each, Centred) and each.position is None for each in system.emitter.forces
    )
