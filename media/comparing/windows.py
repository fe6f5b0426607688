"""Sums over blocks and sliding windows of an image, and where a value peaks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fxreel.core.images import Frame


class Peak(NamedTuple):
    value: float = 0.0
    pixel: tuple[int, int] = (0, 0)  # column and row


def sums_down(values: Frame, side: int) -> Frame:
    """Sum each `side` rows. What is left at the bottom is dropped."""
    end = len(values) // side * side
    return sum((values[n:end:side] for n in range(1, side)), values[:end:side])


def sums_across(values: Frame, side: int) -> Frame:
    return sums_down(values.swapaxes(0, 1), side).swapaxes(0, 1)


def window_sums(values: Frame, side: int, join: np.ufunc = np.add) -> Frame:
    """Sum every square window. In a narrower image it is as wide as that."""
    for axis in (0, 1):
        along = values.swapaxes(0, axis)
        count = max(len(along) - side, 0) + 1
        total = along[:count].copy(order="K")
        for start in range(1, len(along) - count + 1):
            join(total, along[start : start + count], out=total)
        values = total.swapaxes(0, axis)
    return values


def peak_of(values: NDArray[np.number], scale: float = 1.0) -> Peak:
    row, column = divmod(int(values.argmax()), values.shape[1])
    return Peak(float(values[row, column]) * scale, (column, row))
