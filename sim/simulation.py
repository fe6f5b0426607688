"""A whole effect through time."""

import copy
import math

from fxreel.effects.schema.effect import Effect
from fxreel.sim.exact import INSTANT
from fxreel.sim.lights import Lighting
from fxreel.sim.particles import Window
from fxreel.sim.scene import Scene
from fxreel.sim.snapshot import Snapshot
from fxreel.sim.system import ParticleSystem


class Simulation:
    """Steps an effect at its fixed rate, and shows its state at any instant."""

    def __init__(self, effect: Effect) -> None:
        self.effect, self._scene = effect, Scene(effect)
        self._loop_steps = round((effect.period or 0) * effect.step_rate)
        self._restart()

    def _restart(self) -> None:
        self._steps = self._step_holding(self.effect.start_time) - 1
        self._is_at_seam = False
        self._systems: dict[str, ParticleSystem] = {}
        for name in self.effect.parents_first():
            parent = self.effect.emitters[name].emit.parent
            self._systems[name] = ParticleSystem(
                self.effect, name, self._scene, None if parent is None else self._systems[parent]
            )

    def _step_holding(self, time: float) -> int:
        rate = self.effect.step_rate
        index = math.ceil(time * rate)
        return index - 1 if time <= Window.of(index, rate).begin + INSTANT else index

    def _step(self) -> None:
        self._steps += 1
        index = (self._steps - 1) % self._loop_steps + 1 if self._loop_steps else self._steps
        if index == 1:
            self._rewind()
        window = Window.of(index, self.effect.step_rate)
        for system in self._systems.values():
            system.step(window)
        self._is_at_seam = index == self._loop_steps > 0

    def _rewind(self) -> None:
        """Begin a loop's next period. Every period then does the same sums on the same bits."""
        for system in self._systems.values() if self._is_at_seam else ():
            system.rewind(Window.of(self._loop_steps, self.effect.step_rate))
        self._is_at_seam = False

    def _advance(self, time: float) -> None:
        target = self._step_holding(time)
        if target < self._steps:
            self._restart()
        while self._steps < target:
            self._step()

    def last_death(self, last_birth: float) -> float:
        """Return when all is over, given the last birth without a parent."""
        latest, rate = -math.inf, self.effect.step_rate
        while True:
            self._step()
            until = max((s.shows_until() for s in self._systems.values()), default=-math.inf)
            if until <= self._steps / rate + INSTANT:
                latest = max(latest, until)
                if self._steps / rate >= last_birth:
                    return latest

    def at(self, time: float, borrowed: bool = False) -> Snapshot:
        """Return the particles alive at this time. Going back in time replays from the start.

        A `borrowed` snapshot saves a copy, and holds only until the next call.
        """
        time = float(time)
        if period := self.effect.period:
            time = round(time % period, 10)  # so that a moment is the same in every period
            time *= 2 * INSTANT < time < period - 2 * INSTANT
        self._advance(time)
        if time == 0:
            self._rewind()
        window = Window.of(self._steps, self.effect.step_rate)
        systems = sorted(self._systems.items())
        emitters = {name: system.snapshot(time, window, borrowed) for name, system in systems}
        lights = list(Lighting(self.effect, self._scene).at(time, emitters))
        return Snapshot(time, emitters, self._scene.meshes_at(time), lights)

    def copy(self) -> "Simulation":
        """Return an independent simulation that resumes from here."""
        descriptions = (
            self.effect,
            self._scene,
            *self.effect.emitters.values(),
        )  # frozen, so shared
        return copy.deepcopy(self, {id(part): part for part in descriptions})
