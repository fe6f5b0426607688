"""The colliders' geometry. `margin` is the particles' radius, by which a surface is thickened."""

from functools import singledispatch
from typing import Protocol

import numpy as np

from fxreel.core.exact import Floats, Mask, column, dot, length, normalize, rotate, unrotate
from fxreel.effects.schema import colliders
from fxreel.sim.transforms import turn

_GRAZING = 1e-12  # a move that closes on a surface by less than this slides along it


class Surface(Protocol):
    def may_touch(self, start: Floats, end: Floats, margin: Floats) -> Mask:
        """Quickly rule out the moves that surely stay on the free side."""

    def push_out(self, point: Floats, margin: Floats) -> Floats:
        """Return the nearest points that are on the free side."""

    def sweep(self, start: Floats, move: Floats, margin: Floats) -> tuple[Floats, Floats]:
        """Return the share of each move at which it hits (above 1 if never), and the normal."""


@singledispatch
def surface_of(collider: colliders.Collider) -> Surface:
    raise NotImplementedError(type(collider).__name__)


def _share(gap: Floats, closing: Floats) -> Floats:
    return np.where(closing > _GRAZING, np.maximum(gap, 0) / np.maximum(closing, _GRAZING), np.inf)


@surface_of.register(colliders.PlaneCollider)
class _Plane:
    def __init__(self, plane: colliders.PlaneCollider) -> None:
        self._normal = column(plane.normal)
        self._level = dot(self._normal, column(plane.position))
        self._axes = [axis for axis in range(3) if plane.normal[axis]]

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
        return _share(gap, -self._height(move)), self._normal


@surface_of.register(colliders.SphereCollider)
class _Sphere:
    def __init__(self, sphere: colliders.SphereCollider) -> None:
        self._centre, self._size = column(sphere.position), sphere.radius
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
        reach, towards = dot(move, move), -dot(offset, move)
        room = towards * towards - reach * (dot(offset, offset) - radius * radius)
        crosses = room > 1e-12 * reach * radius * radius
        if self._side > 0:
            crosses &= towards > 0
        entry = (towards - self._side * np.sqrt(np.maximum(room, 0))) / np.maximum(reach, 1e-100)
        entry = np.maximum(entry, 0)
        normal = self._side * normalize(offset + move * np.minimum(entry, 1))
        return np.where(crosses, entry, np.inf), normal


@surface_of.register(colliders.BoxCollider)
class _Box:
    def __init__(self, box: colliders.BoxCollider) -> None:
        self._centre, self._rotation = column(box.position), turn(box.rotation)
        self._size, self._inside = column(box.size), box.inside

    def _half(self, margin: Floats) -> Floats:
        return np.maximum(self._size / 2 + (-margin if self._inside else margin), 0)

    def _local(self, point: Floats) -> Floats:
        return unrotate(self._rotation, point - self._centre)

    def may_touch(self, start: Floats, end: Floats, margin: Floats) -> Mask:
        start, end, half = self._local(start), self._local(end), self._half(margin)
        if self._inside:
            return np.asarray((np.maximum(abs(start), abs(end)) > half).any(axis=0))
        apart = (np.minimum(start, end) > half) | (np.maximum(start, end) < -half)
        return np.asarray(~apart.any(axis=0))

    def push_out(self, point: Floats, margin: Floats) -> Floats:
        local, half = self._local(point), self._half(margin)
        if self._inside:
            return point + rotate(self._rotation, np.clip(local, -half, half) - local)
        depth = half - abs(local)
        shift = _along(depth.argmin(axis=0), local) * np.maximum(depth.min(axis=0), 0)
        return point + rotate(self._rotation, shift)

    def sweep(self, start: Floats, move: Floats, margin: Floats) -> tuple[Floats, Floats]:
        move, half = unrotate(self._rotation, move), self._half(margin)
        ahead, pace = self._local(start) * np.copysign(1.0, move), abs(move)
        if self._inside:
            leaves = _share(half - ahead, pace)
            share, axis = leaves.min(axis=0), leaves.argmin(axis=0)
        else:
            moving, pace = pace > _GRAZING, np.maximum(pace, _GRAZING)
            between = abs(ahead) <= half + 1e-10
            enters = np.where(moving, (-half - ahead) / pace, np.where(between, -np.inf, np.inf))
            leaves = np.where(moving, (half - ahead - 1e-9) / pace, np.inf)
            share = np.maximum(enters.max(axis=0), 0)
            axis = (enters + 1e-9 / pace).argmax(axis=0)  # on an edge, the face met more gently
            arrives = (moving & (ahead < 1e-9 - half)).any(axis=0)  # if not, it slides on a face
            share[(share >= leaves.min(axis=0)) | ~arrives] = np.inf
        return share, rotate(self._rotation, _along(axis, -move))


def _along(axis: np.ndarray, sign: Floats) -> Floats:
    """Return unit vectors along the given axes, pointing as `sign` does."""
    return np.where(np.arange(3)[:, None] == axis, np.copysign(1.0, sign), 0.0)
