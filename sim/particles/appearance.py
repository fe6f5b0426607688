"""Particles' render attributes at one time: a function of their keys, ages and speeds."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, Indices, length
from fxreel.core.rng import Rng
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.forces import Steer
from fxreel.effects.values.forms import Form, Inputs, Value, evaluate, form_of
from fxreel.sim.particles.arrays import SpawnAttributes
from fxreel.sim.transforms import Transform


class Appearance:
    """Properties are evaluated lazily. Their last axis is n, or 1 if all particles agree.

    `velocity` is the stored one, before `over_life.speed`. A local-space emitter adds
    `frame_velocity`, the velocity of its own transform at each particle. With `space`, the way
    from an instance's coordinates to the world, its size is in the world's units.
    """

    def __init__(
        self,
        emitter: Emitter,
        rng: Rng,
        attributes: SpawnAttributes,
        time: Floats | float,
        position: Floats,
        velocity: Floats,
        frame_velocity: Floats | None = None,
        space: Transform | None = None,
    ) -> None:
        self.rng = rng.of(attributes.key, attributes.member)
        self._emitter, self._attributes, self._time = emitter, attributes, time
        self._position, self._stored_velocity = position, velocity
        self._frame_velocity, self.space = frame_velocity, space

    def with_emitter(self, emitter: Emitter) -> "Appearance":
        """Return the same particles, evaluated with another emitter's settings."""
        motion = self._position, self._stored_velocity, self._frame_velocity
        return Appearance(emitter, self.rng, self._attributes, self._time, *motion, self.space)

    def placed(self, outer: Transform) -> "Appearance":
        space = outer if self.space is None else self.space.within(outer)
        motion = self._position, self._stored_velocity, self._frame_velocity
        return type(self)(self._emitter, self.rng, self._attributes, self._time, *motion, space)

    @property
    def scale(self) -> float:
        return 1.0 if self.space is None else self.space.size

    def turned(self, directions: Floats) -> Floats:
        """Return directions in its effect's coordinates as the world has them."""
        return directions if self.space is None else self.space.direction_to_world(directions)

    @cached_property
    def clock(self) -> Floats | float:
        """The time at which keys are read."""
        return self._time - self._attributes.epoch

    @property
    def ids(self) -> Indices:
        return self._attributes.id

    @property
    def serial(self) -> Indices:
        """As an expression's `id`."""
        return self._attributes.lasting_id

    @cached_property
    def age(self) -> Floats:
        age: Floats = np.maximum(self._time - self._attributes.birth, 0)
        return np.minimum(age, self._attributes.lifetime, out=age)

    @cached_property
    def life(self) -> Floats:
        """The normalised age: 0 at birth, 1 at death."""
        return self.age / self._attributes.lifetime

    @cached_property
    def speed_scale(self) -> Floats:
        """What `over_life.speed` multiplies the stored velocity by."""
        if (curve := self._emitter.over_life.speed) is None:
            return np.ones(1)
        variables = partial(self._variable, motion=(self._position, self._stored_velocity))
        inputs = Inputs(self.life, self.rng, "over_life.speed", None, self.clock, variables)
        return form_of(curve).evaluate(inputs)[0]  # type: ignore[no-any-return]

    @cached_property
    def velocity(self) -> Floats:
        velocity = self._stored_velocity
        if self._emitter.over_life.speed is not None:
            velocity = velocity * self.speed_scale
        return velocity if self._frame_velocity is None else velocity + self._frame_velocity

    @cached_property
    def size(self) -> Floats:
        size: Floats = np.maximum(self._multiplied("size")[0], 0)
        size = size if self.space is None else size * self.space.scale[0]
        scale = self._attributes.size_scale
        return size if scale is None else size * scale

    @cached_property
    def stretch(self) -> Floats:
        return self._multiplied("stretch")

    @cached_property
    def color(self) -> Floats:
        """sRGB and alpha."""
        color, alpha = self._multiplied("color"), self._multiplied("alpha")
        if self._attributes.tint is not None:
            color = color * self._attributes.tint
        if (dye := self._attributes.dye) is not None:
            color = color * (1 - dye[4]) + self._multiplied("color", dye[:4])
        result = np.empty(np.broadcast(color, alpha).shape)
        result[:] = color
        result[3] *= alpha[0]
        return result.clip(0, 1, out=result)

    @cached_property
    def spin_time(self) -> Floats:
        """The seconds of spinning so far: the age, weighted by `over_life.spin`."""
        if (curve := self._emitter.over_life.spin) is None:
            return self.age
        inputs = Inputs(
            rng=self.rng, attribute="over_life.spin", variables=self._variable, per_particle=True
        )
        return form_of(curve).integrate(inputs, 0.0, self.life) * self._attributes.lifetime

    @cached_property
    def angle(self) -> Floats:
        angle: Floats = self.at_birth(self._emitter.angle, "angle")[0]
        if self._emitter.spin:
            angle = angle + self.at_birth(self._emitter.spin, "spin")[0] * self.spin_time
        if (curve := self._emitter.over_life.angle) is not None:
            angle = angle + self.over_life(curve, "over_life.angle")[0]
        for force in self._emitter.forces:
            if isinstance(force, Steer) and force.align and force.heading is not None:
                angle = angle + self.now(force.heading, "forces.steer.heading")[0]
        return angle

    @property
    def _birth_key_time(self) -> Floats:
        """The spawn time at which keys are evaluated. In a loop it restarts with each period."""
        return self._attributes.birth if self._attributes.phase is None else self._attributes.phase

    def at_birth(self, value: Value, attribute: str) -> Floats:
        """Evaluate a value whose keys are read when the particle is born."""
        if not isinstance(value, Form):
            return evaluate(value)
        variables = partial(self._variable, motion=self._attributes.birth_motion)
        return evaluate(value, self._birth_key_time, self.rng, attribute, variables=variables)

    def _variable(self, name: str, motion: Any = None) -> Any:
        """`motion` is a position and a velocity in place of the present ones."""
        attributes = self._attributes
        if name == "position":
            return self._position if motion is None else motion[0]
        if name in ("velocity", "speed"):
            velocity = self.velocity if motion is None else motion[1]
            return velocity if name == "velocity" else length(velocity)[None]
        if name == "is_alive":
            return ((self._time < getattr(attributes, "death", np.inf)) & (self.life < 1))[None]
        if name == "id":
            return attributes.lasting_id[None].astype(np.float64)
        return (self.age if name == "age" else attributes.lifetime)[None]

    def inputs(self, attribute: str, at: Floats | float | None = None) -> Inputs:
        """Return what a value needs to be evaluated now. Its keys run over time, or over `at`."""
        at = self.clock if at is None else at
        return Inputs(at, self.rng, attribute, lambda: self.life, self.clock, self._variable)

    def over_life(self, value: Value, attribute: str) -> Floats:
        """Evaluate a value whose keys run over the particle's life."""
        if not isinstance(value, Form):
            return evaluate(value)
        return value.evaluate(self.inputs(attribute, self.life))

    def now(self, value: Value, attribute: str, delay: Floats | float = 0.0) -> Floats:
        """Evaluate a value whose keys run over the effect's time, or else say `over_life`."""
        if not isinstance(value, Form):
            return evaluate(value)
        time = self.clock - delay
        return evaluate(
            value, time, self.rng, attribute, lambda: self.life, variables=self._variable
        )

    def integral_since_birth(self, value: Value, attribute: str) -> Floats:
        """Integrate, from birth, a number that `now` would evaluate."""
        birth = self._birth_key_time
        inputs = Inputs(
            rng=self.rng, attribute=attribute, variables=self._variable, per_particle=True
        )
        return form_of(value).integrate_span(
            inputs, birth, birth + self.age, lambda: (0.0, self.life, self._attributes.lifetime)
        )

    def _multiplied(self, name: str, start: Floats | None = None) -> Floats:
        emitter = self._emitter
        result = self.at_birth(getattr(emitter, name), name) if start is None else start
        if (curve := getattr(emitter.over_life, name)) is not None:
            result = result * self.over_life(curve, f"over_life.{name}")
        if (curve := getattr(emitter.by_speed, name, None)) is not None:
            inputs = self.inputs(f"by_speed.{name}", length(self.velocity))
            result = result * form_of(curve).evaluate(inputs)
        return result
