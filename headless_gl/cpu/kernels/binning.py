"""Sorts primitives into tiles. A tile stays in the CPU's cache and belongs to one thread."""

from typing import Any, NamedTuple

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.simd.tracing import inline

NO_EDGES = np.zeros((0, 3, 3))


class Bins(NamedTuple):
    starts: Any  # of each tile's entries, row by row, and then the end
    entries: Any  # the primitives' indices, in order

    def occupied_rows(self, rows: int) -> list[int]:
        edges = self.starts[:: (len(self.starts) - 1) // rows]
        occupied: list[int] = np.flatnonzero(np.diff(edges)).tolist()
        return occupied


@inline
def _misses(edges: Any, index: int, left: int, top: int, tile: tuple[int, int]) -> bool:
    for edge in range(3):
        a, b = edges[index, edge, 0], edges[index, edge, 1]
        if (
            a * (left + tile[0] * (a > 0)) + b * (top + tile[1] * (b > 0)) + edges[index, edge, 2]
            < 0
        ):
            return True
    return False


def _bin(boxes: Any, edges: Any, shifts: Any, columns: int, cursors: Any, entries: Any) -> None:
    """Without room in `entries`, only count."""
    (across, down), fills = shifts, len(entries) > 0
    for index in range(len(boxes)):
        if boxes[index, 2] <= max(boxes[index, 0], 0):
            continue
        left, right = boxes[index, 0] >> across, (boxes[index, 2] - 1) >> across
        top, bottom = boxes[index, 1] >> down, (boxes[index, 3] - 1) >> down
        is_large = len(edges) > 0 and right - left + bottom - top > 2
        for row in range(top, bottom + 1):
            for column in range(left, right + 1):
                if is_large and _misses(
                    edges, index, column << across, row << down, (1 << across, 1 << down)
                ):
                    continue
                tile = np.uint64(row * columns + column)
                if fills:
                    entries[cursors[tile]] = index
                cursors[tile] += 1


def binned(boxes: Any, size: tuple[int, int], tile: tuple[int, int], edges: Any = NO_EDGES) -> Bins:
    """`boxes` are left, top, right and bottom. A tile's sides are powers of two."""
    columns, rows = (-(-side // step) for side, step in zip(size, tile, strict=True))
    given = boxes, edges, (tile[0].bit_length() - 1, tile[1].bit_length() - 1), columns
    counts = np.zeros(columns * rows + 1, np.int64)
    compiled(_bin)(*given, counts[1:], np.zeros(0, np.int32))
    starts = counts.cumsum()
    entries = np.empty(starts[-1] + 1, np.int32)
    compiled(_bin)(*given, starts.copy(), entries)
    return Bins(starts, entries)
