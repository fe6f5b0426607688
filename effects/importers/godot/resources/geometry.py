"""Triangles with a material, and their packing as one of our models."""

from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from fxreel.core.exact import Floats
from fxreel.effects.assets.models import packed
from fxreel.effects.assets.models.builder import Builder, Piece
from fxreel.effects.assets.models.model import face_normals
from fxreel.effects.importers.godot.files.project import Resource


class Geometry(Struct, frozen=True, eq=False):
    """A row for each vertex. Unlike in Godot, front faces run anticlockwise."""

    points: Floats
    normals: Floats
    uvs: Floats  # with v down
    triangles: NDArray[np.int64]
    colors: Floats | None = None
    material: Resource | None = None

    def scaled(self, factors: ArrayLike) -> "Geometry":
        """A mirrored one turns inside out."""
        signs = np.where(np.less(factors, 0), -1, 1)
        return replace(
            self, points=self.points * np.asarray(factors, float), normals=self.normals * signs
        )

    def mirrored(self) -> "Geometry":
        return replace(self.scaled((-1, 1, 1)), triangles=self.triangles[:, ::-1])

    def packed(self, image: bytes | None = None, **material: Any) -> bytes:
        builder, corners = Builder(), self.triangles.ravel()
        builder.material(image=-1 if image is None else builder.image(image), **material)
        colors = None if self.colors is None else self.colors[corners]
        uvs = self.uvs[corners] * (1, -1) + (0, 1)
        builder.add(Piece(self.points, corners, 0, self.normals[corners], uvs, colors))
        return packed.pack(builder.finish())


def patch(points: Any, normals: Any, uvs: Any) -> Geometry:
    """Make a grid of quads. Each is a list of components, which broadcast to rows and columns."""
    grid = np.stack(np.broadcast_arrays(*points, *normals, *uvs), axis=-1).astype(float)
    rows = grid.reshape(-1, 8)
    index = np.arange(len(rows)).reshape(grid.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    triangles = np.stack([a, b, c, b, d, c], axis=-1).reshape(-1, 3)
    faces = face_normals(rows[:, :3].T, triangles.T.astype(np.int32)).T
    is_backwards = (faces * rows[triangles, 3:6].sum(axis=1)).sum() < 0
    triangles = triangles[:, ::-1] if is_backwards else triangles
    return Geometry(rows[:, :3], rows[:, 3:6], rows[:, 6:], triangles)


def joined(*parts: Geometry) -> Geometry:
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    rows = (np.vstack([getattr(p, name) for p in parts]) for name in ("points", "normals", "uvs"))
    triangles = np.vstack([part.triangles + at for part, at in zip(parts, starts, strict=False)])
    return Geometry(next(rows), next(rows), next(rows), triangles)
