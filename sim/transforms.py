"""Where an emitter, a mesh or a light is, and how it is turned and scaled, at any time."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, rotate, rotation_matrix, sin_cos, unrotate
from fxreel.effects.schema.placed import Orbit, Placed
from fxreel.effects.schema.scalars import ORIGIN, UNSCALED
from fxreel.effects.schema.values import Value, evaluate, form_of

_MOMENT = 2.0**-16  # seconds over which a carrier's velocity is measured


def turn(degrees: Value, times: ArrayLike = 0.0) -> Floats | None:
    """Return the matrices of a `rotation`, or None if it does nothing."""
    return None if degrees == ORIGIN else rotation_matrix(evaluate(degrees, times))


def _orbit_axes(orbit: Orbit, times: ArrayLike) -> tuple[Floats, Floats]:
    """Return the unit vectors away from the centre and along the circle."""
    sine, cosine = sin_cos(orbit.phase + orbit.speed * np.atleast_1d(times).astype(np.float64))
    tilt = turn(orbit.rotation)
    outwards, onwards = np.stack([cosine, 0 * sine, -sine]), np.stack([-sine, 0 * sine, -cosine])
    return rotate(tilt, outwards), rotate(tilt, onwards)


@dataclass(frozen=True)
class Transform:
    """A frame: scaled first, then turned, then moved, within the frame of what carries it."""

    origin: Floats
    rotation: Floats | None
    scale: Floats
    carrier: "Transform | None" = None

    def to_world(self, points: Floats) -> Floats:
        points = self.origin + rotate(self.rotation, points * self.scale)
        return points if self.carrier is None else self.carrier.to_world(points)

    def to_local(self, points: Floats) -> Floats:
        points = points if self.carrier is None else self.carrier.to_local(points)
        return unrotate(self.rotation, points - self.origin) / self.scale

    def turned(self, directions: Floats) -> Floats:
        directions = rotate(self.rotation, directions)
        return directions if self.carrier is None else self.carrier.turned(directions)

    def unturned(self, directions: Floats) -> Floats:
        directions = directions if self.carrier is None else self.carrier.unturned(directions)
        return unrotate(self.rotation, directions)


ParentTransform = Callable[[ArrayLike], Transform]


@dataclass(frozen=True)
class AnimatedTransform:
    placed: Placed
    rotation: Value = ORIGIN
    scale: Value = UNSCALED
    carrier: ParentTransform | None = None

    def __deepcopy__(self, _: object) -> "AnimatedTransform":
        return self

    def _own_origin(self, times: ArrayLike) -> Floats:
        origin, orbit = evaluate(self.placed.position, times), self.placed.orbit
        if orbit is None:
            return origin
        return origin + _orbit_axes(orbit, times)[0] * evaluate(orbit.radius, times)

    def at(self, times: ArrayLike) -> Transform:
        scale = np.maximum(evaluate(self.scale, times), 1e-9)  # it must be undone, too
        carrier = None if self.carrier is None else self.carrier(times)
        return Transform(self._own_origin(times), turn(self.rotation, times), scale, carrier)

    def origin(self, times: ArrayLike) -> Floats:
        """Return its place in the world."""
        origin = self._own_origin(times)
        return origin if self.carrier is None else self.carrier(times).to_world(origin)

    def velocity(self, times: Floats) -> Floats:
        if self.carrier is not None:
            return (self.origin(times + _MOMENT) - self.origin(times)) / _MOMENT
        velocity = form_of(self.placed.position).slope(times)
        if (orbit := self.placed.orbit) is not None:
            outwards, onwards = _orbit_axes(orbit, times)
            speed = evaluate(orbit.radius, times) * (orbit.speed * math.tau / 360)
            velocity = velocity + outwards * form_of(orbit.radius).slope(times) + onwards * speed
        return velocity
