"""Comparing frames that are already on disk."""

import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from fxreel.errors import InputError
from fxreel.frames.comparison import DEFAULT_TOLERANCE, REPORT_IMAGES, Comparison, compare_frames
from fxreel.frames.readers import files_of, read_frames
from fxreel.frames.writer import same_file


def tolerance_of(tolerance: int | None, exact: bool) -> int:
    if exact and tolerance:
        raise InputError("--exact means a tolerance of 0; leave out --exact or --tolerance")
    if tolerance is not None and not 0 <= tolerance < 255:
        raise InputError(f"--tolerance {tolerance}: give 0 to 254, in levels of 255")
    return 0 if exact else DEFAULT_TOLERANCE if tolerance is None else tolerance


def protect_from_report(inputs: Iterable[Path], folder: Path) -> None:
    for path in inputs:
        if path.name in REPORT_IMAGES and same_file(path, folder / path.name):
            raise InputError(
                f"{path}: is an input, which the report would replace; report elsewhere"
            )


def compare(
    expected: str | os.PathLike[str],
    actual: str | os.PathLike[str],
    *,
    tolerance: int | None = None,
    exact: bool = False,
    report: str | os.PathLike[str] | None = None,
) -> Comparison:
    """Compare two images, PNG sequences, GIFs or videos, frame by frame.

    They are the same if no channel of any pixel differs by more than `tolerance`, of 255.
    If they differ, the worst pair and its difference are pictured in the folder `report`.
    """
    tolerance, folder = tolerance_of(tolerance, exact), None if report is None else Path(report)
    if folder is not None:
        protect_from_report([*files_of(expected), *files_of(actual)], folder)
    with closing(read_frames(expected)) as first, closing(read_frames(actual)) as second:
        return compare_frames(first, second, tolerance, folder)
