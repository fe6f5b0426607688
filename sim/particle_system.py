"""One emitter's particles through time."""

from dataclasses import replace

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats
from fxreel.core.rng import Rng, derive
from fxreel.effects import limits
from fxreel.effects.schema.effect import Effect
from fxreel.sim.appearance import Appearance
from fxreel.sim.births import NO_REQUESTS, Events
from fxreel.sim.collision import Impacts
from fxreel.sim.emission import check_count
from fxreel.sim.motion import Motion
from fxreel.sim.particles import Particles, SpawnAttributes, Store, TimeStep
from fxreel.sim.scene import Scene
from fxreel.sim.snapshot import EmitterSnapshot
from fxreel.sim.spawner import SpawnBatch, Spawner
from fxreel.sim.systems import System, simulates
from fxreel.sim.touch import resolve_touches
from fxreel.sim.trails import PathRecorder, TrailPaths
from fxreel.sim.transforms import AnimatedTransform

_TIDY_EVERY = 4  # steps
_MOST_OWED = 64


class ParticleSystem:
    def __init__(
        self, effect: Effect, name: str, scene: Scene, parent: "ParticleSystem | None"
    ) -> None:
        emitter = self._emitter = effect.emitters[name]
        self._rng = Rng(effect.seed, name, NO_REQUESTS.key)
        self._parent, trail = parent, emitter.trail
        self._transform = AnimatedTransform(
            emitter, emitter.rotation, emitter.scale, scene.carrier(emitter.anchor)
        )
        self._window = TimeStep.of(0, effect.step_rate)  # the last step
        self._motion = Motion(emitter, self._transform, self._rng, effect.period)
        self._recorder = PathRecorder(trail, effect.step_rate, effect.loop_steps) if trail else None
        self._spawner = Spawner(effect, scene, self._transform, self._rng, self._recorder)
        # If nothing looks at each step's motion, several steps are taken together, in the cache.
        is_parent = any(other.emit.parent == name for other in effect.emitters.values())
        self._can_wait = not (is_parent or trail or emitter.colliders or emitter.on_touch != "none")
        self._owed: list[TimeStep] = []
        self._born = 0
        self._newborn = 0  # in the last step; they are the last rows
        self._impacts: list[Impacts] = []  # in the last step
        self._store = Store(self._spawner.no_particles())

    @property
    def particles(self) -> Particles:
        return self._store.particles

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.particles.columns().values())

    def step(self, window: TimeStep) -> None:
        """Advance to the window's end. A parent must have taken the step already."""
        emitter, self._window = self._emitter, window
        if len(self._owed) >= _MOST_OWED:
            self._catch_up()
        if window.index % _TIDY_EVERY == 0:
            self._store.drop_dead(window.begin - (emitter.trail.length if emitter.trail else 0))
        particles = self._store.particles
        self._owed.append(window)
        self._impacts = [] if self._can_wait else self._catch_up()
        if emitter.on_touch != "none":
            size = self._appearance(
                particles, window.end, particles.position, particles.velocity
            ).size
            resolve_touches(particles, size, emitter, window)

        self._newborn = 0
        if self._parent is None:
            spawned = self._spawner.own(particles, window)
        else:
            spawned = self._spawner.children(particles, window, self._parent)
        if spawned is not None:
            self._catch_up()
            self._adopt(spawned, len(particles), window)
        if self._recorder is not None:
            self._recorder.record(self._store.particles, window)

    def _catch_up(self) -> list[Impacts]:
        owed, self._owed = self._owed, []
        return self._motion.advance(self._store.particles, owed)

    def rewind(self, window: TimeStep) -> None:
        """Make the end of a loop's last step the new time 0, and number particles from there."""
        self._catch_up()
        p = self._store.particles
        p.birth -= window.end
        p.death -= window.end
        first = int(p.id[p.death > TIME_EPSILON].min(initial=self._born))
        p.id -= first
        self._born -= first
        self._spawner.renumber(self._born)
        if self._recorder is not None:
            self._recorder.rewind(p, window.index)

    def shows_until(self) -> float:
        """Return when the last of its present particles, and its trail, will be gone."""
        trail = self._emitter.trail.length if self._emitter.trail else 0
        return float(self._store.particles.death.max(initial=-np.inf)) + trail

    def _adopt(self, spawned: SpawnBatch, older: int, window: TimeStep) -> None:
        self._newborn = len(spawned.particles)
        self._born += self._newborn
        self._impacts += [replace(hits, rows=older + hits.rows) for hits in spawned.impacts]
        self._store.append(spawned.particles)
        if older + self._newborn > limits.LIVE_PARTICLES:
            check_count(self._rng.emitter, self._store.particles.alive(window.end).sum())

    def events(self, kind: str, window: TimeStep) -> Events | None:
        """Return the births, deaths or collisions of the last step."""
        p = self._store.particles
        if kind == "birth":
            p = p[len(p) - self._newborn :]
            return Events.at(p, p.birth, window) if len(p) else None
        if kind == "death":
            rows = np.flatnonzero(window.holds(p.death))
            return Events.at(p[rows], p.death[rows], window) if len(rows) else None
        if not any(len(hits.rows) for hits in self._impacts):
            return None
        rows, time, position, velocity = (
            np.concatenate([getattr(hits, name) for hits in self._impacts], axis=-1)
            for name in ("rows", "time", "position", "velocity")
        )
        bounce = np.concatenate([np.full(len(hits.rows), hits.bounce) for hits in self._impacts])
        key = derive(derive(p.key[rows], window.index), bounce)
        # Sorted, since the order in which blocks report must not decide the children's ids.
        return Events(p[rows], key, time, position, velocity)[np.lexsort((bounce, rows))]

    def look_at(self, events: Events) -> Appearance:
        return self._appearance(events.particles, events.time, events.position, events.velocity)

    def _appearance(
        self, lives: SpawnAttributes, time: Floats | float, position: Floats, velocity: Floats
    ) -> Appearance:
        carried = None
        if self._emitter.space == "local":
            begin, end = self._window.begin, self._window.end
            earlier = self._transform.at(begin).to_world(self._transform.at(end).to_local(position))
            carried = (position - earlier) / (end - begin)
        return Appearance(self._emitter, self._rng, lives, time, velocity, carried)

    def snapshot(self, time: float, window: TimeStep, borrowed: bool) -> EmitterSnapshot:
        """Return the particles alive at a time within the last step."""
        self._catch_up()
        every = self._store.particles
        alive = every.alive(time)
        rows = None if borrowed and alive.all() else np.flatnonzero(alive)
        p = every.lives(rows)
        position, velocity = every.motion_at(time, window, rows)
        appearance = self._appearance(p, time, position, velocity)
        unborn = np.count_nonzero(every.birth[len(every) - self._newborn :] > time + TIME_EPSILON)
        paths = self._paths(every, time, window)
        return EmitterSnapshot(
            self._born - int(unborn), p, position, appearance.velocity, appearance, paths
        )

    def _paths(self, every: Particles, time: float, window: TimeStep) -> TrailPaths | None:
        if self._recorder is None:
            return None
        shows = (every.birth <= time) & (every.death > time - self._recorder.length + TIME_EPSILON)
        p = every[np.flatnonzero(shows)]
        appearance = self._appearance(p, np.minimum(p.death, time), *p.motion_at(time, window))
        return TrailPaths(*self._recorder.paths(p, time, window), appearance)


@simulates("emitters")
def particle_systems(effect: Effect, scene: Scene) -> dict[str, System]:
    systems: dict[str, ParticleSystem] = {}
    for name in effect.parents_first():
        parent = effect.emitters[name].emit.parent
        systems[name] = ParticleSystem(
            effect, name, scene, None if parent is None else systems[parent]
        )
    return dict(systems)
