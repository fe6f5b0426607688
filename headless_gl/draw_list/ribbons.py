"""Trails, as ribbons that face the camera."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import Floats, cross, dot, normalize
from fxreel.effects.schema.material import Material, Trail
from fxreel.effects.schema.values import Value, evaluate
from fxreel.headless_gl.draw_list.attributes import Packed, pack
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, Queue, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.billboards import sprite_width
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.shapes import WHITE
from fxreel.headless_gl.draw_list.sorting import back_to_front
from fxreel.headless_gl.draw_list.textures import TextureSet, TextureUse
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.trails import TrailPaths

THINNEST = 1.5  # half a width in pixels; a thinner ribbon is widened and dimmed
MITRE_LIMIT = 2.0  # in half-widths
_DISC_TO_BAND = 1.32  # a soft band of this half-width spreads light as far as a disc of radius 1

# A vertex's attributes in order, with their numbers of components.
RIBBON_ATTRIBUTES = {
    "position": 3,  # in view space
    "color": 4,  # sRGB and alpha
    "across": 2,  # the signed distance from the centre line, and half the width
    "along": 1,  # 0 at the head, 1 at the tail
    "intensity": 1,
    "to_ends": 2,  # pixels to the head and to the tail
    "dimming": 1,  # of a widened ribbon
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Ribbons(Batch):
    pass_name = "transparent"

    vertices: Packed
    indices: NDArray[np.uint32]  # three for each triangle, in drawing order
    view: View  # through the centre of the lens, since ribbons defocus themselves
    textures: TextureSet
    texture: float
    tiling: float
    blend_mode: float
    soft: float

    def attribute(self, name: str) -> Packed:
        """Return one attribute's columns of `vertices`."""
        first = sum(list(RIBBON_ATTRIBUTES.values())[: list(RIBBON_ATTRIBUTES).index(name)])
        return self.vertices[:, first : first + RIBBON_ATTRIBUTES[name]]

    def software_seconds(self) -> float:
        return len(self.indices) / 3 * 5e-7


def _mitres(points: Floats, view: View) -> Floats:
    """Return the offset from each point to the ribbon's edge, for a half-width of 1.

    Neighbouring segments share their corners, so a join has neither gap nor overlap.
    """
    segments = np.diff(points, axis=1)
    side = normalize(cross(segments, view.rays(points[:, 1:]))) * (dot(segments, segments) > 1e-20)
    # A segment of no length has no side, and takes that of the nearest one that has.
    none = np.zeros_like(side[:, :1])
    before, after = np.concatenate([none, side], axis=1), np.concatenate([side, none], axis=1)
    for sides in (before, after[:, ::-1]):
        for index in range(1, sides.shape[1]):
            np.copyto(sides[:, index], sides[:, index - 1], where=~sides[:, index].any(axis=0))
    bisector = normalize(before + after, after)
    cosine = np.maximum(dot(bisector, before), dot(bisector, after))
    return bisector / np.maximum(cosine, 1 / MITRE_LIMIT)


class Trails(Drawable):
    """Those of one emitter."""

    def __init__(self, name: str, material: Material, trail: Trail, linear: bool) -> None:
        self._name, self._material, self._trail = name, material, trail
        self._blend = trail.blend or material.blend
        uses = (
            [TextureUse(trail.texture, texture_alpha=trail.texture_alpha)] if trail.texture else []
        )
        self._textures = TextureSet(uses, linear)
        self._texture = self._textures.number(uses[0]) if uses else WHITE
        self._features = self._textures.features | Feature.TEXTURE.when(uses)
        self._features |= Feature.MULTIPLY.when(self._blend == "multiply")

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        for name, emitter in sorted(setup.effect.emitters.items()):
            if emitter.trail is not None:
                yield cls(name, emitter.material, emitter.trail, setup.linear)

    def batches(self, scene: SceneView) -> Iterator[Ribbons]:
        paths, view = scene.snapshot.emitters[self._name].paths, scene.view.through((0.0, 0.0))
        assert paths is not None
        nodes, count = paths.along.shape
        if not count:
            return
        points = view.points(paths.points)
        # Vertices are laid out (side, node, trail); each segment is two triangles, tail first.
        side, node = np.array([0, 1, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 0, 1])
        strip = (side * nodes + node + np.arange(nodes - 1)[::-1, None]).ravel() * count
        yield Ribbons(
            features=self._features,
            order=self._material.order,
            queue=Queue.ADDITIVE_RIBBONS if self._blend == "additive" else Queue.BLENDED_RIBBONS,
            vertices=self._vertices(paths, points, view).reshape(2 * nodes * count, -1),
            indices=(back_to_front(points[2, 0])[:, None] + strip).astype(np.uint32).ravel(),
            view=view,
            textures=self._textures,
            texture=self._texture,
            tiling=self._trail.tiling,
            blend_mode=BLEND_MODES[self._blend],
            soft=self._material.soft,
        )

    def _vertices(self, paths: TrailPaths, points: Floats, view: View) -> Packed:
        trail, appearance = self._trail, paths.appearance

        def along(value: Value) -> Floats:
            curve = evaluate(value, paths.along.ravel())
            return curve.reshape(-1, *paths.along.shape) if curve.shape[1] > 1 else curve[..., None]

        width = sprite_width(self._material, appearance.size, points[:, 0], view)
        half = np.maximum(along(trail.width)[0], 0) * width / 2
        scale = view.pixels_per_unit(points[2])
        drawn = np.maximum(half, THINNEST / scale)
        if view.lens_radius:
            drawn = np.hypot(drawn, _DISC_TO_BAND * view.blur_radii(points[2]) / scale)
        pixels = points[:2] * scale
        to_head = np.hypot(*np.diff(pixels, axis=1, prepend=pixels[:, :1])).cumsum(axis=0)
        *rgb, alpha = np.clip(along(trail.color), 0, 1) * appearance.color[:, None]
        intensity = appearance.now(self._material.intensity, "material.intensity")[0]
        sign = np.array([-1.0, 1.0])[:, None, None]
        values: dict[str, list[Floats]] = {
            "position": [*points[:, None] + (_mitres(points, view) * drawn)[:, None] * sign],
            "color": [*rgb, alpha * np.clip(along(trail.alpha)[0], 0, 1)],
            "across": [drawn * sign, drawn],
            "along": [paths.along],
            "intensity": [np.maximum(intensity * trail.intensity, 0)],
            "to_ends": [to_head, to_head[-1] - to_head],
            "dimming": [half / drawn],
        }
        return pack(*(component for name in RIBBON_ATTRIBUTES for component in values[name]))
