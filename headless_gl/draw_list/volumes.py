"""Fluids, as slabs of a volume that sorted sprites can lie between."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from fxreel.core.exact import Floats
from fxreel.effects.schema.fluid import VolumeMaterial
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, Queue, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.color import srgb_to_linear
from fxreel.headless_gl.draw_list.data_layers import SIX_WAY_LAYERS, DataLayer, NextFrame
from fxreel.headless_gl.draw_list.lighting.fire import HeatEmission, heat_emission_of
from fxreel.headless_gl.draw_list.lighting.lights import DARK, Lighting, lighting_of, suns
from fxreel.headless_gl.draw_list.lighting.smoke import corners_of, density_of, opacity_of, to_cells
from fxreel.headless_gl.draw_list.view import Box

if TYPE_CHECKING:
    from fxreel.sim.grids.grid import Grid

SLABS = 6


class Medium(Struct, frozen=True, eq=False):
    """One fluid at one instant, as one view sees it."""

    grid: "Grid"
    material: VolumeMaterial
    density: float
    opacity: float
    albedo: Floats  # linear
    emission: HeatEmission
    detail_weights: tuple[float, float]
    lighting: Lighting  # without the fire's own
    to_cells: Floats  # 3x4, from view space to positions in the grid's array
    next_frame: NextFrame | None
    later_grid: "Grid | None"
    shared: dict[str, Any] = field(default_factory=dict)  # what a back end made for all layers

    def in_layer(self, layer: DataLayer) -> "Medium":
        """Emission is the fire in the dark. Six-way light is a red, a green and a blue sun."""
        lighting, emission = DARK, self.emission
        if layer in SIX_WAY_LAYERS:
            lighting, emission = (
                suns(-layer.to_lights, np.eye(3)),
                emission._replace(table=np.zeros_like(emission.table)),
            )
        material = self.material.model_copy(update={"light_scale": 0.0})
        return replace(
            self, lighting=lighting, emission=emission, albedo=np.ones(3), material=material
        )


class VolumeSlab(Batch, frozen=True, eq=False, kw_only=True):
    pass_name = "transparent"
    medium: Medium
    depths: tuple[float, float]  # in view space
    front: float  # the depth at which the nearest slab begins
    box: Box
    is_nearest: bool  # so it is its medium's last

    def in_layer(self, layer: DataLayer) -> Self:
        return self


def _detail_weights(phases: tuple[float, float]) -> tuple[float, float]:
    """Each set fades out before it starts again. Together they keep the noise's strength."""
    first, second = (1 - abs(2 * (phase % 1) - 1) for phase in phases)
    total = float(np.sqrt(first * first + second * second))
    return first / total, second / total


class Volumes(Drawable):
    """One fluid."""

    def __init__(self, name: str, setup: RenderSetup) -> None:
        effect = setup.effect
        self._name, self._material = name, effect.fluids[name].material
        sorts = len(effect.fluids) > 1 or any(
            mesh.blend == "alpha" for mesh in effect.meshes.values()
        )
        sorts |= any(
            each.has_sprites and each.material.order == self._material.order
            for each in effect.emitters.values()
        )
        self._slabs = SLABS if sorts else 1

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        return (cls(name, setup) for name in sorted(setup.effect.fluids))

    def batches(self, scene: SceneView) -> Iterator[VolumeSlab]:
        state, material, view, time = (
            scene.snapshot.fluids[self._name],
            self._material,
            scene.view,
            scene.snapshot.time,
        )
        if (grid := state.grid) is None or not (opacity := opacity_of(material, time)):
            return
        corners = view.points(corners_of(grid))
        near, far = max(corners[2].min(), view.near), min(corners[2].max(), view.far)
        box, pixels = (0, 0, *view.size), view.projected(corners)
        if corners[2].min() > view.near:
            box = view.box(pixels.min(axis=1), pixels.max(axis=1) + 1)
        if near >= far or not all(box[2:]):
            return
        color = evaluate(material.color, time)[:, 0].clip(0, 1)
        others = scene.smoke and scene.smoke.without(self._name)  # it shades itself more finely
        medium = Medium(
            grid,
            material,
            density_of(material, time),
            opacity,
            srgb_to_linear(color[:3]).astype(np.float64),
            heat_emission_of(material, time),
            _detail_weights(state.detail_phases),
            lighting_of(scene.snapshot, view, scene.camera, scene.shadow_map, others),
            to_cells(grid, view),
            scene.next_frame,
            (scene.next_frame or scene).snapshot.fluids[self._name].grid,
        )
        for begin, end in pairwise(np.linspace(near, far, self._slabs + 1).tolist()):
            yield VolumeSlab(
                order=material.order,
                queue=Queue.SORTED,
                depth=(begin + end) / 2,
                medium=medium,
                depths=(begin, end),
                front=near,
                box=box,
                is_nearest=begin == near,
            )
