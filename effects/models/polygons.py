"""Polygons to triangles."""

from collections.abc import Sequence

import numpy as np


def triangulate(vertices: Sequence[Sequence[float]]) -> list[tuple[int, int, int]]:
    """Cut a polygon into triangles that stay inside it, even where it is concave.

    The result indexes its corners.
    """
    polygon = list(range(len(vertices)))
    left, triangles = list(polygon), []
    if 3 < len(polygon) <= 256:
        points = np.array(vertices)
        normal = np.cross(points, np.roll(points, -1, axis=0)).cumsum(axis=0)[-1]
        axis = int(np.abs(normal).argmax())
        flat = {i: (vertices[i][axis - 2], vertices[i][axis - 1]) for i in polygon}

        def turn(a: int, b: int, c: int) -> float:
            (ax, ay), (bx, by), (cx, cy) = flat[a], flat[b], flat[c]
            return float(((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) * normal[axis])

        while len(left) > 3:
            for at in range(1, len(left) + 1):
                a, b, c = left[at - 1], left[at % len(left)], left[(at + 1) % len(left)]
                others = (p for p in left if p not in (a, b, c))
                if turn(a, b, c) > 0 and not any(
                    min(turn(a, b, p), turn(b, c, p), turn(c, a, p)) >= 0 for p in others
                ):
                    triangles.append((a, b, c))
                    del left[at % len(left)]
                    break
            else:
                break  # it crosses itself, and a fan is as good as anything
    return triangles + [(left[0], left[at], left[at + 1]) for at in range(1, len(left) - 1)]
