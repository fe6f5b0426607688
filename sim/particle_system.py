"""Simulates one emitter's particles."""

import math

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import TIME_EPSILON, Floats, length
from fxreel.core.rng import Rng, derive
from fxreel.effects import limits
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.placed import Anchor
from fxreel.sim.collision.impacts import Impacts
from fxreel.sim.collision.self_collision import resolve_touches
from fxreel.sim.emission.births import check_count
from fxreel.sim.emission.spawner import SpawnBatch, Spawner
from fxreel.sim.forces.motion import Motion
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import ParticleBuffer, Particles, SpawnAttributes, TimeStep
from fxreel.sim.particles.spawn_requests import NO_REQUESTS, Events
from fxreel.sim.particles.trails import PathRecorder, TrailPaths, swept_paths
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.snapshot import EmitterSnapshot
from fxreel.sim.systems import System, Systems, simulates

COMPACT_EVERY = 4  # steps
_MAX_DEFERRED_STEPS = 64


class ParticleSystem:
    def __init__(
        self,
        effect: Effect,
        name: str,
        scene: Scene,
        parent: "ParticleSystem | None",
        is_parent: bool,
        systems: Systems,
    ) -> None:
        emitter = self.emitter = effect.emitters[name]
        self.rng = Rng(effect.seed, name, NO_REQUESTS.key)
        self._parent, trail = parent, emitter.trail
        self.scene = scene = scene.round(name)
        self.transform = scene.transform_of(name)
        self._last_step = TimeStep.of(0, effect.step_rate)
        self._latest_step = self._last_step  # the same, but on a loop's rewound clock
        self._motion = Motion(emitter, self.transform, self.rng, effect.period, scene, systems)
        self._recorder = PathRecorder(trail, effect.step_rate, effect.loop_steps) if trail else None
        span = (trail.span or ()) if trail else ()
        anchors = (
            e
            if isinstance(e, Anchor)
            else Anchor.model_construct(emitter=name, offset=(e[0], e[1], e[2]))
            for e in span
        )
        self._span, self._period = [scene.anchored(each, True) for each in anchors], effect.period
        self.spawner = Spawner(effect, scene, self.transform, self.rng, self._recorder, systems)
        # If nothing reads each step's motion, steps are deferred and run together, in cache.
        self._can_defer = not (
            is_parent
            or trail
            or emitter.colliders
            or emitter.seeks
            or emitter.fluids
            or emitter.flocks
            or emitter.on_touch != "none"
        )
        is_fed = any(s.emitter == name for each in effect.fluids.values() for s in each.sources)
        is_coupled = is_fed or emitter.fluids or emitter.flocks or emitter.on_touch != "none"
        is_alone = parent is None and not (is_parent or is_coupled or effect.loop)
        can_look_ahead = self.spawner.can_look_ahead
        # Nothing but the time decides what it spawns, and nothing reads its steps.
        self.is_independent = self._can_defer and parent is None and not is_fed and can_look_ahead
        self._history = effect.history_seconds(name) if is_alone and can_look_ahead else math.inf
        self._end = effect.end_time  # an expression's bounds hold only up to there
        self._rate, self.idle_until = effect.step_rate, -math.inf  # a step's index
        self._deferred: list[TimeStep] = []
        self._born = 0
        self._newborn = 0  # in the last step; they are the last rows
        self._impacts: list[Impacts] = []  # in the last step
        self._store = ParticleBuffer(self.spawner.empty_particles())

    @property
    def particles(self) -> Particles:
        return self._store.particles

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.particles.columns().values())

    def head_for(self, time: float) -> None:
        """Particles that will be gone by then, and affect nothing else, are only counted."""
        if math.isfinite(self._history):
            self.idle_until = math.floor((min(time, self._end) - self._history) * self._rate) - 3

    def step(self, time_step: TimeStep) -> None:
        """Advance to the end of the step. A parent must have taken the step already."""
        if time_step.index < self.idle_until:
            self._born += self.spawner.skip(time_step.index, int(self.idle_until))
            if self._store.count:
                self._store, self._deferred = ParticleBuffer(self.spawner.empty_particles()), []
            return
        emitter, self._last_step, self._latest_step = self.emitter, time_step, time_step
        if len(self._deferred) >= _MAX_DEFERRED_STEPS:
            self._run_deferred()
        if time_step.index % COMPACT_EVERY == 0 and self._store.count:
            self._store.compact(time_step.begin - (emitter.trail.length if emitter.trail else 0))
        particles = self._store.particles
        self._motion.look_round(particles, time_step.begin)
        self._deferred.append(time_step)
        self._impacts = [] if self._can_defer else self._run_deferred()
        if emitter.on_touch != "none":
            size = self._appearance(
                particles, time_step.end, particles.position, particles.velocity
            ).size
            resolve_touches(particles, size, emitter, time_step)

        self._newborn = 0
        if self._parent is None:
            spawned = self.spawner.root_batch(particles, time_step)
        else:
            spawned = self.spawner.child_batch(particles, time_step, self._parent)
        if spawned is not None:
            self._run_deferred()
            self._append(spawned, len(particles), time_step)
        if self._recorder is not None:
            self._recorder.record(self._store.particles, time_step)

    def _run_deferred(self) -> list[Impacts]:
        deferred, self._deferred = self._deferred, []
        return self._motion.advance(self._store.particles, deferred)

    def rewind(self, time_step: TimeStep) -> None:
        """Make the end of a loop's last step the new time 0, and number particles from there."""
        self._run_deferred()
        p = self._store.particles
        self._latest_step = TimeStep(0, time_step.begin - time_step.end, 0.0)
        p.birth -= time_step.end
        p.death -= time_step.end
        first = int(p.id[p.death > TIME_EPSILON].min(initial=self._born))
        p.id -= first
        self._born -= first
        self.spawner.rewind(self._born, time_step.end)
        if self._recorder is not None:
            self._recorder.rewind(p, time_step.index)

    def expiry_time(self) -> float:
        """Return when its current particles and their trails will all have expired."""
        trail = self.emitter.trail.length if self.emitter.trail else 0
        last = float(self._store.particles.death.max(initial=-np.inf)) + trail
        return max(last, self.spawner.last_birth)

    def _append(self, spawned: SpawnBatch, older: int, time_step: TimeStep) -> None:
        self._newborn = len(spawned.particles)
        self._born += self._newborn
        self._impacts += [replace(hits, rows=older + hits.rows) for hits in spawned.impacts]
        self._store.append(spawned.particles)
        if older + self._newborn > limits.LIVE_PARTICLES:
            check_count(self.rng.emitter, self._store.particles.alive(time_step.end).sum())

    def events(self, kind: str, time_step: TimeStep) -> Events | None:
        """Return the births, deaths, collisions or arrivals of the last step."""
        p = self._store.particles
        if kind == "birth":
            p = p[len(p) - self._newborn :]
            return Events.at(p, p.birth, time_step) if len(p) else None
        if kind == "death":
            rows = np.flatnonzero(time_step.contains(p.death))
            return Events.at(p[rows], p.death[rows], time_step) if len(rows) else None
        impacts = [hits for hits in self._impacts if hits.kind == kind and len(hits.rows)]
        if not impacts:
            return None
        rows, time, position, velocity = (
            np.concatenate([getattr(hits, name) for hits in impacts], axis=-1)
            for name in ("rows", "time", "position", "velocity")
        )
        bounce = np.concatenate([np.full(len(hits.rows), hits.bounce) for hits in impacts])
        key = derive(derive(p.key[rows], time_step.index), bounce)
        # Sorted, since the order in which blocks report must not decide the children's ids.
        return Events(p[rows], key, time, position, velocity)[np.lexsort((bounce, rows))]

    def appearance_at(self, events: Events) -> Appearance:
        return self._appearance(events.particles, events.time, events.position, events.velocity)

    def _appearance(
        self, attributes: SpawnAttributes, time: Floats | float, position: Floats, velocity: Floats
    ) -> Appearance:
        frame_velocity = None
        if self.emitter.space == "local":
            begin, end = self._last_step.begin, self._last_step.end
            if self.transform.jumps.within(begin, end):
                now = float(np.max(time, initial=begin))
                begin, end = self.transform.jumps.unbroken(begin, end, now)
            earlier = self.transform.at(begin).to_world(self.transform.at(end).to_local(position))
            frame_velocity = (position - earlier) / (end - begin)
        return Appearance(
            self.emitter, self.rng, attributes, time, position, velocity, frame_velocity
        )

    def snapshot(self, time: float, time_step: TimeStep, no_copy: bool) -> EmitterSnapshot:
        """Return the particles alive at a time within the last step."""
        self._run_deferred()
        stored = self._store.particles
        alive = stored.alive(time)
        rows = None if no_copy and alive.all() else np.flatnonzero(alive)
        p = stored.spawn_attributes(rows)
        position, velocity = stored.motion_at(time, time_step, rows)
        appearance = self._appearance(p, time, position, velocity)
        not_yet_spawned = np.count_nonzero(
            stored.birth[len(stored) - self._newborn :] > time + TIME_EPSILON
        )
        paths = self._paths(stored, time, time_step)
        return EmitterSnapshot(
            self._born - int(not_yet_spawned),
            p,
            self.scene.from_event(position, p.event),
            appearance.velocity,
            appearance,
            paths,
            stored.headings(rows),
        ).placed(self.scene.space)

    def latest(self) -> EmitterSnapshot:
        """Return the particles at the end of the last step. It holds until the next."""
        return self.snapshot(self._latest_step.end, self._latest_step, True)

    def _paths(self, stored: Particles, time: float, time_step: TimeStep) -> TrailPaths | None:
        if self._recorder is None:
            return None
        visible = (stored.birth <= time) & (
            stored.death > time - self._recorder.length + TIME_EPSILON
        )
        p = stored[np.flatnonzero(visible)]
        appearance = self._appearance(p, np.minimum(p.death, time), *p.motion_at(time, time_step))
        if self._span and self.emitter.trail:
            return swept_paths(self.emitter.trail, self._span, appearance, p, time, self._period)
        points, along = self._recorder.paths(p, time, time_step)
        travelled = None
        if p.travelled is not None and p.path_end is not None:
            travelled = p.travelled - length(points[:, 0] - p.path_end)
        points = self.scene.from_event(points, p.event)
        return TrailPaths(points, along, appearance, travelled=travelled)


@simulates("emitters")
def particle_systems(effect: Effect, scene: Scene, every: Systems) -> dict[str, System]:
    systems: dict[str, ParticleSystem] = {}
    parents = {emitter.emit.parent for emitter in effect.emitters.values()}
    for name in effect.parents_first():
        parent = effect.emitters[name].emit.parent
        systems[name] = ParticleSystem(
            effect, name, scene, None if parent is None else systems[parent], name in parents, every
        )
    return dict(systems)
