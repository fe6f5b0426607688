"""Sweeps a step's moves against the colliders, bounce by bounce, so that nothing tunnels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats, Indices, Mask, dot, length
from fxreel.core.jit import COMPILE_FROM, compiled
from fxreel.effects.schema.colliders import Collider, PlaneCollider
from fxreel.sim.ground import GLANCING, SLIDING, sweep_plane
from fxreel.sim.particles import Particles
from fxreel.sim.surfaces import surface_of

MOST_BOUNCES = 16  # in one step; a particle that needs more waits where it is for the next


@dataclass(frozen=True)
class Impacts:
    """Hits that were more than resting on a surface."""

    rows: Indices
    bounce: int  # how many hits in this step came before
    time: Floats
    position: Floats
    velocity: Floats  # after the hit

    def among(self, first: int, last: int) -> "Impacts":
        """Return those of a slice of the particles, counted from its start."""
        hit = np.flatnonzero((self.rows >= first) & (self.rows < last))
        motion = self.position[:, hit], self.velocity[:, hit]
        return Impacts(self.rows[hit] - first, self.bounce, self.time[hit], *motion)


class _Hits(NamedTuple):
    rows: Indices
    done: Floats  # the share of the step that was over
    position: Floats
    velocity: Floats
    deadly: Mask
    bounce: int


def _each(array: Floats, rows: Indices) -> Floats:
    """Select particles, to read, from an array that may hold one value for them all."""
    return array if array.shape[-1] in (1, len(rows)) else array.take(rows, axis=-1)


def _put(vectors: Floats, rows: Indices, values: Floats) -> None:
    if len(rows) == vectors.shape[1]:
        vectors[:] = values
        return
    for axis in range(3):  # far faster than one assignment with two indices
        vectors[axis][rows] = values[axis]


def _rebound(
    velocity: Floats,
    normal: Floats,
    approach: Floats,
    gains: tuple[Floats, Floats],
    done: Floats,
    response: Floats,
) -> Floats:
    """Return the velocity after a hit when the share `done` of the step is over. `gains` are
    the part of the `approach` that this step's forces added, and the most that they could."""
    gain, most = gains
    bounce, friction, _ = response
    # A step's velocity is that of its middle. Correcting it to the instant of the hit and back
    # keeps the energy exact, so a ball neither climbs nor settles into an endless small hop.
    lag = np.minimum(gain, approach) * (done - 0.5)
    leaving: Floats = bounce * (approach + lag)
    leaving = (leaving + lag) * (leaving > most)
    sliding = velocity + normal * approach
    if friction.any():
        sliding *= np.maximum(1 - friction * (approach + leaving) / (length(sliding) + 1e-100), 0)
    return sliding + normal * leaving


class Obstacles:
    """An emitter's colliders."""

    def __init__(self, colliders: Sequence[Collider]) -> None:
        self._surfaces = [surface_of(collider) for collider in colliders]
        self._radius_scales = [collider.radius_scale for collider in colliders]
        self._response = np.array([(c.bounce, c.friction, c.die) for c in colliders], float).T
        self.need_size = any(self._radius_scales)
        first, *others = colliders
        self._lone_plane = first if isinstance(first, PlaneCollider) and not others else None

    def resolve(
        self, particles: Particles, size: Floats, pace: Floats, dt: Floats, end: Floats | float
    ) -> list[Impacts]:
        """Correct particles that moved by `velocity * pace` in the `dt` seconds up to `end`."""
        p, margins = particles, [size * (scale / 2) for scale in self._radius_scales]
        if self._lone_plane and len(p) >= COMPILE_FROM and size.size == pace.size == 1:
            found = [self._sweep_plane(p, self._lone_plane, margins[0].item(), pace.item())]
        else:
            found = self._sweep(p, margins, pace)

        impacts = []
        for rows, done, place, velocity, deadly, bounce in found:
            seconds, until = (np.broadcast_to(each, len(p))[rows] for each in (dt, end))
            time = until - seconds + np.maximum(seconds * done, 2 * TIME_EPSILON)
            in_time = time < p.death[rows]
            if len(hit := np.flatnonzero(in_time)):
                impacts.append(
                    Impacts(rows[hit], bounce, time[hit], place[:, hit], velocity[:, hit])
                )
            if len(dead := np.flatnonzero(in_time & deadly)):
                p.death[rows[dead]] = time[dead]
                # Aim the move so that interpolating it gives the place of death at that time.
                origin = p.last_position[:, rows[dead]]
                move = (place[:, dead] - origin) / np.maximum(done[dead], 1e-9)
                _put(p.position, rows[dead], origin + move)
        return impacts

    def _sweep(self, p: Particles, margins: list[Floats], pace: Floats) -> list[_Hits]:
        touching = (
            surface.may_touch(p.last_position, p.position, margin)
            for surface, margin in zip(self._surfaces, margins, strict=True)
        )
        near = rows = np.flatnonzero(reduce(np.logical_or, touching))
        if not len(rows):
            return []
        start, velocity = _each(p.last_position, rows), _each(p.velocity, rows)
        move = _each(p.position, rows) - start
        kick = velocity - _each(p.last_velocity, rows)
        start = self._pushed_out(start, margins, rows)
        _put(p.last_position, rows, start)
        done = np.zeros(len(rows))  # the share of the step that lies behind `start`

        found, lift = [], np.zeros((3, 1))
        for bounce in range(MOST_BOUNCES):
            share, normal, response = self._first_hit(start + lift, move, margins, rows)
            if len(hit := np.flatnonzero(share <= 1)) < len(rows):
                _put(p.position, rows, start + move)
                if not len(hit):
                    break
                rows, share, done = rows[hit], share[hit], done[hit]
                start, move, velocity, kick, normal, response = (
                    _each(a, hit) for a in (start, move, velocity, kick, normal, response)
                )
            start, done = start + move * share, done + (1 - done) * share
            gain, approach = (np.maximum(-dot(v, normal), 0) for v in (kick, velocity))
            # Resting and sliding touch a surface at every step, but barely, or at once.
            under_way = done > 1e-6
            least = 1.5 * length(kick) + np.where(under_way, GLANCING, SLIDING) * length(velocity)
            struck = (approach > least) & (under_way | (bounce == 0))
            # Seen from just above this surface, a box that stands on it is in the way, and the
            # seam to one that is level with it is not.
            lift = normal * 1e-8
            # Turned by another surface, all of the kick may now point this way.
            gains = gain, length(kick) if bounce else gain
            velocity = _rebound(velocity, normal, approach, gains, done, response)
            move = velocity * (_each(pace, rows) * (1 - done))
            _put(p.velocity, rows, velocity)
            _put(p.last_velocity, rows, velocity)  # a blend with the old one would lose speed

            dies = np.broadcast_to(response[2] > 0, len(rows))
            if len(hit := np.flatnonzero(dies | struck)):
                found.append(
                    _Hits(rows[hit], done[hit], start[:, hit], velocity[:, hit], dies[hit], bounce)
                )
        else:
            _put(p.position, rows, start)

        # Sliding along a curved wall, and rounding, leave particles just past a surface.
        _put(p.position, near, self._pushed_out(_each(p.position, near), margins, near))
        return found

    def _sweep_plane(self, p: Particles, plane: PlaneCollider, margin: float, pace: float) -> _Hits:
        level = float(dot(np.array(plane.normal), np.array(plane.position))) + margin
        done, place = np.full(len(p), np.inf), np.empty((3, len(p)))
        state = (tuple(a) for a in (p.last_position, p.position, p.last_velocity, p.velocity))
        response = tuple(self._response[:, 0])
        compiled(sweep_plane)(*state, (*plane.normal, level), response, pace, done, place)
        rows = np.flatnonzero(done <= 1)
        return _Hits(
            rows, done[rows], place[:, rows], p.velocity[:, rows], np.full(len(rows), plane.die), 0
        )

    def _pushed_out(self, points: Floats, margins: list[Floats], rows: Indices) -> Floats:
        for surface, margin in zip(self._surfaces, margins, strict=True):
            points = surface.push_out(points, _each(margin, rows))
        return points

    def _first_hit(
        self, start: Floats, move: Floats, margins: list[Floats], rows: Indices
    ) -> tuple[Floats, Floats, Floats]:
        """Return the share of each move to its first hit, the normal and the response there."""
        share, normal = self._surfaces[0].sweep(start, move, _each(margins[0], rows))
        response = self._response[:, :1]
        for index, surface in enumerate(self._surfaces[1:], 1):
            other_share, other_normal = surface.sweep(start, move, _each(margins[index], rows))
            sooner = other_share < share
            share, normal = np.minimum(share, other_share), np.where(sooner, other_normal, normal)
            response = np.where(sooner, self._response[:, index, None], response)
        return share, normal, response
