"""Groups the emitters into runs of sprites, each of which is one draw."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial, reduce
from typing import Self

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import Indices, power
from fxreel.effects.schema.looks.material import Material
from fxreel.headless_gl.draw_list.attributes import Columns
from fxreel.headless_gl.draw_list.batch import (
    Batch,
    Drawable,
    DrawList,
    Queue,
    RenderSetup,
    SceneView,
)
from fxreel.headless_gl.draw_list.data_layers import DataLayer
from fxreel.headless_gl.draw_list.features import Feature, union
from fxreel.headless_gl.draw_list.lighting.self_shadow import main_direction, transmittance
from fxreel.headless_gl.draw_list.shading import ShaderMaterial
from fxreel.headless_gl.draw_list.sorting import back_to_front
from fxreel.headless_gl.draw_list.sprites import half_resolution
from fxreel.headless_gl.draw_list.sprites.batches import Sprites, concatenated, taken
from fxreel.headless_gl.draw_list.sprites.columns import (
    constant_columns,
    sprite_columns,
    textures_of,
)
from fxreel.headless_gl.draw_list.sprites.data import layer_columns, sprite_motion
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.draw_list.view import Box, View, box_union
from fxreel.sim.cohorts.snapshots import CohortSnapshot, MemberSnapshot, Sharing
from fxreel.sim.snapshot import EmitterSnapshot

_CROWD = 8  # additive emitters with the same textures, from which they share a draw...
_WORTH_A_DRAW = 2000  # ...but for those with more particles


def _sprite_materials(setup: RenderSetup) -> dict[str, Material]:
    return {n: e.material for n, e in sorted(setup.effect.emitters.items()) if e.has_sprites}


class SpriteRun(Drawable):
    def __init__(self, materials: dict[str, Material], setup: RenderSetup, queue: Queue) -> None:
        self._materials, self._queue, self._layers = materials, queue, setup.layers
        self._output, linear = setup.effect.output, setup.linear
        every = list(materials.values())
        self._order = every[0].order
        self._shader = None
        if every[0].shader is not None:  # such an emitter has a run to itself
            self._shader = ShaderMaterial(every[0], setup.effect, every[0].textures[0])
            self._textures = self._shader.textures
        else:
            self._textures = TextureSet([use for e in every for use in textures_of(e)], linear)
        self._constants = {
            name: constant_columns(each, self._textures, self._output)
            for name, each in materials.items()
        }
        multiplies = any(material.blend == "multiply" for material in every)
        self._features = (self._shader or self._textures).features | (
            Feature.DISTORTION if queue is Queue.DISTORTION else Feature.MULTIPLY.when(multiplies)
        )
        self._smooth_width = max(half_resolution.smooth_width(each, linear) for each in every)

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        by_order: dict[tuple[int, str], dict[str, Material]] = {}
        alike: dict[Hashable, dict[str, Material]] = {}
        for name, material in _sprite_materials(setup).items():
            if material.distortion:
                continue
            if material.blend == "additive" and not (material.sort or setup.effect.fluids):
                is_own = material.shader or material.depth_write
                key = name if is_own else (material.order, material.lit, *textures_of(material))
                alike.setdefault(key, {})[name] = material
            else:
                by_order.setdefault((material.order, name if material.shader else ""), {})[name] = (
                    material
                )
        crowds = [each for each in alike.values() if len(each) >= _CROWD]
        alone = [{n: m} for each in alike.values() if len(each) < _CROWD for n, m in each.items()]
        for materials in sorted(crowds + alone, key=min):
            yield cls(materials, setup, Queue.ADDITIVE)
        yield from (cls(materials, setup, Queue.SORTED) for materials in by_order.values())

    def _layer_columns(
        self, shown: dict[str, Material], parts: Sequence[Columns], view: View, scene: SceneView
    ) -> dict[DataLayer, Columns]:
        later, emitters = scene.next_frame, scene.snapshot.emitters
        motions = [
            None
            if later is None
            else sprite_motion(material, name, emitters[name], view, later, self._output)
            for name, material in shown.items()
        ]
        return {
            layer: concatenated(
                [*map(partial(layer_columns, layer), shown.values(), parts, motions)]
            )
            for layer in self._layers
        }

    def batches(self, scene: SceneView) -> Iterator[Batch]:
        groups: dict[str, dict[str, Material]] = {}
        for name, material in self._materials.items():
            if count := scene.snapshot.emitters[name].alive:
                is_own = self._queue is Queue.ADDITIVE and count > _WORTH_A_DRAW
                groups.setdefault(name if is_own else "", {})[name] = material
        for shown in groups.values():
            yield from self._batches_of(shown, scene)

    def _sources(
        self, shown: dict[str, Material], emitters: dict[str, EmitterSnapshot]
    ) -> tuple[dict[str, EmitterSnapshot], Indices | None]:
        """Return the particles to draw, a whole cohort under the name of one member, and the order
        that puts their rows emitter after emitter again."""
        groups: dict[CohortSnapshot | str, list[str]] = {}
        for name, material in shown.items():
            each = emitters[name]
            cohort = each.cohort if isinstance(each, MemberSnapshot) else None
            is_alike = cohort and cohort.sharing is Sharing.MATERIAL
            is_alone = self._layers or material.self_shadow or not is_alike
            groups.setdefault(name if is_alone else cohort or name, []).append(name)
        sources, counts = {}, {name: emitters[name].alive for name in shown}
        for group, names in groups.items():
            if not isinstance(group, str) and sum(map(counts.__getitem__, names)) == group.ends[-1]:
                sources[names[0]] = group.whole
            else:
                sources |= {name: emitters[name] for name in names}
        joined = [name for names in groups.values() for name in names]
        if joined == [*shown]:
            return sources, None
        ranks = {name: rank for rank, name in enumerate(shown)}
        owners = np.repeat([ranks[name] for name in joined], [counts[name] for name in joined])
        return sources, np.argsort(owners, kind="stable")

    def _batches_of(self, shown: dict[str, Material], scene: SceneView) -> Iterator[Batch]:
        view, emitters = scene.view.through((0.0, 0.0)), scene.snapshot.emitters
        motion = None if view.is_mirrored else scene.exposure.motion(scene.snapshot.time)
        sources, order = self._sources(shown, emitters)
        parts, features = zip(
            *(
                sprite_columns(shown[n], each, view, motion, self._constants[n], self._output)
                for n, each in sources.items()
            ),
            strict=True,
        )
        for part, material in zip(parts, map(shown.__getitem__, sources), strict=True):
            if material.self_shadow and scene.lighting is not None:
                light = main_direction(scene.lighting, np.array([part[axis] for axis in "xyz"]))
                shade = transmittance(part, light, material.self_shadow)
                part["intensity"] = part["intensity"] * (
                    shade if Feature.LINEAR in scene.features else power(shade, 1 / 2.2)
                )
        values, writes = concatenated(parts), [material.depth_write for material in shown.values()]
        values = values if order is None else taken(values, order)
        sprites = Sprites(
            features=self._features | union(features) | Feature.DEPTH_WRITE.when(all(writes)),
            order=self._order,
            queue=self._queue,
            # Were it split, its later parts would see its earlier ones.
            depth=float(values["z"].mean()) if Feature.SCREEN_TEXTURE in self._features else None,
            shading=self._shader.at(scene.snapshot.time) if self._shader else None,
            columns=values,
            textures=self._textures,
            view=view,
            indices=back_to_front(values["z"]) if self._queue is Queue.SORTED else None,
            layers=self._layer_columns(shown, parts, view, scene),
        )
        if not self._layers and half_resolution.suits(sprites, self._smooth_width, scene.features):
            yield half_resolution.upsampled(sprites, scene.features)
            return
        yield sprites
        if any(writes) and not all(writes):  # being sorted, their depth matters only afterwards
            rows = np.flatnonzero(np.repeat(writes, [emitters[name].alive for name in shown]))
            yield replace(
                sprites,
                features=sprites.features | Feature.DEPTH_WRITE | Feature.DEPTH_ONLY,
                queue=Queue.SORTED_DEPTH,
                indices=rows.astype(np.uint32),
            )


class Distort(Batch, frozen=True, eq=False, kw_only=True):
    """Displaces what has been drawn so far by the pixels in `offsets`."""

    pass_name = "transparent"

    box: Box  # beyond which there are none

    def on_plate(self) -> Self:
        return self


class Distortion(Drawable):
    """The distorting emitters of one `order`: heat haze and shock waves."""

    is_reflected = False

    def __init__(self, order: int, runs: list[SpriteRun]) -> None:
        self._order, self._runs = order, runs

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        by_order: dict[int, list[SpriteRun]] = {}
        for name, material in _sprite_materials(setup).items():
            if material.distortion:
                run = SpriteRun({name: material}, setup, Queue.DISTORTION)
                by_order.setdefault(material.order, []).append(run)
        yield from (cls(order, runs) for order, runs in by_order.items())

    def batches(self, scene: SceneView) -> Iterator[Batch]:
        sprites = [batch for run in self._runs for batch in run.batches(scene)]
        if not sprites:
            return
        features = scene.features & ~Feature.DEPTH_BUFFER
        offsets = DrawList(scene.view, features, sprites, scene.lighting)
        box = reduce(box_union, (each.box for each in sprites if isinstance(each, Sprites)))
        if all(box[2:]):
            offscreen = "offsets", offsets
            yield Distort(order=self._order, queue=Queue.DISTORTION, offscreen=offscreen, box=box)
