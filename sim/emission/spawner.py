"""Spawns an emitter's particles: schedules them, initialises them and runs their first sub-step.

A step of a few particles costs as much as one of thousands. So spawns that depend only on time are
batched over many steps, with bit-identical results.
"""

import math
from collections import deque
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.core.exact import Indices
from fxreel.core.rng import Rng
from fxreel.effects import limits
from fxreel.effects.analysis import workload
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.motion.emission import Triggered
from fxreel.sim.collision.impacts import Impacts
from fxreel.sim.emission.births import Emission, within_cap
from fxreel.sim.emission.loop_emission import LoopEmission
from fxreel.sim.emission.occurrences import EventEmission
from fxreel.sim.emission.spawn import Inheritance, spawn
from fxreel.sim.forces import motion
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import Particles, TimeStep, TimeSteps
from fxreel.sim.particles.spawn_requests import NO_REQUESTS, Events, SpawnRequests
from fxreel.sim.particles.trails import PathRecorder
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.transforms import IDENTITY, AnimatedTransform

STEPS_AHEAD = 48
MAX_BATCH = 2048  # spawns, up to which several steps are batched


class SpawnBatch(Struct, frozen=True):
    """The particles spawned in one step, as they are at its end."""

    particles: Particles
    impacts: list[Impacts]


class Parent(Protocol):
    scene: Scene

    @property
    def particles(self) -> Particles: ...

    def events(self, kind: str, time_step: TimeStep) -> Events | None: ...

    def appearance_at(self, events: Events) -> Appearance: ...


def steps_left(effect: Effect, first: int) -> int:
    """Return how far to look ahead. Past the clip's end, an expression need not be finite."""
    last = effect.loop_steps or math.ceil(effect.end_time * effect.step_rate - 1e-6)
    return last + 1 - first if first <= last else STEPS_AHEAD


class Spawner:
    def __init__(
        self,
        effect: Effect,
        scene: Scene,
        transform: AnimatedTransform,
        rng: Rng,
        recorder: PathRecorder | None,
        systems: Mapping[tuple[str, str], Any],
    ) -> None:
        emitter = self._emitter = effect.emitters[rng.emitter]
        self._effect, self._transform, self._rng = effect, transform, rng
        self._source, self._recorder = scene.source_of(emitter.shape), recorder
        self._motion = motion.Motion(emitter, transform, rng, effect.period, scene, systems)
        self._scene, self._trigger = scene, effect.trigger_of(rng.emitter)
        self._emission: Emission
        if self._trigger and isinstance(emitter.emit, Triggered):
            self._emission = EventEmission(emitter, transform, rng, self._trigger)
        elif self._trigger or effect.period is None:
            self._emission = Emission(emitter, transform, rng, effect.prewarm, bool(self._trigger))
        else:
            self._emission = LoopEmission(emitter, transform, rng, effect.period, effect.step_rate)
        spawns = workload.estimate_spawns(effect, rng.emitter, STEPS_AHEAD / effect.step_rate)
        is_heavy = spawns > 50 * MAX_BATCH
        self._steps_ahead = STEPS_AHEAD * (8 if spawns < 64 else 1)
        emit = emitter.emit
        counts_the_living = emit.pool or emit.min_alive or emit.max_alive is not None
        self._looks_ahead = not (is_heavy or emitter.fluids or counts_the_living)
        self.can_look_ahead, self._skipped_until = not counts_the_living, -math.inf
        self._skipped_at_once = 1 if is_heavy else 10 * STEPS_AHEAD
        self._due, self._steps_due = NO_REQUESTS, 0  # scheduled, but not yet spawned
        self._ready: deque[SpawnBatch | None] = deque()
        self._next_id = self._first_id = 0  # of a loop's period

    def empty_particles(self) -> Particles:
        occurrence = np.zeros((0, 4)) if self._trigger else None
        return self._spawn(replace(NO_REQUESTS, occurrence=occurrence))

    def rewind(self, next_id: int, period: float) -> None:
        """Begin a loop's next period."""
        self._next_id = self._first_id = next_id
        if isinstance(self._emission, EventEmission):
            self._emission.rewind(period)

    @property
    def last_birth(self) -> float:
        """Of those that the events so far have yet to cause."""
        emission = self._emission
        return emission.last_birth if isinstance(emission, EventEmission) else -math.inf

    def skip(self, step: int, until: int) -> int:
        """In place of `root_batch`, up to a later step. Return how many that leaves out."""
        if self._ready or self._steps_due:
            if not self._ready:
                self._look_ahead(step)
            return len(batch.particles) if (batch := self._ready.popleft()) else 0
        if step < self._skipped_until:
            return 0
        self._skipped_until = min(step + self._skipped_at_once, until)
        steps = TimeSteps.of(np.arange(step, self._skipped_until), self._effect.step_rate)
        count = len(self._emission.scheduled(steps))
        self._next_id += count
        return count

    def root_batch(self, particles: Particles, time_step: TimeStep) -> SpawnBatch | None:
        """Return the batch of an emitter without a parent. Call this for each step, in order."""
        if self._looks_ahead:
            if not self._ready:
                self._look_ahead(time_step.index)
            return self._ready.popleft()
        births = self._emission.scheduled(
            TimeSteps.of(np.array([time_step.index]), self._effect.step_rate)
        )
        if self._emitter.emit.pool and len(particles):
            births = SpawnRequests.merge([births, self._emission.respawns(particles, time_step)])
        if self._emitter.emit.min_alive:
            alive = len(births) + int(particles.alive(time_step.end).sum())
            births = SpawnRequests.merge([births, self._emission.top_up(alive, time_step)])
        return self._spawn_batch(self._capped(births, particles, time_step), time_step)

    def child_batch(
        self, particles: Particles, time_step: TimeStep, parent: Parent
    ) -> SpawnBatch | None:
        """Return the batch of a sub-emitter, whose parent has taken the step already."""
        emit, births = self._emitter.emit, NO_REQUESTS
        if isinstance(emission := self._emission, EventEmission):
            if (events := parent.events(emit.when, time_step)) is not None:
                places = parent.scene.from_event(events.position, events.particles.event)
                emission.begin(events, (parent.scene.space or IDENTITY).to_world(places))
            return self._spawn_batch(emission.due(time_step), time_step)
        if emit.rate is not None and len(parent.particles):
            births = self._emission.along_parents(parent.particles, time_step)
        elif emit.rate is None and (events := parent.events(emit.when, time_step)) is not None:
            births = self._emission.from_events(events, time_step)
        if not len(births := self._capped(births, particles, time_step)):
            return None
        events = births.parents
        assert events is not None
        appearance, event = parent.appearance_at(events), events.particles.event
        position = events.position
        if self._trigger and event is not None:  # both are in the same occurrence
            births = replace(births, occurrence=np.vstack([events.particles.epoch, event]).T)
        else:
            position = parent.scene.from_event(position, event)
        way = parent.scene.way_to(self._scene)
        return self._spawn_batch(births, time_step, Inheritance(position, appearance, way))

    def _capped(
        self, births: SpawnRequests, particles: Particles, time_step: TimeStep
    ) -> SpawnRequests:
        cap = self._emitter.emit.max_alive
        return (
            births
            if cap is None or not len(births)
            else within_cap(births, cap, particles, time_step)
        )

    def _look_ahead(self, first: int) -> None:
        rate = self._effect.step_rate
        if not self._steps_due:
            self._steps_due = min(self._steps_ahead, steps_left(self._effect, first))
            self._due = self._emission.scheduled(
                TimeSteps.of(first + np.arange(self._steps_due), rate)
            )
        ends = np.searchsorted(self._due.step, first + np.arange(self._steps_due + 1)).tolist()
        count = max(sum(end <= min(MAX_BATCH, motion.BLOCK) for end in ends[1:]), 1)
        births, self._due = self._due[: ends[count]], self._due[ends[count] :]
        self._steps_due -= count
        if not len(births):
            self._ready += [None] * count
            return
        if count == 1:
            self._ready.append(self._spawn_batch(births, TimeStep.of(first, rate)))
            return
        newborn = self._spawn(births)
        impacts = self._motion.advance(newborn, [TimeSteps.of(births.step, rate)], newborn=True)
        self._ready += (
            SpawnBatch(newborn[a:b], [hits.in_slice(a, b) for hits in impacts]) if b > a else None
            for a, b in pairwise(ends[: count + 1])
        )

    def spawn_steps(self, first: int, count: int) -> tuple[Particles, Indices]:
        """In place of `root_batch`: return the particles of so many steps, and each one's step."""
        rate = self._effect.step_rate
        births = self._emission.scheduled(TimeSteps.of(first + np.arange(count), rate))
        newborn = self._spawn(births)
        self._motion.advance(newborn, [TimeSteps.of(births.step, rate)], newborn=True)
        return newborn, births.step

    def _spawn(self, births: SpawnRequests, parent: Inheritance | None = None) -> Particles:
        numbers = self._next_id, self._next_id - self._first_id
        self._next_id += len(births)
        source = self._emitter, self._transform, self._source, self._rng
        newborn = spawn(*source, births, numbers, parent, self._effect.period)
        if targets := self._motion.targets:
            serial = numbers[1] + np.arange(len(births))
            newborn.goals = np.stack([t.goals(births.key, serial, births.time) for t in targets])
            if any(t.force.use_target_color and t.force.target.has_colors for t in targets):
                newborn.dye = np.zeros((5, len(births)))
        if self._recorder is not None:
            self._recorder.begin(newborn)
        return newborn

    def _spawn_batch(
        self, births: SpawnRequests, time_step: TimeStep, parent: Inheritance | None = None
    ) -> SpawnBatch | None:
        """Spawn and advance to the step's end. A pool's slot may respawn several times in it."""
        first_id, generations, impacts = self._next_id, [], []
        while len(births):
            earlier, newborn = self._next_id - first_id, self._spawn(births, parent)
            for hits in self._motion.advance(newborn, [time_step], newborn=True):
                impacts.append(replace(hits, rows=hits.rows + earlier))
            generations.append(newborn)
            if not self._emitter.emit.pool:
                break
            # A slot that spawns on a killing collider would otherwise respawn without end.
            np.maximum(newborn.death, newborn.birth + limits.MIN_LIFETIME, out=newborn.death)
            births = self._emission.respawns(newborn, time_step)
        if len(generations) < 2:
            return SpawnBatch(generations[0], impacts) if generations else None
        newborn = Particles.joined(generations)
        order = np.argsort(newborn.birth, kind="stable")
        rank = np.argsort(order)
        impacts = [replace(hits, rows=rank[hits.rows]) for hits in impacts]
        return SpawnBatch(replace(newborn[order], id=newborn.id), impacts)
