"""A golden folder: a few frames of one effect, and a record of what made them."""

import json
import os
import re
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import asdict, astuple, replace

from fxreel.core.pass_names import PASS_IMAGES
from fxreel.core.signals import uninterrupted
from fxreel.effects import presets
from fxreel.effects.files.roots import check_links, default_roots
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.effects.importers import OwnValues
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shot.camera import Camera
from fxreel.effects.values.forms import evaluate
from fxreel.errors import InputError
from fxreel.media.files.ownership import foreign
from fxreel.media.files.staging import writing
from fxreel.regression.migration import migrated

RECORD, FINGERPRINTS = "golden.json", "fingerprints.png"
VERSION = 1
_PRESET, IN_MEMORY = "preset:", "mapping:"


class NotReplaceable(InputError):
    """A record that even --update leaves alone."""


class Options(Struct):
    """What `check` was told when it stored the frames. All but `only` is remembered."""

    size: tuple[int, int] | None = None
    fps: float | str | None = None
    frame_count: int | None = None
    duration: float | str | None = None
    quality: str | None = None
    supersample: int | None = None
    motion_blur: float | None = None
    move: str | None = None
    animation: str | None = None
    only: str | list[str] | None = None
    transparent: bool = False
    frames: tuple[int, int] | None = None  # the first and the last
    every: Annotated[int, Meta(ge=1)] | None = None
    # Keys that hold where the effect does not give them. Only the migration sets them.
    defaults: dict[Literal["output.shading", "camera.frame_all"], str | bool] = {}

    @classmethod
    def of(cls, arguments: dict[str, Any]) -> "Options":
        try:
            return convert(arguments, cls, strict=False)
        except ValidationError as error:
            problem, _, place = str(error).partition(" - at `$.")
            name = re.split(r"\W", place)[0]
            raise InputError(f"{name}={arguments[name]!r}: {problem}") from error

    def given(self) -> dict[str, Any]:
        defaults = asdict(Options())
        return {key: value for key, value in asdict(self).items() if value != defaults[key]}

    def over(self, older: "Options") -> "Options":
        choice = {"frames": self.frames, "every": self.every} if self.frames or self.every else {}
        rate = (
            {"fps": self.fps, "frame_count": self.frame_count}
            if self.fps or self.frame_count
            else {}
        )
        return replace(older, **self.given() | choice | rate | {"only": self.only})

    @property
    def shown(self) -> list[str]:
        """The names that `only` gives. None stand for all."""
        return sorted({self.only} if isinstance(self.only, str) else {*(self.only or ())})


class State(Struct):
    hash: str
    emitters: dict[str, str]
    parts: dict[str, str] = {}  # of each fluid, beam and mesh, by its key


_Number = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
_Positive = Annotated[float, Meta(gt=0, le=sys.float_info.max)]


class Framing(Struct):
    """What an automatic camera was fitted to."""

    position: tuple[_Number, _Number, _Number]
    look_at: tuple[_Number, _Number, _Number]
    far: _Positive
    fov: Annotated[float, Meta(gt=0, lt=180)]
    ortho_height: _Positive | None

    @classmethod
    def of(cls, camera: Camera) -> "Framing":
        values = {key: getattr(camera, key) for key in cls.__struct_fields__}
        return convert({k: v and evaluate(v, 0).squeeze().tolist() for k, v in values.items()}, cls)

    def is_like(self, other: "Framing | None") -> bool:
        """Fitting may differ in its last digits between machines."""
        if other is None:
            return False
        a, b = (np.hstack([v or 0 for v in astuple(each)]) for each in (self, other))
        return np.allclose(a, b, 1e-9, 1e-9)


class Sound(Struct):
    """Both are empty for an effect that has none."""

    source: str = ""  # a hash of its file, and of how that is played
    samples: str = ""  # a hash of what is heard, which may differ between machines


class Record(Struct):
    fxreel: str
    version: int
    driver: str
    source: str  # a preset, or the effect's file from the golden folder
    options: Options
    frame_count: int
    frames: Annotated[dict[int, State], Meta(min_length=1)]
    assets: dict[str, str]
    effect: dict[str, Any]  # its values by key path
    written: dict[str, Any] | None = None  # some of those as the file had them, and its parameters
    fingerprinted: tuple[int, int] | None = None  # the first and the last frame
    # What follows is absent from the records of 0.1 and 0.2.0.
    toolchain: dict[str, str] = {}
    passes: list[str] | None = None  # those that have a golden beside this one
    framing: Framing | None = None
    sound: Sound | None = None
    engine: OwnValues | None = None  # for another engine's file, by file and object
    cost: dict[str, float] | None = None  # the peak of each figure of a budget

    def text(self) -> str:
        """Return JSON with one line for each value, which keeps diffs short."""

        dumps = partial(json.dumps, default=str)  # a parameter from Python may be a path

        def lines(mapping: dict[Any, Any], indent: str) -> str:
            entries = (
                f"{indent} {json.dumps(str(key))}: "
                + (lines(v, " ") if v and isinstance(v, dict) and not indent else dumps(v))
                for key, v in zip(mapping, map(unpacked, mapping.values()), strict=True)
            )
            return "{\n" + ",\n".join(entries) + f"\n{indent}}}"

        def unpacked(value: Any) -> Any:
            return asdict(value) if isinstance(value, Struct) else value

        values = {key: v for key, v in asdict(self).items() if v is not None}
        return lines(values | {"options": self.options.given()}, "") + "\n"


def roots_of(golden: Path) -> list[Path]:
    """Return where a link among the goldens may lead."""
    return [golden.resolve(), *default_roots(golden / RECORD)]


def frame_path(folder: Path, number: int) -> Path:
    return folder / f"{number:04d}.png"


def read_record(folder: Path) -> Record | None:
    if not os.path.isfile(path := folder / RECORD):
        return None
    check_links(path)
    try:
        data = json.loads(decode_text(read_bytes(path, 1_000_000_000), path))
        if (
            isinstance(data, dict)
            and isinstance(data.get("version"), int)
            and data["version"] > VERSION
        ):
            raise NotReplaceable(f"{path}: was stored by a newer fxreel; upgrade fxreel")
        if data and isinstance(data, dict) and not data.keys() & Record.__struct_fields__:
            raise NotReplaceable(str(foreign(path)))
        return convert(migrated(data), Record, strict=False, str_keys=True)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is damaged ({error}); store it again with --update") from error


def source_of(effect: Effect, folder: Path) -> str:
    if not isinstance(file := effect.loading.recipe[0], Path):
        return IN_MEMORY
    if file.parent == presets.FOLDER:
        return _PRESET + file.stem
    return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()


def source_file(record: Record, folder: Path) -> Path:
    if record.source.startswith(_PRESET):
        return presets.FOLDER / f"{record.source.removeprefix(_PRESET)}.yaml"
    return folder.resolve() / record.source


def passes_beside(folder: Path, record: Record | None, source: str) -> list[str]:
    """Return the passes that have goldens. An older record does not list them."""
    if record is not None and record.passes is not None:
        return [name for name in record.passes if name in PASS_IMAGES]

    def holds(name: str) -> bool:
        with suppress(InputError):
            if other := read_record(folder.with_name(f"{folder.name}_{name}")):
                sources = source, record and record.source
                return other.effect.get("output.show") == name and other.source in sources
        return False

    return [*filter(holds, PASS_IMAGES)]


def files_of(folder: Path, record: Record) -> list[Path]:
    names = [FINGERPRINTS, RECORD] if record.fingerprinted else [RECORD]
    return [frame_path(folder, number) for number in record.frames] + [folder / n for n in names]


def remove(folder: Path, record: Record) -> None:
    """Remove the golden's own files, and its folder if that leaves it empty."""
    with writing(folder), uninterrupted():
        for path in files_of(folder, record):
            path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
