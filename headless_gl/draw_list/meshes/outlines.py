"""Outlines and highlights, from a mask of what shows of a mesh."""

import math
from collections.abc import Iterator
from typing import Self

from fxreel.effects.schema.looks.mesh import SceneMesh
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.color import tint_at
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances, batch_features, screen_box
from fxreel.headless_gl.draw_list.view import Box


class Outline(Batch, frozen=True, eq=False, kw_only=True):
    pass_name = "outline"

    mesh: MeshInstances
    width: float  # pixels
    radius: int  # how far to search the mask
    box: Box  # of all that changes
    mask_box: Box  # of all that the search reads
    color: tuple[float, ...]  # sRGB and alpha
    highlight: tuple[float, ...]


class Outlines(Drawable):
    is_reflected = False

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        if any(mesh.outline or mesh.highlight for mesh in setup.effect.meshes.values()):
            yield cls()

    def batches(self, scene: SceneView) -> Iterator[Outline]:
        for each in scene.meshes:
            surface, view = each.surface, scene.view
            if not isinstance(surface, SceneMesh) or not (surface.outline or surface.highlight):
                continue
            width = surface.outline.width * view.zoom if surface.outline else 0.0
            radius = math.ceil(width) + 1
            color, highlight = (
                tuple(tint_at(tint, scene.snapshot.time)[:, 0]) if tint else (0, 0, 0, 0)
                for tint in (surface.outline, surface.highlight)
            )
            if all((box := screen_box([each], view, radius))[2:]):
                yield Outline(
                    features=batch_features([each]),
                    mesh=each,
                    width=width,
                    radius=radius,
                    box=box,
                    mask_box=screen_box([each], view, 2 * radius),
                    color=color,
                    highlight=highlight,
                )
