"""Colliders over the course of a step. A keyed one is swept in its own frame, where it is still."""

from collections.abc import Callable
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, Mask, column, cross, dot, length, normalize
from fxreel.effects.schema.motion import colliders
from fxreel.effects.values.forms import evaluate, varies
from fxreel.effects.values.scalars import ORIGIN, UNSCALED
from fxreel.sim.collision.surfaces import surface_of
from fxreel.sim.jumps import MARGIN, Jumps
from fxreel.sim.transforms import Transform, euler_matrix

Frame = Callable[[ArrayLike], Transform]
_LEAST = 1e-9  # scale


class Interval(NamedTuple):
    """What is left of a step, for each particle or for all."""

    begin: Floats
    end: Floats


class Contact(Struct, frozen=True):
    fraction: Floats  # of the move; above 1, there is none
    normal: Floats
    correction: Floats | None = None  # from the straight move to where a turning surface was hit
    velocity: Floats | None = None  # of the surface there

    def replaced(self, where: Mask, other: "Contact") -> "Contact":
        def chosen(new: Floats | None, old: Floats | None) -> Any:
            if new is old is None:
                return None
            return np.where(
                where, *(np.zeros((3, 1)) if each is None else each for each in (new, old))
            )

        return Contact(*map(chosen, astuple(other), astuple(self)))


class StillCollider:
    moves = False

    def __init__(self, collider: colliders.Collider) -> None:
        self._surface = surface_of(collider)

    def may_touch(self, start: Floats, end: Floats, margin: Floats, during: Interval) -> Mask:
        return self._surface.may_touch(start, end, margin)

    def push_out(self, point: Floats, margin: Floats, during: Interval, at_end: bool) -> Floats:
        return self._surface.push_out(point, margin)

    def sweep(self, start: Floats, move: Floats, margin: Floats, during: Interval) -> Contact:
        return Contact(*self._surface.sweep(start, move, margin))


@singledispatch
def _unit_shape(collider: colliders.Collider) -> tuple[dict[str, object], Frame]:
    """Return the keys that make it a unit shape, and its frame."""
    raise NotImplementedError(type(collider).__name__)


@_unit_shape.register
def _plane(plane: colliders.PlaneCollider) -> tuple[dict[str, object], Frame]:
    first = normalize(evaluate(plane.normal, 0.0), column((0, 1, 0)))

    def frame(times: ArrayLike) -> Transform:
        normal = normalize(evaluate(plane.normal, times), first)
        # The shortest turn from the first normal: two reflections.
        any_side = normalize(cross(first, column((0.36, 0.48, 0.8))), column((1, 0, 0)))
        halfway = np.where(length(first + normal) > 1e-9, normalize(first + normal), any_side)
        axes = [column(axis) - first * (2 * dot(first, column(axis))) for axis in np.eye(3)]
        rotation = np.stack([axis - halfway * (2 * dot(halfway, axis)) for axis in axes], axis=1)
        return Transform(evaluate(plane.position, times), rotation, np.ones((1, 1)))

    return {"normal": tuple(first[:, 0])}, frame


@_unit_shape.register
def _sphere(sphere: colliders.SphereCollider) -> tuple[dict[str, object], Frame]:
    def frame(times: ArrayLike) -> Transform:
        radius = np.maximum(evaluate(sphere.radius, times), _LEAST)
        return Transform(evaluate(sphere.position, times), None, radius)

    return {"radius": 1.0}, frame


@_unit_shape.register
def _box(box: colliders.BoxCollider) -> tuple[dict[str, object], Frame]:
    def frame(times: ArrayLike) -> Transform:
        size = np.maximum(evaluate(box.size, times), _LEAST)
        return Transform(evaluate(box.position, times), euler_matrix(box.rotation, times), size)

    return {"size": UNSCALED, "rotation": ORIGIN}, frame


def after_jumps(jumps: Jumps, during: Interval) -> Floats:
    """Return when a sweep begins. After a jump a collider is simply there, and has hit nothing."""
    begin, end = during
    for jump in jumps.within(float(begin.min()) - MARGIN, float(end.max())):
        begin = np.where(jump <= end, np.maximum(begin, jump + MARGIN), begin)
    return begin


class MovingCollider(StillCollider):
    moves = True

    def __init__(self, collider: colliders.Collider) -> None:
        still, self._frame = unit_shape(collider)
        super().__init__(still)
        self._jumps = Jumps(collider)

    @staticmethod
    def _margin(margin: Floats, frame: Transform) -> Floats:
        local: Floats = margin / frame.scale
        return local[0] if len(local) == 1 else local

    def may_touch(self, start: Floats, end: Floats, margin: Floats, during: Interval) -> Mask:
        before, after = self._frame(after_jumps(self._jumps, during)), self._frame(during.end)
        return self._surface.may_touch(
            before.to_local(start), after.to_local(end), self._margin(margin, after)
        )

    def push_out(self, point: Floats, margin: Floats, during: Interval, at_end: bool) -> Floats:
        frame = self._frame(during.end if at_end else after_jumps(self._jumps, during))
        local = frame.to_local(point)
        free = self._surface.push_out(local, self._margin(margin, frame))
        return np.where((free != local).any(axis=0), frame.to_world(free), point)

    def sweep(self, start: Floats, move: Floats, margin: Floats, during: Interval) -> Contact:
        begin = after_jumps(self._jumps, during)
        before, after = self._frame(begin), self._frame(during.end)
        local = before.to_local(start)
        local_move = after.to_local(start + move) - local
        fraction, normal = self._surface.sweep(local, local_move, self._margin(margin, before))
        reached = np.minimum(fraction, 1)
        time, local = begin + (during.end - begin) * reached, local + local_move * reached
        point = (frame := self._frame(time)).to_world(local)
        left = during.end - time
        velocity = (after.to_world(local) - point) / np.where(left > 1e-9, left, np.inf)
        return Contact(
            fraction, frame.direction_to_world(normal), point - start - move * reached, velocity
        )


def unit_shape(collider: colliders.Collider) -> tuple[colliders.Collider, Frame]:
    """Return it as a still shape at the origin, and what places that."""
    keys, frame = _unit_shape(collider)
    return collider.model_copy(update=keys | {"position": ORIGIN}), frame


def collider_of(collider: colliders.Collider) -> StillCollider:
    return (MovingCollider if varies(collider) else StillCollider)(collider)
