"""Draws meshes at twice the frame's size and averages them, which smooths their edges in the same
way on every driver. It also keeps the depths by which they hide particles."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import moderngl
import numpy as np

from fxreel.headless_gl.actors import Actor, Key, spheres_round
from fxreel.headless_gl.canvas import Light, downloaded
from fxreel.headless_gl.context import Box, Resources, fill
from fxreel.headless_gl.mesh_painter import MeshPainter
from fxreel.headless_gl.shot import DEPTHS_UNIT, Shot


def _lighting(actor: Actor, shot: Shot) -> set[str]:
    return {"LIT", *shot.features} - {"OCCLUDED"} if actor.surface.is_lit else set()


def box_round(actors: Sequence[Actor], shot: Shot, margin: int = 1) -> Box:
    centers, radii = spheres_round(actors)
    low, high = shot.view.rectangles(shot.view.points(centers), radii)
    left, top = np.clip(low.min(axis=1) - margin, 0, shot.view.size).astype(int).tolist()
    right, bottom = np.clip(high.max(axis=1) + margin + 1, 0, shot.view.size).astype(int).tolist()
    return left, top, right - left, bottom - top


class MeshPass:
    def __init__(
        self, resources: Resources, painters: dict[Key, MeshPainter], size: tuple[int, int]
    ) -> None:
        gl = self._context = resources.context
        self._painters, double = painters, (2 * size[0], 2 * size[1])
        self.colors, self._layer = resources.layer(double)
        self.depths = resources.own(gl.texture(double, 1, dtype="f4"))
        nearest = resources.own(gl.depth_renderbuffer(double))
        self._opaque = resources.own(gl.framebuffer([self.colors, self.depths], nearest))
        self._gathered, self._gathering = resources.layer(size)
        self._nearest: Light | None = None

    def draw_opaque(
        self, actors: Sequence[Actor], shot: Shot, water: dict[str, Any] | None
    ) -> None:
        """Fill `colors` and `depths`, and bind the depths that hide transparent things."""
        self._nearest = None
        self._opaque.clear()
        self._opaque.use()
        self._context.enable_only(moderngl.DEPTH_TEST)
        self._context.depth_func = "<="
        # Even with blending off, multiply's blend function is refused for two attachments.
        self._context.blend_func = moderngl.ONE, moderngl.ZERO
        large = replace(shot, view=shot.view.doubled())
        clipped = {"CLIPPED"} & shot.features
        for actor in actors:
            if actor.surface.blend == "opaque":
                self._painters[actor.key].draw(actor, large, clipped | _lighting(actor, shot))
        self.depths.use(0)
        uniforms = shot.uniforms() | (water or {})
        fill(self._gathering, "depths.frag", ["WATER"] if water else [], mesh_depths=0, **uniforms)
        self._gathered.use(DEPTHS_UNIT)

    def nearest(self) -> Light:
        """Return those depths, four for each pixel."""
        if self._nearest is None:
            self._nearest = downloaded(self._gathering)
        return self._nearest

    def lay_over(self, target: moderngl.Framebuffer, box: Box | None = None) -> None:
        self.colors.use(0)
        fill(target, "shrink.frag", over=True, box=box, layer=0)

    @contextmanager
    def _on_clear_layer(self, shot: Shot, box: Box) -> Iterator[Shot]:
        left, top, width, height = (2 * side for side in box)
        self._layer.clear(viewport=(left, top, width, height))
        self._layer.use()
        self._context.enable_only(moderngl.BLEND)
        self._context.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        yield replace(shot, view=shot.view.doubled())

    def draw_transparent(self, actors: Sequence[Actor], shot: Shot) -> None:
        """Draw them in this order, each from its far side to its near one."""
        if not actors or not all((box := box_round(actors, shot))[2:]):
            return
        with self._on_clear_layer(shot, box) as large:
            for actor in actors:
                sides = (-1, 1) if actor.surface.blend == "alpha" else (0,)
                self._painters[actor.key].draw(
                    actor, large, {"OCCLUDED"} | _lighting(actor, shot), sides
                )
        self.lay_over(shot.target, box)

    def draw_silhouette(self, actor: Actor, shot: Shot, box: Box) -> None:
        """Leave in `colors`, within the box, a mask of what shows of the actor."""
        with self._on_clear_layer(shot, box) as large:
            self._painters[actor.key].draw(actor, large, {"OCCLUDED", "SILHOUETTE"})
