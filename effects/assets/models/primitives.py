"""The built-in models. Each is one unit wide and centred; flat ones lie in the xz plane."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import Floats
from fxreel.effects.assets.models.builder import Builder, Piece
from fxreel.effects.assets.models.model import Model

SIDES = 48
CLOSED = "cube", "sphere", "cylinder", "cone", "torus"


def _circle(steps: int, turns: float = 1.0) -> tuple[Floats, Floats]:
    """Return cosines and sines, rounded so that every machine's library agrees on them."""
    angles = [math.tau * turns * step / steps for step in range(steps + 1)]
    cosine, sine = (np.array([round(f(a), 9) for a in angles]) for f in (math.cos, math.sin))
    return cosine, sine


def _grid_mesh(points: Floats, normals: Floats, uvs: Floats) -> Piece:
    """Join a grid of (rows, columns, components) into quads."""
    rows, columns, _ = points.shape
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    corners = (first + np.array([0, 1, columns + 1, 0, columns + 1, columns])).ravel()
    normals = np.broadcast_to(normals, points.shape).reshape(-1, 3)
    return Piece(points, corners, 0, normals[corners], uvs.reshape(-1, 2)[corners])


def lathe(profile: Sequence[Sequence[float]], sides: int = SIDES, flat_uv: bool = False) -> Piece:
    """Revolve rows of (radius, y, normal's radius, normal's y) about y. u runs round, v along."""
    radius, y, outwards, upwards = np.array(profile, np.float64).T[..., None]
    cosine, sine = _circle(sides)

    def swept(away: Floats, up: Floats) -> Floats:  # the seam is at the back
        return np.dstack(np.broadcast_arrays(-away * sine, up, -away * cosine))

    points = swept(radius, y)
    uvs = np.dstack(np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, len(profile))))
    return _grid_mesh(
        points, swept(outwards, upwards), points[..., ::2] * (1, -1) + 0.5 if flat_uv else uvs
    )


def _square(right: Sequence[int], up: Sequence[int], distance: float) -> Piece:
    uvs, normal = np.dstack(np.meshgrid([0.0, 1], [0.0, 1])), np.cross(right, up).astype(float)
    points = (uvs[..., :1] - 0.5) * right + (uvs[..., 1:] - 0.5) * up + normal * distance
    return _grid_mesh(points, normal, uvs)


def _cap(y: float, facing: int) -> Piece:
    return lathe([(0.5, y, 0, facing), (0, y, 0, facing)][::facing], flat_uv=True)


def _cube() -> list[Piece]:
    sides = [((1, 0, 0), (0, 1, 0)), ((0, 0, -1), (0, 1, 0)), ((-1, 0, 0), (0, 1, 0))]
    sides += [((0, 0, 1), (0, 1, 0)), ((1, 0, 0), (0, 0, -1)), ((1, 0, 0), (0, 0, 1))]
    return [_square(right, up, 0.5) for right, up in sides]


def _sphere() -> list[Piece]:
    return [lathe([(s / 2, -c / 2, s, -c) for c, s in zip(*_circle(24, 0.5), strict=True)])]


def _torus() -> list[Piece]:
    return [lathe([(0.4 + c / 10, s / 10, c, s) for c, s in zip(*_circle(16), strict=True)])]


def _tube() -> list[Piece]:
    return [lathe([(0.5, -0.5, 1, 0), (0.5, 0.5, 1, 0)])]


def _cone() -> list[Piece]:
    rows = [(0.5 * (1 - h / 4), h / 4 - 0.5, 1, 0.5) for h in range(5)]
    return [lathe(rows), _cap(-0.5, -1)]


SHAPES: dict[str, Callable[[], list[Piece]]] = {
    "cube": _cube,
    "sphere": _sphere,
    "plane": lambda: [_square((1, 0, 0), (0, 0, -1), 0)],
    "disc": lambda: [_cap(0, 1)],
    "ring": lambda: [lathe([(0.5, 0, 0, 1), (0.35, 0, 0, 1)], 2 * SIDES)],
    "cylinder": lambda: [*_tube(), _cap(0.5, 1), _cap(-0.5, -1)],
    "tube": _tube,
    "cone": _cone,
    "torus": _torus,
}


@cache
def primitive(name: str) -> Model:
    builder = Builder()
    for piece in SHAPES[name]():
        builder.add(piece)
    return replace(builder.finish(), name=name)
