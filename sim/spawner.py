"""Bears an emitter's particles: who is due, where each starts, and the rest of its first step.

A step of a few particles costs what one of thousands does. So births that depend on nothing but
time are worked out for many steps at once, which gives the same bits.
"""

from collections import deque
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

import numpy as np

from fxreel.core.rng import Rng
from fxreel.effects import limits, workload
from fxreel.effects.schema.effect import Effect
from fxreel.sim import motion
from fxreel.sim.appearance import Appearance
from fxreel.sim.births import NO_REQUESTS, Events, SpawnRequests
from fxreel.sim.collision import Impacts
from fxreel.sim.emission import Emission, within_cap
from fxreel.sim.loop_emission import LoopEmission
from fxreel.sim.particles import Particles, TimeStep, TimeSteps
from fxreel.sim.scene import Scene
from fxreel.sim.spawn import spawn
from fxreel.sim.trails import PathRecorder
from fxreel.sim.transforms import AnimatedTransform

STEPS_AHEAD = 48
FEW = 2048  # births, up to which several steps' are borne together


@dataclass(frozen=True)
class SpawnBatch:
    """One step's newborn, as they are at its end."""

    particles: Particles
    impacts: list[Impacts]


class Parent(Protocol):
    @property
    def particles(self) -> Particles: ...

    def events(self, kind: str, window: TimeStep) -> Events | None: ...

    def look_at(self, events: Events) -> Appearance: ...


class Spawner:
    def __init__(
        self,
        effect: Effect,
        scene: Scene,
        transform: AnimatedTransform,
        rng: Rng,
        recorder: PathRecorder | None,
    ) -> None:
        emitter = self._emitter = effect.emitters[rng.emitter]
        self._effect, self._transform, self._rng = effect, transform, rng
        self._rig, self._recorder = scene.rig_of(emitter.shape), recorder
        self._motion = motion.Motion(emitter, transform, rng, effect.period)
        self._emission = (
            Emission(emitter, transform, rng, effect.prewarm)
            if effect.period is None
            else LoopEmission(emitter, transform, rng, effect.period, effect.step_rate)
        )
        is_heavy = workload.own_births(emitter, STEPS_AHEAD / effect.step_rate) > 50 * FEW
        self._looks_ahead = not (
            is_heavy or emitter.emit.pool or emitter.emit.max_alive is not None
        )
        self._due, self._steps_due = NO_REQUESTS, 0  # foreseen, but not yet borne
        self._ready: deque[SpawnBatch | None] = deque()
        self._next_id = self._first_id = 0  # of a loop's period

    def no_particles(self) -> Particles:
        return self._spawn(NO_REQUESTS)

    def renumber(self, next_id: int) -> None:
        """Begin a loop's next period."""
        self._next_id = self._first_id = next_id

    def own(self, particles: Particles, window: TimeStep) -> SpawnBatch | None:
        """Return the brood of an emitter without a parent. Ask for each step, in order."""
        if self._looks_ahead:
            if not self._ready:
                self._look_ahead(window.index)
            return self._ready.popleft()
        births = self._emission.own(TimeSteps.of(np.array([window.index]), self._effect.step_rate))
        if self._emitter.emit.pool and len(particles):
            births = SpawnRequests.in_order([births, self._emission.reborn(particles, window)])
        return self._bear(self._capped(births, particles, window), window)

    def children(self, particles: Particles, window: TimeStep, parent: Parent) -> SpawnBatch | None:
        """Return the brood of a sub-emitter, whose parent has taken the step already."""
        emit, births = self._emitter.emit, NO_REQUESTS
        if emit.rate is not None and len(parent.particles):
            births = self._emission.along(parent.particles, window)
        elif emit.rate is None and (events := parent.events(emit.when, window)) is not None:
            births = self._emission.from_events(events, window)
        if not len(births := self._capped(births, particles, window)):
            return None
        assert births.parents is not None
        return self._bear(births, window, parent.look_at(births.parents))

    def _capped(
        self, births: SpawnRequests, particles: Particles, window: TimeStep
    ) -> SpawnRequests:
        cap = self._emitter.emit.max_alive
        return (
            births if cap is None or not len(births) else within_cap(births, cap, particles, window)
        )

    def _look_ahead(self, first: int) -> None:
        rate, loop_steps = self._effect.step_rate, self._effect.loop_steps
        if not self._steps_due:
            self._steps_due = (
                min(STEPS_AHEAD, loop_steps + 1 - first) if loop_steps else STEPS_AHEAD
            )
            self._due = self._emission.own(TimeSteps.of(first + np.arange(self._steps_due), rate))
        ends = np.searchsorted(self._due.step, first + np.arange(self._steps_due + 1)).tolist()
        count = max(sum(end <= min(FEW, motion.BLOCK) for end in ends[1:]), 1)
        births, self._due = self._due[: ends[count]], self._due[ends[count] :]
        self._steps_due -= count
        if count == 1:
            self._ready.append(self._bear(births, TimeStep.of(first, rate)))
            return
        newborn = self._spawn(births)
        impacts = self._motion.advance(newborn, [TimeSteps.of(births.step, rate)], newborn=True)
        self._ready += (
            SpawnBatch(newborn[a:b], [hits.among(a, b) for hits in impacts]) if b > a else None
            for a, b in pairwise(ends[: count + 1])
        )

    def _spawn(self, births: SpawnRequests, parent: Appearance | None = None) -> Particles:
        numbers = self._next_id, self._next_id - self._first_id
        self._next_id += len(births)
        source = self._emitter, self._transform, self._rig, self._rng
        newborn = spawn(*source, births, numbers, parent, self._effect.period)
        if self._recorder is not None:
            self._recorder.begin(newborn)
        return newborn

    def _bear(
        self, births: SpawnRequests, window: TimeStep, parent: Appearance | None = None
    ) -> SpawnBatch | None:
        """A pool's slot may be born several times in one step."""
        first_id, generations, impacts = self._next_id, [], []
        while len(births):
            earlier, newborn = self._next_id - first_id, self._spawn(births, parent)
            for hits in self._motion.advance(newborn, [window], newborn=True):
                impacts.append(replace(hits, rows=hits.rows + earlier))
            generations.append(newborn)
            if not self._emitter.emit.pool:
                break
            # A slot born against a deadly collider would otherwise recycle without end.
            np.maximum(newborn.death, newborn.birth + limits.SHORTEST_LIFE, out=newborn.death)
            births = self._emission.reborn(newborn, window)
        if len(generations) < 2:
            return SpawnBatch(generations[0], impacts) if generations else None
        newborn = Particles.joined(generations)
        order = np.argsort(newborn.birth, kind="stable")
        place = np.argsort(order)
        impacts = [replace(hits, rows=place[hits.rows]) for hits in impacts]
        return SpawnBatch(replace(newborn[order], id=newborn.id), impacts)
