"""Particles' trails, as ribbons."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from fxreel.core.exact import Floats, length, normalize
from fxreel.effects.schema.looks.material import Material, Trail
from fxreel.headless_gl.draw_list.batch import Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.billboards import sprite_width
from fxreel.headless_gl.draw_list.data_layers import NextFrame, matched, where_found
from fxreel.headless_gl.draw_list.ribbons.batches import Ribbons, RibbonStyle, Strips, at_nodes
from fxreel.headless_gl.draw_list.ribbons.geometry import resampled, smoothed
from fxreel.headless_gl.draw_list.shading import instance_custom
from fxreel.headless_gl.draw_list.textures.layers import particle_uv_transform
from fxreel.sim.particles.trails import TrailPaths


class Trails(Drawable):
    """Those of one emitter."""

    def __init__(self, name: str, material: Material, trail: Trail, setup: RenderSetup) -> None:
        self.name, self._material, self._trail = name, material, trail
        self._style = RibbonStyle(
            trail, trail.blend or material.blend, material.order, material.soft, setup
        )

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        for name, emitter in sorted(setup.effect.emitters.items()):
            if emitter.trail is not None:
                yield cls(name, emitter.material, emitter.trail, setup)

    def _moves(self, paths: TrailPaths, next_frame: NextFrame) -> Floats:
        """Each node goes to the place that the same node has in the next frame."""
        later = next_frame.snapshot.emitters[self.name].paths
        if later is None or later.points.shape[1] != paths.points.shape[1]:
            return np.zeros(1)
        match = matched(paths.appearance.ids, later.appearance.ids)
        moves = where_found(match, later.points, paths.points) - paths.points
        return (
            moves if paths.across is not None else resampled(moves, self._trail.pieces_in_segment)
        )

    def batches(self, scene: SceneView) -> Iterator[Ribbons]:
        paths, trail = scene.snapshot.emitters[self.name].paths, self._trail
        assert paths is not None
        if not paths.along.size:
            return
        points, along, appearance, sides = paths.points, paths.along, paths.appearance, None
        if paths.across is None and (pieces := trail.pieces_in_segment) > 1:
            points, along = smoothed(points, pieces), resampled(along, pieces)
        own = appearance.inputs("trail.erosion")  # the only one of these that may be random
        half = np.maximum(at_nodes(trail.width, along, own)[0], 0) / 2
        if paths.across is None:
            view = scene.view.through((0.0, 0.0))
            half = half * sprite_width(
                self._material, appearance.size, view.points(points[:, 0]), view
            )
        else:
            points, sides = points - paths.across * half, normalize(paths.across)
            half = half * length(paths.across)
        *rgb, alpha = np.clip(at_nodes(trail.color, along, own), 0, 1) * appearance.color[:, None]
        strips = Strips(
            points,
            half,
            np.array(
                np.broadcast_arrays(
                    *rgb, alpha * np.clip(at_nodes(trail.alpha, along, own)[0], 0, 1)
                )
            ),
            appearance.now(self._material.intensity, "material.intensity")[0] * trail.intensity,
            along,
            at_nodes(trail.erosion or 0.0, along, own)[0],
            [
                particle_uv_transform(each, f"trail.layers.{n}", appearance)
                for n, each in enumerate(trail.layers)
            ],
            0.0 if paths.travelled is None else paths.travelled,
            sides,
            later_points=None
            if scene.next_frame is None
            else points + self._moves(paths, scene.next_frame),
            custom=lambda: instance_custom(appearance),
        )
        yield self._style.batch(strips, scene)
