"""What every output format has in common."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, ClassVar

from numpy.typing import NDArray

from fxreel.errors import InputError
from fxreel.media.staging import Stage, check_replaceable, same_file, through_links

Frame = NDArray[Any]  # (rows, columns, RGBA), top row first
# One frame by dtype: `uint8` and `uint16` are sRGB with straight alpha; `float16` is premultiplied
# linear light.
Pictures = dict[str, Frame]

DEFAULT_CRF = 18
ALPHAS = ("straight", "premultiplied", "matte")


@dataclass(frozen=True)
class Storage:
    """How frames are stored. The fields are the options of the same names."""

    transparent: bool = False
    alpha: str | None = None
    crf: int | None = None
    bit_depth: int = 8
    grid: tuple[int, int] | None = None
    padding: int = 0
    trim: bool = False
    power_of_two: bool = False
    bleed: bool = False

    @property
    def loss(self) -> int:
        """The CRF to encode with."""
        return DEFAULT_CRF if self.crf is None else self.crf

    def __post_init__(self) -> None:
        object.__setattr__(self, "transparent", self.transparent or self.alpha is not None)
        for broken, option, hint in (
            (self.alpha not in (None, *ALPHAS), "alpha", f"use one of {', '.join(ALPHAS)}"),
            (not 0 <= self.loss <= 51, "crf", "give 0 (best) to 51 (smallest)"),
            (self.bit_depth not in (8, 16), "bit_depth", "give 8 or 16"),
            (not 0 <= self.padding <= 1024, "padding", "give 0 to 1024 pixels"),
            (self.grid and min(self.grid) < 1, "grid", "give at least one column and row"),
        ):
            if broken:
                raise InputError(f"--{option.replace('_', '-')} {getattr(self, option)}: {hint}")
        for option in ("trim", "bleed"):
            if getattr(self, option) and not self.transparent:
                raise InputError(f"--{option} works on transparent pixels; add --transparent")


@dataclass(frozen=True)
class Clip:
    """The frames that a writer is about to get."""

    size: tuple[int, int]
    rate: Fraction
    numbers: range
    whole: bool = True  # not a part that was asked for by its frame numbers
    storage: Storage = Storage()
    name: str = ""
    provenance: str = ""  # says what made it; plain ASCII
    angles: int = 1  # a sheet gets the frames so many times, from one side after another


class Writer:
    """Writes one output. Making one touches nothing; then come `open`, `write` for each frame,
    `finish`, `publish` and, whatever happened, `close`."""

    holds_alpha: ClassVar[bool] = False
    takes_crf: ClassVar[bool] = False
    is_still: ClassVar[bool] = False
    dtype = "uint8"

    def __init__(self, path: Path, clip: Clip) -> None:
        self.path, self.clip = path, clip
        self.paths = [path]  # all that it writes
        self.numbers: Collection[int] = clip.numbers  # the frames that it wants
        self.convert: Callable[[Frame], Frame] = lambda frame: frame
        self.warnings: list[str] = []
        self._place = through_links(path)
        self._stage: Stage | None = None

    @property
    def temp_dir(self) -> Path:
        """The folder in which the output is made, under the name `file`."""
        assert self._stage is not None
        return self._stage.folder

    def files(self) -> list[Path]:
        return self.paths

    def touches(self, path: Path) -> bool:
        """Tell whether writing this output could replace or remove the file at `path`."""
        return any(same_file(own, path) for own in self.paths)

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


def angle_name(index: int, angles: int) -> str:
    return f"{round(360 * index / angles):03d}deg"
