"""The child process of fbx.py: an FBX file on stdin, a packed model or its cameras on stdout."""

import ctypes
import gc
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.assets.cameras.track import MOST_KEYS
from fxreel.effects.assets.models import packed, poses
from fxreel.effects.assets.models.builder import Builder, Piece, Track
from fxreel.effects.assets.models.fbx import EXTERNAL, REFUSED
from fxreel.effects.assets.models.model import Model
from fxreel.effects.assets.models.polygons import triangulate

MAX_INFLUENCES = 8


class Pinned:
    """A proxy that leaks a reference to each ufbx wrapper it returns, so none is ever freed."""

    def __init__(self, wrapper: Any) -> None:
        self.wrapper = wrapper

    def __getattr__(self, name: str) -> Any:
        return pin(getattr(self.wrapper, name))

    def __call__(self, *arguments: Any) -> Any:
        return pin(self.wrapper(*arguments))

    def __len__(self) -> int:
        return len(self.wrapper)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Any]:
        return (pin(self.wrapper[index]) for index in range(len(self.wrapper)))


def pin(value: Any) -> Any:
    if value is None or isinstance(value, str | bytes | int | float | tuple):
        return value
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))
    return Pinned(value)


def _matrix(matrix: Any) -> Floats:
    return np.array(matrix, np.float64).reshape(4, 3).T


def _material(builder: Builder, material: Any) -> int:
    pbr = material.pbr

    def number(field: Any, default: float) -> float:
        return float(field.value_vec4[0]) if field.has_value else default

    def image_of(field: Any) -> int:
        if field.texture is None:
            return -1
        texture = next(iter(field.texture.file_textures), field.texture)
        name = texture.relative_filename or texture.absolute_filename
        data = bytes(texture.content) or (name and EXTERNAL + name.encode())
        return builder.image(data) if data else -1

    is_tinted = pbr.base_color.has_value and pbr.base_color.texture is None
    color = pbr.base_color.value_vec4[:3] if is_tinted else (1, 1, 1)
    factor, emission = number(pbr.base_factor, 1), number(pbr.emission_factor, 1)
    emission *= pbr.emission_color.texture is None
    return builder.material(
        color=(*(channel * factor for channel in color), 1.0),
        emissive=tuple(channel * emission for channel in pbr.emission_color.value_vec4[:3]),
        metallic=min(max(number(pbr.metalness, 0), 0), 1),
        roughness=min(max(number(pbr.roughness, 1), 0), 1),
        image=image_of(pbr.base_color),
        normal_image=image_of(pbr.normal_map),
    )


def _at_corners(attribute: Any, corners: list[int]) -> Floats | None:
    if not attribute.exists:
        return None
    values: Floats = np.array(list(attribute.values))[np.array(list(attribute.indices))[corners]]
    return values


def _influences(builder: Builder, node: Any, node_indices: dict[int, int]) -> tuple[Any, Any]:
    rigid = builder.bind(node_indices[node.typed_id], _matrix(node.geometry_to_node))
    found: list[list[tuple[float, int]]] = [[] for _ in range(node.mesh.num_vertices)]
    for skin in list(node.mesh.skin_deformers)[:1]:
        for cluster in (cluster for cluster in skin.clusters if cluster.bone_node is not None):
            bone = builder.bind(
                node_indices[cluster.bone_node.typed_id], _matrix(cluster.geometry_to_bone)
            )
            for vertex, weight in zip(cluster.vertices, cluster.weights, strict=True):
                if weight > 0 and vertex < len(found):
                    found[vertex].append((weight, bone))
    table = np.zeros((len(found), min(max(map(len, found), default=1) or 1, MAX_INFLUENCES), 2))
    for row, pairs in zip(table, found, strict=True):
        strongest = sorted(pairs or [(1.0, rigid)], reverse=True)[:MAX_INFLUENCES]
        row[: len(strongest)] = strongest
    return table[..., 1].astype(int), table[..., 0] / table[..., 0].cumsum(axis=1)[:, -1:]


def _piece(builder: Builder, node: Any, node_indices: dict[int, int]) -> Piece:
    mesh = node.mesh
    vertices, indices = list(mesh.vertices), list(mesh.vertex_indices)
    palette = [_material(builder, material) for material in node.materials] or [builder.material()]
    face_materials = list(mesh.face_material) or [0] * mesh.num_faces
    corners, materials = [], []
    for (first, count), material in zip(mesh.faces, face_materials, strict=True):
        for triangle in triangulate([vertices[index] for index in indices[first : first + count]]):
            corners += [first + at for at in triangle]
            materials.append(palette[min(material, len(palette) - 1)])
    attributes = (_at_corners(each, corners) for each in (mesh.vertex_normal, mesh.vertex_uv))
    normals, uvs = attributes
    skin = _influences(builder, node, node_indices)
    return Piece(vertices, [indices[at] for at in corners], materials, normals, uvs, None, *skin)


def _tracks(baked: Any, node_indices: dict[int, int]) -> Iterator[Track]:
    for node in baked.nodes:
        for channel in poses.CHANNELS:
            keys = list(getattr(node, f"{channel}_keys"))
            times, values = np.array([k.time for k in keys]), np.array([k.value for k in keys])
            yield Track(node_indices[node.typed_id], channel, times, values.T)


def _scene(data: bytes, **options: Any) -> Any:
    import ufbx

    return pin(
        ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            target_axes=ufbx.axes_right_handed_y_up,
            target_unit_meters=1.0,
            inherit_mode_handling=ufbx.InheritModeHandling.HELPER_NODES,
            index_error_handling=ufbx.IndexErrorHandling.ABORT_LOADING,
            use_blender_pbr_material=True,
            **options,
        )
    )


def _mesh(scene: Any, name: str, unit: str) -> Model:
    nodes = [node for node in scene.nodes if node.mesh is not None and node.mesh.num_vertices]
    nodes, builder = [node for node in nodes if node.name == name][:1] or nodes, Builder()
    scale = scene.settings.original_unit_meters if unit else 1.0
    pose = np.array([0, 0, 0, 0, 0, 0, 1, scale, scale, scale])
    indices = [builder.node(node.name, -1, pose) for node in nodes]
    piece = _piece(Builder(), nodes[0], defaultdict(int))
    joints = np.full(
        (nodes[0].mesh.num_vertices, 1),
        builder.bind(indices[0], _matrix(nodes[0].geometry_to_node)),
    )
    builder.add(
        Piece(
            piece.vertices,
            piece.corners,
            builder.material(),
            piece.normals,
            piece.uvs,
            None,
            joints,
            np.ones(joints.shape),
        )
    )
    return builder.finish()


def _whole(scene: Any) -> Model:
    import ufbx

    builder, node_indices = Builder(), dict[int, int]()
    for node in sorted(scene.nodes, key=lambda node: node.node_depth):
        parent = -1 if node.parent is None else node_indices[node.parent.typed_id]
        pose = np.concatenate(node.local_transform)
        node_indices[node.typed_id] = builder.node(node.name or "root", parent, pose)
    for node in scene.nodes:
        if node.mesh is not None and node.visible and node.mesh.num_vertices:
            builder.add(_piece(builder, node, node_indices))
    for stack in scene.anim_stacks:
        baked = pin(ufbx.bake_anim(scene.wrapper, stack.anim.wrapper, resample_rate=60.0))
        start, end = stack.time_begin, stack.time_end
        if end <= start:
            start, end = baked.key_time_min, baked.key_time_max
        if len(baked.nodes):
            builder.clip(stack.name, _tracks(baked, node_indices), start, end)
    return builder.finish()


def _camera_key(node: Any) -> tuple[Floats, list[float]]:
    """Return its matrix and its lens, as a Track has them."""
    import ufbx

    camera, axis = node.camera, int(node.camera.gate_fit == ufbx.GateFit.VERTICAL)
    if camera.projection_mode == ufbx.ProjectionMode.ORTHOGRAPHIC:
        scale = np.linalg.norm(_matrix(node.node_to_world)[:, 1])
        return _matrix(node.node_to_world), [camera.orthographic_size[axis] * scale, 0, 0]
    side = 2 * camera.field_of_view_tan[axis]
    inches = (camera.props.find_real(f"FilmOffset{each}", 0) for each in "XY")
    shift = (each * side / (camera.aperture_size_inch[axis] or 1) for each in inches)
    return _matrix(node.node_to_world), [side, *shift]


def _cameras(data: bytes) -> Iterator[dict[str, Any]]:
    """Yield each one's keys at every frame of the first take."""
    import ufbx

    scene = _scene(data, ignore_geometry=True, target_camera_axes=ufbx.axes_right_handed_y_up)
    nodes = [node for node in scene.nodes if node.camera is not None]
    fps, take = scene.settings.frames_per_second or 24.0, next(iter(scene.anim_stacks), None)
    begin, end = (take.time_begin, take.time_end) if take else (0.0, 0.0)
    if (count := round(max(end - begin, 0) * fps) + 1) > MOST_KEYS:
        raise ValueError(f"it passes the limit of {MOST_KEYS:,} frames")
    keys = []
    for time in np.arange(count if nodes else 0) / fps + begin:
        posed = pin(ufbx.evaluate_scene(scene.wrapper, scene.anim.wrapper, time))
        keys.append([_camera_key(pin(posed.nodes.wrapper[node.typed_id])) for node in nodes])
        posed.wrapper.free()
    for index, node in enumerate(nodes):
        yield {
            "name": node.name,
            "times": (np.arange(count) / fps).tolist(),
            "matrices": np.stack([each[index][0] for each in keys], axis=-1).tolist(),
            "lens": np.transpose([each[index][1] for each in keys]).tolist(),
            "is_orthographic": node.camera.projection_mode == ufbx.ProjectionMode.ORTHOGRAPHIC,
            "fits_width": node.camera.gate_fit != ufbx.GateFit.VERTICAL,
            "fps": fps if 0.01 <= fps <= 1000 else None,
        }


def _answer(data: bytes, task: str = "", *arguments: str) -> bytes:
    if task == "cameras":
        return json.dumps([*_cameras(data)]).encode()
    return packed.pack(_mesh(_scene(data), *arguments) if task else _whole(_scene(data)))


if __name__ == "__main__":
    gc.disable()
    try:
        output, code = _answer(sys.stdin.buffer.read(), *sys.argv[1:]), 0
    except Exception as error:
        output, code = f"it is truncated or no FBX file: {error}".encode(errors="replace"), REFUSED
    sys.stdout.buffer.write(output)
    sys.stdout.flush()
    os._exit(code)  # before any wrapper is released
