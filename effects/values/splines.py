"""Paths through keys: Catmull-Rom tangents, and their timing at a constant speed."""

import numpy as np

from fxreel.core.exact import Floats


def tangents(times: Floats, values: Floats, is_closed: bool) -> Floats:
    """Return the slope at each key, as (keys, components): that of the parabola through it and its
    neighbours. Single numbers and colours never overshoot (Fritsch and Carlson 1980)."""
    spans = np.diff(times)[:, None]
    slopes = np.diff(values, axis=0) / np.where(spans > 0, spans, np.inf)

    def sides(middle: Floats) -> tuple[Floats, Floats]:
        first, last = (middle[-1:], middle[:1]) if is_closed else (0 * middle[:1],) * 2
        return np.vstack([first, middle]), np.vstack([middle, last])

    (before, after), (earlier, later) = sides(slopes), sides(spans)
    blended = (before * later + after * earlier) / np.maximum(earlier + later, 1e-100)
    # At an end or a jump, one side has no span, and the other decides.
    found: Floats = np.where((earlier > 0) & (later > 0), blended, before + after)
    if values.shape[1] in (2, 3):
        return found
    before, after = np.where(earlier > 0, before, after), np.where(later > 0, after, before)
    most = 3 * np.minimum(abs(before), abs(after)) * (before * after > 0)
    return np.clip(found, -most, most)


def evenly_timed(points: Floats, begin: float, end: float) -> tuple[Floats, Floats]:
    """Return when a constant speed passes points of (n, components), and those points."""
    moves = np.diff(points, axis=0)
    lengths = np.sqrt(np.cumsum(moves * moves, axis=1)[:, -1])
    distances = np.cumsum(np.append(0, lengths))
    if distances[-1] <= 0:
        return np.array([begin, end]), points[:2]
    kept = np.append(True, lengths > 1e-9 * distances[-1])
    times = begin + (end - begin) * distances[kept] / distances[kept][-1]
    return np.append(times[:-1], end), points[kept]
