"""Continuous collision detection: sweeps each step's displacement against the colliders, bounce by
bounce, so that nothing tunnels."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from fxreel.compiler.kernels import WORTH_A_KERNEL, Kernel
from fxreel.core.exact import TIME_EPSILON, Floats, Indices, Mask, dot, length
from fxreel.effects.schema.motion.colliders import Collider, MeshCollider, PlaneCollider
from fxreel.sim.collision.impacts import Impacts
from fxreel.sim.collision.moving_colliders import Contact, Interval, collider_of
from fxreel.sim.collision.triangles import TriangleCollider
from fxreel.sim.particles.arrays import Particles
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.scene.obstacles import MeshObstacle

MAX_BOUNCES = 16  # in one step; a particle that needs more waits where it is for the next
GLANCING = 0.05  # an impact needs this fraction of the speed to go into the surface...
SLIDING = 0.3  # ...or this fraction, if the particle began the step on the surface
_SWEEP_PLANE = Kernel("sim/collision/plane.comp", "sweep")


class _Vectors(NamedTuple):
    x: Floats
    y: Floats
    z: Floats


class _Hits(NamedTuple):
    rows: Indices
    toi: Floats  # time of impact, as a fraction of the step
    position: Floats
    velocity: Floats
    kills: Mask
    bounce: int


def _gather(array: Floats, rows: Indices) -> Floats:
    """Gather rows, read-only, from an array that may hold one value for all particles."""
    return array if array.shape[-1] in (1, len(rows)) else array.take(rows, axis=-1)


def _scatter(vectors: Floats, rows: Indices, values: Floats) -> None:
    if len(rows) == vectors.shape[1]:
        vectors[:] = values
        return
    for axis in range(3):  # far faster than one assignment with two indices
        vectors[axis][rows] = values[axis]


def _bounce_velocity(
    velocity: Floats,
    normal: Floats,
    approach: Floats,
    gains: tuple[Floats, Floats],
    toi: Floats,
    response: Floats,
) -> Floats:
    """Return the velocity after a hit at the fraction `toi` of the step (the time of impact).

    `approach` is the speed into the surface. `gains` holds the part of it that this step's forces
    added, and the most that they could have added.
    """
    gain, most = gains
    restitution, friction, _ = response
    # The stored velocity is that of mid-step. Shifting it to the time of impact and back conserves
    # energy, so a particle neither gains height nor jitters at rest.
    lag = np.minimum(gain, approach) * (toi - 0.5)
    exit_speed: Floats = restitution * (approach + lag)
    exit_speed = (exit_speed + lag) * (exit_speed > most)
    tangential = velocity + normal * approach
    if friction.any():
        tangential *= np.maximum(
            1 - friction * (approach + exit_speed) / (length(tangential) + 1e-100), 0
        )
    return tangential + normal * exit_speed


class ColliderSet:
    """An emitter's colliders."""

    def __init__(self, colliders: Sequence[Collider], scene: Scene) -> None:
        self._surfaces = [
            TriangleCollider(MeshObstacle(each, scene), scene.effect.step_rate)
            if isinstance(each, MeshCollider)
            else collider_of(each)
            for each in colliders
        ]
        self._has_meshes = any(isinstance(each, MeshCollider) for each in colliders)
        self._radius_scales = [collider.radius_scale for collider in colliders]
        self._response = np.array([(c.bounce, c.friction, c.die) for c in colliders], float).T
        self.need_size = any(self._radius_scales)
        first, *others = colliders
        self._moves = any(surface.moves for surface in self._surfaces)
        is_simple = not (others or self._moves)
        self._single_plane = first if isinstance(first, PlaneCollider) and is_simple else None

    def resolve(
        self, particles: Particles, size: Floats, scaled_dt: Floats, dt: Floats, end: Floats | float
    ) -> list[Impacts]:
        """Resolve collisions of particles that moved by `velocity * scaled_dt` in the `dt` seconds
        up to `end`."""
        p, margins = particles, [size * (scale / 2) for scale in self._radius_scales]
        if self._single_plane and len(p) >= WORTH_A_KERNEL and size.size == scaled_dt.size == 1:
            found = [self._sweep_plane(p, self._single_plane, margins[0].item(), scaled_dt.item())]
        else:
            found = self._sweep(p, margins, scaled_dt, Interval(end - dt, np.atleast_1d(end)))

        impacts = []
        for rows, toi, hit_point, velocity, kills, bounce in found:
            seconds, until = (np.broadcast_to(each, len(p))[rows] for each in (dt, end))
            time = until - seconds + np.maximum(seconds * toi, 2 * TIME_EPSILON)
            in_time = time < p.death[rows]
            if len(hit := np.flatnonzero(in_time)):
                impacts.append(
                    Impacts(rows[hit], bounce, time[hit], hit_point[:, hit], velocity[:, hit])
                )
            if len(dead := np.flatnonzero(in_time & kills)):
                p.death[rows[dead]] = time[dead]
                # Extrapolate, so that interpolating the step gives the hit point at that time.
                origin = p.last_position[:, rows[dead]]
                move = (hit_point[:, dead] - origin) / np.maximum(toi[dead], 1e-9)
                _scatter(p.position, rows[dead], origin + move)
        return impacts

    def _sweep(
        self, p: Particles, margins: list[Floats], scaled_dt: Floats, step: Interval
    ) -> list[_Hits]:
        def rest(rows: Indices, toi: Floats | float = 0.0) -> Interval:
            if not (self._moves or self._has_meshes):
                return step
            begin, end = (_gather(times, rows) for times in step)
            return Interval(begin + (end - begin) * toi, end)

        touching = (
            surface.may_touch(p.last_position, p.position, margin, step)
            for surface, margin in zip(self._surfaces, margins, strict=True)
        )
        near = rows = np.flatnonzero(reduce(np.logical_or, touching))
        if not len(rows):
            return []
        start, velocity = _gather(p.last_position, rows), _gather(p.velocity, rows)
        move = _gather(p.position, rows) - start
        delta_v = velocity - _gather(p.last_velocity, rows)
        start = self._pushed_out(start, margins, rows, rest(rows), False)
        _scatter(p.last_position, rows, start)
        toi = np.zeros(len(rows))  # the fraction of the step elapsed at `start`

        found, normal_offset = [], np.zeros((3, 1))
        for bounce in range(MAX_BOUNCES):
            contact, response = self._first_hit(
                start + normal_offset, move, margins, rows, rest(rows, toi)
            )
            fraction, normal = contact.fraction, contact.normal
            if len(hit := np.flatnonzero(fraction <= 1)) < len(rows):
                _scatter(p.position, rows, start + move)
                if not len(hit):
                    break
                rows, fraction, toi = rows[hit], fraction[hit], toi[hit]
                start, move, velocity, delta_v, normal, response = (
                    _gather(a, hit) for a in (start, move, velocity, delta_v, normal, response)
                )
            start, toi = start + move * fraction, toi + (1 - toi) * fraction
            if contact.correction is not None and contact.velocity is not None:
                # It bounces as the surface sees it.
                start, carried = (
                    start + _gather(contact.correction, hit),
                    _gather(contact.velocity, hit),
                )
                velocity = velocity - carried
            gain, approach = (np.maximum(-dot(v, normal), 0) for v in (delta_v, velocity))
            # Resting and sliding contacts recur every step, at a low speed or at time 0.
            under_way = toi > 1e-6
            threshold = 1.5 * length(delta_v) + np.where(under_way, GLANCING, SLIDING) * length(
                velocity
            )
            is_impact = (approach > threshold) & (under_way | (bounce == 0))
            # Offset the next sweep along the normal: it then hits a box that stands on this
            # surface, but not the seam to a coplanar one.
            normal_offset = normal * 1e-8
            # After a bounce off another surface, all of `delta_v` may point into this one.
            gains = gain, length(delta_v) if bounce else gain
            velocity = _bounce_velocity(velocity, normal, approach, gains, toi, response)
            move = velocity * (_gather(scaled_dt, rows) * (1 - toi))
            if contact.velocity is not None:
                left = rest(rows, toi)
                move, velocity = move + carried * (left.end - left.begin), velocity + carried
            _scatter(p.velocity, rows, velocity)
            _scatter(p.last_velocity, rows, velocity)  # a blend with the old one would lose speed

            dies = np.broadcast_to(response[2] > 0, len(rows))
            if len(hit := np.flatnonzero(dies | is_impact)):
                found.append(
                    _Hits(rows[hit], toi[hit], start[:, hit], velocity[:, hit], dies[hit], bounce)
                )
        else:
            if self._has_meshes and contact.velocity is not None:  # which nothing is pushed out of
                start = start + carried * (left.end - left.begin)
            _scatter(p.position, rows, start)

        # Sliding along a curved wall, and rounding, leave particles just past a surface.
        _scatter(
            p.position,
            near,
            self._pushed_out(_gather(p.position, near), margins, near, rest(near), True),
        )
        return found

    def _sweep_plane(
        self, p: Particles, plane: PlaneCollider, margin: float, scaled_dt: float
    ) -> _Hits:
        normal = np.array(plane.normal)
        level = float(dot(normal, np.array(plane.position))) + margin
        toi, hit_point = np.full(len(p), np.inf), np.empty((3, len(p)))
        _SWEEP_PLANE.bind(
            start=_Vectors(*p.last_position),
            end=_Vectors(*p.position),
            last_velocity=_Vectors(*p.last_velocity),
            velocity=_Vectors(*p.velocity),
            toi=toi,
            hit_point=_Vectors(*hit_point),
            normal=normal,
            level=level,
            restitution=plane.bounce,
            friction=plane.friction,
            kills=plane.die,
            scaled_dt=scaled_dt,
            glancing=GLANCING,
            sliding=SLIDING,
        )()
        rows = np.flatnonzero(toi <= 1)
        return _Hits(
            rows,
            toi[rows],
            hit_point[:, rows],
            p.velocity[:, rows],
            np.full(len(rows), plane.die),
            0,
        )

    def _pushed_out(
        self, points: Floats, margins: list[Floats], rows: Indices, during: Interval, at_end: bool
    ) -> Floats:
        for surface, margin in zip(self._surfaces, margins, strict=True):
            points = surface.push_out(points, _gather(margin, rows), during, at_end)
        return points

    def _first_hit(
        self, start: Floats, move: Floats, margins: list[Floats], rows: Indices, during: Interval
    ) -> tuple[Contact, Floats]:
        """Return each displacement's first contact, and the response there."""
        first, *others = (
            surface.sweep(start, move, _gather(margin, rows), during)
            for surface, margin in zip(self._surfaces, margins, strict=True)
        )
        response = self._response[:, :1]
        for index, other in enumerate(others, 1):
            sooner = other.fraction < first.fraction
            first = first.replaced(sooner, other)
            response = np.where(sooner, self._response[:, index, None], response)
        return first, response
