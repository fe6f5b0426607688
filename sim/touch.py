"""Particles of one emitter that touch each other, found through a grid."""

from collections.abc import Iterator

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats, Indices, dot, expand_counts, length, normalize
from fxreel.effects.schema.emitter import Emitter
from fxreel.sim.particles import Particles, TimeStep

# Each particle meets at most this many in one row of three cells. Balls that do not already
# overlap hardly reach it, and it keeps a heap born at one point from costing n squared.
CROWD = 64
ALL_PAIRS_UP_TO = 48
_CELLS = 1 << 20  # along each axis, so that three indices fit one integer


def _neighbours(centre: Floats, reach: Floats) -> Iterator[tuple[Indices, Indices]]:
    """Yield, in batches, each pair of balls that may overlap, once."""
    if len(reach) <= ALL_PAIRS_UP_TO:
        first, second = np.triu_indices(len(reach), 1)
        yield first, second
        return
    # One grid for each octave of size, so that a few large balls do not coarsen all cells.
    reach = reach + 1e-12
    octave = np.frexp(reach.max() / np.maximum(reach, reach.max() * 1e-6))[1]
    for level in np.unique(octave):
        members, smaller = np.flatnonzero(octave == level), np.flatnonzero(octave > level)
        cells = np.floor(centre / (2 * reach[members].max()))
        x, y, z = (np.clip(cells, 2 - _CELLS / 2, _CELLS / 2 - 2) + _CELLS / 2).astype(np.int64)
        cell = (x * _CELLS + y) * _CELLS + z
        members = members[np.argsort(cell[members], kind="stable")]
        smaller = smaller[np.argsort(cell[smaller], kind="stable")]
        sorted_cells = cell[members]
        for dx in (-1, 0, 1):
            for dy in (-1, 0, 1):
                # Members look ahead only; those behind them find them in turn.
                for seekers in (members, smaller) if (dx, dy) >= (0, 0) else (smaller,):
                    row = cell[seekers] + (dx * _CELLS + dy) * _CELLS
                    low = np.searchsorted(sorted_cells, row - 1)
                    if seekers is members and dx == dy == 0:
                        low = np.arange(1, len(members) + 1)
                    high = np.searchsorted(sorted_cells, row + 1, side="right")
                    owner, offset = expand_counts(np.minimum(high - low, CROWD))
                    yield seekers[owner], members[low[owner] + offset]


def _first_contacts(
    start: Floats, move: Floats, radius: Floats, life_left: Floats, closing_only: bool
) -> tuple[Floats, Indices]:
    """Return the share of the step at which each ball first touches another, and which."""
    soonest, partner = np.full(len(radius), np.inf), np.full(len(radius), -1)
    # Only motion relative to the rest can bring balls together.
    drift = np.median(move, axis=1, keepdims=True)
    centre = start + (move - drift) / 2
    centre -= np.median(centre, axis=1, keepdims=True)
    for a, b in _neighbours(centre, radius + length(move - drift) / 2):
        offset, relative = start.take(a, 1) - start.take(b, 1), move.take(a, 1) - move.take(b, 1)
        span = radius[a] + radius[b]
        gap, closing = dot(offset, offset) - span * span, -dot(offset, relative)
        room = closing * closing - dot(relative, relative) * gap
        meets = (closing > 0) & (room >= 0)
        found = np.flatnonzero(meets if closing_only else meets | (gap < 0))
        a, b, gap, closing, room = a[found], b[found], gap[found], closing[found], room[found]
        share = np.maximum(gap, 0) / np.maximum(closing + np.sqrt(np.maximum(room, 0)), 1e-100)
        found = np.flatnonzero(share < np.minimum(life_left[a], life_left[b]))
        own, other = np.r_[a[found], b[found]], np.r_[b[found], a[found]]
        share = np.tile(share[found], 2)
        before = soonest[own]
        np.minimum.at(soonest, own, share)
        partner[own[soonest[own] < before]] = -1
        best = share == soonest[own]
        np.maximum.at(partner, own[best], other[best])  # ties go to the younger
    return soonest, partner


def resolve_touches(particles: Particles, size: Floats, emitter: Emitter, window: TimeStep) -> None:
    """Kill or bounce the particles that touched during the step that they just took."""
    p, dt = particles, window.end - window.begin
    rows = np.flatnonzero(p.death > window.begin + TIME_EPSILON)
    if len(rows) < 2:
        return
    start, radius = p.last_position[:, rows], np.broadcast_to(size, len(p))[rows] / 2
    move = p.position[:, rows] - start
    life_left = np.minimum((p.death[rows] - window.begin) / dt, 1)
    share, partner = _first_contacts(start, move, radius, life_left, emitter.on_touch == "bounce")
    a = np.flatnonzero(partner >= 0)
    if emitter.on_touch == "die":
        # A ball whose partner was gone by then lives on, unless it touches again next step.
        a = a[share[partner[a]] == share[a]]
        p.death[rows[a]] = window.begin + np.maximum(share[a] * dt, 2 * TIME_EPSILON)
        return

    # One bounce a step for each ball keeps momentum and energy exact.
    a = a[partner[partner[a]] == a]
    b = partner[a]
    contact = start[:, a] + move[:, a] * share[a]
    normal = normalize(contact - start[:, b] - move[:, b] * share[a])
    mass = radius * radius * radius + 1e-100
    approach = np.maximum(-dot(p.velocity[:, rows[a]] - p.velocity[:, rows[b]], normal), 0)
    change = normal * (2 * approach * mass[b] / (mass[a] + mass[b]))
    p.velocity[:, rows[a]] += change
    p.last_velocity[:, rows[a]] = p.velocity[:, rows[a]]
    if emitter.colliders:  # the rest of the move has not been swept against them
        p.position[:, rows[a]] = contact
    else:
        p.position[:, rows[a]] += change * (dt * (1 - share[a]))
