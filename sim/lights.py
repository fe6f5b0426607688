"""Evaluates the scene lights and the particle lights at one time."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats, column, normalize
from fxreel.core.value_noise import value_noise
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks import lights
from fxreel.effects.values.forms import evaluate
from fxreel.sim.scene.beams import BeamPath
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.snapshot import EmitterSnapshot, LightState
from fxreel.sim.transforms import AnimatedTransform

_DOWN = column((0, -1, 0))


def _direction(light: lights.AimedLight, transform: AnimatedTransform, time: float) -> Floats:
    placement = transform.at(time)
    if light.direction is None:
        direction = evaluate(light.look_at, time) - placement.origin
    else:
        direction = evaluate(light.direction, time)
    return placement.direction_to_world(normalize(direction, _DOWN))


def _beam_lights(name: str, path: BeamPath, light: lights.BeamLight, time: float) -> LightState:
    beam = path.beam
    position, _, along = path.trunk((np.arange(light.count) + 0.5) / light.count, time)
    color = np.clip(
        path.value(beam.color, "color", time) * evaluate(beam.over_length.color, along, time=time),
        0,
        1,
    )
    alpha = (
        path.value(beam.alpha, "alpha", time)[0]
        * evaluate(beam.over_length.alpha, along, time=time)[0]
        * color[3]
    )
    strength = path.value(light.intensity, "light.intensity", time)[0] * alpha / light.count
    return LightState(
        f"beams.{name}.light",
        light,
        position,
        _DOWN,
        color[:3],
        strength * (path.scale * path.scale),
    )


class Lighting(Struct, frozen=True):
    effect: Effect
    scene: Scene

    def at(self, time: float, emitters: dict[str, EmitterSnapshot]) -> Iterator[LightState]:
        for name, light in self.effect.lights.items():
            color = np.clip(evaluate(light.color, time), 0, 1)
            strength = np.maximum(evaluate(light.intensity, time)[0], 0) * color[3]
            if flicker := light.flicker:
                noise = value_noise(
                    "flicker", self.effect.seed, name, flicker.frequency, time, self.effect.period
                )
                strength = strength * (1 - flicker.strength * noise)
            strength = strength * self.effect.is_running(name, time)
            position, direction = np.zeros((3, 1)), _DOWN
            if isinstance(light, lights.PlacedLight):
                parent = self.scene.attachment_transform(light.attach)
                transform = (
                    AnimatedTransform(light, parent=parent)
                    if parent
                    else self.scene.placed(name, light)
                )
                space = self.scene.round(name).space
                if space is not None and not isinstance(light, lights.DirectionalLight):
                    # So that what it lights is as bright.
                    strength = strength * (space.size * space.size)
                position = transform.origin(time)
                if isinstance(light, lights.AimedLight):
                    direction = _direction(light, transform, time)
            yield LightState(f"lights.{name}", light, position, direction, color[:3], strength)

        for name, beam in self.effect.beams.items():
            if beam.light is not None and beam.is_visible_at(time):
                yield _beam_lights(name, self.scene.beam(name), beam.light, time)
        for name, particles in emitters.items():
            if (particle_light := self.effect.emitters[name].light) is not None:
                appearance = particles.appearance
                strength = (
                    appearance.now(particle_light.intensity, "light.intensity")[0]
                    * appearance.color[3]
                    * (appearance.scale * appearance.scale)
                )
                strength = strength * (
                    appearance.rng.uniform("light.chance") < particle_light.chance
                )
                yield LightState(
                    f"emitters.{name}.light",
                    particle_light,
                    particles.position,
                    _DOWN,
                    appearance.color[:3],
                    strength,
                )
