"""Cuts polygons into triangles."""

from collections.abc import Sequence

import numpy as np

from fxreel.core.exact import Floats, Indices


def triangulated(rings: Sequence[Floats]) -> Indices:
    """Return (triangles, 3) of the rings' points in a row. The first is the outline, and the
    others are holes in it."""
    from mapbox_earcut import triangulate_float64

    ends = np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
    return (
        triangulate_float64(np.vstack(rings, dtype=np.float64), ends).reshape(-1, 3).astype(np.intp)
    )
