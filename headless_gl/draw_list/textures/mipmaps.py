"""Mip chains. Each cell of a flipbook has its own, so that no cell bleeds into another."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct

from fxreel.core.exact import hypot
from fxreel.effects.assets.textures import Pixels

MAX_LEVELS = 16  # more than the largest image has


class MipLevel(Struct, frozen=True, eq=False, dict=True):
    """Its cells lie in a grid. Each is followed by one column and one row that wrap round."""

    texels: Pixels
    cell_size: tuple[int, int]
    is_nearest: bool = False  # it is read without filtering

    @cached_property
    def radius(self) -> float:
        """How far from a cell's centre anything shows, where the cell's edge is at 1."""
        (width, height), (rows, columns, _) = self.cell_size, self.texels.shape
        if rows * columns > 1 << 21:  # not worth finding out
            return math.inf
        cells = self.texels.reshape(rows // (height + 1), height + 1, -1, width + 1, 4)
        shows = (cells[:, :-1, :, :-1] != 0).any(axis=(0, 2)).any(axis=-1)
        y, x = ((abs(np.arange(side) * 2 + 1 - side) + 2) / side for side in (height, width))
        return float(np.where(shows, hypot(y[:, None], x), 0).max())

    @cached_property
    def curvature(self) -> float:
        """The largest second difference between texels, relative to their brightness."""
        if self.texels.size > 1 << 20:  # assume the worst
            return 50.0
        texels = self.texels[:-1, :-1]
        bends = (
            np.roll(texels, 1, axis) + np.roll(texels, -1, axis) - 2 * texels for axis in (0, 1)
        )
        return float((sum(map(abs, bends)) / (texels + 0.05)).max())


def resized(texels: Pixels, size: tuple[int, int]) -> Pixels:
    if texels.shape[1::-1] == size:
        return texels
    from PIL import Image

    channels = (Image.fromarray(texels[..., channel]) for channel in range(4))
    return np.dstack([np.asarray(c.resize(size, Image.Resampling.BILINEAR)) for c in channels])


def _resampled(texels: Pixels, axis: int, positions: np.ndarray) -> Pixels:
    """Filter linearly along an axis. Texel centres are at whole positions."""
    first, second = (texels.take(positions.astype(int) + n, axis, mode="clip") for n in (0, 1))
    fraction = (
        (positions % 1)
        .astype(np.float32)
        .reshape(*positions.shape, *[1] * (texels.ndim - 1 - axis))
    )
    mixed: Pixels = first + (second - first) * fraction
    return mixed


def _split(texels: Pixels, axis: int, count: int) -> Pixels:
    """Split an axis into cells. A texel that two cells share belongs to neither."""
    size = texels.shape[axis]
    if size % count == 0:
        return texels.reshape(*texels.shape[:axis], count, -1, *texels.shape[axis + 1 :])
    edges, side = np.arange(count + 1)[:, None] * size / count, -(-size // count)
    positions = edges[:-1] + (np.arange(side) + 0.5) * size / count / side - 0.5
    first, last = np.ceil(edges[:-1]), np.floor(edges[1:]) - 1
    nearest = np.floor((edges[:-1] + edges[1:]) / 2)  # for a cell that holds no whole texel
    return _resampled(texels, axis, np.where(first <= last, positions.clip(first, last), nearest))


def mip_chain(texels: Pixels, grid: tuple[int, int]) -> list[MipLevel]:
    cells, levels = _split(_split(texels, 1, grid[0]), 0, grid[1]), []  # (rows, y, columns, x, 4)
    while True:
        rows, height, columns, width, _ = cells.shape
        bordered = np.pad(cells, ((0, 0), (0, 1), (0, 0), (0, 1), (0, 0)), "wrap")
        flat = bordered.reshape(rows * (height + 1), columns * (width + 1), 4)
        levels.append(MipLevel(np.ascontiguousarray(flat, np.float32), (width, height)))
        if width == height == 1:
            return levels
        for axis, size in ((1, height), (3, width)):  # at the new texels' centres, as GL does
            half = max(size // 2, 1)
            cells = _resampled(cells, axis, (np.arange(half) + 0.5) * size / half - 0.5)
