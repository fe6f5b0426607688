"""Turns mesh instances into the kernels' tables of triangles, instances and materials."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.color import srgb_to_linear
from fxreel.headless_gl.draw_list.features import Feature, layer_features
from fxreel.headless_gl.draw_list.instances.materials import Mesh, Submesh
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.view import View

_JOB_TRIANGLES = 8192
_CLOSED_SHAPES = "cube", "sphere", "cylinder", "cone", "torus"
_FORWARD = Feature.ALPHA_TEST | Feature.WIREFRAME


@dataclass(frozen=True)
class Geometry:
    triangles: Any
    info: Any
    instances: Any
    submeshes: list[tuple[MeshInstances, Submesh]]  # by material

    @property
    def has_cutouts(self) -> bool:
        return any(Feature.OPAQUE in s.features and _is_forward(s) for _, s in self.submeshes)


def _is_forward(submesh: Submesh) -> bool:
    return bool(submesh.features & _FORWARD) or Feature.OPAQUE not in submesh.features


def _fixed_attributes(mesh: Mesh) -> Any:
    from fxreel.headless_gl.cpu.kernels.meshes.setup import BARYCENTRIC, COLOR, UV

    arrays = mesh.vertex_arrays
    fixed = np.zeros((len(arrays["uv"]), 16), np.float32)
    fixed[:, COLOR : COLOR + 4], fixed[:, UV : UV + 2] = arrays["color"], arrays["uv"]
    fixed[:, BARYCENTRIC] = arrays.get("barycentric", 0)
    return fixed


def _fill_instances(rows: Any, instances: MeshInstances, view: View) -> None:
    from fxreel.headless_gl.cpu.kernels.meshes.setup import COLOR, INSTANCE_FACTORS, INSTANCE_LAYERS

    arrays, color = instances.instance_arrays(view), INSTANCE_FACTORS + COLOR
    for index, name in enumerate(("origin", "x_axis", "y_axis", "z_axis")):
        rows[:, 3 * index : 3 * index + 3] = arrays[name]
    rows[:, INSTANCE_FACTORS:INSTANCE_LAYERS] = 1
    rows[:, color : color + 3] = srgb_to_linear(arrays["tint"][:, :3])
    if instances.surface.blend != "opaque":
        rows[:, color + 3] = arrays["tint"][:, 3]
    for index in range(max(len(instances.layers), 1)):
        first = INSTANCE_LAYERS + 4 * index
        rows[:, first : first + 4] = arrays.get(f"layer_{index}", (1, 1, 0, 0))


def _lobe_width(submesh: Submesh, linear: bool) -> float:
    """Return how finely shading follows the normal, in radians. With 0, every sample is shaded."""
    if not linear or submesh.features & _FORWARD:
        return 0.0
    return max(submesh.roughness**2, 0.01) if Feature.LIT in submesh.features else 1.0


def set_up(
    meshes: Sequence[MeshInstances],
    view: View,
    camera: Any,
    backend: CpuBackend,
    depth_only: bool = False,
) -> Geometry:
    from fxreel.headless_gl.cpu.kernels.meshes import setup as mesh_setup

    firsts = np.cumsum([0, *(each.count for each in meshes)]).tolist()
    table = np.zeros((firsts[-1], mesh_setup.INSTANCE_SIZE), np.float32)
    for each, first in zip(meshes, firsts, strict=False):
        _fill_instances(table[first : first + each.count], each, view)

    parts = [
        (each, submesh, first)
        for each, first in zip(meshes, firsts, strict=False)
        for submesh in each.mesh.submeshes
    ]
    parts.sort(key=lambda part: _is_forward(part[1]))
    jobs, output = [], 0
    for material, (each, submesh, first) in enumerate(parts):
        arrays, part = each.mesh.vertex_arrays | each.skinned_arrays, submesh.part
        fixed = np.zeros((0, 16), np.float32)
        if not depth_only:
            fixed = backend.cached(each.mesh, partial(_fixed_attributes, each.mesh))
        is_closed = each.surface.shape in _CLOSED_SHAPES and not (
            _is_forward(submesh) or view.is_mirrored
        )
        is_one_sided = Feature.ONE_SIDED in submesh.features
        shading = material, _lobe_width(submesh, camera.linear), is_closed, is_one_sided
        together = max(_JOB_TRIANGLES // max(part.count, 1), 1)
        for instance in range(0, each.count, together):
            count = min(together, each.count - instance)
            for triangle in range(0, part.count, _JOB_TRIANGLES):
                size = min(_JOB_TRIANGLES, part.count - triangle)
                job = mesh_setup.Job(
                    part.first + triangle, size, first + instance, count, output, *shading
                )
                jobs.append((job, arrays["position"], arrays["normal"], fixed))
                output += size * count

    triangles, info = backend.triangles(output), np.empty((output, 2), np.int32)
    kernel = compiled(mesh_setup.set_up_meshes)
    parallel_map(lambda job: kernel(camera, *job, table, triangles, info), jobs)
    return Geometry(triangles, info, table, [(each, submesh) for each, submesh, _ in parts])


def material_tables(
    geometry: Geometry, view: View, silhouette: bool, backend: CpuBackend
) -> tuple[Any, Any]:
    """Return the materials, and the mip levels of all their textures."""
    from fxreel.headless_gl.cpu.kernels.meshes.shading import material_row
    from fxreel.headless_gl.cpu.kernels.texels import level_table

    rows, levels, first = [], [level_table([]).rows], 1
    for instances, submesh in geometry.submeshes:
        features, values = submesh.features, instances.material_values(submesh, view)
        numbers = (*submesh.layer_textures, submesh.mask_texture, submesh.emissive_texture)
        values |= {
            "textures": [number + first * (number >= 0) for number in numbers],
            "layers": len(features & (layer_features(4) | Feature.TEXTURE)),
            "has_mask": Feature.MASK in features,
            "is_lit": Feature.LIT in features and not silhouette,
            "is_opaque": Feature.OPAQUE in features,
            "is_forward": _is_forward(submesh) or silhouette,
        }
        rows.append(material_row(**values))
        if images := submesh.textures.images:
            levels.append(backend.levels(submesh.textures, "curvature"))
            first += len(images)
    return np.array(rows or [[0.0]]), np.concatenate(levels)
