"""Counts the fragments of flat faces."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fxreel.compiler.kernels import Kernel
from fxreel.core.exact import Floats
from fxreel.headless_gl.draw_list.view import View

_COUNT = Kernel("headless_gl/overdraw/counting.comp", "count")


class Faces(Struct, frozen=True):
    """Triangles or parallelograms in view space. Each array is (3, n), or (3, 1) if all agree."""

    corners: Floats
    firsts: Floats  # the two sides from that corner
    seconds: Floats
    is_quad: bool = False
    shown_side: float = 0.0  # 1 if only those show that are anticlockwise, -1 if only the others

    @classmethod
    def between(cls, a: Floats, b: Floats, c: Floats, shown_side: float = 0.0) -> "Faces":
        return cls(a, b - a, c - a, False, shown_side)

    @property
    def triangles(self) -> int:
        return int(self.corners.shape[1]) * (1 + self.is_quad)


def fragments_of(faces: Faces, view: View, changes: NDArray[np.int32] | None = None) -> int:
    if not (count := faces.corners.shape[1]):
        return 0
    arrays = {key: getattr(faces, key) for key in ("corners", "firsts", "seconds")}
    _COUNT.bind(
        **{key: np.ascontiguousarray(each, np.float64) for key, each in arrays.items()},
        is_quad=faces.is_quad,
        shown_side=faces.shown_side,
        lens=(*view.principal_point, view.focal),
        perspective=view.perspective,
        depth_range=(view.near, view.far),
        size=view.size,
        changes=np.zeros(0, np.int32) if changes is None else changes,
        total=(total := np.zeros(1)),
    )(count)
    return int(total[0])


def fragment_counts(every: Iterable[Faces], view: View) -> NDArray[np.int32]:
    """Return how many each pixel has."""
    changes = np.zeros((view.size[1], view.size[0] + 1), np.int32)
    for faces in every:
        fragments_of(faces, view, changes)
    return changes.cumsum(axis=1, dtype=np.int32)[:, :-1]
