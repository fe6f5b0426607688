"""The animated transforms of emitters, meshes and lights."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from fxreel.core.exact import (
    Floats,
    column,
    compose,
    length,
    look_along,
    rotate,
    rotation_matrix,
    sin_cos,
    unrotate,
)
from fxreel.effects.schema.placed import Orbit, Placed, Turning
from fxreel.effects.values.forms import Form, Value, evaluate, form_of
from fxreel.effects.values.scalars import ORIGIN, UNSCALED
from fxreel.sim.jumps import MARGIN, Jumps

_VELOCITY_DT = 2.0**-16  # seconds: the finite-difference step for an attachment's velocity


def euler_matrix(degrees: Value, times: ArrayLike = 0.0) -> Floats | None:
    """Return the matrices of a `rotation`, or None if it does nothing."""
    return None if degrees == ORIGIN else rotation_matrix(evaluate(degrees, times))


def _orbit_axes(orbit: Orbit, times: ArrayLike) -> tuple[Floats, Floats]:
    """Return the unit vectors away from the centre and along the circle."""
    sine, cosine = sin_cos(orbit.phase + orbit.speed * np.atleast_1d(times).astype(np.float64))
    tilt = euler_matrix(orbit.rotation)
    outwards, tangent = np.stack([cosine, 0 * sine, -sine]), np.stack([-sine, 0 * sine, -cosine])
    return rotate(tilt, outwards), rotate(tilt, tangent)


class Transform(Struct, frozen=True):
    """Scale, then rotation, then translation, relative to an optional parent transform."""

    origin: Floats
    rotation: Floats | None
    scale: Floats
    parent: "Transform | None" = None

    def to_world(self, points: Floats) -> Floats:
        points = self.origin + rotate(self.rotation, points * self.scale)
        return points if self.parent is None else self.parent.to_world(points)

    def to_local(self, points: Floats) -> Floats:
        points = points if self.parent is None else self.parent.to_local(points)
        return unrotate(self.rotation, points - self.origin) / self.scale

    def direction_to_world(self, directions: Floats) -> Floats:
        directions = rotate(self.rotation, directions)
        return directions if self.parent is None else self.parent.direction_to_world(directions)

    def direction_to_local(self, directions: Floats) -> Floats:
        directions = (
            directions if self.parent is None else self.parent.direction_to_local(directions)
        )
        return unrotate(self.rotation, directions)

    def flattened(self) -> "Transform":
        """Return the same with no parent. That one's scale must be the same along all axes."""
        return self if self.parent is None else self.within(self.parent.flattened())

    # The rest is for a transform with no parent, whose scale is the same along all axes.

    @property
    def is_identity(self) -> bool:
        return self.rotation is None and not self.origin.any() and self.size == 1

    @property
    def size(self) -> float:
        return float(self.scale.flat[0])

    def vector_to_world(self, vectors: Floats) -> Floats:
        return rotate(self.rotation, vectors * self.scale[0])

    def inverse(self) -> "Transform":
        rotation = None if self.rotation is None else self.rotation.swapaxes(0, 1)
        return Transform(-rotate(rotation, self.origin) / self.size, rotation, 1 / self.scale)

    def within(self, outer: "Transform") -> "Transform":
        """Return this and then `outer`, as one. This one may have any scale."""
        rotation = (
            self.rotation if outer.rotation is None else compose(outer.rotation, self.rotation)
        )
        return Transform(outer.to_world(self.origin), rotation, self.scale * outer.size)


IDENTITY = Transform(np.zeros((3, 1)), None, np.ones((1, 1)))
ParentTransform = Callable[[ArrayLike], Transform]


class AnimatedTransform(Struct, frozen=True, dict=True):
    placed: Placed
    rotation: Value = ORIGIN
    scale: Value = UNSCALED
    parent: ParentTransform | None = None
    parent_jumps: tuple[Jumps, ...] = ()

    @cached_property
    def jumps(self) -> Jumps:
        own = self.placed.position, self.placed.orbit, self.rotation, self.scale
        return Jumps(*own, inherited=self.parent_jumps)

    def distances(self, times: Floats) -> Floats:
        """Return how far it travels from each of the rising times to the next."""

        def chords(ends: Floats) -> Floats:
            return length(np.diff(np.broadcast_to(self.origin(ends), (3, len(ends)))))

        moves = chords(times)
        for index in {*np.searchsorted(times, self.jumps.within(times[0], times[-1])).tolist()}:
            begin, end = times[index - 1], times[index]
            sides = np.add.outer(self.jumps.within(begin, end), [-MARGIN, MARGIN])
            moves[index - 1] = math.fsum(chords(np.hstack([begin, sides.ravel(), end]))[::2])
        return moves

    def __deepcopy__(self, _: object) -> "AnimatedTransform":
        return self

    def _local_origin(self, times: ArrayLike) -> Floats:
        origin, orbit = evaluate(self.placed.position, times), self.placed.orbit
        if orbit is None:
            return origin
        return origin + _orbit_axes(orbit, times)[0] * evaluate(orbit.radius, times)

    @cached_property
    def _still(self) -> Transform | None:
        placed = self.placed
        turns = isinstance(placed, Turning) and placed.forward is not None
        is_keyed = any(isinstance(e, Form) for e in (placed.position, self.rotation, self.scale))
        if is_keyed or turns or placed.orbit or self.parent:
            return None
        still = self._at(0.0)
        still.origin.flags.writeable = still.scale.flags.writeable = False
        return still

    @property
    def is_still(self) -> bool:
        return self._still is not None

    def at(self, times: ArrayLike) -> Transform:
        return self._still or self._at(times)

    def _at(self, times: ArrayLike) -> Transform:
        scale = np.maximum(evaluate(self.scale, times), 1e-9)  # keeps it invertible
        parent = None if self.parent is None else self.parent(times)
        rotation = euler_matrix(self.rotation, times)
        if isinstance(self.placed, Turning) and self.placed.forward is not None:
            to_z = look_along(column(self.placed.forward)).swapaxes(0, 1)
            velocity, resting = (
                self._local_velocity(times),
                form_of(self.placed.position).heading(times),
            )
            heading = np.where(length(velocity) > 1e-9, velocity, resting)
            rotation = compose(look_along(heading), compose(to_z, rotation))
        return Transform(self._local_origin(times), rotation, scale, parent)

    def origin(self, times: ArrayLike) -> Floats:
        """Return its position in world space."""
        origin = self._local_origin(times)
        return origin if self.parent is None else self.parent(times).to_world(origin)

    def velocity(self, times: Floats) -> Floats:
        if self.parent is not None:
            for jump in (
                self.jumps.within(times.min(), times.max() + _VELOCITY_DT) if times.size else ()
            ):
                straddles = (times < jump) & (times + _VELOCITY_DT >= jump)
                times = times - straddles * (_VELOCITY_DT + MARGIN)
            return (self.origin(times + _VELOCITY_DT) - self.origin(times)) / _VELOCITY_DT
        return self._local_velocity(times)

    def _local_velocity(self, times: ArrayLike) -> Floats:
        velocity = form_of(self.placed.position).slope(times)
        if (orbit := self.placed.orbit) is not None:
            outwards, tangent = _orbit_axes(orbit, times)
            speed = evaluate(orbit.radius, times) * (orbit.speed * math.tau / 360)
            velocity = velocity + outwards * form_of(orbit.radius).slope(times) + tangent * speed
        return velocity
