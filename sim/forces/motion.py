"""Integrates particles over one step: forces, semi-implicit Euler, then collisions."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import Floats, column, dot
from fxreel.core.rng import Rng
from fxreel.core.threads import parallel_map
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.forces import VectorField
from fxreel.effects.values.forms import Form, evaluate
from fxreel.effects.values.scalars import ORIGIN
from fxreel.sim.collision.impacts import Impacts
from fxreel.sim.forces import forces
from fxreel.sim.forces.ballistic import fly, is_ballistic
from fxreel.sim.forces.gathering import targets_of
from fxreel.sim.forces.homing import arrivals
from fxreel.sim.jumps import MARGIN
from fxreel.sim.neighbours import steering
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import Particles, TimeStep, TimeSteps
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.transforms import AnimatedTransform, Transform

BLOCK = 32_768  # particles integrated together, few enough to stay in the CPU cache
AT_REST = 1e-9  # units a second


class Motion:
    def __init__(
        self,
        emitter: Emitter,
        transform: AnimatedTransform,
        rng: Rng,
        period: float | None,
        scene: Scene,
        systems: Mapping[tuple[str, str], Any],
    ) -> None:
        self._emitter, self._transform, self._rng, self._period = emitter, transform, rng, period
        self._colliders = None
        if emitter.colliders:
            from fxreel.sim.collision.continuous import ColliderSet

            self._colliders = ColliderSet(emitter.colliders, scene)
        self._scene, self._systems, self._seeks = scene, systems, emitter.seeks
        self.targets, self._flocks = targets_of(emitter, scene, rng), emitter.flocks
        constant = emitter.acceleration if isinstance(emitter.acceleration, tuple) else ORIGIN
        self._acceleration: list[float] = scene.upright(column(constant))[:, 0].tolist()
        self._has_field = any(isinstance(force, VectorField) for force in emitter.forces)
        # RNG names use the force's type, not its index, so adding a force reseeds no other.
        seen: Counter[str] = Counter()
        self._forces = []
        for force in emitter.forces:
            seen[force.type] += 1
            self._forces.append((force, f"forces.{force.type}.{seen[force.type]}"))
        given = [force.strength for force in emitter.forces]
        # Those that are plain numbers.
        self._strengths = [None if isinstance(s, Form) else evaluate(s)[0] for s in given]
        self._is_steady = emitter.over_life.speed is None and not any(
            isinstance(each, Form) for each in given
        )
        self._is_ballistic = is_ballistic(emitter)

    def _strengths_of(self, p: Particles) -> list[Floats | None]:
        return self._strengths

    def _scene_of(self, p: Particles) -> Scene:
        return self._scene

    def _transforms_of(self, p: Particles, *times: Floats | float) -> list[Transform]:
        return [self._transform.at(time) for time in times]

    def look_round(self, p: Particles, time: float) -> None:
        """Find what the neighbours urge. Unlike the rest of a step, that takes all particles."""
        if p.urges is not None and len(rows := np.flatnonzero(p.alive(time))):
            position = self._scene.from_event(p.position, p.event).take(rows, axis=1)
            velocity = p.velocity.take(rows, axis=1)
            for urges, flock in zip(p.urges, self._flocks, strict=True):
                urges[..., rows] = steering(position, velocity, flock.radius)

    def advance(
        self,
        particles: Particles,
        time_steps: Sequence[TimeStep | TimeSteps],
        newborn: bool = False,
    ) -> list[Impacts]:
        """Integrate over these steps: from their start or, if `newborn`, from each spawn time.

        Up to one block of new particles may each have a time step of their own.
        """
        if not (len(particles) and time_steps):
            return []
        if len(particles) <= BLOCK:
            return self._advance_block(particles, time_steps, newborn)
        if not newborn and self._is_ballistic:
            seconds = [float(each.end - each.begin) for each in time_steps]
            fly(particles, seconds, np.array([*map(self._probed, seconds)]))
            return []
        # An expression's kernel needs no temporary arrays, and takes long to call.
        most = 3 * BLOCK if self._has_field and len(particles) > 12 * BLOCK else BLOCK
        size = math.ceil(len(particles) / math.ceil(len(particles) / most))  # all alike

        def block(first: int) -> list[Impacts]:
            impacts = self._advance_block(particles[first : first + size], time_steps, newborn)
            return [replace(hits, rows=hits.rows + first) for hits in impacts]

        blocks = parallel_map(block, range(0, len(particles), size))
        return [hits for impacts in blocks for hits in impacts]

    def _probed(self, seconds: float) -> Floats:
        """Return what the acceleration and then each force make of the velocities 0 and 1."""
        probes, dt = np.tile([0.0, 1.0], (1 + len(self._forces), 3, 1)), np.array([seconds])
        probes[0] += column(self._acceleration) * dt
        for velocity, (force, _), strength in zip(
            probes[1:], self._forces, self._strengths, strict=True
        ):
            assert strength is not None
            step = forces.Step(
                self._transform, 0, velocity, velocity, dt, 0.0, 0.0, None, self._scene
            )
            forces.apply(force, step, strength)
        return probes

    def _advance_block(
        self, p: Particles, time_steps: Sequence[TimeStep | TimeSteps], newborn: bool
    ) -> list[Impacts]:
        return [
            hits for w in time_steps for hits in self._advance(p, w, newborn, w is time_steps[-1])
        ]

    def _advance(
        self, p: Particles, time_step: TimeStep | TimeSteps, newborn: bool, is_last: bool
    ) -> list[Impacts]:
        emitter = self._emitter
        begin = p.birth if newborn else np.array([time_step.begin])
        dt = np.maximum(time_step.end - begin, 0) if newborn else time_step.end - begin

        if is_last:
            p.last_position[:] = p.position
        if p.jump is not None and is_last:
            self._note_jumps(p, begin, time_step.end)
        if emitter.space == "local":
            before, after = self._transforms_of(p, begin, time_step.end)
            self._follow_emitter(p, before, after, not newborn)
        if is_last:
            p.last_velocity[:] = p.velocity

        if p.drift is not None:
            p.velocity -= p.drift
            p.drift[:] = 0
        self._accelerate(p, dt)

        scaled_dt = dt
        if self._forces or emitter.over_life.speed is not None:
            scaled_dt = self._apply_forces(p, time_step, begin, dt, newborn)
        p.position += p.velocity * scaled_dt
        if p.heading is not None:
            np.copyto(p.heading, p.velocity, where=dot(p.velocity, p.velocity) > AT_REST**2)

        impacts = []
        if self._colliders is not None:
            size = np.zeros(1)
            if self._colliders.need_size:
                size = Appearance(emitter, self._rng, p, time_step.end, p.position, p.velocity).size
            impacts = self._colliders.resolve(p, size, scaled_dt, dt, time_step.end)
        for number, seek in enumerate(self._seeks if is_last else ()):
            impacts += arrivals(seek, number, self._scene, p, begin, time_step.end, newborn)
        return impacts

    def _apply_forces(
        self,
        p: Particles,
        time_step: TimeStep | TimeSteps,
        begin: Floats,
        dt: Floats,
        newborn: bool,
    ) -> Floats:
        """Return the seconds for which each moves at its new velocity."""
        emitter, middle = self._emitter, (time_step.begin + time_step.end) / 2

        def appearance_after(fraction: float) -> Appearance:
            return Appearance(emitter, self._rng, p, begin + fraction * dt, p.position, p.velocity)

        step = forces.Step(
            transform=self._transform,
            spawn_origin=p.spawn_origin,
            seed=self._rng.seed,
            position=p.position,
            velocity=p.velocity,
            dt=dt,
            time=middle - p.epoch,
            period=self._period,
            appearance_after=appearance_after,
            scene=self._scene_of(p),
            systems=self._systems,
            particles=p,
            end=time_step.end,
            targets=self.targets,
            flocks=self._flocks,
            spawn_position=p.last_position if newborn else None,
            world_time=middle,
        )
        appearance = None
        if not self._is_steady:
            appearance = Appearance(emitter, self._rng, p, middle, p.position, p.velocity)
        for (force, name), strength in zip(self._forces, self._strengths_of(p), strict=True):
            if strength is None:
                assert appearance is not None
                strength = appearance.now(force.strength, name, step.delay(force))[0]
            forces.apply(force, step, strength)
        return dt if appearance is None else dt * appearance.speed_scale

    def _accelerate(self, p: Particles, dt: Floats) -> None:
        if p.acceleration is not None:
            p.velocity += self._scene_of(p).upright(p.acceleration) * dt
            return
        for axis, amount in enumerate(self._acceleration):
            if amount:
                p.velocity[axis] += amount * dt

    def _note_jumps(self, p: Particles, begin: Floats, end: Floats | float) -> None:
        """Begin the step on the far side of its jumps, so that nothing is swept across them."""
        assert p.jump is not None and p.jump_time is not None
        p.jump[:], transform = 0, self._transform
        for time in transform.jumps.within(float(begin.min()), float(np.max(end))):
            before, after = transform.at(time - MARGIN), transform.at(time + MARGIN)
            local, rides = transform.at(begin).to_local(p.position), (begin < time) & (time <= end)
            p.jump += (after.to_world(local) - before.to_world(local)) * rides
            np.copyto(p.jump_time, time, where=rides)
        p.last_position += p.jump

    @staticmethod
    def _follow_emitter(p: Particles, before: Transform, after: Transform, is_shared: bool) -> None:
        """Move local-space particles with their emitter. They are stored in world space."""
        for velocity in (p.velocity,) if p.drift is None else (p.velocity, p.drift):
            velocity[:] = after.direction_to_world(before.direction_to_local(velocity))
        earlier = [] if p.path_end is None else [p.path_end]
        if p.path is not None and is_shared:  # then all of a trail's points go at once
            moved = after.to_world(before.to_local(p.path.reshape(3, -1)))
            p.path[:] = moved.reshape(p.path.shape)
        elif p.path is not None:
            earlier += [*p.path.swapaxes(0, 1)]
        for points in (p.position, *earlier):
            points[:] = after.to_world(before.to_local(points))
