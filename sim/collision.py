"""Sweeps a step's moves against the colliders, bounce by bounce, so that nothing tunnels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from fxreel.effects.schema.colliders import Collider
from fxreel.sim.exact import INSTANT, Floats, Rows, dot, length
from fxreel.sim.particles import Particles
from fxreel.sim.surfaces import surface_of

MOST_BOUNCES = 16  # in one step; a particle that needs more waits where it is for the next


@dataclass(frozen=True)
class Impacts:
    """Hits that were more than resting on a surface."""

    rows: Rows
    bounce: int  # how many hits in this step came before
    time: Floats
    position: Floats
    velocity: Floats  # after the hit


def _each(array: Floats, rows: Rows) -> Floats:
    """Select particles from an array that may hold one value for them all."""
    return array if array.shape[-1] == 1 else array.take(rows, axis=-1)


def _rebound(
    velocity: Floats, normal: Floats, gain: Floats, share: Floats, bounce: Floats, friction: Floats
) -> Floats:
    """Return the velocity after a hit at `share` of the step. `gain` is the speed towards the
    surface that the step's forces added."""
    approach = np.maximum(-dot(velocity, normal), 0)
    # A step's velocity is that of its middle. Correcting it to the instant of the hit and back
    # keeps the energy exact, so a ball neither climbs nor settles into an endless small hop.
    lag = np.minimum(gain, approach) * (share - 0.5)
    leaving = bounce * (approach + lag)
    leaving = np.where(leaving > gain, leaving + lag, 0)
    sliding = velocity + normal * approach
    if friction.any():
        lost = friction * (approach + leaving) / np.maximum(length(sliding), 1e-100)
        sliding *= np.maximum(1 - lost, 0)
    return sliding + normal * leaving


class Obstacles:
    """An emitter's colliders."""

    def __init__(self, colliders: Sequence[Collider]) -> None:
        self._surfaces = [surface_of(collider) for collider in colliders]
        self._radius_scales = [collider.radius_scale for collider in colliders]
        self._response = np.array([(c.bounce, c.friction, c.die) for c in colliders], float).T
        self.need_size = any(self._radius_scales)

    def resolve(
        self, particles: Particles, size: Floats, pace: Floats, dt: Floats, end: float
    ) -> list[Impacts]:
        """Correct particles that moved by `velocity * pace` in the `dt` seconds up to `end`."""
        p, margins = particles, [size * (scale / 2) for scale in self._radius_scales]
        touching = (
            surface.may_touch(p.last_position, p.position, margin)
            for surface, margin in zip(self._surfaces, margins, strict=True)
        )
        near = rows = np.flatnonzero(reduce(np.logical_or, touching))
        if not len(rows):
            return []
        start = p.last_position.take(rows, axis=1)
        move = p.position.take(rows, axis=1) - start
        start = self._pushed_out(start, margins, rows)
        _put(p.last_position, rows, start)
        _put(p.position, rows, start + move)
        velocity = p.velocity.take(rows, axis=1)
        kick = velocity - p.last_velocity.take(rows, axis=1)
        done = np.zeros(len(rows))  # the share of the step that lies behind `start`

        impacts, kills = [], []
        for bounce in range(MOST_BOUNCES):
            share, normal, response = self._first_hit(start, move, margins, rows)
            if not len(hit := np.flatnonzero(share <= 1)):
                break
            if len(hit) < len(rows):
                rows, share, done = rows[hit], share[hit], done[hit]
                start, move, velocity, kick, normal, response = (
                    _each(a, hit) for a in (start, move, velocity, kick, normal, response)
                )
            start, done = start + move * share, done + (1 - done) * share
            seconds = _each(dt, rows)
            time = end - seconds + np.maximum(seconds * done, 2 * INSTANT)
            gain = np.maximum(-dot(kick, normal), 0)
            dies = response[2] > 0
            struck = (dies | (-dot(velocity, normal) > 1.5 * gain)) & (time < p.death[rows])
            velocity = _rebound(velocity, normal, gain, done, response[0], response[1])
            move = velocity * (_each(pace, rows) * (1 - done))
            _put(p.position, rows, start + move if bounce < MOST_BOUNCES - 1 else start)
            _put(p.velocity, rows, velocity)
            _put(p.last_velocity, rows, velocity)  # a blend with the old one would lose speed

            if len(hit := np.flatnonzero(struck)):
                impacts.append(
                    Impacts(rows[hit], bounce, time[hit], start[:, hit], velocity[:, hit])
                )
            if len(dead := np.flatnonzero(struck & dies)):
                p.death[rows[dead]] = time[dead]
                kills.append((rows[dead], start[:, dead], done[dead]))

        # Sliding along a curved wall, and rounding, leave particles just past a surface.
        _put(p.position, near, self._pushed_out(p.position.take(near, axis=1), margins, near))
        for rows, place, done in kills:  # aim the move so that it is at the place when it dies
            origin = p.last_position[:, rows]
            _put(p.position, rows, origin + (place - origin) / np.maximum(done, 1e-9))
        return impacts

    def _pushed_out(self, points: Floats, margins: list[Floats], rows: Rows) -> Floats:
        for surface, margin in zip(self._surfaces, margins, strict=True):
            points = surface.push_out(points, _each(margin, rows))
        return points

    def _first_hit(
        self, start: Floats, move: Floats, margins: list[Floats], rows: Rows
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


def _put(vectors: Floats, rows: Rows, values: Floats) -> None:
    for axis in range(3):  # far faster than one assignment with two indices
        vectors[axis][rows] = values[axis]
