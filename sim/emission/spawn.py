"""Initialises new particles: position, velocity and lifetime."""

from typing import Any

import numpy as np
from msgspec import Struct

from fxreel.core.exact import TIME_EPSILON, Floats, in_plane, length
from fxreel.core.rng import Rng
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.forces import Centred, Steer
from fxreel.effects.values.forms import Form, Value, evaluate
from fxreel.effects.values.scalars import ORIGIN
from fxreel.sim import shapes
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import Particles
from fxreel.sim.particles.lifetimes import lifetimes
from fxreel.sim.particles.spawn_requests import SpawnRequests
from fxreel.sim.scene.animation import Rig
from fxreel.sim.scene.beams import BeamPath
from fxreel.sim.transforms import AnimatedTransform, Transform


class Inheritance(Struct, frozen=True):
    """The parents of some births. `way` leads from their space to the children's."""

    place: Floats
    appearance: Appearance
    way: Transform | None

    @property
    def position(self) -> Floats:
        return self.place if self.way is None else self.way.to_world(self.place)

    @property
    def velocity(self) -> Floats:
        velocity = self.appearance.velocity
        return velocity if self.way is None else self.way.vector_to_world(velocity)

    @property
    def size(self) -> Floats:
        return self.appearance.size * (1.0 if self.way is None else self.way.size)


def spawn(
    emitter: Emitter,
    transform: AnimatedTransform,
    source: Rig | BeamPath | None,
    rng: Rng,
    births: SpawnRequests,
    numbers: tuple[int, int],
    parent: Inheritance | None,
    period: float | None,
) -> Particles:
    """Return the particles as they are at their own spawn times.

    `numbers` holds the first one's id, and how many came before it in a loop's period.
    """
    count, rng, occurrence = len(births), rng.of(births.key), births.occurrence
    ids, serial = (np.arange(first, first + count) for first in numbers)
    # The end of a loop is its start, so keys are evaluated at time 0 there.
    time = births.time if period is None else births.time * (births.time < period - TIME_EPSILON)
    time = time if occurrence is None else np.maximum(births.time - occurrence[:, 0], 0)

    lasting_ids = ids if period is None else serial
    known: dict[str, Any] = {"id": lasting_ids[None].astype(np.float64), "is_alive": [True]}

    def at_spawn(value: Value, attribute: str) -> Floats:
        return evaluate(value, time, rng, attribute, variables=known.__getitem__)

    def in_world(local: Floats) -> Floats:
        world = placement.to_world(local)
        known["position"] = world if parent is None else world + parent.position
        return known["position"]  # type: ignore[no-any-return]

    def per_particle(array: Floats) -> Floats:
        return np.array(np.broadcast_to(array, (*array.shape[:-1], count)), order="C")

    context = shapes.SampleContext(rng, time, serial, births.index, births.burst_size, source)
    sample = shapes.sample(emitter.shape, context)
    placement = transform.at(time)
    position, direction = sample.position, sample.direction
    if emitter.offset != ORIGIN:
        in_world(position)
        position = position + at_spawn(emitter.offset, "offset")
    position, lifetime = in_world(position), births.lifetime
    lifetime = per_particle(
        lifetimes(emitter, rng, time, known.__getitem__) if lifetime is None else lifetime
    )
    known["lifetime"] = lifetime[None]
    if emitter.heading is not None:
        direction = in_plane(at_spawn(emitter.heading, "heading")[0])
    velocity = direction * at_spawn(emitter.speed, "speed")
    if emitter.velocity != ORIGIN:
        velocity = velocity + at_spawn(emitter.velocity, "velocity")
    velocity = placement.direction_to_world(velocity)

    tint, size_scale, spawn_origin = sample.color, None, None
    if parent is not None:
        if any(isinstance(force, Centred) and force.position is None for force in emitter.forces):
            spawn_origin = per_particle(placement.origin + parent.position)
        if emitter.inherit_color:
            color = parent.appearance.color
            tint = per_particle(color if tint is None else color * tint)
        if emitter.inherit_size:
            size_scale = per_particle(parent.size)
    if emitter.inherit_velocity:
        inherited = transform.velocity(time) if parent is None else parent.velocity
        velocity = velocity + inherited * at_spawn(emitter.inherit_velocity, "inherit_velocity")

    reads_motion = emitter.names_read & {"position", "velocity", "speed"}
    known |= {"velocity": velocity, "speed": length(velocity)[None]} if reads_motion else {}
    varies = isinstance(emitter.acceleration, Form)
    keeps_heading = any(isinstance(each, Steer) and each.keep_heading for each in emitter.forces)
    may_jump = emitter.space == "local" and transform.jumps
    return Particles(
        key=births.key.copy(),
        id=ids,
        birth=births.time.copy(),
        lifetime=lifetime,
        phase=None if period is None and occurrence is None else time,
        event=None if occurrence is None else occurrence[:, 1:].T.copy(),
        serial=serial if period is not None and emitter.uses_spawn_order else None,
        birth_motion=np.array([*map(per_particle, (position, velocity))]) if reads_motion else None,
        urges=np.zeros((len(emitter.flocks), 3, 3, count)) if emitter.flocks else None,
        death=births.time + lifetime,
        position=per_particle(position),
        velocity=per_particle(velocity),
        last_position=per_particle(position),
        last_velocity=per_particle(velocity),
        acceleration=per_particle(at_spawn(emitter.acceleration, "acceleration"))
        if varies
        else None,
        spawn_origin=spawn_origin,
        spawn_heading=np.zeros((3, count)) if keeps_heading else None,
        drift=np.zeros((3, count)) if emitter.drifts else None,
        heading=per_particle(velocity) if emitter.faces_velocity else None,
        jump=np.zeros((3, count)) if may_jump else None,
        jump_time=np.zeros(count) if may_jump else None,
        tint=tint,
        size_scale=size_scale,
    )
