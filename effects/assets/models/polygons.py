"""Polygons to triangles."""

from collections.abc import Sequence

import numpy as np


def triangulate(vertices: Sequence[Sequence[float]]) -> list[tuple[int, int, int]]:
    """Triangulate a polygon, which may be concave, by ear clipping.

    The result indexes its corners.
    """
    polygon = list(range(len(vertices)))
    remaining, triangles = list(polygon), []
    if 3 < len(polygon) <= 256:
        points = np.array(vertices)
        normal = np.cross(points, np.roll(points, -1, axis=0)).cumsum(axis=0)[-1]
        axis = int(np.abs(normal).argmax())
        flat = {i: (vertices[i][axis - 2], vertices[i][axis - 1]) for i in polygon}

        def signed_area(a: int, b: int, c: int) -> float:
            (ax, ay), (bx, by), (cx, cy) = flat[a], flat[b], flat[c]
            return float(((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) * normal[axis])

        while len(remaining) > 3:
            for at in range(1, len(remaining) + 1):
                a, b, c = (
                    remaining[at - 1],
                    remaining[at % len(remaining)],
                    remaining[(at + 1) % len(remaining)],
                )
                others = (p for p in remaining if p not in (a, b, c))
                if signed_area(a, b, c) > 0 and not any(
                    min(signed_area(a, b, p), signed_area(b, c, p), signed_area(c, a, p)) >= 0
                    for p in others
                ):
                    triangles.append((a, b, c))
                    del remaining[at % len(remaining)]
                    break
            else:
                break  # no ear, so it self-intersects: fall back to a fan
    return triangles + [
        (remaining[0], remaining[at], remaining[at + 1]) for at in range(1, len(remaining) - 1)
    ]
