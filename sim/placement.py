"""Where an emitter is, and how it is turned and scaled, at any time."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fxreel.effects.schema.emitter import Emitter, Orbit
from fxreel.effects.schema.scalars import ORIGIN
from fxreel.effects.schema.values import Keys, Value, keyed_at
from fxreel.sim.exact import Floats, rotate, rotation_matrix, sin_cos, unrotate


def turn(degrees: Value, times: ArrayLike = 0.0) -> Floats | None:
    """Return the matrices of a `rotation`, or None if it does nothing."""
    return None if degrees == ORIGIN else rotation_matrix(keyed_at(degrees, times))


def _slope(value: Value, times: ArrayLike) -> Floats:
    return value.curve.slope(times) if isinstance(value, Keys) else 0 * keyed_at(value, times)


def _orbit_axes(orbit: Orbit, times: ArrayLike) -> tuple[Floats, Floats]:
    """Return the unit vectors away from the centre and along the circle."""
    sine, cosine = sin_cos(orbit.phase + orbit.speed * np.atleast_1d(times).astype(np.float64))
    tilt = turn(orbit.rotation)
    outwards, onwards = np.stack([cosine, 0 * sine, -sine]), np.stack([-sine, 0 * sine, -cosine])
    return rotate(tilt, outwards), rotate(tilt, onwards)


def origin_at(emitter: Emitter, times: ArrayLike) -> Floats:
    origin = keyed_at(emitter.position, times)
    if emitter.orbit is not None:
        outwards, _ = _orbit_axes(emitter.orbit, times)
        origin = origin + outwards * keyed_at(emitter.orbit.radius, times)
    return origin


def velocity_at(emitter: Emitter, times: ArrayLike) -> Floats:
    velocity = _slope(emitter.position, times)
    if (orbit := emitter.orbit) is not None:
        outwards, onwards = _orbit_axes(orbit, times)
        speed = keyed_at(orbit.radius, times) * (orbit.speed * math.tau / 360)
        velocity = velocity + outwards * _slope(orbit.radius, times) + onwards * speed
    return velocity


@dataclass(frozen=True)
class Placement:
    """An emitter's frame: scaled first, then turned, then moved."""

    origin: Floats
    rotation: Floats | None
    scale: Floats

    @classmethod
    def of(cls, emitter: Emitter, times: ArrayLike) -> "Placement":
        scale = np.maximum(keyed_at(emitter.scale, times), 1e-9)  # a Bezier may undershoot
        return cls(origin_at(emitter, times), turn(emitter.rotation, times), scale)

    def to_world(self, points: Floats) -> Floats:
        return self.origin + rotate(self.rotation, points * self.scale)

    def to_local(self, points: Floats) -> Floats:
        return unrotate(self.rotation, points - self.origin) / self.scale
