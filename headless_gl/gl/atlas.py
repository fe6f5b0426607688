"""Packs every mip level of a batch's images into one texture, so that one draw can mix images of
any sizes. textures.glsl filters between the levels."""

import math
from typing import Any

import moderngl
import numpy as np

from fxreel.headless_gl.draw_list.textures.mipmaps import MAX_LEVELS, MipLevel
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.gl.resources import Resources


def _shelf_pack(levels: list[MipLevel]) -> tuple[dict[MipLevel, tuple[int, int]], tuple[int, int]]:
    """Return each level's corner, and the size that holds them all."""
    area = sum(level.texels.size // 4 for level in levels)
    width = max(math.isqrt(area), *(level.texels.shape[1] for level in levels))
    corners, x, y, shelf = {}, 0, 0, 0
    for level in sorted(levels, key=lambda level: -len(level.texels)):
        rows, columns, _ = level.texels.shape
        if x + columns > width:
            x, y, shelf = 0, y + shelf, 0
        corners[level], x, shelf = (x, y), x + columns, max(shelf, rows)
    return corners, (width, y + shelf)


def _rect(level: MipLevel, x: int, y: int) -> tuple[float, ...]:
    return x, y + 0.5 * level.is_nearest, *level.cell_size


def upload_atlas(textures: TextureSet, resources: Resources) -> dict[str, Any]:
    """Return the uniforms of textures.glsl."""
    if not textures.images:
        return {}
    gl = resources.gl
    corners, (width, height) = _shelf_pack([level for chain in textures.images for level in chain])
    texels = np.zeros((height, width, 4), np.float32)
    for level, (x, y) in corners.items():
        texels[y : y + len(level.texels), x : x + level.texels.shape[1]] = level.texels
    atlas = resources.own(gl.texture((width, height), 4, texels, dtype="f4"))
    atlas.repeat_x = atlas.repeat_y = False
    padded = ((chain + chain[-1:] * MAX_LEVELS)[:MAX_LEVELS] for chain in textures.images)
    rects = np.array([[_rect(each, *corners[each]) for each in chain] for chain in padded], "f4")
    table = resources.own(gl.texture((MAX_LEVELS, len(rects)), 4, rects, dtype="f4"))
    table.filter = moderngl.NEAREST, moderngl.NEAREST
    return {"atlas": atlas, "atlas_texel": (1 / width, 1 / height), "mip_rects": table}
