"""A fluid on the simulation's clock, which has another step rate.

A loop is made by nudging. Towards the end of the period, each step draws the state part of the way
to the one that the fluid had a period earlier. The blend is itself advected, so shapes grow into
each other where a cross-fade of frames would show two at once.
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import TIME_EPSILON, Floats
from fxreel.effects.schema.effect import Effect
from fxreel.sim.grids.state import FluidSnapshot
from fxreel.sim.particle_system import ParticleSystem
from fxreel.sim.particles.arrays import TimeStep
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.snapshot import EmitterSnapshot
from fxreel.sim.systems import System, Systems, simulates

if TYPE_CHECKING:
    from fxreel.sim.fluids.checkpoints import Checkpoint
    from fxreel.sim.fluids.solver import Step
    from fxreel.sim.grids.grid import Grid

BLEND_SHARE = 0.6  # of a loop's period


def _remaining(progress: float) -> float:
    return 1 - progress * progress * (3 - 2 * progress)


class FluidSystem:
    def __init__(self, effect: Effect, name: str, scene: Scene, systems: Systems) -> None:
        from fxreel.sim.fluids.checkpoints import Checkpoints
        from fxreel.sim.fluids.solver import Solver

        self._scene = scene.round(name)
        self._solver, self._systems = Solver(effect, name, self._scene), systems
        rate = self._solver.rate
        self._steps = math.floor(effect.start_time * rate + 1e-6)  # that have been taken
        self._last: Step | None = None
        self._clock = self._ended = -math.inf  # the particles' time, and when the last smoke went
        self._period = effect.period or 0.0
        self._loop_steps = round(self._period * rate)
        self._blend_steps = max(round(BLEND_SHARE * self._loop_steps), 1)
        self._periodic_from = -effect.carried_periods * self._loop_steps
        self._lead_in: Step | None = None  # the state from which the other run begins
        self._other: Step | None = None
        self._checkpoints: Checkpoints | None = None
        if scene.effect is effect:  # of a part of an effect, not all that it depends on is known
            self._checkpoints = Checkpoints(effect, name, self._solver.domain)
        self._ahead: Checkpoint | None = None  # up to there, steps are only counted

    def head_for(self, time: float) -> None:
        if self._checkpoints is not None:
            taken_by_then = math.floor(
                (time - 1 / self._scene.effect.step_rate) * self._solver.rate
            )
            self._ahead = self._checkpoints.latest(self._steps, taken_by_then)

    @property
    def nbytes(self) -> int:
        steps = filter(None, (self._last, self._lead_in, self._other))
        return sum(2 * (step.after.cells.nbytes + step.after.offsets.nbytes) for step in steps)

    def _particles(self, name: str) -> tuple[EmitterSnapshot, float]:
        system = self._systems["emitters", name]
        assert isinstance(system, ParticleSystem)
        space = self._scene.space
        particles = system.latest().placed(space and space.inverse())
        return particles, min(self._steps / self._solver.rate - self._clock, 1.0)

    def _take_step(self) -> None:
        solver, index = (
            self._solver,
            self._steps % self._loop_steps if self._loop_steps else self._steps,
        )
        times = index / solver.rate, (index + 1) / solver.rate
        blended = index - (self._loop_steps - self._blend_steps)  # steps into the blend
        if self._loop_steps and blended == 0:
            self._lead_in = self._last if self._steps < self._periodic_from else self._lead_in
            self._other = self._lead_in
        if self._last is not None:  # free the older grid before two more are made
            self._last = replace(self._last, before=self._last.after)
        self._last = solver.step(self._last, *times, self._particles)
        if self._loop_steps and blended >= 0 and self._steps >= self._periodic_from:
            self._other = solver.step(self._other, *times, self._particles)
            before, after = (_remaining((blended + n) / self._blend_steps) for n in (0, 1))
            self._last = solver.blended(self._last, self._other, 1 - after / before)
        self._steps += 1
        if self._last is not None and self._last.has_matter:
            self._ended = (self._steps + 1) / solver.rate

    def _cover(self, time: float) -> None:
        while self._steps / self._solver.rate < time - TIME_EPSILON:
            if (ahead := self._ahead) is None:
                self._take_step()
                self._offer()
                continue
            self._steps += 1
            if self._steps == ahead.steps:
                self._last, self._lead_in, self._other = ahead.states
                self._ended, self._ahead = ahead.ended, None

    def _offer(self) -> None:
        from fxreel.sim.fluids.checkpoints import Checkpoint

        if self._checkpoints is not None:
            states = self._last, self._lead_in, self._other
            self._checkpoints.offer(Checkpoint(self._steps, self._ended, states))

    def step(self, time_step: TimeStep) -> None:
        """It steps before the emitters. The rest of this step waits until it is asked for."""
        offset = time_step.cycle * self._period
        self._cover(offset + time_step.begin + 3 * TIME_EPSILON)
        self._clock = offset + time_step.end

    def rewind(self, time_step: TimeStep) -> None:
        pass

    def expiry_time(self) -> float:
        return self._ended

    def velocity_at(self, points: Floats, scene: Scene) -> Floats:
        """Both are in the space of that scene."""
        if (way := scene.way_to(self._scene)) is None:
            return self._air_at(points)
        return way.inverse().vector_to_world(self._air_at(way.to_world(points)))

    def _air_at(self, points: Floats) -> Floats:
        if self._ahead is not None and self._checkpoints is not None:
            return self._checkpoints.recalled(self._steps, points)
        air = np.zeros((3, 1)) if self._last is None else self._last.after.velocity_at(points)
        if self._checkpoints is not None:
            self._checkpoints.note(self._steps, points, air)
        return air

    def snapshot(self, time: float, time_step: TimeStep, no_copy: bool) -> FluidSnapshot:
        self._cover(time)
        solver, last, space = self._solver, self._last, self._scene.space
        fraction = max(time * solver.rate - (self._steps - 1), 0.0)

        def grid(is_sharp: bool) -> "Grid | None":
            if last is None:
                return None
            found = last.after if fraction > 1 - 1e-6 else solver.between(last, fraction, is_sharp)
            return replace(found, domain=replace(found.domain, space=space)) if space else found

        return FluidSnapshot(solver.domain.size, grid, solver.detail_phases(time))


@simulates("fluids", is_first=True)
def fluid_systems(effect: Effect, scene: Scene, systems: Systems) -> dict[str, System]:
    return {name: FluidSystem(effect, name, scene, systems) for name in sorted(effect.fluids)}
