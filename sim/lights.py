"""The lights that shine at an instant, from the scene and from particles."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fxreel.core.exact import Floats, column, unit
from fxreel.core.value_noise import wander
from fxreel.effects.schema import lights
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.values import keyed_at
from fxreel.sim.placement import Mover
from fxreel.sim.scene import Scene
from fxreel.sim.snapshot import EmitterSnapshot, Shining

_DOWN = column((0, -1, 0))


def _direction(light: lights.AimedLight, mover: Mover, time: float) -> Floats:
    placement = mover.at(time)
    if light.direction is None:
        direction = keyed_at(light.look_at, time) - placement.origin
    else:
        direction = keyed_at(light.direction, time)
    return placement.turned(unit(direction, _DOWN))


@dataclass(frozen=True)
class Lighting:
    effect: Effect
    scene: Scene

    def at(self, time: float, emitters: dict[str, EmitterSnapshot]) -> Iterator[Shining]:
        for name, light in self.effect.lights.items():
            color = np.clip(keyed_at(light.color, time), 0, 1)
            strength = np.maximum(keyed_at(light.intensity, time)[0], 0) * color[3]
            if flicker := light.flicker:
                dip = wander(
                    "flicker", self.effect.seed, name, flicker.frequency, time, self.effect.period
                )
                strength = strength * (1 - flicker.strength * dip)
            position, direction = np.zeros((3, 1)), _DOWN
            if isinstance(light, lights.PlacedLight):
                mover = Mover(light, carrier=self.scene.carrier(light.attach))
                position = mover.origin(time)
                if isinstance(light, lights.AimedLight):
                    direction = _direction(light, mover, time)
            yield Shining(light, position, direction, color[:3], strength)

        for name, particles in emitters.items():
            if (carried := self.effect.emitters[name].light) is not None:
                look = particles.look
                strength = look.now(carried.intensity, "light.intensity")[0] * look.color[3]
                strength = strength * (look.dice.uniform("light.chance") < carried.chance)
                yield Shining(carried, particles.position, _DOWN, look.color[:3], strength)
