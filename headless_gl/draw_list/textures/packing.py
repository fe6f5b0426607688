"""Lays mip levels out in an atlas, so that one draw can mix images of any sizes."""

import math
from collections.abc import Iterable, Sequence

from fxreel.headless_gl.draw_list.textures.mipmaps import MAX_LEVELS, MipLevel

Corners = dict[MipLevel, tuple[int, int]]


def atlas_width(levels: Sequence[MipLevel]) -> int:
    area = sum(level.texels.size // 4 for level in levels)
    return max(math.isqrt(area), *(level.texels.shape[1] for level in levels))


def shelf_pack(levels: Iterable[MipLevel], width: int, top: int = 0) -> tuple[Corners, int]:
    """Return each level's corner, and the row after the last."""
    corners, x, y, shelf = {}, 0, top, 0
    for level in sorted(levels, key=lambda level: -len(level.texels)):
        rows, columns, _ = level.texels.shape
        if x + columns > width:
            x, y, shelf = 0, y + shelf, 0
        corners[level], x, shelf = (x, y), x + columns, max(shelf, rows)
    return corners, y + shelf


def padded_chain(chain: list[MipLevel]) -> list[MipLevel]:
    return (chain + chain[-1:] * MAX_LEVELS)[:MAX_LEVELS]


def mip_rect(level: MipLevel, corners: Corners) -> tuple[float, ...]:
    """As textures.glsl reads it."""
    x, y = corners[level]
    return x, y + 0.5 * level.is_nearest, *level.cell_size
