"""The batches of meshes. Coverage and depth are sampled 2x2 in each pixel, which anti-aliases
edges in the same way on every driver."""

from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from fxreel.core.exact import LN2, exp_neg, power
from fxreel.effects.values.forms import bounds
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, Queue, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.data_layers import DataLayer
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.instances.meshes import (
    MeshInstances,
    batch_features,
    screen_box,
    shading_seconds,
    triangle_seconds,
)
from fxreel.headless_gl.draw_list.lighting.lights import Lighting
from fxreel.headless_gl.draw_list.meshes.water import WaterMaterial, WaterSurface
from fxreel.headless_gl.draw_list.view import Box


class MeshBatch(Batch, frozen=True, eq=False, kw_only=True):
    meshes: list[MeshInstances]
    box: Box
    white: float = 0.0  # the light to which the samples of edges are clipped; 0 is none

    def in_layer(self, layer: DataLayer) -> Self:
        return self

    def software_seconds(self) -> float:
        return triangle_seconds(self.meshes) + shading_seconds(self.box, self.meshes)


class Solids(MeshBatch, frozen=True, eq=False, kw_only=True):
    """The opaque meshes and the water: all that writes `depth`."""

    pass_name = "opaque"

    water: WaterSurface | None
    keeps_depth: bool  # False if nothing will read it


class BlendedMeshes(MeshBatch, frozen=True, eq=False, kw_only=True):
    """Drawn in this order; with `blend: alpha`, each one's back faces before its front faces."""

    pass_name = "transparent"


def _white_of(setup: RenderSetup) -> float:
    """Return the light above which the picture gets hardly brighter. Bloom needs all of it, and
    hides the steps; passes and water's composite take all of it too."""
    post = setup.effect.post
    if post.bloom or setup.layers or setup.effect.water:
        return 0.0
    white = {"none": 1.0, "filmic": 2.0}.get(post.tonemap, post.white)
    white *= float(exp_neg(post.exposure * LN2)) / max(1 - post.vignette, 0.01)
    return max(white if setup.linear else float(power(white, 1 / 2.2)), 1.0)


def _may_pass_white(instances: MeshInstances, lighting: Lighting | None) -> bool:
    """If not, the CPU need not keep each sample."""
    surface, features = instances.surface, instances.features
    if surface.shader or surface.rim or surface.blend == "additive":
        return True
    light = 1.0
    if lighting is not None and Feature.LIT in features:
        light = float(lighting.table[: lighting.directional, 4:7].sum(axis=0).max()) / 2
    light += max(max(part.emissive) for part in instances.mesh.parts)
    return light * bounds(surface.intensity)[1] > 1 and Feature.HOLDOUT not in features


class Meshes(Drawable):
    def __init__(self, setup: RenderSetup) -> None:
        effect = setup.effect
        self._water = WaterMaterial(effect.water, effect.period) if effect.water else None
        self._white = _white_of(setup)
        self._keeps_depth = bool(effect.water or effect.emitters or effect.beams)

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        if setup.effect.has_solids:
            yield cls(setup)

    def batches(self, scene: SceneView) -> Iterator[Batch]:
        for batch in self._batches(scene):
            if self._white and any(_may_pass_white(each, scene.lighting) for each in batch.meshes):
                batch = replace(
                    batch, features=batch.features | Feature.BRIGHT_EDGES, white=self._white
                )
            yield batch

    def _batches(self, scene: SceneView) -> Iterator[MeshBatch]:
        yield self._solids(scene)
        additive: dict[int, list[MeshInstances]] = {}
        for each in scene.meshes:
            if each.surface.blend == "alpha":
                depth = float(scene.view.points(each.bounding_spheres[0])[2].mean())
                yield from _blended([each], scene, Queue.SORTED, depth)
            elif each.surface.blend == "additive" and Feature.NO_DEPTH_TEST in each.features:
                yield from _blended([each], scene, Queue.ADDITIVE_MESHES, None)
            elif each.surface.blend == "additive":
                additive.setdefault(each.surface.order, []).append(each)
        for meshes in additive.values():
            yield from _blended(meshes, scene, Queue.ADDITIVE_MESHES, None)

    def _solids(self, scene: SceneView) -> Solids:
        opaque = [each for each in scene.meshes if each.surface.blend == "opaque"]
        solids = Solids(
            features=batch_features(opaque),
            meshes=opaque,
            water=None,
            box=(0, 0, *scene.view.size),
            keeps_depth=self._keeps_depth
            or not scene.has_only_meshes
            or len(opaque) < len(scene.meshes),
        )
        if self._water is None or scene.reflection is None:
            return solids
        water = self._water.at(scene.snapshot.time, scene.view)
        features = solids.features | water.features
        return replace(
            solids, features=features, water=water, offscreen=("reflection", scene.reflection)
        )


def _blended(
    meshes: list[MeshInstances], scene: SceneView, queue: Queue, depth: float | None
) -> Iterator[BlendedMeshes]:
    if all((box := screen_box(meshes, scene.view))[2:]):
        yield BlendedMeshes(
            features=batch_features(meshes),
            order=meshes[0].surface.order,
            queue=queue,
            depth=depth,
            meshes=meshes,
            box=box,
        )
