"""The orders in which sprites are drawn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fxreel.headless_gl.draw_list.view import View

_TILE = 32  # pixels


def back_to_front(depth: NDArray[np.floating]) -> NDArray[np.uint32]:
    """Return the indices from the farthest to the nearest. Ties keep their order."""
    # Positive floats order as their bits do, and packed keys sort ten times as fast as argsort.
    bits = np.maximum(depth, 1e-30).astype(np.float32).view(np.uint32)
    keys: NDArray[np.uint64] = (~bits).astype(np.uint64) << 32 | np.arange(
        len(depth), dtype=np.uint64
    )
    keys.sort()
    return keys.astype(np.uint32)


def by_tile(center: Sequence[NDArray[np.floating]], view: View) -> NDArray[np.intp]:
    """Return an order that visits the frame tile by tile, for sprites whose order does not matter.

    A software driver then finds each tile's pixels and vertices in its cache.
    """
    scale = view.focal / _TILE
    tiles = scale / np.maximum(center[2], view.near) if view.perspective else scale
    x, y = (np.clip(center[axis] * tiles + 128, 0, 255).astype(np.uint16) for axis in (0, 1))
    return np.argsort(y << 8 | x, kind="stable")  # for 16 bits, a radix sort
