"""Draws an emitter's trails as ribbons that face the camera."""

import numpy as np

from fxreel.core.exact import Floats, cross, dot, normalize
from fxreel.effects.schema.material import Material, Trail
from fxreel.effects.schema.values import Value, evaluate
from fxreel.headless_gl.blending import MODES, blend_features, use_blending
from fxreel.headless_gl.context import Resources, program
from fxreel.headless_gl.images import Palette, Source
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.sorting import back_to_front
from fxreel.headless_gl.sprites import Attribute, pack, shown_width
from fxreel.headless_gl.view import View
from fxreel.sim.trails import TrailPaths

THINNEST = 1.5  # half a width in pixels; a thinner ribbon is widened and dimmed
LONGEST_MITRE = 2.0  # in half-widths
_DISC_TO_BAND = 1.32  # a soft band of this half-width spreads light as far as a disc of radius 1


def _mitres(points: Floats, view: View) -> Floats:
    """Return the offset from each point to the ribbon's edge, for a half-width of 1.

    Neighbouring pieces share their corners, so a join has neither gap nor overlap.
    """
    sight = view.sight_lines(points[:, 1:])
    pieces = np.diff(points, axis=1)
    side = normalize(cross(pieces, sight)) * (dot(pieces, pieces) > 1e-20)
    # A piece of no length has no side, and takes that of the nearest one that has.
    none = np.zeros_like(side[:, :1])
    before, after = np.concatenate([none, side], axis=1), np.concatenate([side, none], axis=1)
    for sides in (before, after[:, ::-1]):
        for index in range(1, sides.shape[1]):
            np.copyto(sides[:, index], sides[:, index - 1], where=~sides[:, index].any(axis=0))
    middle = normalize(before + after, after)
    cosine = np.maximum(dot(middle, before), dot(middle, after))
    return middle / np.maximum(cosine, 1 / LONGEST_MITRE)


class TrailPass:
    def __init__(
        self, resources: Resources, name: str, material: Material, trail: Trail, linear: bool
    ) -> None:
        self._context, self._name = resources.context, name
        self._material, self._trail = material, trail
        self.blend = trail.blend or material.blend
        sources = [Source(trail.texture)] if trail.texture else []
        self._palette = Palette(resources, sources, linear)
        self._source = self._palette.number(sources[0]) if sources else 0.0
        self._features = self._palette.features | blend_features([self.blend], linear)
        self._features |= {"TEXTURED"} if sources else set()

    def draw(self, shot: Shot) -> None:
        shot = shot.centered()
        paths, view = shot.snapshot.emitters[self._name].paths, shot.view
        assert paths is not None
        nodes, count = paths.along.shape
        if not count:
            return
        points = view.points(paths.points)
        order = back_to_front(points[2, 0])
        # Vertices are laid out (side, node, trail); each piece is two triangles, tail first.
        side, node = np.array([0, 1, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 0, 1])
        piece = (side * nodes + node + np.arange(nodes - 1)[::-1, None]).ravel() * count
        indices = (order[:, None] + piece).astype(np.uint32)

        use_blending(shot.target, self._features)
        uniforms = shot.uniforms() | {"soft": self._material.soft} | self._palette.bind()
        uniforms |= {
            "mode": MODES[self.blend],
            "source": self._source,
            "tiling": self._trail.tiling,
        }
        compiled = program(
            ("trail.vert", "trail.frag"),
            self._features | (shot.features & {"OCCLUDED"}),
            **uniforms,
        )
        with Resources(self._context) as scratch:
            vertices = scratch.own(self._context.buffer(self._vertices(paths, points, view)))
            content = [(vertices, "3f 4f 4f 3f", "a_position", "a_color", "a_ribbon", "a_fade")]
            triangles = scratch.own(self._context.buffer(indices))
            scratch.own(self._context.vertex_array(compiled, content, triangles)).render()

    def _vertices(self, paths: TrailPaths, points: Floats, view: View) -> Attribute:
        trail, appearance = self._trail, paths.appearance

        def along(value: Value) -> Floats:
            curve = evaluate(value, paths.along.ravel())
            return curve.reshape(-1, *paths.along.shape) if curve.shape[1] > 1 else curve[..., None]

        head = points[:, 0]
        width = shown_width(self._material, appearance.size, head, view)
        half = np.maximum(along(trail.width)[0], 0) * width / 2
        scale = view.pixels_per_unit(points[2])
        drawn = np.maximum(half, THINNEST / scale)
        if view.bokeh[0]:
            drawn = np.hypot(drawn, _DISC_TO_BAND * view.blur_radii(points[2]) / scale)
        pixels = points[:2] * scale
        from_head = np.hypot(*np.diff(pixels, axis=1, prepend=pixels[:, :1])).cumsum(axis=0)
        *rgb, alpha = np.clip(along(trail.color), 0, 1) * appearance.color[:, None]
        alpha = alpha * np.clip(along(trail.alpha)[0], 0, 1)
        intensity = (
            appearance.now(self._material.intensity, "material.intensity")[0] * trail.intensity
        )
        sign = np.array([-1.0, 1.0])[:, None, None]
        edges = points[:, None] + (_mitres(points, view) * drawn)[:, None] * sign
        ribbon = drawn * sign, drawn, paths.along, np.maximum(intensity, 0)
        return pack(
            *edges, *rgb, alpha, *ribbon, from_head, from_head[-1] - from_head, half / drawn
        )
