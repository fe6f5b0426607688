"""A frame's fingerprint: a few means over each cell of a grid, which drivers agree on.

A cell has the mean of each channel, and a mean weighted by a fixed pattern of signs, which notices
a change of shape that keeps the amount of light. A clip's fingerprints are one 16-bit PNG, with a
row for each frame.
"""

import math
from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from fxreel.core.images import Frame
from fxreel.core.rng import derive, key_of
from fxreel.media.comparing.metrics import Region, alpha_weighted, ignored

STEPS = 16  # to a level of 255
_CELL, _MOST_CELLS, _BLOCK = 16, 400, 2  # the least side of a cell, and that of a sign, in pixels

Fingerprint = NDArray[np.uint16]  # (rows, columns, 5)


def cell_side(shape: tuple[int, ...]) -> int:
    return max(_CELL, math.ceil(math.sqrt(shape[0] * shape[1] / _MOST_CELLS)))


@cache
def _signs(height: int, width: int) -> NDArray[np.int16]:
    rows, columns = np.ogrid[:height, :width]
    blocks = (rows // _BLOCK * 65536 + columns // _BLOCK).ravel()
    bits = derive(key_of("fingerprint"), blocks) >> np.uint64(63)
    return bits.astype(np.int16).reshape(height, width) * np.int16(2) - np.int16(1)


def fingerprint(frame: Frame) -> Fingerprint:
    """Cells at the edges count what is beyond the frame as black."""
    pixels, side, (height, width) = alpha_weighted(frame), cell_side(frame.shape), frame.shape[:2]

    def means(values: Frame) -> Frame:
        bands = np.add.reduceat(values, range(0, height, side), 0, np.int32)
        result: Frame = np.add.reduceat(bands, range(0, width, side), 1) / side**2
        return result

    light = pixels[..., 0].astype(np.int16) + pixels[..., 1] + pixels[..., 2]
    pattern = means(light * _signs(height, width)) / 3 + 256
    cells: Frame = np.rint(np.dstack([means(pixels), pattern]) * STEPS)
    return cells.astype(np.uint16)


def shifts(stored: Fingerprint, frame: Frame, ignore: tuple[Region, ...]) -> NDArray[np.floating]:
    """Return each cell's stored values less the frame's, in levels."""
    difference: Frame = (stored - fingerprint(frame).astype(float)) / STEPS
    side = cell_side(frame.shape)
    for rows, columns in ignored(frame.shape, ignore):
        cells = (slice(span.start // side, -(-span.stop // side)) for span in (rows, columns))
        difference[tuple(cells)] = 0
    return difference


def estimate(frame: Frame, cell_shifts: NDArray[np.floating]) -> Frame:
    """Return the frame with the stored means, which is all that is known of the old one."""
    side, (height, width) = cell_side(frame.shape), frame.shape[:2]
    change = cell_shifts.repeat(side, 0).repeat(side, 1)[:height, :width]
    shifted = frame + change[..., :4]
    shifted[..., :3] += change[..., 4:] * _signs(height, width)[..., None]
    old: Frame = np.rint(shifted).clip(0, 255).astype(np.uint8)
    return old


def encode(fingerprints: list[Fingerprint]) -> bytes:
    from PIL import Image

    rows = np.array([each.transpose(2, 0, 1).ravel() for each in fingerprints])
    Image.fromarray(rows).save(file := BytesIO(), "png", optimize=True)
    return file.getvalue()


def decode(image: Frame, shape: tuple[int, ...]) -> Fingerprint:
    """Raises ValueError if the PNG does not fit frames of this shape."""
    rows, columns = (-(-side // cell_side(shape)) for side in shape[:2])
    return image[..., 0].reshape(len(image), 5, rows, columns).transpose(0, 2, 3, 1)
