"""Sorts sprites into bands of rows. A band of the picture stays in the CPU's cache, belongs to one
thread, and reads its sprites' records in a row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import Floats
from fxreel.core.jit import compiled
from fxreel.headless_gl.cpu.kernels.simd import clamp

BAND = 16  # rows


@dataclass(frozen=True)
class Bins:
    records: NDArray[np.float32]  # x and y in pixels, depth, half the width in pixels, and the rest
    starts: list[int]  # of each band's records, and the end

    def of(self, band: int) -> NDArray[np.float32]:
        return self.records[self.starts[band] : self.starts[band + 1]]


def _project(
    x: Floats,
    y: Floats,
    z: Floats,
    width: Floats,
    extent: Floats,
    lens: Any,
    table: Any,
    bands: Any,
) -> None:
    focal, middle_x, middle_y, perspective, near, far, margin, columns, rows = lens
    for n in range(len(z)):
        scale = focal / z[n] if perspective else focal
        across, down, half = (
            middle_x + x[n] * scale,
            middle_y - y[n] * scale,
            0.5 * width[n] * scale,
        )
        table[0, n], table[1, n], table[2, n], table[3, n] = across, down, z[n], half
        reach = max(half * extent[n] + margin, 1.0)
        shows = (
            (near <= z[n])
            & (z[n] <= far)
            & (half > 1e-7)
            & (abs(across - columns / 2) < columns / 2 + reach)
        )
        bands[0, n] = np.int32(clamp(down - reach + 0.5, 0.0, rows)) // BAND
        bands[1, n] = (np.int32(clamp(down + reach + 0.5, 0.0, rows)) + BAND - 1) // BAND * shows


def _count(bands: Any, counts: Any) -> None:
    for n in range(bands.shape[1]):
        counts[bands[0, n]] += 1
        counts[max(bands[1, n], bands[0, n])] -= 1


def _scatter(table: Any, bands: Any, places: Any, records: Any) -> None:
    for n in range(table.shape[1]):
        for band in range(np.uint64(bands[0, n]), np.uint64(bands[1, n])):
            place = np.uint64(places[band])
            places[band] += 1
            for column in range(4):
                records[place, column] = table[column, n]
            for column in range(4, len(table)):
                records[place, column] = table[column, n]


def bin_sprites(
    columns: list[Floats], extent: Floats, lens: tuple[float, ...], rows: slice | NDArray[np.uint32]
) -> Bins:
    """`columns` begin with the centre in view space and the width. `extent` is how far a sprite
    reaches along x or y, in half widths."""
    count = len(columns[2][rows])
    x, y, z, width, reach = (
        np.ascontiguousarray(column[rows] if len(column) > 1 else np.full(count, column[0]))
        for column in (*columns[:4], extent)
    )
    table, bands = np.empty((len(columns), count), np.float32), np.empty((2, count), np.int32)
    compiled(_project)(x, y, z, width, reach, lens, table, bands)
    for row, column in zip(table[4:], columns[4:], strict=True):
        row[:] = column[rows]
    changes = np.zeros(int(lens[-1]) // BAND + 2, np.int64)
    compiled(_count)(bands, changes)
    starts = np.append(0, changes.cumsum().cumsum())
    records = np.empty((starts[-1], len(table)), np.float32)
    compiled(_scatter)(table, bands, starts.copy(), records)
    return Bins(records, starts.tolist())
