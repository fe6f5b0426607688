"""What every output format has in common."""

import os
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from fxreel.frames.staging import Stage, check_replaceable, through_links

Frame = NDArray[np.uint8]  # (rows, columns, RGBA) in sRGB with straight alpha, top row first

DEFAULT_CRF = 18


@dataclass(frozen=True)
class Clip:
    """The frames that a writer is about to get."""

    size: tuple[int, int]
    rate: Fraction
    numbers: range
    whole: bool = True  # not a part that was asked for by its frame numbers
    transparent: bool = False
    crf: int = DEFAULT_CRF


class Writer:
    """Writes one output. Making one touches nothing; then come `open`, `write` for each frame,
    `finish`, `publish` and, whatever happened, `close`."""

    holds_alpha: ClassVar[bool] = False
    is_still: ClassVar[bool] = False

    def __init__(self, path: Path, clip: Clip) -> None:
        self.path, self.clip = path, clip
        self.warnings: list[str] = []
        self._place = through_links(path)
        self._stage: Stage | None = None

    @property
    def workshop(self) -> Path:
        """The folder in which the output is made, under the name `file`."""
        assert self._stage is not None
        return self._stage.folder

    def touches(self, path: Path) -> bool:
        """Tell whether writing this output could replace or remove the file at `path`."""
        return same_file(self.path, path)

    def open(self) -> None:
        check_replaceable(self.path)
        self._stage = Stage(self._place.parent)

    def write(self, number: int, frame: Frame) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Do all that is left and may fail, so that `publish` has only to rename."""

    def publish(self) -> None:
        assert self._stage is not None
        self._stage.publish("file", self._place)

    def interrupt(self) -> None:
        """Make a `write` that is waiting in another thread return."""

    def close(self) -> None:
        if self._stage is not None:
            self._stage.close()


def same_file(first: Path, second: Path) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)
