"""Draws sprites: as GL points, and as quads where a point cannot serve."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal

import moderngl
import numpy as np
from numpy.typing import NDArray

from fxreel.headless_gl.draw_list.attributes import SPRITE_ATTRIBUTES, Columns, Packed, pack
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.sorting import by_tile
from fxreel.headless_gl.draw_list.sprites.batches import Sprites
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Geometry, draw
from fxreel.headless_gl.gl.programs import Shader
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.gl.uniforms import lit_uniforms
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import NO_VARIANT, Blend, Variant
from fxreel.headless_gl.pipeline.uniforms import light_features, occlusion_uniforms, view_uniforms
from fxreel.headless_gl.pipeline.user_shaders import user_includes, user_uniforms

SUBPIXEL_BELOW = 8.0  # pixels; under this, sprite.vert may draw some shapes as plain dots
TILED_FROM = 50_000  # sprites

_POINTS = Shader(("sprites/sprite.vert", "sprites/sprite.frag"))
_QUADS = Shader(("sprites/sprite.vert", "sprites/sprite.geom", "sprites/sprite.frag"))


def need_quads(sprites: Sprites, longest: NDArray[np.float32], limit: float) -> NDArray[np.bool_]:
    """Points are faster, but drivers limit their size, and they are axis-aligned squares."""
    if Feature.TILTED in sprites.features:
        return np.ones(sprites.count, bool)
    if Feature.ROTATED not in sprites.features:
        return longest + 4 > limit
    wasteful: NDArray[np.bool_] = longest * longest > 200 + 1.5 * sprites.pixel_sizes.prod(axis=1)
    if Feature.SQUARE_EDGES in sprites.features:
        wasteful |= longest > 32  # a rotated square fills as little as half of its point
    return wasteful | (1.5 * longest + 8 > limit)


def _vertex_data(values: Columns) -> Iterator[tuple[tuple[str, ...], Packed, str]]:
    """Yield each buffer's attributes, data and layout. One holds all that the sprites share."""
    shared: dict[str, list[Any]] = {}
    for name, components in SPRITE_ATTRIBUTES.items():
        parts = [values[component] for component in components]
        if max(map(len, parts)) > 1:
            yield (name,), pack(*parts), f"{len(parts)}f"
        else:
            shared[name] = parts
    if shared:
        layout = " ".join(f"{len(parts)}f" for parts in shared.values()) + "/r"
        yield tuple(shared), np.concatenate([*chain(*shared.values())], dtype=np.float32), layout


@GlBackend.draws(Sprites)
def draw_sprites(sprites: Sprites, context: PassContext, backend: GlBackend) -> None:
    order, features = sprites.indices, sprites.features | context.draw_list.features
    if order is not None and not len(order):
        return
    keeps_order = order is not None or Feature.DEPTH_WRITE in features
    if not keeps_order and sprites.count >= TILED_FROM:
        sprites = sprites.reordered(by_tile([sprites.columns[a] for a in "xyz"], sprites.view))
    values = sprites.columns

    longest = np.maximum(*sprites.pixel_sizes.T)
    is_subpixel = longest.min() < SUBPIXEL_BELOW or features & (Feature.TILTED | Feature.DEFOCUS)
    variant = Variant.SUBPIXEL if is_subpixel else NO_VARIANT
    as_quad = need_quads(sprites, sprites.reach, backend.gl.info["GL_POINT_SIZE_RANGE"][1])
    if keeps_order or as_quad.all() or not as_quad.any():
        calls = [(bool(as_quad.any()), order)]
    else:
        calls = [(q, np.flatnonzero(as_quad == q).astype(np.uint32)) for q in (False, True)]

    uniforms = view_uniforms(sprites.view) | lit_uniforms(features, context, backend)
    uniforms |= backend.uploaded(occlusion_uniforms(context) | {"textures": sprites.textures})
    uniforms |= backend.uploaded(user_uniforms(sprites.shading, features, sprites.view, context))
    depth: Literal["test", "write", "write_only"] = "test"
    if Feature.DEPTH_WRITE in features:
        depth = "write_only" if Feature.DEPTH_ONLY in features else "write"
    target = backend.framebuffer(context.write("color"), box := sprites.box)
    with Resources(backend.gl) as scratch:
        buffers = {
            names: (scratch.own(backend.gl.buffer(array)), layout)
            for names, array, layout in _vertex_data(values)
        }
        for quads, rows in calls:
            indices = None if rows is None else scratch.own(backend.gl.buffer(rows))
            count = sprites.count if rows is None else len(rows)
            draw(
                target,
                (_QUADS if quads else _POINTS).with_user(user_includes(sprites.shading, "quad")),
                uniforms,
                features | light_features(features, context),
                variant | Variant.QUADS if quads else variant,
                geometry=Geometry(moderngl.POINTS, count, buffers, indices),
                blend=Blend.for_transparent(features),
                depth=depth,
                scissor=box,
            )
