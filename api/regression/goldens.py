"""A golden folder: a few frames of one effect, and a record of what made them."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from fxreel import __version__
from fxreel.core.signals import uninterrupted
from fxreel.effects import presets
from fxreel.effects.identity import asset_hashes
from fxreel.effects.paths import check_links
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.output import Shading
from fxreel.effects.text import decode_text, read_bytes
from fxreel.errors import InputError
from fxreel.headless_gl.gl import context
from fxreel.media.ownership import foreign
from fxreel.media.staging import writing
from fxreel.regression.values import values_of, written_of
from fxreel.sim.simulation import Simulation

RECORD, FINGERPRINTS = "golden.json", "fingerprints.png"
VERSION = 1
_PRESET, IN_MEMORY = "preset:", "mapping:"


class NotReplaceable(InputError):
    """A record that even --update leaves alone."""


class Options(BaseModel):
    """What `check` was told when it stored the frames, and need not be told again."""

    size: tuple[int, int] | None = None
    fps: float | str | None = None
    duration: float | str | None = None
    quality: str | None = None
    supersample: int | None = None
    motion_blur: float | None = None
    move: str | None = None
    only: str | list[str] | None = None
    transparent: bool = False
    frames: tuple[int, int] | None = None  # the first and the last
    every: int | None = Field(None, ge=1)

    @classmethod
    def of(cls, arguments: dict[str, Any]) -> "Options":
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            name = str((first := error.errors()[0])["loc"][0])
            raise InputError(f"{name}={arguments[name]!r}: {first['msg']}") from error

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def over(self, older: "Options") -> "Options":
        choice = {"frames": self.frames, "every": self.every} if self.frames or self.every else {}
        return older.model_copy(update=self.given() | choice)


class Defaults(BaseModel):
    """Choices in which releases differ. A golden keeps its own until `--forget`."""

    shading: Shading = "pixel"  # for an effect that names none
    alpha: Literal["least", "straight"] = "straight"
    frame_all: bool = False  # of an automatic camera


_FIRST_RELEASE = Defaults(shading="sample", alpha="least", frame_all=True)


class State(BaseModel):
    hash: str
    emitters: dict[str, str]


class Record(BaseModel):
    fxreel: str
    version: int
    driver: str
    source: str  # a preset, or the effect's file from the golden folder
    options: Options
    defaults: Defaults = _FIRST_RELEASE  # whose records have none
    frame_count: int
    frames: dict[int, State] = Field(min_length=1)
    assets: dict[str, str]
    effect: dict[str, Any]  # its values by key path
    written: dict[str, Any] = {}  # some of those as the file had them, and its parameters
    fingerprinted: tuple[int, int] | None = None  # the first and the last frame

    def text(self) -> str:
        """Return JSON with one line for each value, which keeps diffs short."""

        def lines(mapping: dict[str, Any], indent: str) -> str:
            entries = (
                f"{indent} {json.dumps(key)}: "
                + (lines(v, " ") if v and isinstance(v, dict) and not indent else json.dumps(v))
                for key, v in mapping.items()
            )
            return "{\n" + ",\n".join(entries) + f"\n{indent}}}"

        return lines(self.model_dump(mode="json") | {"options": self.options.given()}, "") + "\n"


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
        if data and isinstance(data, dict) and not data.keys() & Record.model_fields.keys():
            raise NotReplaceable(str(foreign(path)))
        return Record.model_validate(data)
    except (ValueError, RecursionError) as error:
        reason = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            reason = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise InputError(f"{path}: is damaged ({reason}); store it again with --update") from error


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


def record_of(
    unresolved: Effect,
    effect: Effect,
    folder: Path,
    options: Options,
    defaults: Defaults,
    numbers: list[int],
) -> Record:
    """`unresolved` is the effect before its `auto` values were resolved from the others."""
    simulation, states, driver = Simulation(effect), {}, context.describe()
    for number in numbers:
        snapshot = simulation.at(effect.frame_time(number))
        hashes = {name: emitter.hash for name, emitter in snapshot.emitters.items()}
        states[number] = State(hash=snapshot.hash, emitters=hashes)
    return Record(
        fxreel=__version__,
        version=VERSION,
        driver=f"{driver['renderer']}, {driver['version']}",
        source=source_of(unresolved, folder),
        options=options,
        defaults=defaults,
        frame_count=effect.frame_count,
        frames=states,
        assets=asset_hashes(effect),
        effect=values_of(unresolved),
        written=written_of(unresolved),
    )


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
