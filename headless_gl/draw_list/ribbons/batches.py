"""Ribbons: the one drawable behind trails and beams."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from fxreel.core.exact import Floats, Mask, column, cross, hypot, length, normalize
from fxreel.effects.schema.looks.material import Ribbon
from fxreel.effects.values.forms import Inputs, Value, form_of
from fxreel.headless_gl.draw_list.attributes import Packed, pack
from fxreel.headless_gl.draw_list.batch import Batch, Queue, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.billboards import snapped
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.data_layers import DataLayer
from fxreel.headless_gl.draw_list.features import Feature, layer_features
from fxreel.headless_gl.draw_list.ribbons.geometry import mitres, overlaps
from fxreel.headless_gl.draw_list.shading import ShaderMaterial
from fxreel.headless_gl.draw_list.sorting import back_to_front
from fxreel.headless_gl.draw_list.textures.layers import UvTransform
from fxreel.headless_gl.draw_list.textures.ramps import ramp_settings, ramp_use, styled_use
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.draw_list.textures.shapes import WHITE
from fxreel.headless_gl.draw_list.view import View

THINNEST = 1.5  # half a width in pixels; a thinner ribbon is widened and dimmed
_FOLDS_FROM = 2.0  # half a width in pixels; a thinner ribbon's overlap does not show
_DISC_TO_BAND = 1.32  # a soft band of this half-width spreads light as far as a disc of radius 1

# A vertex's attributes in order, with their numbers of components.
RIBBON_ATTRIBUTES = {
    "position": 3,  # in view space
    "color": 4,  # sRGB and alpha
    "across": 2,  # the signed distance from the centre line, and half the width
    "along": 1,  # in repeats of the texture, from the head
    "erosion": 1,
    "intensity": 1,
    "to_ends": 2,  # pixels to the head and to the tail
    "dimming": 1,  # of a widened ribbon
    "overlap": 2,  # see `overlaps`
}


class Ribbons(Batch, frozen=True, eq=False, kw_only=True):
    pass_name = "transparent"

    vertices: Packed
    indices: NDArray[np.uint32]  # three for each triangle, in drawing order
    view: View  # through the centre of the lens, since ribbons defocus themselves
    textures: TextureSet
    texture: float
    layer_textures: tuple[float, ...]  # four
    layer_transforms: Packed  # (strips, 16): each layer's scale and shift
    layer_gain: float
    erosion_softness: float
    ramp: tuple[float, float, float]  # as a sprite's `gradient_map`
    blend_mode: float
    soft: float
    motion: Packed | None = None  # of each vertex until the next frame, in pixels

    def in_layer(self, layer: DataLayer) -> "Ribbons | None":
        if Feature.MULTIPLY in self.features:
            return None
        gives_light = self.blend_mode == BLEND_MODES["additive"] or Feature.LIT in self.features
        if layer is not DataLayer.EMISSION or gives_light:
            return self
        dark = replace(self, vertices=self.vertices.copy())
        dark.attribute("intensity")[:] = 0
        return dark

    def attribute(self, name: str) -> Packed:
        """Return one attribute's columns of `vertices`."""
        first = sum(list(RIBBON_ATTRIBUTES.values())[: list(RIBBON_ATTRIBUTES).index(name)])
        return self.vertices[:, first : first + RIBBON_ATTRIBUTES[name]]

    def software_seconds(self) -> float:
        pixels = math.prod(self.view.size) / 4  # a guess
        return len(self.indices) / 3 * 5e-7 + (
            self.shading.pixel_seconds * pixels if self.shading else 0
        )


class Strips(Struct, frozen=True):
    """Ribbons in the world. Arrays are (components, nodes, strips), or broadcast to that."""

    points: Floats
    half_width: Floats
    color: Floats  # sRGB and alpha
    intensity: Floats
    along: Floats  # 0 to 1, over which a texture is stretched
    erosion: Floats | float
    layers: list[UvTransform]
    head_distance: Floats | float = 0.0  # a texture that tiles by distance stays behind by this
    sides: Floats | None = None  # unit vectors along the width, unless it faces the camera
    tangents: Floats | None = None  # it is sheared along these, in place of mitred
    later_points: Floats | None = None  # in the next frame, if they move
    custom: Callable[[], Floats] = lambda: np.zeros((4, 1))  # of each strip, for a shader


def at_nodes(value: Value, along: Floats, inputs: Inputs) -> Floats:
    """Evaluate a value that runs along ribbons. `inputs` are those of each one's particle."""
    curve = form_of(value).evaluate(replace(inputs, at=along))
    return curve if curve.ndim == 3 else curve[:, None]


def _motion(strips: Strips, view: View, later: View) -> Packed:
    ends = strips.points if strips.later_points is None else strips.later_points
    moved = later.pixels(ends.reshape(3, -1)) - view.pixels(strips.points.reshape(3, -1))
    return np.tile(pack(*moved), (2, 1))


class RibbonStyle:
    """Makes the batches of one trail or beam."""

    def __init__(
        self, ribbon: Ribbon, blend: str, order: int, soft: float, setup: RenderSetup
    ) -> None:
        self._ribbon, self._output = ribbon, setup.effect.output
        own = [styled_use(ribbon.texture, ribbon)] if ribbon.texture else []
        layers, ramp = (
            [styled_use(layer.texture, ribbon) for layer in ribbon.layers],
            ramp_use(ribbon),
        )
        textures, (replaces, is_smooth) = (
            TextureSet(own + layers + ramp, setup.linear),
            ramp_settings(ribbon),
        )
        features = (
            (textures.features | Feature.TEXTURE.when(own) | Feature.RAMP.when(ramp))
            | (layer_features(len(layers)) | Feature.MULTIPLY.when(blend == "multiply"))
            | Feature.EROSION.when(getattr(ribbon, "erosion", None) is not None)
            | Feature.ALIASED.when(not self._output.antialias)
        )
        self._shader = None
        if ribbon.shader is not None:
            self._shader = ShaderMaterial(ribbon, setup.effect, ribbon.texture, repeats=True)
            features = features & (Feature.MULTIPLY | Feature.ALIASED) | self._shader.features
            features |= Feature.PREMULTIPLIED.when(blend == "premultiplied")
        self._batch = partial(
            Ribbons,
            features=features,
            order=order,
            queue=Queue.ADDITIVE_RIBBONS if blend == "additive" else Queue.BLENDED_RIBBONS,
            textures=self._shader.textures if self._shader else textures,
            texture=textures.number(own[0]) if own else WHITE,
            layer_textures=(*map(textures.number, layers), *[WHITE] * (4 - len(layers))),
            layer_gain=math.prod([1.0, *(layer.gain for layer in ribbon.layers)]),
            erosion_softness=ribbon.erosion_softness,
            ramp=(
                textures.number(ramp[0]) if ramp else WHITE,
                float(replaces),
                float(is_smooth and self._output.antialias),
            ),
            blend_mode=BLEND_MODES[blend],
            soft=soft,
        )

    def batch(self, strips: Strips, scene: SceneView) -> Ribbons:
        view, (_, nodes, count) = scene.view.through((0.0, 0.0)), strips.points.shape
        points = view.points(strips.points)
        # Vertices are laid out (side, node, strip); each segment is two triangles, tail first.
        side, node = np.array([0, 1, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 0, 1])
        strip = (side * nodes + node + np.arange(nodes - 1)[::-1, None]).ravel() * count
        transforms = [row for layer in strips.layers for pair in layer for row in pair]
        if self._shader is not None:
            transforms = [*strips.custom()]
        return self._batch(
            shading=self._shader.at(scene.snapshot.time) if self._shader else None,
            vertices=self._vertices(strips, points, view, scene.snapshot.time).reshape(
                2 * nodes * count, -1
            ),
            indices=(back_to_front(points[2, 0])[:, None] + strip).astype(np.uint32).ravel(),
            view=view,
            motion=None
            if scene.next_frame is None
            else _motion(strips, view, scene.next_frame.view),
            layer_transforms=pack(*transforms, *[np.zeros(count)] * (16 - len(transforms) + 1))[
                :, :16
            ].copy(),
        )

    def _texture_v(self, strips: Strips, time: float) -> Floats:
        ribbon, along = self._ribbon, strips.along * self._ribbon.tiling
        if ribbon.tile_length is not None:
            distance = length(np.diff(strips.points, axis=1, prepend=strips.points[:, :1])).cumsum(
                axis=0
            )
            along = (distance - strips.head_distance % ribbon.tile_length) / ribbon.tile_length
        return along - ribbon.scroll * ribbon.own_time(time) % 1

    def _offsets(
        self, strips: Strips, points: Floats, view: View, half: Floats
    ) -> tuple[Floats, Mask]:
        sides = strips.sides if self._ribbon.axis is None else column(self._ribbon.axis)[..., None]
        if sides is not None:
            return view.directions(sides), np.zeros(1, bool)
        if strips.tangents is None:
            is_wide = (half * view.pixels_per_unit(points[2])).max(axis=0) > _FOLDS_FROM
            return mitres(points, half, view, is_wide)
        across = cross(view.directions(strips.tangents), view.rays(points))
        return normalize(across, column((1, 0, 0))[..., None]), np.zeros(1, bool)

    def _vertices(self, strips: Strips, points: Floats, view: View, time: float) -> Packed:
        output, scale, half = self._output, view.pixels_per_unit(points[2]), strips.half_width
        if output.snap:  # only its ends: a line through many snapped points would wobble
            ends = points[:, [0, -1]].reshape(3, -1)
            shifts = (snapped(ends, 1.0, view) - ends[:2]).reshape(2, 2, -1)
            points[:2] += (
                shifts[:, :1]
                + np.diff(shifts, axis=1) * np.linspace(0, 1, points.shape[1])[:, None]
            )
        thinnest = THINNEST if output.antialias else 0.51 * view.zoom * (half > 0)
        drawn = np.broadcast_to(np.maximum(half, thinnest / scale), points.shape[1:])
        if view.lens_radius:
            drawn = hypot(drawn, _DISC_TO_BAND * view.blur_radii(points[2]) / scale)
        offsets, folds = self._offsets(strips, points, view, np.broadcast_to(half, drawn.shape))
        sign = np.array([-1.0, 1.0])[:, None, None]
        edges, pixels = points[:, None] + (offsets * drawn)[:, None] * sign, points[:2] * scale
        to_head = hypot(*np.diff(pixels, axis=1, prepend=pixels[:, :1])).cumsum(axis=0)
        dimming = half / drawn if output.antialias else np.ones(1)
        overlap: tuple[ArrayLike, ...] = 0, 0
        if folds.any():
            overlap = overlaps(pixels, edges[:2] * scale, drawn * scale, folds)
        has_soft_ends = output.antialias and strips.sides is None
        values: dict[str, Iterable[ArrayLike]] = {
            "position": edges,
            "color": strips.color,
            "across": [drawn * sign, drawn],
            "along": [self._texture_v(strips, time)],
            "erosion": [strips.erosion],
            "intensity": [np.maximum(strips.intensity, 0)],
            "to_ends": [to_head, to_head[-1] - to_head] if has_soft_ends else [1, 1],
            "dimming": [dimming],
            "overlap": overlap,
        }
        return pack(*(component for name in RIBBON_ATTRIBUTES for component in values[name]))
