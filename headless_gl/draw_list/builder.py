"""Turns snapshots into draw lists."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

import numpy as np
from msgspec.structs import replace

from fxreel.core.discovery import import_modules
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.mesh import SceneMesh
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.batch import (
    Batch,
    Drawable,
    DrawList,
    Queue,
    RenderSetup,
    SceneView,
)
from fxreel.headless_gl.draw_list.data_layers import NextFrame
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstancer, MeshInstances
from fxreel.headless_gl.draw_list.instances.motion import with_motion
from fxreel.headless_gl.draw_list.lighting.fire import fire_lights
from fxreel.headless_gl.draw_list.lighting.lights import DARK, lighting_of
from fxreel.headless_gl.draw_list.lighting.shadows import fitted_shadow_map
from fxreel.headless_gl.draw_list.lighting.smoke_shadows import smoke_casters
from fxreel.headless_gl.draw_list.meshes.batches import Meshes
from fxreel.headless_gl.draw_list.meshes.shadow_casters import ShadowCasters
from fxreel.headless_gl.draw_list.meshes.static_layer import has_static_layer, with_static_layer
from fxreel.headless_gl.draw_list.post.footage import draws_on_plate, with_plate
from fxreel.headless_gl.draw_list.shutter import Exposure
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import Snapshot

_MOST_CUTS = 32

Measure = Callable[[MeshInstances, View], MeshInstances]


def _cuts(runs: list[Batch]) -> list[float]:
    """Return the depths at which one run's sprites give way to another's, or some of them."""
    if len(runs) < 2:
        return []
    depths = np.concatenate(each := [run.part_depths() for run in runs])
    order = np.argsort(-depths, kind="stable")
    owners = np.repeat(range(len(runs)), [*map(len, each)])[order]
    cuts = np.unique(depths[order][:-1][np.diff(owners) != 0])
    return [*cuts[:: -(-len(cuts) // _MOST_CUTS) or 1].tolist()]


def _back_to_front(batches: list[Batch]) -> Iterator[Batch]:
    """Split runs of sorted sprites round each other, and the batches that lie among them."""
    runs = [batch for batch in batches if batch.depth is None]
    placed = [(batch.depth, [batch]) for batch in batches if batch.depth is not None]
    placed += [(depth, []) for depth in _cuts(runs)]
    for depth, between in sorted(placed, key=lambda entry: -entry[0]):
        halves = [run.split(depth) for run in runs]
        runs = [front for _, front in halves]
        yield from (*(behind for behind, _ in halves if len(behind.part_depths())), *between)
    yield from runs


def _in_order(batches: Iterable[Batch]) -> Iterator[Batch]:
    def rank(batch: Batch) -> tuple[int, Queue]:
        return batch.order, batch.queue

    for (_, queue), group in groupby(sorted(batches, key=rank), rank):
        members = list(group)
        yield from _back_to_front(members) if queue is Queue.SORTED else members


def _with_holdouts(effect: Effect) -> dict[str, SceneMesh]:
    """Return the meshes that `only` names. All holdouts stay, and catch no shadow unless named."""
    return {
        name: mesh if name in effect.output.only else mesh.model_copy(update={"blend": "holdout"})
        for name, mesh in effect.meshes.items()
        if name in effect.output.only or mesh.is_holdout
    }


def shown_parts(effect: Effect, has_layers: bool) -> Effect:
    """Return the effect without what is not drawn. Passes have neither water nor 2D sprites."""
    changes: dict[str, object] = {"water": None, "sprites": {}} if has_layers else {}
    if only := effect.output.only:
        sections = "emitters", "meshes", "beams", "fluids", "sprites"
        kept = {
            key: {n: each for n, each in getattr(effect, key).items() if n in only}
            for key in sections
        }
        kept["meshes"] = _with_holdouts(effect)
        changes = kept | {"water": effect.water if "water" in only else None} | changes
    return effect.model_copy(update=changes) if changes else effect


class DrawListBuilder:
    def __init__(self, setup: RenderSetup, measure: Measure) -> None:
        """`measure` finds the bounds of a mesh that a shader displaces."""
        self._measure = measure
        import_modules(__name__.rpartition(".")[0], with_subpackages=True)
        self._whole, self._has_layers = setup.effect, bool(setup.layers)
        effect = self._effect = shown_parts(setup.effect, self._has_layers)
        self._drawables = [
            each
            # By name, since batches that tie are drawn in this order, and imports have none.
            for kind in sorted(Drawable.__subclasses__(), key=lambda kind: kind.__name__)
            if kind.is_content or not self._has_layers
            for each in kind.of(replace(setup, effect=effect) if kind.is_content else setup)
        ]
        self._has_only_meshes = not effect.post.shader and all(
            isinstance(d, Meshes) for d in self._drawables if d.is_content
        )
        self._still_camera = None if effect.camera.moves else View.of(effect, 0)
        meshes = setup.effect.meshes | effect.meshes
        self._instancer = MeshInstancer(setup.effect.model_copy(update={"meshes": meshes}))
        self._has_static_layer = effect is setup.effect and has_static_layer(setup)
        self._has_footage = setup.footage is not None
        self._draws_on_plate = self._has_footage and draws_on_plate(setup)
        materials = [emitter.material for emitter in effect.emitters.values()]
        self._is_lit = effect.has_solids or any(
            material.lit or material.self_shadow or material.six_way for material in materials
        )
        trails = (emitter.trail for emitter in effect.emitters.values() if emitter.trail)
        self._is_lit |= any(
            e.is_lit_by_shader for e in (*materials, *trails, *effect.beams.values())
        )
        self._features = (
            Feature.LINEAR.when(setup.linear)
            | Feature.OCCLUDED.when(effect.has_solids)
            | Feature.DEPTH_BUFFER.when(any(material.depth_write for material in materials))
        )

    def close(self) -> None:
        for drawable in self._drawables:
            drawable.close()

    def build(self, snapshot: Snapshot | None, exposure: Exposure) -> DrawList:
        """Without a snapshot, the list has only the background and post-processing."""
        draw_list = self._build(snapshot, exposure)
        return with_plate(draw_list, self._draws_on_plate) if self._has_footage else draw_list

    def build_for_layers(
        self, snapshot: Snapshot, exposure: Exposure, later: NextFrame | None
    ) -> DrawList:
        """Return the list that each layer's is made from."""
        view = View.of(self._effect, snapshot.time).through(exposure.lens_point)
        meshes = self._drawn(self._instancer.at(snapshot))
        if later is not None:
            meshes = with_motion(meshes, self._instancer.at(later.snapshot), snapshot, later, view)
        scene = SceneView(
            snapshot, view, view, self._features, exposure, meshes, DARK, next_frame=later
        )
        return self._list(scene, self._drawables)

    def _drawn(self, meshes: Iterable[MeshInstances]) -> list[MeshInstances]:
        return [each for each in meshes if each.key[1] in getattr(self._effect, each.key[0])]

    def _build(self, snapshot: Snapshot | None, exposure: Exposure) -> DrawList:
        effect, time = self._effect, exposure.time if snapshot is None else snapshot.time
        camera = (self._still_camera or View.of(effect, time)).through(exposure.lens_point)
        if snapshot is None:
            empty = SceneView(
                Snapshot(time, {}, {}, []), camera, camera, self._features, exposure, []
            )
            return self._list(empty, (each for each in self._drawables if not each.is_content))

        meshes = list(self._instancer.at(snapshot))
        level = evaluate(effect.water.height, time).item() if effect.water else np.inf
        shadow_map = fitted_shadow_map(
            meshes, snapshot, min(level, camera.eye[1, 0]), lambda each: self._measure(each, camera)
        )
        meshes, smoke = self._drawn(meshes), smoke_casters(self._whole, snapshot)

        burning = snapshot.fluids.items() if self._is_lit else ()
        fires = [
            fire_lights(state, self._whole.fluids[name].material, time) for name, state in burning
        ]

        def seen_from(view: View, features: Feature) -> SceneView:
            lighting = (
                lighting_of(snapshot, view, camera, shadow_map, smoke, fires)
                if self._is_lit
                else None
            )
            return SceneView(
                snapshot,
                view,
                camera,
                features,
                exposure,
                meshes,
                lighting,
                shadow_map=shadow_map,
                smoke=smoke,
            )

        scene = replace(seen_from(camera, self._features), has_only_meshes=self._has_only_meshes)
        if effect.water:
            mirrored = seen_from(camera.mirrored(level).halved(), self._features | Feature.CLIPPED)
            reflected = (each for each in self._drawables if each.is_reflected)
            scene = replace(scene, reflection=self._list(mirrored, reflected))
        casters = [ShadowCasters.of(shadow_map)] if shadow_map else []
        draw_list = self._list(scene, self._drawables, *casters)
        opaque = (each for each in meshes if each.surface.blend == "opaque")
        is_still = self._has_static_layer and all(map(self._instancer.is_still, opaque))
        return with_static_layer(draw_list) if is_still else draw_list

    @staticmethod
    def _list(scene: SceneView, drawables: Iterable[Drawable], *more: Batch) -> DrawList:
        batches = [*more, *(batch for each in drawables for batch in each.batches(scene))]
        return DrawList(scene.view, scene.features, list(_in_order(batches)), scene.lighting)
