"""The forces. Each changes the velocities in place, for one step."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, singledispatch

import numpy as np

from fxreel.core.exact import (
    INSTANT,
    Floats,
    column,
    cross,
    decay,
    dot,
    in_plane,
    length,
    turned_about,
    unit,
)
from fxreel.effects.schema import forces
from fxreel.effects.schema.values import keyed_at
from fxreel.sim import turbulence
from fxreel.sim.appearance import Look
from fxreel.sim.placement import Mover


@dataclass
class Step:
    """One step of some particles."""

    mover: Mover
    home: Floats | None  # a sub-emitter is at another place for each particle
    seed: int
    position: Floats
    velocity: Floats
    dt: Floats  # one value, or one each for the newborn, whose step is shorter
    time: Floats | float  # the middle of the step
    period: float | None  # of a loop
    look_after: Callable[[float], Look]  # at this share of the step
    birthplace: Floats | None  # of the newborn

    def accelerate(self, direction: Floats, amount: Floats) -> None:
        self.velocity += direction * (amount * self.dt)

    def kept(self, rate: Floats | float) -> Floats:
        """Return the share that is left after the step, of something lost at this rate."""
        exponent = rate * self.dt
        return _decay_of_one(exponent.item()) if exponent.size == 1 else decay(exponent)

    def offset_from(self, force: forces.Centred) -> Floats:
        if force.position is None:
            return self.position - (
                self.mover.origin(self.time) if self.home is None else self.home
            )
        return self.position - keyed_at(force.position, self.time)


@lru_cache(maxsize=256)
def _decay_of_one(exponent: float) -> Floats:
    return decay([exponent])


@singledispatch
def apply(force: forces.Force, step: Step, strength: Floats) -> None:
    raise NotImplementedError(type(force).__name__)


@apply.register
def _gravity(force: forces.Gravity, step: Step, strength: Floats) -> None:
    step.accelerate(column(force.direction), strength)


@apply.register
def _drag(force: forces.Drag, step: Step, strength: Floats) -> None:
    step.velocity *= step.kept(strength)


@apply.register
def _wind(force: forces.Wind, step: Step, strength: Floats) -> None:
    air = keyed_at(force.velocity, step.time)
    step.velocity += (air - step.velocity) * (1 - step.kept(strength))


@apply.register
def _turbulence(force: forces.Turbulence, step: Step, strength: Floats) -> None:
    settings = force.seed, force.size, force.octaves, force.gain, force.frequency, step.period
    step.accelerate(turbulence.field(step.seed, *settings).at(step.position, step.time), strength)


@apply.register
def _vortex(force: forces.Vortex, step: Step, strength: Floats) -> None:
    axis, offset = column(force.axis), step.offset_from(force)
    offset -= axis * dot(offset, axis)
    reach = np.sqrt(dot(offset, offset) + force.radius * force.radius)
    rate = strength / reach  # radians a second
    # The half-angle form of a rotation needs no sine, and keeps lengths exactly.
    half = rate * step.dt / 2
    sine_per_dt = rate / (1 + half * half)
    sine, cosine = sine_per_dt * step.dt, 1 - sine_per_dt * step.dt * half

    # The whirl moves along a chord, not a tangent, or particles would creep outwards.
    whirl = (cross(axis, offset) - offset * half) * sine_per_dt - offset * (force.pull / reach)
    along = axis * dot(step.velocity, axis)
    across = step.velocity - along
    turned = across * cosine + cross(axis, across) * sine
    step.velocity[:] = along + whirl + (turned - whirl) * step.kept(force.grip)


@apply.register
def _attractor(force: forces.Attractor, step: Step, strength: Floats) -> None:
    offset = step.offset_from(force)
    squared = dot(offset, offset) + force.radius * force.radius
    step.accelerate(offset, -strength / (squared * np.sqrt(squared)))


@apply.register
def _radial(force: forces.Radial, step: Step, strength: Floats) -> None:
    step.accelerate(unit(step.offset_from(force)), strength)


@apply.register
def _tangential(force: forces.Tangential, step: Step, strength: Floats) -> None:
    step.accelerate(unit(cross(column(force.axis), step.offset_from(force))), strength)


@apply.register
def _steer(force: forces.Steer, step: Step, strength: Floats) -> None:
    look = step.look_after(0.5)
    if force.heading is None:
        step.velocity[:] = unit(step.offset_from(force) * column((1, 1, 0))) * strength
    else:
        step.velocity[:] = in_plane(look.now(force.heading, "forces.steer.heading")[0]) * strength
    step.velocity[0] += look.now(force.drift_x, "forces.steer.drift_x")[0]
    step.velocity[1] += look.now(force.drift_y, "forces.steer.drift_y")[0]


@apply.register
def _spiral(force: forces.Spiral, step: Step, strength: Floats) -> None:
    axis = column(force.axis)
    spoke = unit(cross(column((0, 1, 0)), axis), column((1, 0, 0)))

    def way_there(look: Look) -> Floats:
        turn = look.at_birth(force.phase, "forces.spiral.phase")[0]
        turn = turn + look.so_far(force.strength, "forces.spiral.strength")
        radius = look.now(force.radius, "forces.spiral.radius")[0]
        way: Floats = turned_about(axis, turn, spoke) * radius - step.offset_from(force)
        return way

    if step.birthplace is not None:
        step.position += way_there(step.look_after(0))
        step.birthplace[:] = step.position
    step.velocity[:] = way_there(step.look_after(1)) / np.maximum(step.dt, INSTANT)


@apply.register
def _speed_limit(force: forces.SpeedLimit, step: Step, strength: Floats) -> None:
    step.velocity *= np.clip(strength / np.maximum(length(step.velocity), 1e-100), 0, 1)
