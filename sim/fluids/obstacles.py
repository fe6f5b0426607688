"""Colliders as solid cells."""

from collections.abc import Iterator, Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, Indices, Mask, column, dot
from fxreel.core.grids import Size, padded_shape
from fxreel.effects.schema.motion import colliders
from fxreel.effects.values.forms import evaluate, varies
from fxreel.sim.collision.moving_colliders import unit_shape
from fxreel.sim.grids.grid import Domain, Region
from fxreel.sim.jumps import Jumps
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.scene.obstacles import MeshObstacle
from fxreel.sim.transforms import Transform

Solid = tuple[Indices, Floats]  # cells by their flat index, and their velocities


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


def _points_on(corners: Floats, size: Size) -> Floats:
    """Return points on the triangles, less than a cell apart, as far as they lie in a region.

    `corners` is (3, components, n), and the first three components count its cells.
    """
    found = [np.zeros((corners.shape[1], 0))]
    while corners.size:
        is_near = (corners[:, :3].max(axis=0) > -1) & (corners[:, :3].min(axis=0) < column(size))
        corners = corners[..., is_near.all(axis=0)]
        sides = np.array([dot(side, side) for side in corners - np.roll(corners, -1, axis=0)])
        is_long = sides.max(axis=0) > 1
        found += [*corners[..., ~is_long]]
        turned = (sides.argmax(axis=0)[is_long] + np.arange(3)[:, None]) % 3
        a, b, c = np.take_along_axis(corners[..., is_long], turned[:, None], axis=0)
        corners = np.concatenate([[a, (a + b) / 2, c], [(a + b) / 2, b, c]], axis=2)
    return np.hstack(found)


def _mesh_cells(
    mesh: MeshObstacle, domain: Domain, region: Region, begin: float, end: float
) -> Solid:
    """Its surface is a shell, two cells thick. What that encloses is cut off from the rest."""
    now = mesh.frame(end).to_world(mesh.vertices(end))
    moves = mesh.changes and not mesh.jumps.within(begin, end)
    earlier = mesh.frame(begin).to_world(mesh.vertices(begin)) if moves else now
    vertices = np.vstack(
        [domain.to_cells(now) - column(region.low), (now - earlier) / (end - begin)]
    )
    points = _points_on(vertices[:, mesh.triangles].swapaxes(0, 1), region.size)
    corners = np.floor(points[:3]).clip(-2, column(region.size)).astype(np.intp)
    _, firsts = np.unique(
        np.ravel_multi_index(corners + 2, np.add(region.size, 3)), return_index=True
    )
    cells = np.hstack(
        [corners[:, firsts] + np.array(step)[:, None] for step in np.ndindex(2, 2, 2)]
    )
    inside = ((cells >= 0) & (cells < column(region.size))).all(axis=0)
    indices, kept = np.unique(_flat(cells[:, inside], region), return_index=True)
    return indices, np.tile(points[3:, firsts], 8)[:, inside][:, kept]


def _flat(cells: Indices, region: Region) -> Indices:
    return np.asarray(np.ravel_multi_index(tuple(cells[::-1] + 1), padded_shape(region.size)))


class Obstacles:
    def __init__(
        self, described: Sequence[colliders.Collider], domain: Domain, scene: Scene
    ) -> None:
        shapes = [each for each in described if not isinstance(each, colliders.MeshCollider)]
        self._shapes = [(*unit_shape(each), Jumps(each)) for each in shapes]
        self._meshes = [
            MeshObstacle(each, scene)
            for each in described
            if isinstance(each, colliders.MeshCollider)
        ]
        self._domain = domain
        self._moves = any(map(varies, shapes)) or any(mesh.changes for mesh in self._meshes)
        self._last: tuple[Region, Indices, Floats] | None = None

    def __deepcopy__(self, _: object) -> "Obstacles":
        return self

    def _solids(self, region: Region, begin: float, end: float) -> Iterator[Solid]:
        yield np.zeros(0, np.intp), np.zeros((3, 0))
        for still, frame_at, jumps in self._shapes:
            solid = _solid_cells(still, frame := frame_at(end), self._domain, region)
            cells = np.array(np.nonzero(solid)[::-1])
            world = earlier = self._domain.to_world(cells + column(region.low))
            if self._moves and not jumps.within(begin, end):
                earlier = frame_at(begin).to_world(frame.to_local(world))
            yield _flat(cells, region), (world - earlier) / (end - begin)
        for mesh in (each for each in self._meshes if each.shows_at(begin)):
            yield _mesh_cells(mesh, self._domain, region, begin, end)

    def at(self, region: Region, begin: float, end: float) -> Solid:
        """Return the solid cells at a step's end."""
        if self._moves or self._last is None or self._last[0] != region:
            indices, velocities = zip(*self._solids(region, begin, end), strict=True)
            self._last = region, np.concatenate(indices), np.hstack(velocities)
        return self._last[1:]
