"""Plain soft discs, which are most of what comes in millions.

They are copied into bands of rows, so that each band reads its records in a row, and are drawn in
runs of four pixels.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import Floats
from fxreel.core.jit import compiled
from fxreel.core.simd.functions import absolute, clamp, saturate, vec
from fxreel.core.simd.memory import alpha, load, rgba, run_pixels, store
from fxreel.core.simd.tracing import inline
from fxreel.headless_gl.cpu.kernels.camera import Camera
from fxreel.headless_gl.cpu.kernels.sampling import SOFT_MEAN, quartic_falloff
from fxreel.headless_gl.cpu.kernels.sprites.bands import BAND
from fxreel.headless_gl.cpu.kernels.sprites.setup import smooth
from fxreel.headless_gl.draw_list.attributes import SLOT


@dataclass(frozen=True)
class Bands:
    records: NDArray[np.float32]  # x and y in pixels, depth, half the width in pixels, and the rest
    starts: list[int]  # of each band's records, and the end

    def of(self, band: int) -> NDArray[np.float32]:
        return self.records[self.starts[band] : self.starts[band + 1]]


def _project(
    x: Floats, y: Floats, z: Floats, width: Floats, camera: Camera, table: Any, bands: Any
) -> None:
    focal, center_x, center_y, perspective = (
        camera.focal,
        camera.center_x,
        camera.center_y,
        camera.perspective,
    )
    near, far, columns, rows = camera.near, camera.far, float(camera.width), float(camera.height)
    for n in range(len(z)):
        scale = focal / z[n] if perspective else focal
        across, down, half = (
            center_x + x[n] * scale,
            center_y - y[n] * scale,
            0.5 * width[n] * scale,
        )
        table[0, n], table[1, n], table[2, n], table[3, n] = across, down, z[n], half
        reach = max(half + 0.5, 1.0)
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


def sorted_into_bands(
    columns: list[Floats], camera: Camera, rows: slice | NDArray[np.uint32]
) -> Bands:
    """`columns` begin with the centre in view space and the width."""
    count = len(columns[2][rows])
    x, y, z, width = (
        np.ascontiguousarray(column[rows] if len(column) > 1 else np.full(count, column[0]))
        for column in columns[:4]
    )
    table, bands = np.empty((len(columns), count), np.float32), np.empty((2, count), np.int32)
    compiled(_project)(x, y, z, width, camera, table, bands)
    for row, column in zip(table[4:], columns[4:], strict=True):
        row[:] = column[rows]
    changes = np.zeros(camera.height // BAND + 2, np.int64)
    compiled(_count)(bands, changes)
    starts = np.append(0, changes.cumsum().cumsum())
    records = np.empty((starts[-1], len(table)), np.float32)
    compiled(_scatter)(table, bands, starts.copy(), records)
    return Bands(records, starts.tolist())


@inline
def _span(center: float, reach: float, low: int, high: int) -> tuple[int, int]:
    """Return the pixels whose centres lie within reach."""
    return int(clamp(center - reach + 0.5, low, high)), int(clamp(center + reach + 0.5, low, high))


def draw_discs(records: Any, slots: Any, s: Any, rows: Any, pixels: Any) -> None:
    width = pixels.shape[1]
    for index in range(len(records)):
        for column in range(4, len(slots)):
            s[slots[column]] = records[index, column]
        center_x, center_y, half = records[index, 0], records[index, 1], float(records[index, 3])
        color = rgba(s[SLOT.red], s[SLOT.green], s[SLOT.blue], s[SLOT.alpha])
        detail, area, rate = smooth(half - 1), 4 * SOFT_MEAN * half * half, vec(1 / (half * half))
        half_box = max(math.sqrt(SOFT_MEAN) * half, 0.5) + 0.5
        strength, reach = (
            min(area, 1.0) * (1 - detail),
            half if detail == 1 else max(half, half_box),
        )
        (left, right), (top, bottom) = (
            _span(center_x, reach, 0, width),
            _span(center_y, reach, *rows),
        )
        for x in range(left & -4, right, 4):
            across = run_pixels(x + 0.5 - center_x)
            spot = saturate(half_box - absolute(across)) * strength
            for y in range(top, bottom):
                down = vec(y + 0.5 - center_y)
                shape = quartic_falloff((across * across + down * down) * rate)
                if detail < 1:
                    shape = shape * detail + spot * saturate(half_box - absolute(down))
                light = color * shape
                store(
                    pixels, y * width + x, load(pixels, y * width + x) * (1 - alpha(light)) + light
                )
