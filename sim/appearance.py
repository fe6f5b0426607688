"""What particles look like at a moment: a function of their keys, ages and speeds."""

from functools import cached_property

import numpy as np

from fxreel.core.exact import Floats, length
from fxreel.core.rng import Rng
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.forces import Steer
from fxreel.effects.schema.values import Form, Inputs, Value, evaluate, form_of
from fxreel.sim.particles import SpawnAttributes


class Appearance:
    """Each property is worked out when first read. Its last axis is n, or 1 if all agree.

    `velocity` is the stored one, before `over_life.speed`; a local emitter adds `carried`.
    """

    def __init__(
        self,
        emitter: Emitter,
        rng: Rng,
        lives: SpawnAttributes,
        time: Floats | float,
        velocity: Floats,
        carried: Floats | None = None,
    ) -> None:
        self.rng = rng.of(lives.key)
        self._emitter, self._lives, self._time = emitter, lives, time
        self._stored_velocity, self._carried = velocity, carried

    def restyled(self, emitter: Emitter) -> "Appearance":
        """Return the same particles' look under another description."""
        motion = self._stored_velocity, self._carried
        return Appearance(emitter, self.rng, self._lives, self._time, *motion)

    @cached_property
    def age(self) -> Floats:
        age: Floats = np.clip(self._time - self._lives.birth, 0, self._lives.lifetime)
        return age

    @cached_property
    def life(self) -> Floats:
        return self.age / self._lives.lifetime

    @cached_property
    def pace(self) -> Floats:
        """What `over_life.speed` multiplies the stored velocity by."""
        curve = self._emitter.over_life.speed
        return np.ones(1) if curve is None else self.over_life(curve, "over_life.speed")[0]

    @cached_property
    def velocity(self) -> Floats:
        velocity = self._stored_velocity
        if self._emitter.over_life.speed is not None:
            velocity = velocity * self.pace
        return velocity if self._carried is None else velocity + self._carried

    @cached_property
    def size(self) -> Floats:
        size: Floats = np.maximum(self._multiplied("size")[0], 0)
        scale = self._lives.size_scale
        return size if scale is None else size * scale

    @cached_property
    def stretch(self) -> Floats:
        return self._multiplied("stretch")

    @cached_property
    def color(self) -> Floats:
        """sRGB and alpha."""
        color, alpha = self._multiplied("color"), self._multiplied("alpha")
        if self._lives.tint is not None:
            color = color * self._lives.tint
        result = np.empty(np.broadcast_shapes(color.shape, alpha.shape))
        result[:3], result[3] = color[:3], color[3] * alpha[0]
        return result.clip(0, 1, out=result)

    @cached_property
    def spun_for(self) -> Floats:
        """The seconds of spinning so far: the age, weighted by `over_life.spin`."""
        if (curve := self._emitter.over_life.spin) is None:
            return self.age
        inputs = Inputs(rng=self.rng, attribute="over_life.spin")
        return form_of(curve).integrate(inputs, 0.0, self.life) * self._lives.lifetime

    @cached_property
    def angle(self) -> Floats:
        angle: Floats = self.at_birth(self._emitter.angle, "angle")[0]
        if self._emitter.spin:
            angle = angle + self.at_birth(self._emitter.spin, "spin")[0] * self.spun_for
        if (curve := self._emitter.over_life.angle) is not None:
            angle = angle + self.over_life(curve, "over_life.angle")[0]
        for force in self._emitter.forces:
            if isinstance(force, Steer) and force.align and force.heading is not None:
                angle = angle + self.now(force.heading, "forces.steer.heading")[0]
        return angle

    @property
    def _keyed_birth(self) -> Floats:
        """The birth on the clock of keys, which in a loop begins anew with each period."""
        return self._lives.birth if self._lives.phase is None else self._lives.phase

    def at_birth(self, value: Value, attribute: str) -> Floats:
        """Evaluate a value whose keys are read when the particle is born."""
        return evaluate(value, self._keyed_birth, self.rng, attribute)

    def over_life(self, value: Value, attribute: str) -> Floats:
        """Evaluate a value whose keys run over the particle's life."""
        return evaluate(value, self.life if isinstance(value, Form) else 0, self.rng, attribute)

    def now(self, value: Value, attribute: str) -> Floats:
        """Evaluate a value whose keys run over the effect's time, or else say `over_life`."""
        return evaluate(value, self._time, self.rng, attribute, lambda: self.life)

    def so_far(self, value: Value, attribute: str) -> Floats:
        """Integrate, from birth, a number that `now` would evaluate."""
        birth, inputs = self._keyed_birth, Inputs(rng=self.rng, attribute=attribute)
        return form_of(value).integrate_span(
            inputs, birth, birth + self.age, lambda: (0.0, self.life, self._lives.lifetime)
        )

    def _multiplied(self, name: str) -> Floats:
        emitter = self._emitter
        result = self.at_birth(getattr(emitter, name), name)
        if (curve := getattr(emitter.over_life, name)) is not None:
            result = result * self.over_life(curve, f"over_life.{name}")
        if (curve := getattr(emitter.by_speed, name, None)) is not None:
            result = result * evaluate(curve, length(self.velocity), self.rng, f"by_speed.{name}")
        return result
