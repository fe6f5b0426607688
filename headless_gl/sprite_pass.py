"""Draws sprites: as GL points, and as quads where a point cannot serve."""

from collections.abc import Callable, Collection, Sequence

import moderngl
import numpy as np
from numpy.typing import NDArray

from fxreel.effects.schema.material import Material
from fxreel.headless_gl.blending import blend_features, use_blending
from fxreel.headless_gl.canvas import Canvas
from fxreel.headless_gl.context import Box, Resources, program, vertex_array
from fxreel.headless_gl.half_size import HalfSizeLayer, smooth_from
from fxreel.headless_gl.images import Palette
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.sorting import back_to_front, by_tile
from fxreel.headless_gl.splat_pass import SplatPass
from fxreel.headless_gl.sprites import Sprites, sources_of, sprites_of
from fxreel.headless_gl.view import View

SHAPELESS_BELOW = 8.0  # pixels; under this, sprite.vert may draw some shapes as plain dots
TILED_FROM, BOXED_BELOW = 50_000, 2000  # sprites

Indices = NDArray[np.uint32]


def _box_round(sprites: Sprites, longest: NDArray[np.float32], view: View) -> Box:
    places = view.projected(np.array(sprites.values["center"][:3]))
    low, high = (places - longest - 4).min(axis=1), (places + longest + 4).max(axis=1)
    (left, top), (right, bottom) = np.clip([low, high], 0, view.size).astype(int).tolist()
    return left, top, right - left, bottom - top


class SpritePass:
    """Draws one additive emitter as it comes, or several emitters sorted together."""

    def __init__(
        self,
        resources: Resources,
        materials: dict[str, Material],
        half_size: HalfSizeLayer,
        *,
        sort: bool,
        linear: bool,
        rasterizer: str,
    ) -> None:
        self._context, self._half_size = resources.context, half_size
        self._materials, self._sort = dict(sorted(materials.items())), sort
        sources = [source for material in materials.values() for source in sources_of(material)]
        self._palette = Palette(resources, sources, linear)
        modes = {material.blend for material in materials.values()}
        self._features = self._palette.features | blend_features(modes, linear)
        self._smooth_from = max((smooth_from(m, linear) for m in materials.values()), default=0.0)
        self._splats = SplatPass(self._palette, linear, rasterizer)
        self._largest_point = float(self._context.info["GL_POINT_SIZE_RANGE"][1])

    def draw(self, shot: Shot, between: Sequence[tuple[float, Callable[[], None]]] = ()) -> None:
        """`between` holds other things to draw among sorted sprites, by falling depth."""
        shot = shot.centered()
        emitters = shot.snapshot.emitters
        shown = {name: m for name, m in self._materials.items() if emitters[name].alive}
        if not shown:
            for _, draw_other in between:
                draw_other()
            return
        parts = [sprites_of(m, emitters[name], shot, self._palette) for name, m in shown.items()]
        sprites = Sprites.joined(parts)
        writes = [material.depth_write for material in shown.values()]
        depth = sprites.depth
        order = back_to_front(depth) if self._sort else None

        if self._half_size.suits(sprites, self._smooth_from, shot):
            with self._half_size.laid_over(shot) as small:
                self._draw(sprites, order, small, zoom=0.5)
            return
        for other_depth, draw_other in between:
            assert order is not None
            behind, order = np.split(order, [np.count_nonzero(depth[order] >= other_depth)])
            self._draw(sprites, behind, shot, depth=all(writes))
            draw_other()
        self._draw(sprites, order, shot, depth=all(writes))
        if any(writes) and not all(
            writes
        ):  # being sorted, their depth matters only to later passes
            rows = np.flatnonzero(np.repeat(writes, list(map(len, parts)))).astype(np.uint32)
            shot.target.color_mask = (False,) * 4
            self._draw(sprites, rows, shot, depth=True)
            shot.target.color_mask = (True,) * 4

    def _draw(
        self,
        sprites: Sprites,
        order: Indices | None,
        shot: Shot,
        *,
        depth: bool = False,
        zoom: float = 1.0,
    ) -> None:
        if order is not None and not len(order):
            return
        if self._splats.suits(sprites, shot, zoom):
            self._splats.draw(sprites, order, shot)
            return
        if order is None and not depth and len(sprites) >= TILED_FROM:
            sprites = sprites.picked(by_tile(sprites.values["center"], sprites.view))
        features = self._features | sprites.features | ({"DEPTH_WRITE"} if depth else set())
        features |= shot.features if "LIT" in features else shot.features & {"OCCLUDED", "DISTORT"}
        features -= {"MULTIPLY"} if "DISTORT" in features else set()
        longest = np.maximum(*sprites.pixels.T) * np.float32(zoom)
        if longest.min() < SHAPELESS_BELOW or "TILTED" in features:
            features.add("SMALL")
        if "DEFOCUS" in features:
            blur = shot.view.blur_radii(sprites.depth)
            longest = longest + 4 * blur.astype(np.float32)
        if "SMEAR" in features:
            longest = longest + abs(sprites.attributes["motion"]).max(axis=1)
        as_quad = self._need_quads(sprites, longest, features)
        if not as_quad.any():
            batches = [(False, order)]
        elif as_quad.all() or order is not None or depth:  # one draw keeps the order
            batches = [(True, order)]
        else:
            batches = [(q, np.flatnonzero(as_quad == q).astype(np.uint32)) for q in (False, True)]

        if (
            isinstance(shot.canvas, Canvas)
            and len(sprites) < BOXED_BELOW
            and "TILTED" not in features
        ):
            target = shot.canvas.framebuffer_within(_box_round(sprites, longest, shot.view))
        else:
            target = shot.target
        use_blending(target, features)
        target.depth_mask = depth
        uniforms = shot.uniforms() | self._palette.bind()
        with Resources(self._context) as scratch:
            buffers = {
                name: (scratch.own(self._context.buffer(a)), f"{a.shape[1]}f{'/r' * (len(a) == 1)}")
                for name, a in sprites.attributes.items()
            }
            for quads, rows in batches:
                stages = ("sprite.vert", *(["sprite.geom"] if quads else []), "sprite.frag")
                compiled = program(stages, features | ({"QUADS"} if quads else set()), **uniforms)
                indices = None if rows is None else scratch.own(self._context.buffer(rows))
                points = scratch.own(vertex_array(compiled, buffers, indices))
                points.render(moderngl.POINTS, len(sprites) if rows is None else len(rows))

    def _need_quads(
        self, sprites: Sprites, longest: NDArray[np.float32], features: Collection[str]
    ) -> NDArray[np.bool_]:
        """Points are faster, but drivers cap their size, and they are upright squares."""
        if "TILTED" in features:
            return np.ones(len(sprites), bool)
        if "TURNED" not in features:
            return longest + 4 > self._largest_point
        wasteful: NDArray[np.bool_] = longest * longest > 200 + 1.5 * sprites.pixels.prod(axis=1)
        if "CORNERED" in features:
            wasteful |= longest > 32  # a turned square fills as little as half of its point
        return wasteful | (1.5 * longest + 8 > self._largest_point)
