"""Mip levels as kernels read them.

A grey level is stored with each texel's whole 2x2 footprint in one place, so that filtering takes
one load for each lane. Most particle textures are grey, and many are white with alpha.
"""

from collections import namedtuple
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fxreel.headless_gl.cpu.kernels.memory import bilinear, gather_texel_pairs, gather_texels
from fxreel.headless_gl.cpu.kernels.simd import floor, fract, limit, minimum, mix, vec
from fxreel.headless_gl.cpu.kernels.tracing import Traced, f32x16, inline, vec2, vec4, vectorized
from fxreel.headless_gl.draw_list.mipmaps import MAX_LEVELS, MipLevel

_REPACKED_BELOW = 1 << 22  # texels

_FIELDS = "address", "stride", "channels", "width", "height", "last", "radius", "curvature"
LEVEL: Any = namedtuple("Level", _FIELDS)(*range(len(_FIELDS)))


class LevelTable(NamedTuple):
    rows: Any  # (images, MAX_LEVELS, LEVEL)
    arrays: list[Any]  # what its addresses point into


def _packed(texels: Any) -> tuple[Any, int]:
    red, green, blue, alpha = np.moveaxis(texels, 2, 0)
    if alpha.size >= _REPACKED_BELOW or not ((red == green).all() and (red == blue).all()):
        return texels, 4
    planes = [
        np.pad(plane, (0, 1)) for plane in ([alpha] if (red == alpha).all() else [red, alpha])
    ]
    footprints = [(p[:-1, :-1], p[:-1, 1:], p[1:, :-1], p[1:, 1:]) for p in planes]
    return np.dstack([corner for corners in footprints for corner in corners]), len(planes)


def level_table(images: Sequence[Sequence[MipLevel]], *measures: str) -> LevelTable:
    """`measures` are those of `radius` and `curvature` that the kernel reads."""
    table = LevelTable(np.zeros((max(len(images), 1), MAX_LEVELS, len(LEVEL))), [])
    for rows, chain in zip(table.rows, images, strict=False):
        for row, level in zip(rows, chain, strict=False):
            array, channels = _packed(level.texels)
            table.arrays.append(array)
            row[:6] = array.ctypes.data, array.shape[1], channels, *level.cell_size, len(chain) - 1
            for name in measures:
                row[getattr(LEVEL, name)] = getattr(level, name)
        rows[len(chain) :] = rows[len(chain) - 1]
    return table


@inline
def level_at(levels: Any, image: int, level: int, column: float, row: float) -> Any:
    """Prepare to read one cell of a level."""
    at = np.uint64(image), np.uint64(level)
    width, height = levels[at[0], at[1], LEVEL.width], levels[at[0], at[1], LEVEL.height]
    stride, channels = levels[at[0], at[1], LEVEL.stride], levels[at[0], at[1], LEVEL.channels]
    corner = (row * (height + 1) * stride + column * (width + 1)) * (32 if channels == 2 else 16)
    address = int(levels[at[0], at[1], LEVEL.address] + corner)
    return address, int(stride), int(channels), np.float32(width), np.float32(height)


@vectorized
def _filtered(footprints: Any, weights: vec2) -> vec4:
    """Filter one or two channels of four texels each."""

    def channel(first: int) -> f32x16:
        corners = Traced(weights.builder, *footprints.parts[first:][:4])
        upper_and_lower = mix(vec(corners.x, corners.z), vec(corners.y, corners.w), weights.x)
        return mix(upper_and_lower.x, upper_and_lower.y, weights.y)

    grey = channel(0)
    return vec(grey, grey, grey, channel(4) if len(footprints.parts) > 4 else grey)


@inline
def read_level(level: Any, uv: vec2, tiled: bool) -> vec4:
    """Filter bilinearly. `uv` has v down. Even a NaN reads a texel that exists."""
    address, stride, channels, width, height = level
    size = vec(width, height)
    if tiled:
        at = minimum(
            fract(uv - vec(np.float32(0.5) / width, np.float32(0.5) / height)) * size,
            size * 0.999999,
        )
    else:
        at = limit(uv * size - 0.5, 0, size - 1)
    if channels == 4:
        return bilinear(address, stride, at)
    corner = floor(at)
    if channels == 2:
        return _filtered(gather_texel_pairs(address, stride, corner), at - corner)
    return _filtered(gather_texels(address, stride, corner), at - corner)
