"""Sweeps particles against a mesh, through a bounding volume hierarchy of sixteen branches."""

from functools import cached_property, lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict
from numpy.typing import NDArray

from fxreel.compiler.kernels import Kernel
from fxreel.core.exact import TIME_EPSILON, Floats, Indices, Mask
from fxreel.sim.collision.moving_colliders import Contact, Interval, after_jumps
from fxreel.sim.jumps import MARGIN
from fxreel.sim.scene.obstacles import MeshObstacle

BRANCHES = 16
_SWEEP = {
    deforms: Kernel("sim/collision/triangles.comp", "sweep", constants=(("deforms", deforms),))
    for deforms in (False, True)
}


def _median_split_order(centers: Floats) -> Indices:
    """Return the triangles so that each aligned run lies close together. Some are repeated, to
    make a power of two."""
    count = max(1 << (centers.shape[1] - 1).bit_length(), BRANCHES)
    order = (np.arange(count) * centers.shape[1] // count)[None]
    while order.shape[1] > BRANCHES:
        places = centers[:, order]
        along = places[np.ptp(places, axis=2).argmax(axis=0), np.arange(len(order))]
        order = np.take_along_axis(order, along.argsort(axis=1, kind="stable"), axis=1)
        order = order.reshape(2 * len(order), -1)
    return np.ravel(order)


def _in_lanes(values: Floats) -> Floats:
    """From (..., n) to (n / 16, ..., 16)."""
    return np.ascontiguousarray(
        np.moveaxis(values.reshape(*values.shape[:-1], -1, BRANCHES), -2, 0)
    )


class _Hierarchy(Struct, frozen=True):
    before: Floats  # each leaf's corners, as (leaves, corner, axis, triangle)
    after: Floats
    boxes: Floats  # (nodes, low and high, axis, branch), level by level from the root
    levels: NDArray[np.int32]  # the first node of each

    @classmethod
    def of(cls, before: Floats, after: Floats) -> "_Hierarchy":
        low, high = np.minimum(before, after).min(axis=0), np.maximum(before, after).max(axis=0)
        levels: list[Floats] = []
        while not levels or len(levels[0]) > 1:
            low = np.fmin.reduce(low.reshape(3, -1, BRANCHES), axis=2)
            high = np.fmax.reduce(high.reshape(3, -1, BRANCHES), axis=2)
            spare = (0, 0), (0, -low.shape[1] % BRANCHES)
            low = np.pad(low, spare, constant_values=np.inf)
            high = np.pad(high, spare, constant_values=-np.inf)
            levels.insert(0, _in_lanes(np.array([low, high])))
        firsts = np.cumsum([0, *map(len, levels[:-1])]).astype(np.int32)
        return cls(_in_lanes(before), _in_lanes(after), np.concatenate(levels), firsts)


class TriangleCollider:
    """Within a step, a vertex moves along a straight line in the mesh's frame."""

    def __init__(self, mesh: MeshObstacle, step_rate: float) -> None:
        self._mesh, self._step_rate, self.moves = mesh, step_rate, mesh.changes
        self._hierarchy = lru_cache(2)(self._fitted)

    def __deepcopy__(self, _: object) -> "TriangleCollider":
        return self

    @cached_property
    def _corners(self) -> Indices:
        triangles = self._mesh.triangles.astype(np.intp)
        a, b, c = self._mesh.vertices(0.0)[:, triangles].swapaxes(0, 1)
        return triangles[:, _median_split_order(a + b + c)]

    def _fitted(self, begin: float, end: float) -> _Hierarchy:
        ends = (self._mesh.vertices(time)[:, self._corners].swapaxes(0, 1) for time in (begin, end))
        return _Hierarchy.of(*ends)

    def may_touch(self, start: Floats, end: Floats, margin: Floats, during: Interval) -> Mask:
        return np.ones(start.shape[1], bool)

    def push_out(self, point: Floats, margin: Floats, during: Interval, at_end: bool) -> Floats:
        return point

    def _local_hits(self, moves: Floats, begin: Floats, end: float) -> Floats:
        """`moves` has the start, the end and the radius. See triangles.comp for the result."""
        mesh, hits = self._mesh, np.zeros((moves.shape[1], 10))
        if not mesh.shows_at(end - TIME_EPSILON):
            hits[:, 0] = np.inf
            return hits.T
        first = (round(end * self._step_rate) - 1) / self._step_rate
        first = max([first, *(jump + MARGIN for jump in mesh.jumps.within(first - MARGIN, end))])
        elapsed = ((begin - first) / max(end - first, 1e-12)).clip(0, 1)
        tree = self._hierarchy(*((first, end) if mesh.deforms else (0.0, 0.0)))
        table = np.ascontiguousarray(np.vstack([moves, elapsed]).T)
        _SWEEP[mesh.deforms].bind(**asdict(tree), moves=table, hits=hits)()
        return hits.T

    def sweep(self, start: Floats, move: Floats, margin: Floats, during: Interval) -> Contact:
        mesh, end = self._mesh, during.end
        begin = after_jumps(mesh.jumps, during)
        before, after = mesh.frame(begin), mesh.frame(end)
        radii = np.broadcast_to(margin, start.shape[1])
        moves = np.vstack([before.to_local(start), after.to_local(start + move), radii])
        hits, (begins, ends, _) = np.empty((10, len(radii))), np.broadcast_arrays(begin, end, radii)
        for time in np.unique(end).tolist():  # new particles may each have a step of their own
            rows = ends == time
            hits[:, rows] = self._local_hits(moves[:, rows], begins[rows], time)
        fraction, point, normal, resting = hits[0], hits[1:4], hits[4:7], hits[7:]
        # As it stands at the step's end, so that what slides along it then stays outside.
        normal = after.direction_to_world(normal)
        if not self.moves:
            return Contact(fraction, normal)
        reached = np.minimum(fraction, 1)
        time = begin + (end - begin) * reached
        point, left = mesh.frame(time).to_world(point), end - time
        velocity = (after.to_world(resting) - point) / np.where(left > 1e-12, left, np.inf)
        return Contact(fraction, normal, point - start - move * reached, velocity)
