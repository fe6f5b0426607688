"""A palette's images as the kernel reads them."""

from typing import Any

import numpy as np

from fxreel.effects.textures import Pixels


def _halved(texels: Pixels) -> Pixels:
    """Filter linearly at the new texels' middles, as Mesa does."""
    for axis in (1, 2):
        size, half = texels.shape[axis], max(texels.shape[axis] // 2, 1)
        places = (np.arange(half) + 0.5) * size / half - 0.5
        first, second = (texels.take(places.astype(int) + n, axis, mode="clip") for n in (0, 1))
        share = (places % 1).astype(np.float32).reshape(-1, *[1] * (3 - axis))
        texels = first + (second - first) * share
    return texels


def _radii(texels: Pixels) -> Pixels:
    """Return how far from its middle each image shows anything, where its edge is at 1."""
    _, height, width, _ = texels.shape
    y, x = (abs(np.arange(side) * 2 + 1 - side) / side + 2 / side for side in (height, width))
    radii: Pixels = np.where(texels.any(axis=3), np.hypot(y[:, None], x), 0).max(axis=(1, 2))
    return radii


def mipmaps_of(texels: Pixels) -> tuple[Any, ...]:
    """Return all levels with a border that repeats the edge, and with one that wraps round; each
    level's start, width and height; and each image's radius at each level."""
    levels = [texels]
    while max(levels[-1].shape[1:3]) > 1:
        levels.append(_halved(levels[-1]))

    def bordered(mode: Any) -> Pixels:
        border = (0, 0), (0, 1), (0, 1), (0, 0)
        return np.concatenate([np.pad(level, border, mode).ravel() for level in levels])

    shapes = np.array([level.shape[:3] for level in levels])
    sizes = (shapes + np.array([0, 1, 1])).prod(axis=1)
    table = np.column_stack([sizes.cumsum() - sizes, shapes[:, 2], shapes[:, 1]])
    radii = np.column_stack([_radii(level) for level in (*levels, levels[-1])])
    return bordered("edge"), bordered("wrap"), table, radii
