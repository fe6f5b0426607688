"""Reads Wavefront OBJ geometry, keeping the file's vertex order."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fxreel.effects import limits
from fxreel.effects.curves import Floats
from fxreel.effects.text import read_text
from fxreel.errors import InputError


@dataclass(frozen=True, eq=False)
class Mesh:
    name: str
    vertices: Floats  # (3, n)
    normals: Floats  # (3, n), of any length; zero where nothing gives one
    triangles: NDArray[np.intp]  # (3, m) vertex indices

    def face_normals(self) -> Floats:
        """Return each triangle's normal, as long as twice its area."""
        a, b, c = (self.vertices[:, corner] for corner in self.triangles)
        normals: Floats = np.cross(b - a, c - a, axis=0)
        return normals


def _point(words: list[str]) -> list[float]:
    if any("," in word for word in words):
        raise ValueError("has a comma; export it with decimal points")
    try:
        point = [float(word) for word in words[:3]]
    except ValueError:
        point = []
    if len(point) < 3 or not all(math.isfinite(x) and abs(x) <= limits.NUMBER for x in point):
        raise ValueError("needs three finite numbers; export the model again")
    return point


def _index(word: str, count: int, what: str) -> int:
    if not re.fullmatch(r"-?\d{1,18}", word) or not 0 < abs(int(word)) <= count:
        raise ValueError(f'names {what} "{word[:20]}" of {count} so far; export the model again')
    return int(word) - 1 if int(word) > 0 else count + int(word)


def _ears(polygon: list[int], vertices: list[list[float]]) -> list[tuple[int, int, int]]:
    """Cut a polygon into triangles that stay inside it, even where it is concave."""
    left, triangles = list(polygon), []
    if 3 < len(polygon) <= 256:
        points = np.array([vertices[index] for index in polygon])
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


def read_obj(name: str, path: Path) -> Mesh:
    """A vertex's normal is the mean of those that the file gives it, or else of its faces'."""
    if path.suffix.lower() != ".obj":
        raise InputError(f"{path}: only Wavefront .obj models can be read; export it as one")
    vertices: list[list[float]] = []
    normals: list[list[float]] = []
    triangles: list[tuple[int, int, int]] = []
    given: dict[tuple[int, int], None] = {}  # (vertex, normal) pairs, in the file's order
    pending = ""
    for number, line in enumerate(read_text(path, limits.MODEL_BYTES).split("\n"), 1):
        line = pending + line.partition("#")[0].rstrip()
        pending = line[:-1] + " " if line.endswith("\\") else ""
        keyword, *words = ([] if pending else line.lower().split()) or [""]
        try:
            if keyword in ("v", "vn"):
                (vertices if keyword == "v" else normals).append(_point(words))
            elif keyword == "f":
                corners = [[*word.split("/"), "", ""] for word in words]
                polygon = [_index(corner[0], len(vertices), "vertex") for corner in corners]
                if len(polygon) < 3:
                    raise ValueError("is a face of under three corners; export the model again")
                triangles += _ears(polygon, vertices)
                for vertex, corner in zip(polygon, corners, strict=True):
                    if corner[2]:
                        given[vertex, _index(corner[2], len(normals), "normal")] = None
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from error
    if not vertices:
        raise InputError(f'{path}: has no vertices (lines that begin with "v"); is it an OBJ file?')
    if not triangles and len(normals) == len(vertices):  # a point cloud
        given = {(index, index): None for index in range(len(vertices))}

    corners_of = np.array(triangles, np.intp).reshape(-1, 3).T
    mesh = Mesh(name, np.array(vertices).T.copy(), np.zeros((3, len(vertices))), corners_of)
    for corner_row in mesh.triangles:
        np.add.at(mesh.normals.T, corner_row, mesh.face_normals().T)
    if given:
        vertex_rows, normal_rows = np.array(list(given)).T
        mesh.normals[:, vertex_rows] = 0
        np.add.at(mesh.normals.T, vertex_rows, np.array(normals)[normal_rows])
    return mesh
