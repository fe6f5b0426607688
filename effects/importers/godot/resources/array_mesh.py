"""An ArrayMesh's surfaces, which are stored as the GPU takes them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, rotate_about
from fxreel.effects.importers.godot.files.project import Resource, components
from fxreel.effects.importers.godot.files.text_format import Packed
from fxreel.effects.importers.godot.resources.geometry import Geometry
from fxreel.effects.importers.translation import expected

_VERTEX, _NORMAL, _TANGENT, _COLOR, _UV = range(5)  # bits of a surface's format
_OLD_COMPRESSED, _OLD_FLAT, _OLD_OCTAHEDRAL = 9, 18, 21  # the first is added to an attribute's
_FLAT, _COMPRESSED, _POSITIONS_FIRST = 25, 29, 35

_Attributes = dict[int, Floats]


def _from_octahedron(flat: Floats) -> Floats:
    """Unfold points of the square from -1 to 1 into directions."""
    z = 1 - abs(flat).sum(axis=1, keepdims=True)
    directions = np.hstack([flat - np.copysign((-z).clip(0), flat), z])
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True))


class _Rows:
    """Reads interleaved attributes, one after another."""

    def __init__(self, data: bytes, count: int) -> None:
        self._bytes, self._at = np.frombuffer(data, np.uint8).reshape(count, -1), 0

    def take(self, dtype: str, width: int) -> Floats:
        """Integers are scaled to 1."""
        first, self._at = self._at, self._at + width * np.dtype(dtype).itemsize
        numbers = (
            self._bytes[:, first : self._at].copy().view(dtype).reshape(len(self._bytes), width)
        )
        return np.asarray(numbers / (1.0 if "f" in dtype else np.iinfo(dtype).max), float)


def _bytes(surface: dict[str, Any], key: str) -> bytes:
    return expected(surface[key], Packed, key).as_bytes()


def _of_godot_3(surface: dict[str, Any], bits: set[int], count: int) -> _Attributes:
    rows, found = _Rows(_bytes(surface, "array_data"), count), _Attributes()
    small = {each for each in range(5) if each in bits and each + _OLD_COMPRESSED in bits}
    layout = ("<f2", 4) if _VERTEX in small else ("<f4", 3)
    found[_VERTEX] = rows.take(layout[0], 2 if _OLD_FLAT in bits else layout[1])[:, :3]
    for each in (each for each in (_NORMAL, _TANGENT) if each in bits):
        if _OLD_OCTAHEDRAL in bits:
            found[each] = _from_octahedron(
                rows.take("i1" if {_NORMAL, _TANGENT} <= small else "<i2", 2)
            )
        else:
            found[each] = (rows.take("i1", 4) if each in small else rows.take("<f4", 2 + each))[
                :, :3
            ]
    if _COLOR in bits:
        found[_COLOR] = rows.take("u1" if _COLOR in small else "<f4", 4)
    if _UV in bits:
        found[_UV] = rows.take("<f2" if _UV in small else "<f4", 2)
    return found


def _of_godot_4(surface: dict[str, Any], bits: set[int], count: int) -> _Attributes:
    data, is_small, found = _bytes(surface, "vertex_data"), _COMPRESSED in bits, _Attributes()
    split = count * (8 if is_small or _FLAT in bits else 12) if _POSITIONS_FIRST in bits else None
    rows = _Rows(data[:split], count)
    found[_VERTEX] = stored = (
        rows.take("<u2", 4) if is_small else rows.take("<f4", 3 - (_FLAT in bits))
    )
    if _NORMAL in bits:
        rows = _Rows(data[split:], count) if split else rows
        found[_NORMAL] = _from_octahedron(rows.take("<u2", 2) * 2 - 1)
    if is_small:
        corner, size = np.reshape(components(surface["aabb"], "aabb"), (2, 3))
        found[_VERTEX] = stored[:, :3] * size + corner
    if is_small and _NORMAL in bits:  # that was the axis about which its normal turns to +z
        degrees = -180 * abs(2 * stored[:, 3] - 1)
        found[_NORMAL] = rotate_about(found[_NORMAL].T, degrees, np.eye(3)[:, 2:]).T
    rows = _Rows(_bytes(surface, "attribute_data"), count) if bits & {_COLOR, _UV} else rows
    if _COLOR in bits:
        found[_COLOR] = rows.take("u1", 4)
    if _UV in bits:
        found[_UV] = rows.take("<u2" if is_small else "<f4", 2)
        if is_small and any(scale := components(surface["uv_scale"], "uv_scale")):
            found[_UV] = (found[_UV] - 0.5) * scale[:2]
    return found


def _geometry(surface: dict[str, Any]) -> Geometry | None:
    format, count, kind = (
        int(expected(surface[k], float, k)) for k in ("format", "vertex_count", "primitive")
    )
    is_old, bits = "array_data" in surface, {n for n in range(64) if format >> n & 1}
    if kind - is_old not in (3, 4) or count < 3:  # triangles, or a strip of them
        return None
    found = (_of_godot_3 if is_old else _of_godot_4)(surface, bits, count)
    index_key, corners = "array_index_data" if is_old else "index_data", np.arange(count)
    if index_key in surface:
        corners = np.frombuffer(
            _bytes(surface, index_key), "<u2" if count <= 65536 - is_old else "<u4"
        )
    if kind - is_old == 4:
        n = np.arange(len(corners) - 2)
        corners = corners[np.column_stack([n + n % 2, n + 1 - n % 2, n + 2])]
    material = surface.get("material")
    return Geometry(
        np.pad(found[_VERTEX], ((0, 0), (0, 3 - found[_VERTEX].shape[1]))),
        found.get(_NORMAL, np.zeros((count, 3))),
        found.get(_UV, np.zeros((count, 2))),
        corners.reshape(-1, 3)[:, ::-1].astype(np.int64),
        found.get(_COLOR),
        material if isinstance(material, Resource) else None,
    )


def surfaces_in(mesh: Resource) -> Iterator[Geometry | None]:
    """Yield None for one of points or lines."""
    old = [mesh.raw(key) for key in mesh.values if key.startswith("surfaces/")]
    for surface in expected(mesh.raw("_surfaces") or old, list, "_surfaces"):
        yield _geometry(expected(surface, dict, "_surfaces"))
