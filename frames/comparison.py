"""Compares two streams of frames, pixel by pixel."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fxreel.frames.png import encode_png
from fxreel.frames.staging import replacing
from fxreel.frames.writer import Frame

DEFAULT_TOLERANCE = 4  # of 255; OpenGL drivers agree within it
REPORT_IMAGES = ("expected.png", "actual.png", "difference.png")


@dataclass(frozen=True)
class Comparison:
    """The verdict on two sets of frames."""

    same: bool
    message: str
    tolerance: int
    frames: int  # how many pairs were compared
    differing_frames: int
    max_difference: int  # the largest in any channel, of 255
    worst_frame: int | None  # the one that has it, if it is not 0
    worst_pixel: tuple[int, int] | None  # its column and row
    differing_pixels: int  # in the worst frame
    report: list[str] = field(default_factory=list)  # the pictures that were written


@dataclass(frozen=True)
class _Pair:
    number: int
    expected: Frame
    actual: Frame
    difference: NDArray[np.uint8]  # each pixel's largest, over its channels
    rank: tuple[int, int]  # the largest of those, and how many are past the tolerance


def _as_seen(frame: Frame) -> Frame:
    """Weight colour by alpha: the colour of a transparent pixel is not seen."""
    if frame[..., 3].min() == 255:
        return frame
    seen = frame.copy()
    seen[..., :3] = (frame[..., :3] * frame[..., 3:].astype(np.uint16) + 127) // 255
    return seen


def _measure(number: int, expected: Frame, actual: Frame, tolerance: int) -> _Pair:
    a, b = (_as_seen(expected), _as_seen(actual)) if tolerance else (expected, actual)
    apart = np.maximum(a, b) - np.minimum(a, b)
    difference = np.maximum(np.maximum(apart[..., 0], apart[..., 1]), apart[..., 2])
    np.maximum(difference, apart[..., 3], out=difference)
    rank = int(difference.max()), int(np.count_nonzero(difference > tolerance))
    return _Pair(number, expected, actual, difference, rank)


def _difference_picture(pair: _Pair, tolerance: int) -> Frame:
    """The expected frame in dim grey, with pixels past the tolerance from red to yellow."""
    picture = np.repeat(_as_seen(pair.expected)[..., 1:2] // 4, 4, axis=2)
    past = pair.difference > tolerance
    picture[past] = 255, 0, 0, 0
    picture[past, 1] = pair.difference[past].astype(np.uint16) * 255 // pair.rank[0]
    return picture


def _write_report(folder: Path, pair: _Pair, tolerance: int) -> list[str]:
    pictures = pair.expected, pair.actual, _difference_picture(pair, tolerance)
    for name, picture in zip(REPORT_IMAGES, pictures, strict=True):
        with replacing(folder / name) as file:
            file.write_bytes(encode_png(picture, with_alpha=name != "difference.png"))
    return [str(folder / name) for name in REPORT_IMAGES]


def _dimensions(frame: Frame) -> str:
    return f"{frame.shape[1]}x{frame.shape[0]}"


def compare_frames(
    expected: Iterable[tuple[int, Frame]],
    actual: Iterable[tuple[int, Frame]],
    tolerance: int,
    report: Path | None = None,
) -> Comparison:
    """Compare frames in order. If they differ, picture the worst pair in the `report` folder."""
    counts, compared, differing = [0, 0], 0, 0
    worst: _Pair | None = None
    faults = []
    for first, second in zip_longest(expected, actual):
        counts = [counts[0] + (first is not None), counts[1] + (second is not None)]
        if first is None or second is None:
            continue
        if first[1].shape != second[1].shape:
            sizes = f"{_dimensions(first[1])} and {_dimensions(second[1])}"
            faults.append(f"sizes differ at frame {first[0]}: {sizes}")
            break
        pair = _measure(first[0], first[1], second[1], tolerance)
        compared, differing = compared + 1, differing + (pair.rank[1] > 0)
        if worst is None or pair.rank > worst.rank:
            worst = pair
    if counts[0] != counts[1]:
        faults.append(f"frame counts differ: {counts[0]} and {counts[1]}")

    largest, pixels = worst.rank if worst else (0, 0)
    number, place, pictures = None, None, []
    if worst is not None and largest:
        row, column = divmod(int(worst.difference.argmax()), worst.difference.shape[1])
        number, place = worst.number, (column, row)
    if worst is not None and differing:
        faults.append(
            f"{differing} of {compared} frames differ; the worst is frame {number}, with "
            f"{pixels} pixels off by more than {tolerance}, by up to {largest} at {place}"
        )
        pictures = [] if report is None else _write_report(report, worst, tolerance)
    closeness = f"differ by at most {largest}" if largest else "are identical"
    message = "; ".join(faults) or f"all {compared} frames {closeness}"
    return Comparison(
        not faults,
        message,
        tolerance,
        compared,
        differing,
        largest,
        number,
        place,
        pixels,
        pictures,
    )
