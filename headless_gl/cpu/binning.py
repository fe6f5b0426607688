"""Sorts primitives into tiles. A tile stays in the CPU's cache and belongs to one thread."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fxreel.compiler.kernels import Kernel
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.pipeline.targets import Size

BIN_SPRITES = kernel("binning.comp", "bin_sprites")
BIN_TRIANGLES = kernel("binning.comp", "bin_triangles")


class Bins(NamedTuple):
    starts: NDArray[np.int32]  # of each tile's entries, row by row, and then the end
    entries: NDArray[np.int32]  # the primitives' indices, in order
    columns: int
    tile: Size

    @property
    def occupied_bands(self) -> list[int]:
        occupied: list[int] = np.flatnonzero(np.diff(self.starts[:: self.columns])).tolist()
        return occupied


def binned(binner: Kernel, records: NDArray[Any], size: Size, tile: Size) -> Bins:
    """`records` has a row for each primitive. A tile's sides are powers of two."""
    columns, rows = (-(-side // step) for side, step in zip(size, tile, strict=True))
    uniforms = {
        "records": records.view(np.int32),
        "record_size": records.shape[1],
        "columns": columns,
        "shifts": [side.bit_length() - 1 for side in tile],
    }
    counts = np.zeros(columns * rows + 1, np.int32)
    binner.bind(**uniforms, cursors=counts[1:], entries=counts[:0])(len(records), False)
    if counts.sum(dtype=np.int64) >= 2**31:
        raise MemoryError
    starts = counts.cumsum(dtype=np.int32)
    entries = np.zeros(starts[-1] + 1, np.int32)
    binner.bind(**uniforms, cursors=starts.copy(), entries=entries)(len(records), True)
    entries[-1] = 0
    return Bins(starts, entries, columns, tile)
