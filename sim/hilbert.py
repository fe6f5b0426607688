"""The Hilbert curve. Points that are evenly spaced along it are evenly spread over the plane."""

import numpy as np

from fxreel.core.exact import Floats, Indices

_BITS = 11


def hilbert_order(points: Floats) -> Indices:
    """Return the order in which the curve visits points of (2, n)."""
    offsets = points - points.min(axis=1, keepdims=True)
    x, y = (offsets * (((1 << _BITS) - 1) / max(offsets.max(), 1e-100))).astype(np.int32)
    distance = np.zeros(len(x), np.int32)
    for bit in reversed(range(_BITS)):
        right, up = x >> bit & 1, y >> bit & 1
        distance = distance << 2 | 3 * right ^ up
        # A lower quadrant holds the curve transposed, and the right one reversed too.
        is_lower = up - 1
        reverse, swap = is_lower & -right, is_lower & (x ^ y)
        x, y = x ^ swap ^ reverse, y ^ swap ^ reverse
    return np.argsort(distance, kind="stable")
