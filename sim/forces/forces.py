"""The forces. Each changes the velocities in place, for one step."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, singledispatch
from typing import Any

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from fxreel.core.exact import (
    TIME_EPSILON,
    Floats,
    column,
    cross,
    dot,
    exp_neg,
    in_plane,
    length,
    normalize,
    rotate_about,
)
from fxreel.effects.schema.motion import forces
from fxreel.effects.values.forms import Inputs, evaluate, form_of, names_read
from fxreel.sim.forces import turbulence
from fxreel.sim.forces.gathering import Target
from fxreel.sim.forces.homing import turned
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import Particles
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.transforms import AnimatedTransform


class Step(Struct):
    """One step of some particles, or of a fluid's nodes, which lack what follows `scene`."""

    transform: AnimatedTransform
    seed: int
    position: Floats
    velocity: Floats
    dt: Floats  # one value, or one per particle after a spawn, as that step is shorter
    time: Floats | float  # the middle of the step, by the clock of each one's effect
    end: Floats | float
    period: float | None  # of a loop
    scene: Scene
    systems: Mapping[tuple[str, str], Any] = field(default_factory=dict)
    particles: Particles | None = None
    spawn_origin: Floats | None = None  # a sub-emitter's origin, which differs for each particle
    appearance_after: Callable[[float], Appearance] | None = None  # at this fraction of the step
    targets: Sequence[Target] = ()  # of the `gather` forces
    flocks: Sequence[forces.Flock] = ()
    spawn_position: Floats | None = None  # set only for particles spawned in this step
    world_time: Floats | float | None = None  # `time` may count from each particle's event

    @property
    def shared_time(self) -> Floats | float:
        return self.time if self.world_time is None else self.world_time

    def target_of(self, force: forces.Force) -> Target | None:
        return next((target for target in self.targets if target.force is force), None)

    def delay(self, force: forces.Force) -> Floats | float:
        """Return how much later each particle reads the keys of a force's strength."""
        target = self.target_of(force)
        if target is None or (p := self.particles) is None:
            return 0.0
        return target.delay(p, self.time, self.period if p.event is None else None)

    def inputs(self, attribute: str) -> Inputs:
        """Return what a value needs in the middle of the step."""
        if self.appearance_after is not None:
            return self.appearance_after(0.5).inputs(attribute)
        known = {"position": self.position, "velocity": self.velocity, "is_alive": [True]}
        return Inputs(self.time, variables=(known | {"speed": length(self.velocity)[None]}).get)

    def accelerate(self, direction: Floats, amount: Floats) -> None:
        self.velocity += direction * (amount * self.dt)

    def drift(self, velocity: Floats) -> None:
        """Add a velocity for this step only."""
        assert self.particles is not None and self.particles.drift is not None
        self.velocity += velocity
        self.particles.drift += velocity

    def decay(self, rate: Floats | float) -> Floats:
        """Return the exponential decay factor over this step: exp(-rate * dt)."""
        exponent = rate * self.dt
        return _scalar_decay(exponent.item()) if exponent.size == 1 else exp_neg(exponent)

    def offset_from(self, force: forces.Centred) -> Floats:
        if force.position is None:
            return self.position - (
                self.transform.origin(self.time) if self.spawn_origin is None else self.spawn_origin
            )
        return self.position - evaluate(force.position, self.time)


@lru_cache(maxsize=256)
def _scalar_decay(exponent: float) -> Floats:
    return exp_neg([exponent])


@singledispatch
def apply(force: forces.Force, step: Step, strength: Floats) -> None:
    raise NotImplementedError(type(force).__name__)


@apply.register
def _gravity(force: forces.Gravity, step: Step, strength: Floats) -> None:
    step.accelerate(step.scene.upright(column(force.direction)), strength)


@apply.register
def _drag(force: forces.Drag, step: Step, strength: Floats) -> None:
    if force.quadratic:  # the exact solution of dv/dt = -k v^2
        step.velocity /= 1 + np.maximum(strength, 0) * length(step.velocity) * step.dt
    else:
        step.velocity *= step.decay(strength)


@apply.register
def _thrust(force: forces.Thrust, step: Step, strength: Floats) -> None:
    speed = np.maximum(length(step.velocity) + strength * step.dt, 0)
    step.velocity[:] = normalize(step.velocity) * speed


@apply.register
def _wind(force: forces.Wind, step: Step, strength: Floats) -> None:
    air = evaluate(force.velocity, step.time)
    step.velocity += (air - step.velocity) * (1 - step.decay(strength))


@apply.register
def _fluid(force: forces.FluidDrag, step: Step, strength: Floats) -> None:
    air = step.systems["fluids", force.name].velocity_at(step.position, step.scene)
    step.velocity += (air - step.velocity) * (1 - step.decay(strength))


@apply.register
def _turbulence(force: forces.Turbulence, step: Step, strength: Floats) -> None:
    settings = force.seed, force.size, force.octaves, force.gain, force.frequency, step.period
    swirl = turbulence.field(step.seed, *settings).at(step.position, step.shared_time)
    if force.mode == "accelerate":
        step.accelerate(swirl, strength)
    elif force.mode == "drift":
        step.drift(swirl * strength)
    else:
        wanted, kept = normalize(swirl), step.decay(abs(strength))
        heading = normalize(normalize(step.velocity) * kept + wanted * (1 - kept), wanted)
        step.velocity[:] = heading * length(step.velocity)


@apply.register
def _vortex(force: forces.Vortex, step: Step, strength: Floats) -> None:
    axis, offset = column(force.axis), step.offset_from(force)
    offset -= axis * dot(offset, axis)
    soft_radius = np.sqrt(dot(offset, offset) + force.radius * force.radius)
    rate = strength / soft_radius  # radians a second
    # The tangent half-angle (Cayley) form of a rotation needs no sine, and preserves length.
    half = rate * step.dt / 2
    sine_per_dt = rate / (1 + half * half)
    sine, cosine = sine_per_dt * step.dt, 1 - sine_per_dt * step.dt * half

    # The swirl follows a chord, not the tangent, or particles would drift outwards.
    swirl = (cross(axis, offset) - offset * half) * sine_per_dt - offset * (
        force.pull / soft_radius
    )
    along = axis * dot(step.velocity, axis)
    across = step.velocity - along
    rotated = across * cosine + cross(axis, across) * sine
    step.velocity[:] = along + swirl + (rotated - swirl) * step.decay(force.grip)


@apply.register
def _attractor(force: forces.Attractor, step: Step, strength: Floats) -> None:
    offset = step.offset_from(force)
    squared = dot(offset, offset) + force.radius * force.radius
    step.accelerate(offset, -strength / (squared * np.sqrt(squared)))


@apply.register
def _radial(force: forces.Radial, step: Step, strength: Floats) -> None:
    step.accelerate(normalize(step.offset_from(force)), strength)


@apply.register
def _tangential(force: forces.Tangential, step: Step, strength: Floats) -> None:
    step.accelerate(normalize(cross(column(force.axis), step.offset_from(force))), strength)


@apply.register
def _drift(force: forces.Drift, step: Step, strength: Floats) -> None:
    assert step.appearance_after is not None
    now, dt = step.appearance_after(0.5).now, np.maximum(step.dt, TIME_EPSILON)
    velocity = now(force.velocity, "forces.drift.velocity") * strength
    if force.radial:
        offset, speed = step.offset_from(force), now(force.radial, "forces.drift.radial")[0]
        velocity = velocity + normalize(offset) * np.maximum(speed * strength, -length(offset) / dt)
    if force.orbital:  # along the chord, or particles would spiral outwards
        offset, rate = step.offset_from(force), now(force.orbital, "forces.drift.orbital")[0]
        ahead = rotate_about(column(force.axis), rate * strength * dt, offset)
        velocity = velocity + (ahead - offset) / dt
    step.drift(velocity)


@apply.register
def _field(force: forces.VectorField, step: Step, strength: Floats) -> None:
    inputs = step.inputs("forces.field")
    if force.acceleration is not None:
        form_of(force.acceleration).add_to(step.velocity, strength * step.dt, inputs)
        return
    assert force.velocity is not None and inputs.variables is not None
    flow, known = form_of(force.velocity), inputs.variables
    velocity = flow.evaluate(inputs) * strength
    if "position" in names_read(flow):  # the midpoint rule, or circles would spiral outwards
        ahead = step.position + velocity * (step.dt / 2)
        there = replace(inputs, variables=lambda name: ahead if name == "position" else known(name))
        velocity = flow.evaluate(there) * strength
    step.drift(velocity)


@apply.register
def _flock(force: forces.Flock, step: Step, strength: Floats) -> None:
    assert step.appearance_after and step.particles is not None and step.particles.urges is not None
    now = step.appearance_after(0.5).now
    slot = next(n for n, each in enumerate(step.flocks) if each is force)
    apart, along, together = step.particles.urges[slot]
    step.accelerate(apart, now(force.separation, "forces.flock.separation")[0] * strength)
    rate = now(force.alignment, "forces.flock.alignment")[0] * strength
    step.velocity += along * (np.sign(rate) * (1 - step.decay(abs(rate))))
    step.accelerate(together, now(force.cohesion, "forces.flock.cohesion")[0] * strength)


@apply.register
def _steer(force: forces.Steer, step: Step, strength: Floats) -> None:
    assert step.appearance_after is not None
    appearance = step.appearance_after(0.5)
    if force.heading is None:
        outwards = normalize(step.offset_from(force) * column((1, 1, 0)))
        if force.keep_heading:
            assert step.particles is not None and step.particles.spawn_heading is not None
            if step.spawn_position is not None:
                step.particles.spawn_heading[:] = outwards
            outwards = step.particles.spawn_heading
        step.velocity[:] = outwards * strength
    else:
        step.velocity[:] = (
            in_plane(appearance.now(force.heading, "forces.steer.heading")[0]) * strength
        )
    step.velocity[0] += appearance.now(force.drift_x, "forces.steer.drift_x")[0]
    step.velocity[1] += appearance.now(force.drift_y, "forces.steer.drift_y")[0]


@apply.register
def _spiral(force: forces.Spiral, step: Step, strength: Floats) -> None:
    assert step.appearance_after is not None
    axis = column(force.axis)
    reference = normalize(cross(column((0, 1, 0)), axis), column((1, 0, 0)))

    def offset_to_target(appearance: Appearance) -> Floats:
        angle = appearance.at_birth(force.phase, "forces.spiral.phase")[0]
        angle = angle + appearance.integral_since_birth(force.strength, "forces.spiral.strength")
        radius = appearance.now(force.radius, "forces.spiral.radius")[0]
        offset: Floats = rotate_about(axis, angle, reference) * radius - step.offset_from(force)
        return offset

    if step.spawn_position is not None:
        step.position += offset_to_target(step.appearance_after(0))
        step.spawn_position[:] = step.position
    step.velocity[:] = offset_to_target(step.appearance_after(1)) / np.maximum(
        step.dt, TIME_EPSILON
    )


@apply.register
def _gather(force: forces.Gather, step: Step, strength: Floats) -> None:
    target = step.target_of(force)
    assert target is not None and step.particles is not None
    target.pull(step.particles, strength, step.dt, step.end)


@apply.register
def _seek(force: forces.Seek, step: Step, strength: Floats) -> None:
    wanted = step.scene.locate(force.target, step.end) - step.position
    step.velocity[:] = turned(step.velocity, wanted, strength * step.dt)


@apply.register
def _speed_limit(force: forces.SpeedLimit, step: Step, strength: Floats) -> None:
    allowed = np.clip(strength / np.maximum(length(step.velocity), 1e-100), 0, 1)
    if force.temporary and step.particles is not None:
        step.drift(step.velocity * (allowed - 1))
        return
    step.velocity *= (
        allowed if force.grip is None else allowed + (1 - allowed) * step.decay(force.grip)
    )
