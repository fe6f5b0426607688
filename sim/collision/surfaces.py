"""Collider geometry. `margin` is the particle radius, by which a surface is inflated."""

from functools import singledispatch
from typing import Protocol

import numpy as np

from fxreel.core.exact import Floats, Mask, column, dot, length, normalize, rotate, unrotate
from fxreel.effects.schema.motion import colliders
from fxreel.effects.values.forms import Form, Value
from fxreel.sim.transforms import euler_matrix

_GRAZING = 1e-12  # a move that closes on a surface by less than this slides along it


class Surface(Protocol):
    def may_touch(self, start: Floats, end: Floats, margin: Floats) -> Mask:
        """Broad phase: reject the segments that surely stay on the free side."""

    def push_out(self, point: Floats, margin: Floats) -> Floats:
        """Depenetrate: return the nearest points on the free side."""

    def sweep(self, start: Floats, move: Floats, margin: Floats) -> tuple[Floats, Floats]:
        """Return each displacement's time of impact in 0..1 (above 1: no hit), and the normal."""


@singledispatch
def surface_of(collider: colliders.Collider) -> Surface:
    raise NotImplementedError(type(collider).__name__)


def _constant(value: Value) -> Floats:
    """moving_colliders.py takes the keys out of a collider first."""
    assert not isinstance(value, Form)
    return column(value)


def _time_of_impact(gap: Floats, closing: Floats) -> Floats:
    return np.where(closing > _GRAZING, np.maximum(gap, 0) / np.maximum(closing, _GRAZING), np.inf)


@surface_of.register(colliders.PlaneCollider)
class _Plane:
    def __init__(self, plane: colliders.PlaneCollider) -> None:
        self._normal = _constant(plane.normal)
        self._level = dot(self._normal, _constant(plane.position))
        self._axes = [axis for axis in range(3) if self._normal[axis]]

    def _height(self, vector: Floats) -> Floats:
        height: Floats = vector[self._axes[0]] * self._normal[self._axes[0]]
        for axis in self._axes[1:]:
            height += vector[axis] * self._normal[axis]
        return height

    def may_touch(self, start: Floats, end: Floats, margin: Floats) -> Mask:
        return np.minimum(self._height(start), self._height(end)) < self._level + margin

    def push_out(self, point: Floats, margin: Floats) -> Floats:
        return point + self._normal * np.maximum(self._level + margin - self._height(point), 0)

    def sweep(self, start: Floats, move: Floats, margin: Floats) -> tuple[Floats, Floats]:
        gap = self._height(start) - (self._level + margin)
        return _time_of_impact(gap, -self._height(move)), self._normal


@surface_of.register(colliders.SphereCollider)
class _Sphere:
    def __init__(self, sphere: colliders.SphereCollider) -> None:
        self._centre, self._size = _constant(sphere.position), _constant(sphere.radius).item()
        self._side = -1.0 if sphere.inside else 1.0

    def _radius(self, margin: Floats) -> Floats:
        return np.maximum(self._size + self._side * margin, 0)

    def may_touch(self, start: Floats, end: Floats, margin: Floats) -> Mask:
        gap = self._side * (length(start - self._centre) - self._radius(margin))
        return gap < length(end - start)

    def push_out(self, point: Floats, margin: Floats) -> Floats:
        offset = point - self._centre
        depth = np.maximum(self._side * (self._radius(margin) - length(offset)), 0)
        return point + normalize(offset, column((0, 1, 0))) * (self._side * depth)

    def sweep(self, start: Floats, move: Floats, margin: Floats) -> tuple[Floats, Floats]:
        offset, radius = start - self._centre, self._radius(margin)
        length_squared, towards = dot(move, move), -dot(offset, move)
        discriminant = towards * towards - length_squared * (dot(offset, offset) - radius * radius)
        crosses = discriminant > 1e-12 * length_squared * radius * radius
        if self._side > 0:
            crosses &= towards > 0
        entry = (towards - self._side * np.sqrt(np.maximum(discriminant, 0))) / np.maximum(
            length_squared, 1e-100
        )
        entry = np.maximum(entry, 0)
        normal = self._side * normalize(offset + move * np.minimum(entry, 1))
        return np.where(crosses, entry, np.inf), normal


@surface_of.register(colliders.BoxCollider)
class _Box:
    def __init__(self, box: colliders.BoxCollider) -> None:
        self._centre, self._rotation = _constant(box.position), euler_matrix(box.rotation)
        self._size, self._inside = _constant(box.size), box.inside

    def _half_extents(self, margin: Floats) -> Floats:
        return np.maximum(self._size / 2 + (-margin if self._inside else margin), 0)

    def _local(self, point: Floats) -> Floats:
        return unrotate(self._rotation, point - self._centre)

    def may_touch(self, start: Floats, end: Floats, margin: Floats) -> Mask:
        start, end, half = self._local(start), self._local(end), self._half_extents(margin)
        if self._inside:
            return np.asarray((np.maximum(abs(start), abs(end)) > half).any(axis=0))
        apart = (np.minimum(start, end) > half) | (np.maximum(start, end) < -half)
        return np.asarray(~apart.any(axis=0))

    def push_out(self, point: Floats, margin: Floats) -> Floats:
        local, half = self._local(point), self._half_extents(margin)
        if self._inside:
            return point + rotate(self._rotation, np.clip(local, -half, half) - local)
        depth = half - abs(local)
        shift = _along(depth.argmin(axis=0), local) * np.maximum(depth.min(axis=0), 0)
        return point + rotate(self._rotation, shift)

    def sweep(self, start: Floats, move: Floats, margin: Floats) -> tuple[Floats, Floats]:
        """The slab test."""
        move, half = unrotate(self._rotation, move), self._half_extents(margin)
        ahead, distance = self._local(start) * np.copysign(1.0, move), abs(move)
        if self._inside:
            leaves = _time_of_impact(half - ahead, distance)
            toi, axis = leaves.min(axis=0), leaves.argmin(axis=0)
        else:
            moving, distance = distance > _GRAZING, np.maximum(distance, _GRAZING)
            between = abs(ahead) <= half + 1e-10
            enters = np.where(
                moving, (-half - ahead) / distance, np.where(between, -np.inf, np.inf)
            )
            leaves = np.where(moving, (half - ahead - 1e-9) / distance, np.inf)
            toi = np.maximum(enters.max(axis=0), 0)
            axis = (enters + 1e-9 / distance).argmax(axis=0)  # on an edge, the face met more gently
            arrives = (moving & (ahead < 1e-9 - half)).any(axis=0)  # if not, it slides on a face
            toi[(toi >= leaves.min(axis=0)) | ~arrives] = np.inf
        return toi, rotate(self._rotation, _along(axis, -move))


def _along(axis: np.ndarray, sign: Floats) -> Floats:
    """Return unit vectors along the given axes, pointing as `sign` does."""
    return np.where(np.arange(3)[:, None] == axis, np.copysign(1.0, sign), 0.0)
