"""Mip levels as kernels read them.

A grey level is stored with each texel's whole 2x2 footprint in one place, so that filtering takes
one load for each lane. Most particle textures are grey, and many are white with alpha.
"""

from collections import namedtuple
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fxreel.core.simd.functions import floor, fract, limit, minimum, mix, vec
from fxreel.core.simd.memory import bilinear, gather_texel_pairs, gather_texels
from fxreel.core.simd.tracing import Traced, f32x16, inline, vec2, vec4, vectorized
from fxreel.headless_gl.draw_list.textures.mipmaps import MAX_LEVELS, MipLevel

_REPACKED_BELOW = 1 << 22  # texels

PEAK_TILES = 32  # a side of a cell, in the table that says where it is empty

_FIELDS: tuple[str, ...] = (
    "address",
    "stride",
    "channels",
    "width",
    "height",
    "last",
    "radius",
    "curvature",
)
_FIELDS += ("peaks", "is_nearest")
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


def _peaks(level: MipLevel) -> Any:
    """Return the largest value in each tile of each cell, or in any tile next to that."""
    width, height = level.cell_size
    red, green, blue, alpha = np.moveaxis(level.texels, 2, 0)
    largest = np.maximum(np.maximum(red, green), np.maximum(blue, alpha))
    peaks = largest.reshape(len(largest) // (height + 1), height + 1, -1, width + 1)[:, :-1, :, :-1]
    for axis, side in ((1, height), (3, width)):
        starts = np.arange(PEAK_TILES) * side // PEAK_TILES
        tiles = np.maximum.reduceat(peaks, starts, axis)
        near = (tiles.take(np.arange(PEAK_TILES) + n, axis, mode="clip") for n in (-1, 0, 1))
        peaks = np.maximum.reduce([*near])
    return np.ascontiguousarray(peaks.transpose(0, 2, 1, 3))[..., None].repeat(4, axis=-1)


def level_table(images: Sequence[Sequence[MipLevel]], *measures: str) -> LevelTable:
    """`measures` are those of `radius` and `curvature` that the kernel reads."""
    table = LevelTable(np.zeros((max(len(images), 1), MAX_LEVELS, len(LEVEL))), [])
    for rows, chain in zip(table.rows, images, strict=False):
        for row, level in zip(rows, chain, strict=False):
            array, channels = _packed(level.texels)
            table.arrays.append(array)
            row[:6] = array.ctypes.data, array.shape[1], channels, *level.cell_size, len(chain) - 1
            for name in (*measures, "is_nearest"):
                row[getattr(LEVEL, name)] = getattr(level, name)
        if "radius" in measures and min(chain[0].cell_size) > 2 * PEAK_TILES:
            table.arrays.append(peaks := _peaks(chain[0]))
            rows[0, LEVEL.peaks] = peaks.ctypes.data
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
    is_nearest = levels[at[0], at[1], LEVEL.is_nearest] > 0
    return address, int(stride), int(channels), np.float32(width), np.float32(height), is_nearest


@inline
def peak_near(levels: Any, image: int, column: float, row: float, uv: vec2) -> f32x16:
    """Return a bound on a cell's texels within a tile of `uv`."""
    columns = levels[image, 0, LEVEL.stride] / (levels[image, 0, LEVEL.width] + 1)
    address = levels[image, 0, LEVEL.peaks] + (row * columns + column) * PEAK_TILES**2 * 16
    return gather_texels(
        int(address), PEAK_TILES, floor(limit(uv * PEAK_TILES, 0, PEAK_TILES - 1))
    ).x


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
    address, stride, channels, width, height, is_nearest = level
    size = vec(width, height)
    if tiled:
        at = minimum(
            fract(uv - vec(np.float32(0.5) / width, np.float32(0.5) / height)) * size,
            size * 0.999999,
        )
    else:
        at = limit(uv * size - 0.5, 0, size - 1)
    if is_nearest:
        at = minimum(floor(at + 0.501), size * 0.999999)
    if channels == 4:
        return bilinear(address, stride, at)
    corner = floor(at)
    if channels == 2:
        return _filtered(gather_texel_pairs(address, stride, corner), at - corner)
    return _filtered(gather_texels(address, stride, corner), at - corner)
