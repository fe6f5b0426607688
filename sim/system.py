"""One emitter's particles through time."""

from dataclasses import replace

import numpy as np

from fxreel.effects import limits
from fxreel.effects.schema.effect import Effect
from fxreel.sim.appearance import Look
from fxreel.sim.collision import Impacts
from fxreel.sim.dice import Dice, derive
from fxreel.sim.emission import NO_BIRTHS, Births, Emission, Events, check_count, within_cap
from fxreel.sim.exact import INSTANT, Floats
from fxreel.sim.loop_emission import LoopEmission
from fxreel.sim.motion import Motion
from fxreel.sim.particles import Lives, Particles, Store, Window
from fxreel.sim.placement import Mover
from fxreel.sim.scene import Scene
from fxreel.sim.snapshot import EmitterSnapshot
from fxreel.sim.spawn import spawn
from fxreel.sim.touch import resolve_touches
from fxreel.sim.trails import PathRecorder, Paths

_TIDY_EVERY = 4  # steps
_MOST_OWED = 64


class ParticleSystem:
    def __init__(
        self, effect: Effect, name: str, scene: Scene, parent: "ParticleSystem | None"
    ) -> None:
        emitter = self._emitter = effect.emitters[name]
        self._dice = Dice(effect.seed, name, NO_BIRTHS.key)
        self._parent, self._rig = parent, scene.rig_of(emitter.shape)
        self._mover = Mover(emitter, emitter.rotation, emitter.scale, scene.carrier(emitter.anchor))
        self._window = Window.of(0, effect.step_rate)  # the last step
        period = self._period = effect.period
        self._emission = (
            Emission(emitter, self._mover, self._dice, effect.prewarm)
            if period is None
            else LoopEmission(emitter, self._mover, self._dice, period, effect.step_rate)
        )
        self._motion = Motion(emitter, self._mover, self._dice, period)
        trail = emitter.trail
        self._recorder = PathRecorder(trail, effect.step_rate, effect.loop_steps) if trail else None
        # If nothing looks at each step's motion, several steps are taken together, in the cache.
        is_parent = any(other.emit.parent == name for other in effect.emitters.values())
        self._can_wait = not (is_parent or trail or emitter.colliders or emitter.on_touch != "none")
        self._owed: list[Window] = []
        self._born = 0
        self._born_earlier = 0  # in a loop: before this period
        self._newborn = 0  # in the last step; they are the last rows
        self._impacts: list[Impacts] = []  # in the last step
        self._store = Store(self._spawn(NO_BIRTHS))

    def step(self, window: Window) -> None:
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
            size = self._look(particles, window.end, particles.position, particles.velocity).size
            resolve_touches(particles, size, emitter, window)

        self._newborn, births = 0, self._births(particles, window)
        if len(births):
            self._catch_up()
            self._bear(births, len(particles), window)
        if self._recorder is not None:
            self._recorder.record(self._store.particles, window)

    def _catch_up(self) -> list[Impacts]:
        owed, self._owed = self._owed, []
        return self._motion.advance(self._store.particles, owed)

    def rewind(self, window: Window) -> None:
        """Make the end of a loop's last step the new time 0, and number particles from there."""
        self._catch_up()
        p = self._store.particles
        p.birth -= window.end
        p.death -= window.end
        first = int(p.id[p.death > INSTANT].min(initial=self._born))
        p.id -= first
        self._born = self._born_earlier = self._born - first
        if self._recorder is not None:
            self._recorder.rewind(p, window.index)

    def shows_until(self) -> float:
        """Return when the last of its present particles, and its trail, will be gone."""
        trail = self._emitter.trail.length if self._emitter.trail else 0
        return float(self._store.particles.death.max(initial=-np.inf)) + trail

    def _births(self, particles: Particles, window: Window) -> Births:
        emit, emission = self._emitter.emit, self._emission
        if self._parent is None:
            births = emission.own(particles, window)
        elif not len(parents := self._parent._store.particles):
            births = NO_BIRTHS
        elif emit.rate is not None:
            births = emission.along(parents, window)
        else:
            events = self._parent._events(emit.when, window)
            births = NO_BIRTHS if events is None else emission.from_events(events)
        if emit.max_alive is not None and len(births):
            births = within_cap(births, emit.max_alive, particles, window)
        return births

    def _spawn(self, births: Births) -> Particles:
        parents = None
        if self._parent is not None and (events := births.parents) is not None:
            parents = self._parent._look(
                events.particles, events.time, events.position, events.velocity
            )
        numbers = self._born, self._born - self._born_earlier
        newborn = spawn(
            self._emitter,
            self._mover,
            self._rig,
            self._dice,
            births,
            numbers,
            parents,
            self._period,
        )
        if self._recorder is not None:
            self._recorder.begin(newborn)
        return newborn

    def _bear(self, births: Births, older: int, window: Window) -> None:
        """Add the newborn, each moved through what is left of the step."""
        first_id, generations, impacts = self._born, [], []
        while len(births):
            newborn = self._spawn(births)
            for hits in self._motion.advance(newborn, [window], newborn=True):
                impacts.append(replace(hits, rows=hits.rows + self._born - first_id))
            generations.append(newborn)
            self._born += len(newborn)
            if not self._emitter.emit.pool:
                break
            # A slot born against a deadly collider would otherwise recycle without end.
            np.maximum(newborn.death, newborn.birth + limits.SHORTEST_LIFE, out=newborn.death)
            births = self._emission.reborn(newborn, window)

        self._newborn = self._born - first_id
        place = np.arange(self._newborn)
        if len(generations) > 1:
            newborn = Particles.joined(generations)
            order = np.argsort(newborn.birth, kind="stable")
            newborn, place = replace(newborn[order], id=newborn.id), np.argsort(order)
        self._impacts += [replace(hits, rows=older + place[hits.rows]) for hits in impacts]
        self._store.append(newborn)
        if older + self._newborn > limits.LIVE_PARTICLES:
            check_count(self._dice.emitter, self._store.particles.alive(window.end).sum())

    def _events(self, kind: str, window: Window) -> Events | None:
        """Return the births, deaths or collisions of the last step."""
        p = self._store.particles
        if kind == "birth":
            p = p[len(p) - self._newborn :]
            return Events.at(p, p.birth, window) if len(p) else None
        if kind == "death":
            rows = np.flatnonzero(window.holds(p.death))
            return Events.at(p[rows], p.death[rows], window) if len(rows) else None
        if not self._impacts:
            return None
        rows, time, position, velocity = (
            np.concatenate([getattr(hits, name) for hits in self._impacts], axis=-1)
            for name in ("rows", "time", "position", "velocity")
        )
        bounce = np.concatenate([np.full(len(hits.rows), hits.bounce) for hits in self._impacts])
        key = derive(derive(p.key[rows], window.index), bounce)
        # Sorted, since the order in which blocks report must not decide the children's ids.
        return Events(p[rows], key, time, position, velocity)[np.lexsort((bounce, rows))]

    def _look(self, lives: Lives, time: Floats | float, position: Floats, velocity: Floats) -> Look:
        carried = None
        if self._emitter.space == "local":
            begin, end = self._window.begin, self._window.end
            earlier = self._mover.at(begin).to_world(self._mover.at(end).to_local(position))
            carried = (position - earlier) / (end - begin)
        return Look(self._emitter, self._dice, lives, time, velocity, carried)

    def snapshot(self, time: float, window: Window, borrowed: bool) -> EmitterSnapshot:
        """Return the particles alive at a time within the last step."""
        self._catch_up()
        every = self._store.particles
        alive = every.alive(time)
        rows = None if borrowed and alive.all() else np.flatnonzero(alive)
        p = every.lives(rows)
        position, velocity = every.motion_at(time, window, rows)
        look = self._look(p, time, position, velocity)
        unborn = np.count_nonzero(every.birth[len(every) - self._newborn :] > time + INSTANT)
        paths = self._paths(every, time, window)
        return EmitterSnapshot(self._born - int(unborn), p, position, look.velocity, look, paths)

    def _paths(self, every: Particles, time: float, window: Window) -> Paths | None:
        if self._recorder is None:
            return None
        shows = (every.birth <= time) & (every.death > time - self._recorder.length + INSTANT)
        p = every[np.flatnonzero(shows)]
        look = self._look(p, np.minimum(p.death, time), *p.motion_at(time, window))
        return Paths(*self._recorder.paths(p, time, window), look)
