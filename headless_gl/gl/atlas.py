"""Uploads every mip level of a batch's images as one texture."""

import moderngl
import numpy as np

from fxreel.headless_gl.draw_list.textures.mipmaps import MAX_LEVELS
from fxreel.headless_gl.draw_list.textures.packing import (
    atlas_width,
    mip_rect,
    padded_chain,
    shelf_pack,
)
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.shading import Uniforms


def upload_atlas(textures: TextureSet, resources: Resources) -> Uniforms:
    """Return the uniforms of atlas.glsl."""
    if not textures.images:
        return {}
    gl, levels = resources.gl, [level for chain in textures.images for level in chain]
    corners, height = shelf_pack(levels, width := atlas_width(levels))
    texels = np.zeros((height, width, 4), np.float32)
    for level, (x, y) in corners.items():
        texels[y : y + len(level.texels), x : x + level.texels.shape[1]] = level.texels
    atlas = resources.own(gl.texture((width, height), 4, texels, dtype="f4"))
    atlas.repeat_x = atlas.repeat_y = False
    rects = [[mip_rect(each, corners) for each in padded_chain(chain)] for chain in textures.images]
    table = resources.own(
        gl.texture((MAX_LEVELS, len(rects)), 4, np.array(rects, "f4"), dtype="f4")
    )
    table.filter = moderngl.NEAREST, moderngl.NEAREST
    return {"atlas": atlas, "atlas_texel": (1 / width, 1 / height), "mip_rects": table}
