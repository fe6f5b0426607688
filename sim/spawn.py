"""Gives newborn particles their place, velocity and lifetime."""

import numpy as np

from fxreel.effects import limits
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.forces import Centred
from fxreel.effects.schema.scalars import ORIGIN
from fxreel.effects.schema.values import Form, Value
from fxreel.sim import shapes
from fxreel.sim.animation import Rig
from fxreel.sim.appearance import Look
from fxreel.sim.dice import Dice
from fxreel.sim.emission import Births
from fxreel.sim.exact import Floats
from fxreel.sim.particles import Particles
from fxreel.sim.placement import Mover
from fxreel.sim.values import evaluate


def spawn(
    emitter: Emitter,
    mover: Mover,
    rig: Rig | None,
    dice: Dice,
    births: Births,
    first_id: int,
    parent: Look | None,
) -> Particles:
    """Return the particles as they are at their own instants of birth."""
    count, dice, parents = len(births), dice.of(births.key), births.parents
    serial = np.arange(first_id, first_id + count)

    def drawn(value: Value, attribute: str) -> Floats:
        return evaluate(value, attribute, dice, births.time)

    def own(array: Floats) -> Floats:
        return np.array(np.broadcast_to(array, (*array.shape[:-1], count)), order="C")

    draw = shapes.Draw(dice, births.time, serial, births.index, births.burst_size, rig)
    sample = shapes.sample(emitter.shape, draw)
    placement = mover.at(births.time)
    position = placement.to_world(sample.position)
    velocity = sample.direction * drawn(emitter.speed, "speed")
    if emitter.velocity != ORIGIN:
        velocity = velocity + drawn(emitter.velocity, "velocity")
    velocity = placement.turned(velocity)

    tint, size_scale, home = sample.color, None, None
    if parents is not None and parent is not None:
        position = position + parents.position
        if any(isinstance(force, Centred) and force.position is None for force in emitter.forces):
            home = own(placement.origin + parents.position)
        if emitter.inherit_color:
            tint = own(parent.color if tint is None else parent.color * tint)
        if emitter.inherit_size:
            size_scale = own(parent.size)
    if emitter.inherit_velocity:
        source = mover.velocity(births.time) if parent is None else parent.velocity
        velocity = velocity + source * drawn(emitter.inherit_velocity, "inherit_velocity")

    if emitter.fade_rate is None:
        lifetime = drawn(emitter.lifetime, "lifetime")[0]
    else:
        lifetime = 1 / np.maximum(drawn(emitter.fade_rate, "fade_rate")[0], 1 / limits.NUMBER)
    lifetime = own(np.maximum(lifetime, limits.SHORTEST_LIFE))  # a Bezier may undershoot
    varies = isinstance(emitter.acceleration, Form)
    return Particles(
        key=births.key,
        id=serial,
        birth=births.time,
        lifetime=lifetime,
        death=births.time + lifetime,
        position=own(position),
        velocity=own(velocity),
        last_position=own(position),
        last_velocity=own(velocity),
        acceleration=own(drawn(emitter.acceleration, "acceleration")) if varies else None,
        home=home,
        tint=tint,
        size_scale=size_scale,
    )
