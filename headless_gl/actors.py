"""What is drawn as a model in one frame: a mesh of the scene, or an emitter's mesh particles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fxreel.core.exact import Floats, length, rotate_about, rotation_matrix
from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.models import poses
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.material import Layer
from fxreel.effects.schema.mesh import ParticleMesh, SceneMesh, Surface, Tint
from fxreel.effects.schema.values import evaluate
from fxreel.headless_gl.sprites import layer_placing
from fxreel.sim.scene import MeshSnapshot
from fxreel.sim.snapshot import EmitterSnapshot, Snapshot

Key = tuple[str, str]  # the section and the name


@dataclass(frozen=True)
class Actor:
    key: Key
    surface: Surface
    origins: Floats  # (3, instances), in the world
    axes: Floats  # (3, 3, instances): the model's x, y and z as columns
    tints: Floats  # (4, instances), sRGB
    layers: list[tuple[Floats, Floats]]  # each layer's tiling and offset
    vertices: Floats  # posed, in the model's space
    skin: Floats | None

    @cached_property
    def spheres(self) -> tuple[Floats, Floats]:
        """The centre and the radius of a ball round each instance."""
        middle = (self.vertices.min(axis=1) + self.vertices.max(axis=1))[:, None] / 2
        centers = poses.move(self.matrices, middle)
        if centers.shape[1] == 1:
            reach = length(self.world_vertices - centers).max(keepdims=True)
        else:
            reach = length(self.vertices - middle).max() * length(self.axes).max(axis=0)
        return centers, reach

    @cached_property
    def matrices(self) -> Floats:
        return np.concatenate([self.axes, self.origins[:, None]], axis=1)

    @cached_property
    def world_vertices(self) -> Floats:
        """Of the first instance."""
        return poses.move(self.matrices[..., :1], self.vertices)


def spheres_round(actors: Sequence[Actor]) -> tuple[Floats, Floats]:
    centers, radii = zip((np.zeros((3, 0)), np.zeros(0)), *(a.spheres for a in actors), strict=True)
    return np.hstack(centers), np.hstack(radii)


def rgba_at(tint: Tint, time: float) -> Floats:
    color = evaluate(tint.color, time).copy()
    color[3] *= evaluate(tint.alpha, time)[0]
    return np.clip(color, 0, 1)


def _scene_mesh(
    name: str, mesh: SceneMesh, posed: MeshSnapshot, time: float, effect: Effect
) -> Actor:
    placement, age = posed.placement, time - (mesh.start or 0)
    rotation = np.eye(3)[..., None] if placement.rotation is None else placement.rotation
    rng = Rng(effect.seed, name, derive(key_of("mesh"), 0))
    life = np.array([age / ((mesh.stop or effect.duration) - (mesh.start or 0) or 1)])

    def placing(index: int, layer: Layer) -> tuple[Floats, Floats]:
        tiling, offset, scroll = (
            evaluate(getattr(layer, key), time, rng, f"layers.{index}.{key}", lambda: life)
            for key in ("tiling", "offset", "scroll")
        )
        shift = rng.uniforms(f"layers.{index}", 2) * layer.random_offset
        return tiling, (offset + scroll * age + shift) % 1

    layers = [placing(index, layer) for index, layer in enumerate(mesh.layers)]
    axes, tint = rotation * placement.scale, rgba_at(mesh, time)
    return Actor(
        ("meshes", name), mesh, placement.origin, axes, tint, layers, posed.posed, posed.skin
    )


def _particles(name: str, mesh: ParticleMesh, particles: EmitterSnapshot) -> Actor:
    appearance = particles.appearance
    axes = rotation_matrix(appearance.at_birth(mesh.rotation, "mesh.rotation"))
    axes = axes * (appearance.at_birth(mesh.scale, "mesh.scale") * appearance.size)
    if mesh.tumble:
        turn = appearance.at_birth(mesh.tumble, "mesh.tumble")[0] * appearance.spun_for
        axes = rotate_about(appearance.rng.direction("mesh.tumble.axis")[:, None], turn, axes)
    axes = np.broadcast_to(axes, (3, 3, particles.alive))
    layers = [
        layer_placing(layer, f"mesh.layers.{n}", appearance) for n, layer in enumerate(mesh.layers)
    ]
    model = mesh.model
    skin = model.skin(model.node_matrices(model.rest)) if len(model.joints) else None
    key = "emitters", name
    return Actor(
        key, mesh, particles.position, axes, appearance.color, layers, model.rest_vertices, skin
    )


def surfaces_of(effect: Effect) -> dict[Key, Surface]:
    surfaces: dict[Key, Surface] = {("meshes", name): mesh for name, mesh in effect.meshes.items()}
    return surfaces | {("emitters", n): e.mesh for n, e in effect.emitters.items() if e.mesh}


def actors_of(effect: Effect, snapshot: Snapshot) -> Iterator[Actor]:
    for name, posed in snapshot.meshes.items():
        if effect.meshes[name].shows_at(snapshot.time):
            yield _scene_mesh(name, effect.meshes[name], posed, snapshot.time, effect)
    for name, particles in snapshot.emitters.items():
        if (mesh := effect.emitters[name].mesh) is not None and particles.alive:
            yield _particles(name, mesh, particles)
