"""Moves particles through one step: forces, semi-implicit Euler, then colliders."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fxreel.core.exact import Floats
from fxreel.core.rng import Rng
from fxreel.core.threads import parallel_map
from fxreel.effects.schema.emitter import Emitter
from fxreel.sim import forces
from fxreel.sim.appearance import Appearance
from fxreel.sim.collision import Impacts, Obstacles
from fxreel.sim.particles import Particles, TimeStep, TimeSteps
from fxreel.sim.transforms import AnimatedTransform, Transform

BLOCK = 32_768  # particles that go through a whole step together, while they are in the cache


class Motion:
    def __init__(
        self, emitter: Emitter, transform: AnimatedTransform, rng: Rng, period: float | None
    ) -> None:
        self._emitter, self._transform, self._rng, self._period = emitter, transform, rng, period
        self._obstacles = Obstacles(emitter.colliders) if emitter.colliders else None
        # Named by type rather than by place, so that adding another force rerolls nothing.
        seen: Counter[str] = Counter()
        self._forces = []
        for force in emitter.forces:
            seen[force.type] += 1
            self._forces.append((force, f"forces.{force.type}.{seen[force.type]}"))

    def advance(
        self, particles: Particles, windows: Sequence[TimeStep | TimeSteps], newborn: bool = False
    ) -> list[Impacts]:
        """Move particles through these steps: from the start, or the newborn from their birth.

        Up to a block of the newborn may each have a window of their own.
        """
        if not (len(particles) and windows):
            return []
        if len(particles) <= BLOCK:
            return self._through(particles, windows, newborn)
        size = math.ceil(len(particles) / math.ceil(len(particles) / BLOCK))  # all alike

        def block(first: int) -> list[Impacts]:
            impacts = self._through(particles[first : first + size], windows, newborn)
            return [replace(hits, rows=hits.rows + first) for hits in impacts]

        blocks = parallel_map(block, range(0, len(particles), size))
        return [hits for impacts in blocks for hits in impacts]

    def _through(
        self, p: Particles, windows: Sequence[TimeStep | TimeSteps], newborn: bool
    ) -> list[Impacts]:
        return [hits for w in windows for hits in self._advance(p, w, newborn, w is windows[-1])]

    def _advance(
        self, p: Particles, window: TimeStep | TimeSteps, newborn: bool, is_last: bool
    ) -> list[Impacts]:
        emitter, middle = self._emitter, (window.begin + window.end) / 2
        begin = p.birth if newborn else np.array([window.begin])
        dt = np.maximum(window.end - begin, 0)
        appearance = Appearance(emitter, self._rng, p, middle, p.velocity)

        if is_last:
            p.last_position[:] = p.position
        if emitter.space == "local":
            self._carry(p, self._transform.at(begin), self._transform.at(window.end))
        if is_last:
            p.last_velocity[:] = p.velocity

        self._accelerate(p, dt)

        def appearance_after(share: float) -> Appearance:
            return Appearance(emitter, self._rng, p, begin + share * dt, p.velocity)

        step = forces.Step(
            transform=self._transform,
            home=p.home,
            seed=self._rng.seed,
            position=p.position,
            velocity=p.velocity,
            dt=dt,
            time=middle,
            period=self._period,
            appearance_after=appearance_after,
            birthplace=p.last_position if newborn else None,
        )
        for force, name in self._forces:
            forces.apply(force, step, appearance.now(force.strength, name)[0])
        pace = dt * appearance.pace
        p.position += p.velocity * pace

        if self._obstacles is None:
            return []
        size = np.zeros(1)
        if self._obstacles.need_size:
            size = Appearance(emitter, self._rng, p, window.end, p.velocity).size
        return self._obstacles.resolve(p, size, pace, dt, window.end)

    def _accelerate(self, p: Particles, dt: Floats) -> None:
        if p.acceleration is not None:
            p.velocity += p.acceleration * dt
            return
        assert isinstance(self._emitter.acceleration, tuple)
        for axis, amount in enumerate(self._emitter.acceleration):
            if amount:
                p.velocity[axis] += amount * dt

    @staticmethod
    def _carry(p: Particles, before: Transform, after: Transform) -> None:
        """Take particles along with their emitter. They stay in world space, as forces do."""
        p.velocity[:] = after.turned(before.unturned(p.velocity))
        earlier = (
            [] if p.path is None or p.path_end is None else [*p.path.swapaxes(0, 1), p.path_end]
        )
        for places in (p.position, *earlier):
            places[:] = after.to_world(before.to_local(places))
