"""The instances of a mesh at one instant: one for a scene's mesh, or one for each particle."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from fxreel.core.exact import (
    Floats,
    column,
    length,
    normalize,
)
from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.assets.models import poses
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.mesh import ParticleMesh, SceneMesh, Surface
from fxreel.effects.values.forms import bounds, evaluate, varies
from fxreel.headless_gl.draw_list.attributes import Packed, pack
from fxreel.headless_gl.draw_list.color import srgb_to_linear, tint_at
from fxreel.headless_gl.draw_list.features import Feature, union
from fxreel.headless_gl.draw_list.instances.materials import Mesh, MeshKey, Submesh, meshes_of
from fxreel.headless_gl.draw_list.instances.orientation import particle_axes
from fxreel.headless_gl.draw_list.shading import Shading, instance_custom
from fxreel.headless_gl.draw_list.sorting import back_to_front
from fxreel.headless_gl.draw_list.textures.layers import (
    UvTransform,
    mesh_uv_transform,
    particle_uv_transform,
)
from fxreel.headless_gl.draw_list.view import Box, View
from fxreel.sim.snapshot import Snapshot


class MeshInstances(Struct, frozen=True, eq=False, dict=True):
    key: MeshKey
    mesh: Mesh
    time: float
    origins: Floats  # (3, instances), in the world
    axes: Floats  # (3, 3, instances): the model's x, y and z as columns
    tints: Floats  # (4, instances), sRGB
    layers: list[UvTransform]
    vertices: Floats  # posed, in the model's space
    skin: Floats | None  # each vertex's matrix
    later_pixels: Floats | None = None  # (3, 4, instances), to the next frame's homogeneous pixels
    later_vertices: Floats | None = None  # if the pose changes
    shading: Shading | None = None
    custom: Floats | None = None  # (4, instances): a shader's INSTANCE_CUSTOM.xyz and INSTANCE_ID
    displaced_spheres: tuple[Floats, Floats] | None = None  # once they have been measured

    @property
    def surface(self) -> Surface:
        return self.mesh.surface

    @property
    def count(self) -> int:
        return int(self.origins.shape[1])

    @property
    def is_displaced(self) -> bool:
        return self.shading is not None and Feature.DISPLACED in self.features

    @cached_property
    def features(self) -> Feature:
        return union(submesh.features for submesh in self.mesh.submeshes)

    @cached_property
    def bounding_spheres(self) -> tuple[Floats, Floats]:
        """The centre and the radius for each instance."""
        if self.displaced_spheres is not None:
            return self.displaced_spheres
        middle = (self.vertices.min(axis=1) + self.vertices.max(axis=1))[:, None] / 2
        centers = poses.transform_points(self.matrices, middle)
        if centers.shape[1] == 1:
            return centers, length(self.world_vertices - centers).max(keepdims=True)
        return centers, length(self.vertices - middle).max() * length(self.axes).max(axis=0)

    @cached_property
    def matrices(self) -> Floats:
        return np.concatenate([self.axes, self.origins[:, None]], axis=1)

    @cached_property
    def world_vertices(self) -> Floats:
        """Of the first instance."""
        return poses.transform_points(self.matrices[..., :1], self.vertices)

    @cached_property
    def height_range(self) -> tuple[float, float]:
        """Of the first instance."""
        return float(self.world_vertices[1].min()), float(self.world_vertices[1].max())

    @cached_property
    def skinned_arrays(self) -> dict[str, Packed]:
        """What replaces the mesh's own `vertex_arrays` in this pose."""
        if self.skin is None:
            return {}
        model = self.surface.model
        normals = model.corner_looks[:3].astype(np.float64)
        normals = normalize(poses.transform_normals(self.skin[..., model.corners], normals))
        arrays = {"position": pack(*self.vertices[:, model.corners]), "normal": pack(*normals)}
        if (given := self.mesh.vertex_arrays.get("tangent")) is not None:
            turned = (self.skin[:, :3, model.corners] * given.T[:3]).sum(axis=1)
            arrays["tangent"] = pack(*normalize(turned), given[:, 3])
        if self.later_vertices is not None:
            arrays["later_position"] = pack(*self.later_vertices[:, model.corners])
        return arrays

    def instance_arrays(self, view: View) -> dict[str, Packed]:
        """Return one row for each instance, or one for all; back to front if they are blended."""
        origins, axes = view.points(self.origins), view.directions(self.axes)
        arrays = {"origin": pack(*origins), "tint": pack(*self.tints)}
        arrays |= {f"{name}_axis": pack(*axes[:, index]) for index, name in enumerate("xyz")}
        arrays |= {
            f"layer_{n}": pack(*scale, *shift) for n, (scale, shift) in enumerate(self.layers)
        }
        if self.custom is not None:
            rows = enumerate((self.custom, *self.matrices))
            arrays |= {f"layer_{n}": pack(*row) for n, row in rows}
        if self.later_pixels is not None:
            arrays |= {
                f"later_{n}": pack(*row) for n, row in zip("xyw", self.later_pixels, strict=True)
            }
        if self.surface.blend == "alpha":
            order = back_to_front(origins[2])
            arrays = {name: a[order] if len(a) > 1 else a for name, a in arrays.items()}
        return arrays

    def material_values(self, submesh: Submesh, view: View) -> dict[str, Any]:
        """Return mesh.frag's uniforms. Those of a feature that is off are 0."""
        surface, features = self.surface, submesh.features
        return self._keyed_values | {
            "base_color": submesh.part.color,
            "emissive": submesh.part.emissive,
            "metallic": submesh.metallic,
            "roughness": submesh.roughness,
            "alpha_cutoff": submesh.alpha_cutoff * (Feature.ALPHA_TEST in features),
            "layer_textures": submesh.layer_textures,
            "mask_texture": submesh.mask_texture,
            "emissive_texture": submesh.emissive_texture,
            "normal_texture": submesh.normal_texture,
            "normal_scale": submesh.part.normal_scale,
            "wrap": submesh.wrap,
            "layer_gain": submesh.gain,
            "rim_power": surface.rim.power if surface.rim else 0.0,
            "rim_fade": surface.rim.fade if surface.rim else 0.0,
            "wire_half_width": surface.wire_width and max(surface.wire_width * view.zoom / 2, 0.5),
            "coverage": float(surface.blend != "additive"),
        }

    @cached_property
    def _keyed_values(self) -> dict[str, Any]:
        surface, time, rim_light = self.surface, self.time, np.zeros(3)
        if (rim := surface.rim) is not None:
            color = np.clip(evaluate(rim.color, time)[:, 0], 0, 1)
            rim_light = srgb_to_linear(color[:3]) * color[3] * evaluate(rim.intensity, time).item()
        tiling, offset = (evaluate(value, time)[:, 0] for value in (surface.tiling, surface.offset))
        return {
            "uv_transform": (*tiling, *offset),
            "intensity": evaluate(surface.intensity, time).item(),
            "rim_light": tuple(rim_light),
        }


def _triangle_count(meshes: Sequence[MeshInstances]) -> int:
    return sum(each.count * len(each.surface.model.corners) // 3 for each in meshes)


def batch_features(meshes: Sequence[MeshInstances]) -> Feature:
    return union(each.features for each in meshes)


def triangle_seconds(meshes: Sequence[MeshInstances]) -> float:
    """Estimate what llvmpipe takes to set them up."""
    return _triangle_count(meshes) * 2e-7


def shading_seconds(box: Box, meshes: Sequence[MeshInstances]) -> float:
    """Estimate what llvmpipe takes to shade meshes that fill a box."""
    shaders = max((each.shading.pixel_seconds for each in meshes if each.shading), default=0.0)
    return box[2] * box[3] * (1e-7 + 4 * shaders)


def bounding_spheres(meshes: Sequence[MeshInstances]) -> tuple[Floats, Floats]:
    none = np.zeros((3, 0)), np.zeros(0)
    centers, radii = zip(none, *(each.bounding_spheres for each in meshes), strict=True)
    return np.hstack(centers), np.hstack(radii)


def screen_box(meshes: Sequence[MeshInstances], view: View, margin: int = 1) -> Box:
    if any(each.is_displaced for each in meshes):
        return 0, 0, *view.size
    centers, radii = bounding_spheres(meshes)
    low, high = view.sphere_bounds(view.points(centers), radii)
    return view.box(low.min(axis=1) - margin, high.max(axis=1) + margin + 1)


def _scene_mesh(name: str, mesh: Mesh, snapshot: Snapshot, effect: Effect) -> MeshInstances:
    surface, posed, time = mesh.surface, snapshot.meshes[name], snapshot.time
    assert isinstance(surface, SceneMesh)
    transform, start = posed.placement, surface.start or 0
    rotation = np.eye(3)[..., None] if transform.rotation is None else transform.rotation
    rng = Rng(effect.seed, name, derive(key_of("mesh"), 0))
    age = time - start
    life = age / ((surface.stop or effect.end_time) - start or 1)
    return MeshInstances(
        ("meshes", name),
        mesh,
        time,
        transform.origin,
        rotation * transform.scale,
        tint_at(surface, time),
        [
            mesh_uv_transform(layer, f"layers.{index}", rng, time, age, life)
            for index, layer in enumerate(surface.layers)
        ],
        posed.posed,
        posed.skin,
        shading=mesh.shader.at(time) if mesh.shader else None,
        custom=column((0, min(max(life, 0), 1), 0, 0)) if mesh.shader else None,
    )


def _mesh_particles(name: str, mesh: Mesh, snapshot: Snapshot, effect: Effect) -> MeshInstances:
    surface, particles = mesh.surface, snapshot.emitters[name]
    assert isinstance(surface, ParticleMesh)
    appearance, model = particles.appearance, surface.model
    axes = particle_axes(surface, particles, lambda: View.of(effect, snapshot.time))
    phase = appearance.now(surface.phase, "mesh.phase")[0]
    return MeshInstances(
        ("emitters", name),
        mesh,
        snapshot.time,
        particles.position,
        np.broadcast_to(axes, (3, 3, particles.alive)),
        appearance.color,
        [
            particle_uv_transform(layer, f"mesh.layers.{index}", appearance)
            for index, layer in enumerate(surface.layers)
        ],
        model.rest_vertices,
        model.skin(model.rest_nodes) if len(model.joints) else None,
        shading=mesh.shader.at(snapshot.time) if mesh.shader else None,
        custom=instance_custom(appearance, phase) if mesh.shader else None,
    )


def _is_still(mesh: SceneMesh) -> bool:
    scrolls = any(any(bounds(layer.scroll)) for layer in mesh.layers)
    return not (mesh.orbit or mesh.animation or scrolls or varies(mesh))


class MeshInstancer:
    """A mesh that never changes gives the same object in every frame, with all that it caches."""

    def __init__(self, effect: Effect) -> None:
        self._effect, self._meshes = effect, meshes_of(effect)
        self._still: dict[Mesh, MeshInstances | None] = {
            mesh: None
            for name, surface in effect.meshes.items()
            if _is_still(surface) and effect.is_fixed(name)
            for mesh in self._meshes["meshes", name]
            if mesh.shader is None or mesh.shader.is_still
        }

    def is_still(self, instances: MeshInstances) -> bool:
        return self._still.get(instances.mesh) is instances

    def at(self, snapshot: Snapshot) -> Iterator[MeshInstances]:
        effect, meshes = self._effect, self._meshes
        for name in snapshot.meshes:
            is_visible = effect.meshes[name].is_visible_at(snapshot.time)
            for mesh in meshes["meshes", name] if is_visible else ():
                instances = self._still.get(mesh) or _scene_mesh(name, mesh, snapshot, effect)
                if mesh in self._still:
                    self._still[mesh] = instances
                yield instances
        for name, particles in snapshot.emitters.items():
            for mesh in meshes.get(("emitters", name), ()) if particles.alive else ():
                yield _mesh_particles(name, mesh, snapshot, effect)
