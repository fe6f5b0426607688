"""The uniform grid that finds near particles, for `on_touch`, `flock` and `links`."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fxreel.compiler.kernels import Kernel
from fxreel.core.exact import Floats, Indices
from fxreel.core.threads import parallel_rows

_CELLS = 1 << 20  # along each axis, so that three indices fit one integer
_TASK = 2048  # particles
_CROWDED = 400  # candidates, past which a finer grid serves a search for the nearest
_FINER_GRIDS = 12
_STEER = Kernel("sim/neighbours.comp", "steer")
_NEAREST = Kernel("sim/neighbours.comp", "find_nearest")

Cells = NDArray[np.int64]


def cells_of(points: Floats, side: float) -> Cells:
    """Number each point's cell, so that three in a row along z have numbers in a row."""
    cells = np.clip(np.floor(points / side), 2 - _CELLS / 2, _CELLS / 2 - 2) + _CELLS / 2
    x, y, z = cells.astype(np.int64)
    numbers: Cells = (x * _CELLS + y) * _CELLS + z
    return numbers


def rows_round(cells: Cells, ordered: Cells, dx: int, dy: int) -> tuple[Indices, Indices]:
    """Return where one of the nine rows of three round each cell begins and ends in `ordered`."""
    middle = cells + (dx * _CELLS + dy) * _CELLS
    return np.searchsorted(ordered, middle - 1), np.searchsorted(ordered, middle + 1, side="right")


def _grid(points: Floats, side: float) -> tuple[Indices, dict[str, np.ndarray]]:
    """Return the points' order by cell, and the uniforms of neighbours.comp."""
    cells = cells_of(points - np.median(points, axis=1, keepdims=True), side)
    order = np.argsort(cells, kind="stable")
    is_first = np.diff(ordered := cells[order], prepend=-1) > 0
    rows = [rows_round(ordered[is_first], ordered, *way) for way in product((-1, 0, 1), repeat=2)]
    return order, {
        "cell": np.cumsum(is_first, dtype=np.int32) - 1,
        "rows": np.ascontiguousarray(np.transpose(rows, (2, 0, 1)), np.int32),
        "places": _padded(points, order),
    }


def _padded(vectors: Floats, order: Indices) -> Floats:
    """The kernels read sixteen in a row."""
    return np.pad(vectors.take(order, axis=1), ((0, 0), (0, 16)))


def steering(position: Floats, velocity: Floats, radius: float) -> Floats:
    """Return Reynolds's three urges as (3, 3, n): away from the neighbours, towards their mean
    velocity, and towards their middle."""
    order, grid = _grid(position, radius)
    found = np.empty((len(order), 3, 3))
    steer = _STEER.bind(**grid, velocities=_padded(velocity, order), radius=radius, urges=found)
    parallel_rows(lambda rows: steer(*rows), len(order), _TASK)
    urges = np.empty((3, 3, len(order)))
    urges[..., order] = found.transpose(1, 2, 0)
    return urges


def _nearest(points: Floats, distance: float, most: int) -> Iterator[tuple[Indices, Indices]]:
    """Yield points, with the nearest few of each or -1. Crowds go on to a finer grid, which keeps
    the time in proportion to the points."""
    is_open = np.ones(points.shape[1], bool)
    for halvings in range(_FINER_GRIDS + 1):
        order, grid = _grid(points, reach := distance / (1 << halvings))
        is_sparse = np.diff(grid["rows"]).sum(axis=(1, 2))[grid["cell"]] <= _CROWDED
        asking = np.flatnonzero(is_open[order] & (is_sparse | (halvings == _FINER_GRIDS)))
        found = np.empty((len(asking), most), np.int32)
        search = _NEAREST.bind(
            **grid, asking=asking.astype(np.int32), radius=reach, most=most, nearest=found
        )
        parallel_rows(lambda rows, search=search: search(*rows), len(asking), _TASK)  # type: ignore[misc]
        yield order[asking], np.append(order, -1)[found]
        is_open[order[asking]] = False
        if not is_open.any():
            return


def near_pairs(points: Floats, distance: float, most: int) -> tuple[Indices, Indices]:
    """Return the pairs within a distance in which each is among the other's `most` nearest."""
    nearest = np.empty((count := points.shape[1], most), np.intp)
    for rows, found in _nearest(points, distance, most) if count else ():
        nearest[rows] = found
    first, rank = np.nonzero(nearest > np.arange(count)[:, None])
    second = nearest[first, rank]
    is_mutual = (nearest[second] == first[:, None]).any(axis=1)
    return first[is_mutual], second[is_mutual]
