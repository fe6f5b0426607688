"""Colliders as solid cells."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, Indices, Mask, column
from fxreel.core.grids import padded_shape
from fxreel.effects.schema.motion import colliders
from fxreel.effects.values.forms import evaluate, varies
from fxreel.sim.collision.moving_colliders import unit_shape
from fxreel.sim.grids.grid import Domain, Region
from fxreel.sim.jumps import Jumps
from fxreel.sim.transforms import Transform


@singledispatch
def _is_solid(collider: colliders.Collider, local: list[Floats], half_cell: Floats) -> Any:
    raise NotImplementedError(type(collider).__name__)


@_is_solid.register
def _plane(plane: colliders.PlaneCollider, local: list[Floats], half_cell: Floats) -> Any:
    x, y, z = evaluate(plane.normal, 0.0)[:, 0]
    return local[0] * x + local[1] * y + local[2] * z < 0


@_is_solid.register
def _sphere(sphere: colliders.SphereCollider, local: list[Floats], half_cell: Floats) -> Any:
    return (local[0] * local[0] + local[1] * local[1] + local[2] * local[2] < 1) != sphere.inside


@_is_solid.register
def _box(box: colliders.BoxCollider, local: list[Floats], half_cell: Floats) -> Any:
    """However thin, it is wide enough that no flow passes between its cells."""
    x, y, z = (
        abs(axis) < max(0.5, 1.75 * least)
        for axis, least in zip(local, half_cell[:, 0], strict=True)
    )
    return (x & y & z) != box.inside


def _solid_cells(
    still: colliders.Collider, frame: Transform, domain: Domain, region: Region
) -> Mask:
    """The frame is affine, so each local coordinate is a sum of one term for each axis."""
    first = domain.to_world(column(region.low))
    origin = frame.to_local(first)
    steps = frame.to_local(first + np.eye(3) * domain.cell) - origin
    z, y, x = np.ogrid[: region.size[2], : region.size[1], : region.size[0]]
    local = [
        (at + z * step[2] + y * step[1]) + x * step[0]
        for at, step in zip(origin[:, 0], steps, strict=True)
    ]
    solid: Mask = _is_solid(still, local, domain.cell / 2 / frame.scale * np.ones((3, 1)))
    return solid


class Obstacles:
    def __init__(self, described: Sequence[colliders.Collider], domain: Domain) -> None:
        self._domain, self._moves = domain, any(map(varies, described))
        self._shapes = [(*unit_shape(each), Jumps(each)) for each in described]
        self._last: tuple[Region, Indices, Floats] | None = None

    def __deepcopy__(self, _: object) -> "Obstacles":
        return self

    def at(self, region: Region, begin: float, end: float) -> tuple[Indices, Floats]:
        """Return the solid cells at a step's end, by their flat index, and their velocities."""
        if self._moves or self._last is None or self._last[0] != region:
            indices, velocities = [np.zeros(0, np.intp)], [np.zeros((3, 0))]
            for still, frame_at, jumps in self._shapes:
                z, y, x = np.nonzero(
                    _solid_cells(still, frame := frame_at(end), self._domain, region)
                )
                indices.append(
                    np.ravel_multi_index((z + 1, y + 1, x + 1), padded_shape(region.size))
                )
                velocities.append(np.zeros((3, len(x))))
                if self._moves and not jumps.within(begin, end):
                    world = self._domain.to_world(np.array([x, y, z]) + column(region.low))
                    velocities[-1] = (world - frame_at(begin).to_world(frame.to_local(world))) / (
                        end - begin
                    )
            self._last = region, np.concatenate(indices), np.hstack(velocities)
        return self._last[1:]
