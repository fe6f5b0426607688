"""Assembles a Model from the pieces that an importer finds."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.assets.models import poses
from fxreel.effects.assets.models.model import Clip, Model, ModelLight, Part, face_normals


class Track(Struct, frozen=True):
    """The keyframes of one channel of one node, linearly interpolated."""

    node: int
    channel: str
    times: Floats
    values: Floats  # (components, times)


class Piece(Struct, frozen=True):
    """Triangles as an importer has them: one row for each vertex, or for each corner."""

    vertices: ArrayLike
    corners: ArrayLike  # three vertex indices for each triangle
    materials: ArrayLike = 0  # for each triangle
    normals: ArrayLike | None = None  # for each corner; zero where the file gives none
    uvs: ArrayLike | None = None
    colors: ArrayLike | None = None
    joints: ArrayLike = 0  # bindings, for each vertex
    weights: ArrayLike = 1.0


def _rows(values: ArrayLike | None, count: int, default: Sequence[float]) -> Floats:
    table = np.asarray(default if values is None else values, np.float64)
    return np.broadcast_to(table.reshape(-1, len(default)), (count, len(default))).T


class Builder:
    """Its methods raise ValueError, with the cause, for data that makes no model."""

    def __init__(self) -> None:
        self.materials: list[Part] = []
        self.images: list[bytes] = []
        self.lights: list[ModelLight] = []
        self._nodes: list[tuple[str, int, ArrayLike]] = []
        self._bindings: list[tuple[int, ArrayLike]] = []
        self._pieces: list[dict[str, Any]] = []
        self._clips: list[Clip] = []
        self._vertex_count = self._corner_count = 0

    def node(self, name: str, parent: int = -1, pose: ArrayLike = poses.IDENTITY) -> int:
        self._nodes.append((name, parent, pose))
        return len(self._nodes) - 1

    def bind(self, node: int, matrix: ArrayLike | None = None) -> int:
        self._bindings.append((node, np.eye(3, 4) if matrix is None else matrix))
        return len(self._bindings) - 1

    def material(self, **settings: Any) -> int:
        self.materials.append(Part(0, 0, **settings))
        return len(self.materials) - 1

    def image(self, data: bytes) -> int:
        if data not in self.images:
            self.images.append(data)
        return self.images.index(data)

    def normal_map(self, data: bytes) -> int:
        return self.image(data) if data else -1

    def add(self, piece: Piece) -> None:
        vertices = np.asarray(piece.vertices, np.float64).reshape(-1, 3).T
        corners, count = np.asarray(piece.corners, np.int64).ravel(), vertices.shape[1]
        if len(corners) and not 0 <= corners.min() <= corners.max() < count:
            raise ValueError(f"a face's vertex index is out of range: there are {count} vertices")
        if not count:
            return
        self._corner_count += len(corners)
        if max(self._corner_count // 3, self._vertex_count + count) > limits.TRIANGLES:
            raise ValueError(f"it has more triangles or vertices than {limits.TRIANGLES:,}")
        flat = np.repeat(face_normals(vertices, corners.reshape(-1, 3).T), 3, axis=1)  # type: ignore[arg-type]
        given = _rows(piece.normals, len(corners), (0, 0, 0))
        normals = np.where(given.any(axis=0), given, flat)
        smooth = np.stack([np.bincount(corners, row, count) for row in normals])
        uvs = _rows(piece.uvs, len(corners), (0, 0))
        weights = np.atleast_2d(np.asarray(piece.weights, np.float64))
        influences = count, weights.shape[1]
        self._pieces.append(
            {
                "vertices": vertices,
                "normals": smooth,
                "corners": corners + self._vertex_count,
                "attributes": np.vstack(
                    [normals, uvs, _rows(piece.colors, len(corners), (1, 1, 1, 1))]
                ),
                "materials": np.broadcast_to(piece.materials, len(corners) // 3),
                "joints": np.broadcast_to(piece.joints, influences).T,
                "weights": np.broadcast_to(weights, influences).T,
            }
        )
        self._vertex_count += count

    def clip(self, name: str, tracks: Iterable[Track], start: float, end: float) -> None:
        """Add a clip, once all nodes are known. Its tracks are resampled at the same key times."""
        tracks = [track for track in tracks if len(track.times)]
        times = np.unique(
            np.concatenate([[start, end], *(t.times for t in tracks)]).clip(start, end)
        )
        key_count = sum(clip.poses[0].size for clip in self._clips)
        if key_count + len(times) * len(self._nodes) > limits.POSE_KEYS:
            raise ValueError(f"its clips have more than {limits.POSE_KEYS:,} keys over all nodes")
        frames = np.repeat(self._rest()[..., None], len(times), axis=2)
        for track in tracks:
            before, after, blend = poses.bracket(track.times, times)
            first, second = track.values[:, before], track.values[:, after]
            if track.channel == "rotation":
                values = poses.slerp(poses.normalised(first), poses.normalised(second), blend)
            else:
                values = first + (second - first) * blend
            frames[poses.CHANNELS[track.channel], track.node] = values
        self._clips.append(Clip(name, times - start, frames))

    def _rest(self) -> Floats:
        rest = np.array([pose for _, _, pose in self._nodes], np.float64).T.copy()
        rest[3:7] = poses.normalised(rest[3:7])
        return rest

    def _joined(self, name: str) -> Any:
        arrays = [piece[name] for piece in self._pieces]
        if name in ("joints", "weights"):
            most = max(map(len, arrays))
            arrays = [np.pad(array, ((0, most - len(array)), (0, 0))) for array in arrays]
        return np.concatenate(arrays, axis=-1)

    def finish(self) -> Model:
        if not self._pieces:
            raise ValueError("it has no vertices")
        if not self._bindings:
            self.bind(self.node("root"))
        materials = self._joined("materials")
        order = np.argsort(materials, kind="stable")
        corners = (3 * order[:, None] + np.arange(3)).ravel()
        used, firsts, counts = np.unique(materials[order], return_index=True, return_counts=True)
        known = self.materials or [Part(0, 0)]
        model = Model(
            name="",
            vertices=self._joined("vertices"),
            normals=self._joined("normals"),
            corners=self._joined("corners")[corners].astype(np.int32),
            corner_looks=self._joined("attributes")[:, corners],
            parts=tuple(
                replace(known[material], first=int(first), count=int(count))
                for material, first, count in zip(used, firsts, counts, strict=True)
            ),
            images=tuple(self.images),
            node_names=tuple(name for name, _, _ in self._nodes),
            parents=np.array([parent for _, parent, _ in self._nodes], np.int32),
            rest=self._rest(),
            bound_nodes=np.array([node for node, _ in self._bindings], np.int32),
            bindings=np.stack([np.asarray(m, np.float64) for _, m in self._bindings], axis=-1),
            joints=self._joined("joints").astype(np.int32),
            weights=self._joined("weights"),
            clips=tuple(self._clips),
            lights=tuple(self.lights),
        )
        model = model if model.clips else _baked(model)
        attributes = model.corner_looks
        # Into float32's range.
        attributes[:3] /= np.maximum(abs(attributes[:3]).max(axis=0), 1e-200)
        return replace(model, corner_looks=attributes.astype(np.float32))


def _baked(model: Model) -> Model:
    """Bake the rest pose into the vertices of a model that has no animation."""
    skin, attributes = model.skin(model.rest_nodes), model.corner_looks
    attributes[:3] = poses.transform_normals(
        skin[..., model.corners], attributes[:3].astype(np.float64)
    )
    return replace(
        model,
        vertices=poses.transform_points(skin, model.vertices),
        normals=poses.transform_normals(skin, model.normals),
        joints=model.joints[:0],
        weights=model.weights[:0],
    )
