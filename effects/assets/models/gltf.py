"""Imports glTF 2.0 and GLB."""

from functools import partial
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, sin_cos
from fxreel.effects.assets.models import poses
from fxreel.effects.assets.models.builder import Builder, Piece, Track
from fxreel.effects.assets.models.gltf_data import GltfData
from fxreel.effects.assets.models.model import CLAMP, MIRROR, REPEAT, Model, ModelLight
from fxreel.effects.assets.models.sources import Sources

_SUPPORTED_EXTENSIONS = {
    "KHR_lights_punctual",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_materials_emissive_strength",
    "KHR_texture_transform",
}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_CUBIC_SEGMENTS = 16
_WRAPS, _NEAREST = {33071: CLAMP, 33648: MIRROR}, 9728


def _matrix(columns: Any) -> Floats:
    return np.array(columns, np.float64).reshape(4, 4).T[:3]


def node_pose(node: dict[str, Any]) -> Floats:
    if "matrix" in node:
        return poses.pose_of(_matrix(node["matrix"]))
    pose = np.array(poses.IDENTITY)
    for channel, rows in poses.CHANNELS.items():
        pose[rows] = node.get(channel, pose[rows])
    return pose


def _as_triangles(indices: np.ndarray, mode: int) -> np.ndarray:
    first = np.arange(max(len(indices) - 2, 0))
    if mode == _STRIP:
        return indices.take(
            np.stack([first, first + 1 + first % 2, first + 2 - first % 2], 1)
        ).ravel()
    if mode == _FAN:
        return indices.take(np.stack([first + 1, first + 2, 0 * first], 1)).ravel()
    return indices[: len(indices) // 3 * 3 if mode == _TRIANGLES else 0]


def linearized(times: Floats, values: Floats, interpolation: str) -> tuple[Floats, Floats]:
    """Resample STEP and CUBICSPLINE keys, so that linear interpolation gives the same motion."""
    if interpolation == "STEP":
        # As a float32, 9.6 is a little later than the frame at 9.6 s, which must show that key.
        key_times = np.repeat(times * (1 - 2.0**-23), 2)[1:]
        key_times[1::2] -= 1e-9
        return key_times, np.repeat(values, 2, axis=0)[:-1]
    if interpolation != "CUBICSPLINE":
        return times, values
    in_tangents, points, out_tangents = (values[offset::3, None] for offset in range(3))
    s, span = np.arange(_CUBIC_SEGMENTS)[:, None] / _CUBIC_SEGMENTS, np.diff(times)[:, None, None]
    curve = points[:-1] + (points[1:] - points[:-1]) * s * s * (3 - 2 * s)
    curve += span * s * (1 - s) * (out_tangents[:-1] * (1 - s) - in_tangents[1:] * s)
    key_times = np.append(times[:-1, None, None] + span * s, times[-1])
    return key_times, np.vstack([curve.reshape(-1, values.shape[1]), points[-1]])


class _Importer:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._data, self._builder = sources, GltfData(sources), Builder()
        self._nodes: dict[int, int] = {}
        self._is_mirrored = {-1: False}  # by the builder's nodes
        self._materials: dict[int | None, int] = {}

    def model(self) -> Model:
        data = self._data
        if unknown := sorted(set(data.json.get("extensionsRequired", [])) - _SUPPORTED_EXTENSIONS):
            raise ValueError(f"it requires the unsupported extension {', '.join(unknown)}")
        nodes = data.json.get("nodes", [])
        roots = sorted(set(range(len(nodes))) - {c for n in nodes for c in n.get("children", [])})
        scenes = data.json.get("scenes") and data.item("scenes", data.json.get("scene", 0))
        shown = self._add_nodes(scenes.get("nodes", []) if scenes else roots)
        self._add_nodes([root for root in roots if root not in self._nodes])  # they may be joints
        for index in shown:
            if "mesh" in nodes[index]:
                self._add_mesh(nodes[index], self._nodes[index])
            if light := nodes[index].get("extensions", {}).get("KHR_lights_punctual"):
                self._add_light(light["light"], self._nodes[index])
        for number, animation in enumerate(data.json.get("animations", [])):
            self._add_clip(str(animation.get("name", number)), animation)
        return self._builder.finish()

    def _add_nodes(self, roots: list[int]) -> list[int]:
        added, pending = [], [(root, -1) for root in reversed(roots)]
        while pending:
            index, parent = pending.pop()
            node = self._data.item("nodes", index)
            if index in self._nodes:
                raise ValueError(f"node {index} has two parents")
            name = str(node.get("name", index))
            self._nodes[index] = self._builder.node(name, parent, pose := node_pose(node))
            mirrors = bool(np.count_nonzero(pose[7:] < 0) % 2)
            self._is_mirrored[self._nodes[index]] = self._is_mirrored[parent] != mirrors
            pending += [(child, self._nodes[index]) for child in reversed(node.get("children", []))]
            added.append(index)
        return added

    def _add_light(self, index: int, node: int) -> None:
        light = self._data.json["extensions"]["KHR_lights_punctual"]["lights"][index]
        color, spot = tuple(map(float, light.get("color", [1] * 3))), light.get("spot", {})
        cone = float(spot.get("innerConeAngle", 0)), float(spot.get("outerConeAngle", np.pi / 4))
        reach = float(light.get("intensity", 1)), float(light.get("range", 0))
        self._builder.lights.append(ModelLight(node, light["type"], color, *reach, cone))

    def _image(self, texture: dict[str, Any]) -> int:
        source = self._data.item("textures", texture["index"]).get("source") if texture else None
        return -1 if source is None else self._builder.image(self._data.image(source))

    def _normal_map(self, texture: dict[str, Any]) -> int:
        source = self._data.item("textures", texture["index"]).get("source") if texture else None
        if source is None:
            return -1
        return self._builder.normal_map(self._sources.normal_map(partial(self._data.image, source)))

    def _sampler(self, texture: dict[str, Any]) -> dict[str, Any]:
        index = self._data.item("textures", texture["index"]).get("sampler") if texture else None
        sampler = {} if index is None else self._data.item("samplers", index)
        wrap = tuple(_WRAPS.get(sampler.get(key, 0), REPEAT) for key in ("wrapS", "wrapT"))
        return {"wrap": wrap, "nearest": sampler.get("magFilter") == _NEAREST}

    def _material(self, index: int | None) -> tuple[int, dict[str, Any]]:
        """Return the material's index, and the textureInfo that its uv are for."""
        material = {} if index is None else self._data.item("materials", index)
        pbr, extensions = material.get("pbrMetallicRoughness", {}), material.get("extensions", {})
        is_unlit, base = "KHR_materials_unlit" in extensions, pbr.get("baseColorTexture", {})
        emissive_map = {} if is_unlit else material.get("emissiveTexture", {})
        normal_map = {} if is_unlit else material.get("normalTexture", {})
        mapped = base or emissive_map or normal_map
        if index not in self._materials:
            boost = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
            emissive = [0] * 3 if is_unlit else material.get("emissiveFactor", [0] * 3)
            # The map of metalness is not read, and its factor alone would overstate it.
            is_metal = index is not None and "metallicRoughnessTexture" not in pbr
            mode = str(material.get("alphaMode", "OPAQUE")).lower()
            red, green, blue, alpha = map(float, pbr.get("baseColorFactor", [1] * 4))
            self._materials[index] = self._builder.material(
                color=(red, green, blue, 1.0 if mode == "opaque" else alpha),
                emissive=tuple(float(channel * boost) for channel in emissive),
                metallic=float(pbr.get("metallicFactor", 1)) * is_metal,
                roughness=float(pbr.get("roughnessFactor", 1)),
                cutoff=float(material.get("alphaCutoff", 0.5)) * (mode != "opaque"),
                image=self._image(base),
                emissive_image=self._image(emissive_map),
                alpha_mode=mode,
                one_sided=index is not None and not material.get("doubleSided"),
                unlit=is_unlit,
                normal_image=self._normal_map(normal_map),
                normal_scale=float(normal_map.get("scale", 1)),
                **self._sampler(mapped),
            )
        return self._materials[index], mapped

    def _uvs(self, attributes: dict[str, int], texture: dict[str, Any]) -> Floats | None:
        transform = texture.get("extensions", {}).get("KHR_texture_transform", {})
        name = f"TEXCOORD_{transform.get('texCoord', texture.get('texCoord', 0))}"
        if name not in attributes:
            return None
        u, v = (self._data.accessor(attributes[name]) * transform.get("scale", 1)).T
        sine, cosine = sin_cos(np.degrees(transform.get("rotation", 0)))
        right, down = transform.get("offset", (0, 0))
        return np.stack([u * cosine + v * sine + right, 1 - (v * cosine - u * sine + down)], axis=1)

    def _skin(self, skin: dict[str, Any]) -> np.ndarray:
        joints = [self._nodes[joint] for joint in skin["joints"]]
        matrices: Any = [np.eye(4).ravel()] * len(joints)
        if "inverseBindMatrices" in skin:
            matrices = self._data.accessor(skin["inverseBindMatrices"])
        return np.array([self._builder.bind(j, _matrix(matrices[i])) for i, j in enumerate(joints)])

    def _add_mesh(self, node: dict[str, Any], node_index: int) -> None:
        data, rigid = self._data, self._builder.bind(node_index)
        bones = self._skin(data.item("skins", node["skin"])) if "skin" in node else None
        for primitive in data.item("meshes", node["mesh"])["primitives"]:
            attributes = primitive["attributes"]
            vertices = data.accessor(attributes["POSITION"])
            indices = np.arange(len(vertices))
            if "indices" in primitive:
                indices = data.accessor(primitive["indices"])[:, 0].astype(np.int64)
            if not 0 <= indices.min() <= indices.max() < len(vertices):
                raise ValueError(
                    f"a face's index is out of range: there are {len(vertices)} vertices"
                )
            corners = _as_triangles(indices, primitive.get("mode", _TRIANGLES))
            material, texture = self._material(primitive.get("material"))
            part = self._builder.materials[material]
            if part.one_sided and bones is None and self._is_mirrored[node_index]:
                corners = corners.reshape(-1, 3)[:, ::-1].ravel()  # its front is clockwise
            normals, colors = (
                data.accessor(attributes[name])[corners] if name in attributes else None
                for name in ("NORMAL", "COLOR_0")
            )
            if colors is not None:
                colors = np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)
                if part.alpha_mode == "opaque":
                    colors[:, 3] = 1
            uvs = self._uvs(attributes, texture)
            uvs = None if uvs is None else uvs[corners]
            skin = (rigid, 1.0) if bones is None else self._influences(attributes, bones, rigid)
            self._builder.add(Piece(vertices, corners, material, normals, uvs, colors, *skin))

    def _influences(self, attributes: dict[str, int], bones: np.ndarray, rigid: int) -> Any:
        if not (sets := [n for n in range(4) if f"JOINTS_{n}" in attributes]):
            return rigid, 1.0
        joints, weights = (
            np.hstack([self._data.accessor(attributes[f"{name}_{n}"]) for n in sets])
            for name in ("JOINTS", "WEIGHTS")
        )
        joints[weights == 0] = 0
        if not 0 <= joints.min() <= joints.max() < len(bones):
            raise ValueError(f"a joint index is out of range: there are {len(bones)} joints")
        weights[~weights.any(axis=1), 0] = 1
        return bones[joints.astype(np.int64)], weights / weights.cumsum(axis=1)[:, -1:]

    def _add_clip(self, name: str, animation: dict[str, Any]) -> None:
        tracks, end = [], 0.0
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            times = self._data.accessor(sampler["input"])[:, 0]
            end = max(end, times.max())
            if target["path"] in poses.CHANNELS and "node" in target:
                values = self._data.accessor(sampler["output"])
                times, values = linearized(times, values, sampler.get("interpolation", ""))
                tracks.append(Track(self._nodes[target["node"]], target["path"], times, values.T))
        self._builder.clip(name, tracks, 0.0, end)


def read_gltf(sources: Sources) -> Model:
    return _Importer(sources).model()
