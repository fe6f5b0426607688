"""Simulates a whole effect."""

import copy
import math

from fxreel.core.exact import TIME_EPSILON, Floats
from fxreel.effects.schema.effect import Effect
from fxreel.sim.cohorts.cohort import Cohort
from fxreel.sim.cohorts.grouping import form_cohorts
from fxreel.sim.fluids import system  # noqa: F401 (it registers itself)
from fxreel.sim.lights import Lighting
from fxreel.sim.particle_system import ParticleSystem
from fxreel.sim.particles.arrays import TimeStep
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.snapshot import Snapshot, States, section_of
from fxreel.sim.systems import FACTORIES, System, Systems

_FEW_STEPS = 16


class Simulation:
    """Steps an effect with a fixed time step, and interpolates its state at any time."""

    def __init__(
        self, effect: Effect, begin: float | None = None, scene: Scene | None = None
    ) -> None:
        """With `begin`, nothing is born before that time. `scene` is that of the whole
        effect, if this is a part of one."""
        self.effect, self._scene = effect, scene or Scene(effect)
        self._begin = effect.start_time if begin is None else begin
        self._loop_steps = effect.loop_steps
        self._restart()

    def _restart(self) -> None:
        self._steps = self._step_containing(self._begin) - 1
        self._is_at_seam = False
        self._latest = -math.inf
        self._systems: Systems = {}
        for section, factory in FACTORIES:
            made = factory(self.effect, self._scene, self._systems)
            self._systems |= {(section, name): each for name, each in made.items()}
        self._cohorts = form_cohorts(self.effect, self._systems)
        self._stepped: list[System | Cohort] = [*self._systems.values(), *self._cohorts]

    def _step_containing(self, time: float) -> int:
        rate = self.effect.step_rate
        index = math.ceil(time * rate)
        return index - 1 if time <= TimeStep.of(index, rate).begin + TIME_EPSILON else index

    def _step(self) -> None:
        self._steps += 1
        index = (self._steps - 1) % self._loop_steps + 1 if self._loop_steps else self._steps
        if index == 1:
            self._rewind()
        cycle = (self._steps - 1) // self._loop_steps if self._loop_steps else 0
        time_step = TimeStep.of(index, self.effect.step_rate, cycle)
        for each in self._stepped:
            each.step(time_step)
        self._is_at_seam = index == self._loop_steps > 0

    def _rewind(self) -> None:
        """Begin a loop's next period. Resetting the clock makes every period bit-identical."""
        for each in self._stepped if self._is_at_seam else ():
            each.rewind(TimeStep.of(self._loop_steps, self.effect.step_rate))
        self._is_at_seam = False

    def advance(self, time: float) -> None:
        target = self._step_containing(time)
        # A fluid has steps of its own, and may have passed an earlier time within this one.
        if target < self._steps or (self.effect.fluids and time < self._latest):
            self._restart()
        self._latest = time
        for each in self._stepped if target - self._steps > _FEW_STEPS else ():
            each.head_for(time)
        while self._steps < target:
            self._step()

    def last_death(self, last_birth: float) -> float:
        """Return when the last particle or trail expires, given the last spawn without a parent."""
        latest, rate = -math.inf, self.effect.step_rate
        while True:
            self._step()
            until = max((s.expiry_time() for s in self._stepped), default=-math.inf)
            if until <= self._steps / rate + TIME_EPSILON:
                latest = max(latest, until)
                if self._steps / rate >= last_birth:
                    return latest

    def at(self, time: float, no_copy: bool = False) -> Snapshot:
        """Return the state at this time. Going back in time replays from the start.

        A `no_copy` snapshot saves a copy, and holds only until the next call.
        """
        return self.at_wrapped(wrap_time(self.effect, time), no_copy)

    def at_wrapped(self, time: float, no_copy: bool = False) -> Snapshot:
        """As `at`, for a time within a loop's period or at its very end."""
        return snapshot_of(self.effect, self._scene, time, self.states_at(time, no_copy))

    def states_at(self, time: float, no_copy: bool = False) -> States:
        """Return the state of each system at a time that is already wrapped."""
        self.advance(time)
        if time == 0:
            self._rewind()
        time_step = TimeStep.of(self._steps, self.effect.step_rate)
        states = {k: each.snapshot(time, time_step, no_copy) for k, each in self._systems.items()}
        for cohort in self._cohorts:
            states |= cohort.states(time, time_step)
        return states

    def lifespans(self, step: int) -> dict[str, tuple[Floats, Floats]]:
        """Take a step, and return when the particles of each emitter are born and die. Those that
        live only within the step are among them."""
        self.advance(TimeStep.of(step, self.effect.step_rate).begin + 3 * TIME_EPSILON)
        return {
            name: (each.particles.birth, each.particles.death)
            for (_, name), each in self._systems.items()
            if isinstance(each, ParticleSystem)
        } | {name: spans for each in self._cohorts for name, spans in each.lifespans().items()}

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self._stepped)

    def copy(self) -> "Simulation":
        """Return an independent simulation that resumes from here."""
        frozen = self.effect, *self.effect.emitters.values()
        frozen += tuple(force for each in self.effect.emitters.values() for force in each.forces)
        return copy.deepcopy(self, {id(part): part for part in frozen})


def wrap_time(effect: Effect, time: float) -> float:
    """Return a time within a loop's first period, with the same bits for it in every period."""
    if not (period := effect.period):
        return float(time)
    time = round(float(time) % period, 10)
    return time * (2 * TIME_EPSILON < time < period - 2 * TIME_EPSILON)


def snapshot_of(effect: Effect, scene: Scene, time: float, states: States) -> Snapshot:
    beams: States = {("beams", name): scene.beam(name).at(time) for name in effect.beams}
    states = dict(sorted((states | beams).items()))
    lights = list(Lighting(effect, scene).at(time, section_of(states, "emitters")))
    return Snapshot(time, states, scene.meshes_at(time), lights)
