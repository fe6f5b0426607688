"""Particle-particle collisions within one emitter (`on_touch`).

The broad phase is a hierarchical uniform grid; the narrow phase is a swept-sphere test.
"""

from collections.abc import Iterator

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats, Indices, dot, expand_counts, length, normalize
from fxreel.effects.schema.emitter import Emitter
from fxreel.sim.neighbours import cells_of, rows_round
from fxreel.sim.particles.arrays import Particles, TimeStep

# The most neighbours tested in one row of three cells. Spheres that do not already overlap rarely
# reach it, and it keeps a cluster spawned at one point from costing O(n^2).
MAX_NEIGHBOURS = 64
ALL_PAIRS_UP_TO = 48


def _neighbours(centre: Floats, radius: Floats) -> Iterator[tuple[Indices, Indices]]:
    """Yield, in batches, each pair of spheres that may overlap, once."""
    if len(radius) <= ALL_PAIRS_UP_TO:
        first, second = np.triu_indices(len(radius), 1)
        yield first, second
        return
    # One grid for each octave of size, so that a few large spheres do not coarsen all cells.
    radius = radius + 1e-12
    octave = np.frexp(radius.max() / np.maximum(radius, radius.max() * 1e-6))[1]
    for level in np.unique(octave):
        members, smaller = np.flatnonzero(octave == level), np.flatnonzero(octave > level)
        cell = cells_of(centre, 2 * radius[members].max())
        members = members[np.argsort(cell[members], kind="stable")]
        smaller = smaller[np.argsort(cell[smaller], kind="stable")]
        sorted_cells = cell[members]
        for dx in (-1, 0, 1):
            for dy in (-1, 0, 1):
                # Members search forward cells only, so that each pair is found once.
                for queries in (members, smaller) if (dx, dy) >= (0, 0) else (smaller,):
                    low, high = rows_round(cell[queries], sorted_cells, dx, dy)
                    if queries is members and dx == dy == 0:
                        low = np.arange(1, len(members) + 1)
                    owner, offset = expand_counts(np.minimum(high - low, MAX_NEIGHBOURS))
                    yield queries[owner], members[low[owner] + offset]


def _first_contacts(
    start: Floats, move: Floats, radius: Floats, life_left: Floats, closing_only: bool
) -> tuple[Floats, Indices]:
    """Return each sphere's first time of impact, as a fraction of the step, and its partner."""
    first_toi, partner = np.full(len(radius), np.inf), np.full(len(radius), -1)
    # Only motion relative to the rest can bring spheres together.
    drift = np.median(move, axis=1, keepdims=True)
    centre = start + (move - drift) / 2
    centre -= np.median(centre, axis=1, keepdims=True)
    for a, b in _neighbours(centre, radius + length(move - drift) / 2):
        offset, relative = start.take(a, 1) - start.take(b, 1), move.take(a, 1) - move.take(b, 1)
        radius_sum = radius[a] + radius[b]
        gap, closing = dot(offset, offset) - radius_sum * radius_sum, -dot(offset, relative)
        discriminant = closing * closing - dot(relative, relative) * gap
        meets = (closing > 0) & (discriminant >= 0)
        found = np.flatnonzero(meets if closing_only else meets | (gap < 0))
        a, b, gap, closing, discriminant = (
            a[found],
            b[found],
            gap[found],
            closing[found],
            discriminant[found],
        )
        toi = np.maximum(gap, 0) / np.maximum(
            closing + np.sqrt(np.maximum(discriminant, 0)), 1e-100
        )
        found = np.flatnonzero(toi < np.minimum(life_left[a], life_left[b]))
        own, other = np.r_[a[found], b[found]], np.r_[b[found], a[found]]
        toi = np.tile(toi[found], 2)
        before = first_toi[own]
        np.minimum.at(first_toi, own, toi)
        partner[own[first_toi[own] < before]] = -1
        best = toi == first_toi[own]
        np.maximum.at(partner, own[best], other[best])  # ties go to the younger
    return first_toi, partner


def resolve_touches(
    particles: Particles, size: Floats, emitter: Emitter, time_step: TimeStep
) -> None:
    """Kill or bounce the particles that touched during the step that they just took."""
    p, dt = particles, time_step.end - time_step.begin
    rows = np.flatnonzero(p.death > time_step.begin + TIME_EPSILON)
    if len(rows) < 2:
        return
    start, radius = p.last_position[:, rows], np.broadcast_to(size, len(p))[rows] / 2
    move = p.position[:, rows] - start
    life_left = np.minimum((p.death[rows] - time_step.begin) / dt, 1)
    toi, partner = _first_contacts(start, move, radius, life_left, emitter.on_touch == "bounce")
    a = np.flatnonzero(partner >= 0)
    if emitter.on_touch == "die":
        # A sphere whose partner was gone by then lives on, unless it touches again next step.
        a = a[toi[partner[a]] == toi[a]]
        p.death[rows[a]] = time_step.begin + np.maximum(toi[a] * dt, 2 * TIME_EPSILON)
        return

    # One bounce per sphere and step conserves momentum and energy exactly.
    a = a[partner[partner[a]] == a]
    b = partner[a]
    contact = start[:, a] + move[:, a] * toi[a]
    normal = normalize(contact - start[:, b] - move[:, b] * toi[a])
    mass = radius * radius * radius + 1e-100
    approach = np.maximum(-dot(p.velocity[:, rows[a]] - p.velocity[:, rows[b]], normal), 0)
    change = normal * (2 * approach * mass[b] / (mass[a] + mass[b]))
    p.velocity[:, rows[a]] += change
    p.last_velocity[:, rows[a]] = p.velocity[:, rows[a]]
    if emitter.colliders:  # the rest of the move has not been swept against them
        p.position[:, rows[a]] = contact
    else:
        p.position[:, rows[a]] += change * (dt * (1 - toi[a]))
