"""The batches of meshes. Coverage and depth are sampled 2x2 in each pixel, which anti-aliases
edges in the same way on every driver."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from fxreel.headless_gl.draw_list.batch import Batch, Drawable, Queue, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.features import Feature, union
from fxreel.headless_gl.draw_list.mesh_instances import MeshInstances, has_solids, screen_box
from fxreel.headless_gl.draw_list.view import Box
from fxreel.headless_gl.draw_list.water import WaterMaterial, WaterSurface


@dataclass(frozen=True, eq=False, kw_only=True)
class Solids(Batch):
    """The opaque meshes and the water: all that writes `depth`."""

    pass_name = "opaque"

    meshes: list[MeshInstances]
    water: WaterSurface | None


@dataclass(frozen=True, eq=False, kw_only=True)
class BlendedMeshes(Batch):
    """Drawn in this order; with `blend: alpha`, each one's back faces before its front faces."""

    pass_name = "transparent"

    meshes: list[MeshInstances]
    box: Box


class Meshes(Drawable):
    def __init__(self, water: WaterMaterial | None) -> None:
        self._water = water

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        if has_solids(effect := setup.effect):
            yield cls(WaterMaterial(effect.water, effect.period) if effect.water else None)

    def batches(self, scene: SceneView) -> Iterator[Batch]:
        yield self._solids(scene)
        additive: dict[int, list[MeshInstances]] = {}
        for each in scene.meshes:
            if each.surface.blend == "alpha":
                depth = float(scene.view.points(each.bounding_spheres[0])[2].mean())
                yield from _blended([each], scene, Queue.SORTED, depth)
            elif each.surface.blend == "additive":
                additive.setdefault(each.surface.order, []).append(each)
        for meshes in additive.values():
            yield from _blended(meshes, scene, Queue.ADDITIVE_MESHES, None)

    def _solids(self, scene: SceneView) -> Solids:
        opaque = [each for each in scene.meshes if each.surface.blend == "opaque"]
        features = union(each.features for each in opaque)
        if self._water is None or scene.reflection is None:
            return Solids(features=features, meshes=opaque, water=None)
        return Solids(
            features=features | Feature.WATER,
            meshes=opaque,
            water=self._water.at(scene.snapshot.time, scene.view),
            offscreen=("reflection", scene.reflection),
        )


def _blended(
    meshes: list[MeshInstances], scene: SceneView, queue: Queue, depth: float | None
) -> Iterator[BlendedMeshes]:
    if all((box := screen_box(meshes, scene.view))[2:]):
        yield BlendedMeshes(
            features=union(each.features for each in meshes),
            order=meshes[0].surface.order,
            queue=queue,
            depth=depth,
            meshes=meshes,
            box=box,
        )
