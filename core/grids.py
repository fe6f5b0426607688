"""The arrays behind 3D grids: [z, y, x], with ghost cells, and rows padded for sixteen lanes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fxreel.core.threads import cores, parallel_map

Cells = NDArray[np.float32]
Size = tuple[int, int, int]  # x, y and z, without ghosts
_THREADED_FROM = 40_000  # cells


def padded_shape(size: Size) -> tuple[int, int, int]:
    return size[2] + 2, size[1] + 2, size[0] + -size[0] % 16 + 2


def interior(size: Size) -> tuple[slice, slice, slice]:
    return slice(1, size[2] + 1), slice(1, size[1] + 1), slice(1, size[0] + 1)


def ghosts(size: Size, axis: int, side: int, inset: int = 0) -> tuple[Any, ...]:
    """Return the index of one side's ghost cells, or of a layer further in."""
    index = size[axis] + 1 - inset if side else inset
    return (*[slice(None)] * (2 - axis), index)


def in_slabs(kernel: Callable[..., None], size: Size, *arguments: int) -> None:
    """Call `kernel(first z, last z + 1, *arguments)` on all threads."""
    if size[0] * size[1] * size[2] < _THREADED_FROM:
        kernel(1, size[2] + 1, *arguments)
        return
    count = min(2 * cores(), size[2])
    slabs = [(1 + size[2] * n // count, 1 + size[2] * (n + 1) // count) for n in range(count)]
    parallel_map(lambda slab: kernel(*slab, *arguments), slabs)
