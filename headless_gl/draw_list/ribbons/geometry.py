"""The shape of ribbons, in view space. Arrays are (3, nodes, strips), from the head to the tail."""

from typing import Any

import numpy as np

from fxreel.core.exact import Floats, Mask, cross, dot, hypot, length, normalize
from fxreel.headless_gl.draw_list.view import View

MITRE_LIMIT = 2.0  # in half-widths
_SHARP = 0.87  # the cosine of a turn that counts as a corner
_HAIRPIN = -0.2  # and of one that no mitre can take
_LEAN = 0.6  # of a segment's length, by which its edge may be shortened
_UNCOVERED = -1e4
_PAIRS = 1 << 20  # of nodes, that are compared at once


def resampled(values: Floats, pieces: int) -> Floats:
    """Cut each segment of (..., nodes, strips) into equal pieces."""
    t = (np.arange(pieces) / pieces)[:, None]
    inner = values[..., :-1, None, :] + np.diff(values, axis=-2)[..., None, :] * t
    flat = inner.reshape(*values.shape[:-2], -1, values.shape[-1])
    return np.concatenate([flat, values[..., -1:, :]], axis=-2)


def smoothed(points: Floats, pieces: int) -> Floats:
    """As `resampled`, along a Catmull-Rom spline that is parametrised by length."""
    chords = np.diff(points, axis=1)
    lengths, directions = length(chords), normalize(chords)
    (before, after), (earlier, later) = (
        (np.pad(each, (*lead, (1, 0), (0, 0))), np.pad(each, (*lead, (0, 1), (0, 0))))
        for each, lead in ((directions, [(0, 0)]), (lengths, []))
    )
    tangents = normalize(before * later + after * earlier, before + after)
    t = (np.arange(pieces) / pieces)[:, None]
    start, end = (
        (ends * lengths - chords)[:, :, None] for ends in (tangents[:, :-1], tangents[:, 1:])
    )
    bends = ((start * (1 - t) - end * t) * (t * (1 - t))).reshape(3, -1, points.shape[2])
    return resampled(points, pieces) + np.pad(bends, ((0, 0), (0, 1), (0, 0)))


def _neighbours(side: Floats) -> tuple[Floats, Floats]:
    """Return the sides before and after each node. A segment with none takes the nearest."""
    none = np.zeros_like(side[:, :1])
    before, after = np.concatenate([none, side], axis=1), np.concatenate([side, none], axis=1)
    for sides in (before, after[:, ::-1]):
        for index in range(1, sides.shape[1]):
            np.copyto(sides[:, index], sides[:, index - 1], where=~sides[:, index].any(axis=0))
    return before, after


def _leaning(points: Floats, offsets: Floats, half: Floats, side: Floats) -> Floats:
    """Return what to add to the offsets, so that nodes near a corner lean with it. Otherwise a
    mitre that is longer than its segments turns them inside out."""
    chords = np.diff(points, axis=1)
    room = _LEAN * length(chords) / np.maximum(half[1:], 1e-12)
    before, after = _neighbours(normalize(chords) * side.any(axis=0))
    extra = np.zeros(offsets.shape)
    for order, coming, going in ((1, before, after), (-1, after, before)):
        lean = np.zeros(points.shape[2])
        for node in range(points.shape[1])[::order][:-1]:
            lean = lean + dot(offsets[:, node], going[:, node])
            lean = np.sign(lean) * np.maximum(abs(lean) - room[min(node, node + order)], 0)
            # Both ends of a segment that is left out share one corner.
            lean *= side[:, min(node, node + order)].any(axis=0)
            extra[:, node + order] += coming[:, node + order] * lean
    return extra


def mitres(points: Floats, half: Floats, view: View, may_fold: Mask) -> tuple[Floats, Mask]:
    """Return the offset from each point to the edge, for a half-width of 1, and which strips fold.

    Neighbouring segments share their corners, so a join has neither gap nor overlap. At a turn
    of well over a right angle a mitre would twist, so there the ribbon folds over, as paper does.
    """
    segments = np.diff(points, axis=1)
    side = normalize(cross(segments, view.rays(points[:, 1:]))) * (dot(segments, segments) > 1e-20)
    folds: Any = np.zeros(points.shape[2], bool)
    if may_fold.any():
        # A bounce falls within a segment, which then belongs to neither leg.
        cuts_corner = (dot(side[:, :-2], side[:, 2:]) < _HAIRPIN) & may_fold
        cuts_corner &= (
            np.minimum(dot(side[:, 1:-1], side[:, :-2]), dot(side[:, 1:-1], side[:, 2:])) >= 0
        )
        side[:, 1:-1] *= ~cuts_corner
        turns_back = (dot(_neighbours(side)[0][:, :-1], side) < _HAIRPIN) & may_fold
        side, folds = side * (1 - 2 * (turns_back.cumsum(axis=0) % 2)), turns_back.any(axis=0)
    before, after = _neighbours(side)
    bisector = normalize(before + after, after)
    cosine = np.maximum(dot(bisector, before), dot(bisector, after))
    offsets = bisector / np.maximum(cosine, 1 / MITRE_LIMIT)
    if len(rows := np.flatnonzero(may_fold & (dot(before, after) < _SHARP).any(axis=0) | folds)):
        offsets[..., rows] += _leaning(*(each[..., rows] for each in (points, offsets, half, side)))
    return offsets, folds


def _covering(pixels: Floats, edges: Floats, half: Floats) -> tuple[Floats, Floats]:
    chords = np.diff(pixels, axis=1)
    squared = np.maximum((chords * chords).sum(axis=0), 1e-12)
    heading = np.pad(chords, ((0, 0), (1, 0), (0, 0)))  # of the segment that ends at each node
    # Of each node (axis 1), against each segment (axis 2).
    offsets = pixels[:, :, None] - pixels[:, None, :-1]
    share = (offsets * chords[:, None]).sum(axis=0) / squared
    distance = hypot(*(offsets - chords[:, None] * share.clip(0, 1)))
    is_newer = np.arange(len(half))[:, None, None] > np.arange(len(half) - 1)[:, None] + 1
    is_opposed = is_newer & ((heading[:, :, None] * chords[:, None]).sum(axis=0) < 0)
    nearest = np.where(is_opposed, distance, np.inf).argmin(axis=1)
    node, strip = np.indices(nearest.shape)
    found, share = is_opposed[node, nearest, strip], share[node, nearest, strip]
    start, chord = pixels[:, nearest, strip], chords[:, nearest, strip]
    width, size = np.maximum(half[nearest, strip], 1e-6), np.sqrt(squared[nearest, strip])
    relative = edges - start[:, None]
    across = (relative[0] * chord[1] - relative[1] * chord[0]) / (size * width)
    past_head = (np.sqrt(squared).cumsum(axis=0)[nearest, strip] - size) + share * size
    # The fold itself is covered as the node after it is.
    begins = np.pad(found[1:] & ~found[:-1], ((0, 1), (0, 0)))
    own = np.array([-1.0, 1.0])[:, None, None] * np.sign(np.roll(across[1] - across[0], -1, axis=0))
    return np.where(begins, own, across), np.where(
        found, past_head, np.where(begins, 1, _UNCOVERED)
    )


def overlaps(pixels: Floats, edges: Floats, half: Floats, folds: Mask) -> tuple[Floats, Floats]:
    """Where a ribbon runs back under itself, return where each vertex lies across the newer leg,
    in its half-widths, and how many pixels behind the head, where that leg ends.

    `pixels` are the nodes' and `edges` the vertices', as (2, side, nodes, strips).
    """
    across, behind, strips = np.zeros(edges.shape[1:]), np.zeros(half.shape), np.flatnonzero(folds)
    for first in range(0, len(strips), step := max(_PAIRS // len(half) ** 2, 1)):
        rows = strips[first : first + step]
        across[..., rows], behind[:, rows] = _covering(
            *(each[..., rows] for each in (pixels, edges, half))
        )
    return across, behind
