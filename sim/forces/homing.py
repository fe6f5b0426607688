"""The `seek` force: a turn at a limited rate, and arrivals."""

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats, column, cross, dot, length, normalize, sin_cos
from fxreel.effects.schema.motion.forces import Seek
from fxreel.sim.collision.impacts import Impacts
from fxreel.sim.particles.arrays import Particles
from fxreel.sim.scene.meshes import Scene


def turned(velocity: Floats, wanted: Floats, degrees: Floats) -> Floats:
    """Turn each velocity towards a direction, by no more than an angle."""
    ahead = normalize(velocity)
    wanted = normalize(wanted, ahead)
    sine, cosine = sin_cos(np.clip(degrees, 0, 180))
    aside = wanted - ahead * (closeness := dot(ahead, wanted))
    # Flying straight away, it may turn to any side.
    any_side = normalize(cross(column((0, 0, 1)), ahead), column((0, 1, 0)))
    aside = np.where(dot(aside, aside) > 1e-20, normalize(aside), any_side)
    return np.where(closeness >= cosine, wanted, ahead * cosine + aside * sine) * length(velocity)


def arrivals(
    force: Seek,
    number: int,
    scene: Scene,
    p: Particles,
    begin: Floats,
    end: Floats | float,
    is_newborn: bool,
) -> list[Impacts]:
    """Sweep the step's move, as the target sees it, against the target's sphere."""
    offset = p.last_position - scene.locate(force.target, begin)
    move = (reached := p.position - scene.locate(force.target, end)) - offset
    squared, towards = np.maximum(dot(move, move), 1e-100), -dot(offset, move)
    outside = dot(offset, offset) - force.radius * force.radius
    discriminant = towards * towards - squared * outside
    fraction = (towards - np.sqrt(np.maximum(discriminant, 0))) / squared
    crosses = (towards > 0) & (discriminant >= 0) & (fraction <= 1)
    ends_inside = dot(reached, reached) - force.radius * force.radius <= 0
    # The next step must agree on which side this one ended, whatever the rounding.
    enters = (outside > 0) & (ends_inside | (crosses & (towards < squared)))
    is_born_there = (outside <= 0) & (is_newborn or force.die)
    fraction = np.clip(fraction, 0, 1) * enters
    time = begin + np.maximum((end - begin) * fraction, 2 * TIME_EPSILON)
    if not len(rows := np.flatnonzero((enters | is_born_there) & (time < p.death))):
        return []
    if force.die:
        p.death[rows] = time[rows]
    start = p.last_position[:, rows]
    place = start + (p.position[:, rows] - start) * fraction[rows]
    return [Impacts(rows, number, time[rows], place, p.velocity[:, rows], "arrival")]
