"""Clips and sounds. They stay on disk, and are decoded as they are needed."""

import math
import os
import re
import shutil
import tempfile
import weakref
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from fxreel.effects import limits
from fxreel.effects.assets import textures
from fxreel.effects.assets.asset import Asset
from fxreel.effects.files.paths import check_allowed, folder_of
from fxreel.effects.files.stamps import Stamp, note, stamp_of
from fxreel.errors import InputError
from fxreel.media.files.pattern import Pattern
from fxreel.media.reading.exr_plates import rate_of
from fxreel.media.reading.frames import STILLS, files_of
from fxreel.media.reading.probing import Contents, Source, Video, probe
from fxreel.media.reading.sound import Soundtrack


class Recording(Asset, Struct, frozen=True, eq=False, weakref=True):
    name: str
    source: Source
    files: tuple[Path, ...]
    contents: Contents
    stated_rate: Fraction | None = None  # in the header of numbered OpenEXR images

    @property
    def video(self) -> Video:
        assert self.contents.video is not None
        return self.contents.video

    @property
    def is_sequence(self) -> bool:
        return self.source.first is not None

    @property
    def is_exr(self) -> bool:
        return self.is_sequence and self.files[0].suffix.lower() == ".exr"

    def soundtrack(
        self, start: float = 0.0, period: float | None = None, speed: float = 1.0
    ) -> Soundtrack:
        origin = None if self.contents.video is None else self.contents.video.origin
        return Soundtrack(self.source, self.contents.sound_stream, origin, start, period, speed)

    def __reduce__(self) -> tuple[Any, ...]:
        """To a cluster's worker, it travels with its files."""
        if sum(path.stat().st_size for path in self.files) > limits.CLUSTER_FILE_BYTES:
            raise InputError(
                f"{self.source.path}: passes the limit of {limits.CLUSTER_FILE_BYTES // 10**9} GB "
                "for a cluster; cut or compress it, or render without --scheduler"
            )
        files = {path.name: path.read_bytes() for path in self.files}
        return _unpacked, (self.name, self.source, self.contents, files)


def _unpacked(name: str, source: Source, contents: Contents, files: dict[str, bytes]) -> Recording:
    folder = Path(tempfile.mkdtemp(prefix="fxreel-"))
    for file_name, data in files.items():
        (folder / file_name).write_bytes(data)
    source = replace(source, path=_escaped(folder, source) / source.path.name)
    recording = Recording(name, source, tuple(folder / each for each in files), contents)
    weakref.finalize(recording, shutil.rmtree, folder, True)
    return recording


def _escaped(folder: Path, source: Source) -> Path:
    """In a sequence's path, ffmpeg takes any `%` for the start of a number."""
    return folder if source.first is None else Path(str(folder.absolute()).replace("%", "%%"))


@lru_cache(16)
def _probed(source: Source, stamp: Stamp, count: int | None = None) -> Contents:
    contents = probe(source, count)
    size = contents.video.size if contents.video else (0, 0)
    if max(size) > limits.FRAME_SIDE or math.prod(size) > limits.IMAGE_PIXELS:
        raise InputError(
            f"{source.path} is larger than the limit of {limits.IMAGE_PIXELS:,} pixels, "
            f"{limits.FRAME_SIDE:,} a side; scale it down"
        )
    return contents


def _open(name: str, path: Path) -> Recording:
    source = Source(path.absolute())
    return Recording(name, source, (source.path,), _probed(source, stamp_of(path)))


def open_clip(name: str, path: Path) -> Recording:
    if (clip := _open(name, path)).contents.video is None:
        raise InputError(f"{path} has no pictures; give a clip, or name a sound under audio")
    return clip


def open_sound(name: str, path: Path) -> Recording:
    if (sound := _open(name, path)).contents.sound_seconds is None:
        raise InputError(f"{path} has no sound; give a file that has")
    return sound


def _path_of(name: str, folder: Path) -> Path:
    return folder_of(name, folder) / name.replace("\\", "/")


def is_sequence(name: str, folder: Path) -> bool:
    path = _path_of(name, folder)
    return (
        bool(name) and not os.path.isfile(path) and bool(os.path.isdir(path) or Pattern.parse(path))
    )


def _pattern_of(path: Path) -> Pattern | None:
    if not os.path.isdir(path):
        return Pattern.parse(path)
    try:
        found = re.fullmatch(r"(.*?)([0-9]{1,9})(\D*)", files_of(path)[0].name, re.DOTALL)
    except InputError:
        return None
    return found and Pattern(path, found[1], len(found[2]), found[3])


def open_sequence(name: str, folder: Path) -> Recording:
    """`name` is a folder of numbered images, or a pattern such as `shot/%04d.png`."""
    check_allowed(path := _path_of(name, folder), name, folder)
    note(path if os.path.isdir(path) else path.parent)  # so that a new frame is noticed
    if not (pattern := _pattern_of(path)) or not (numbers := pattern.existing()):
        raise InputError(
            f"there are no numbered images {path}; paths start at the effect file's folder"
        )
    if pattern.path(0).suffix.lower() not in STILLS:
        raise InputError(f"{path} names no images; use one of {' '.join(STILLS)}")
    for expected, number in enumerate(numbers, numbers[0]):
        if number != expected:
            raise InputError(f"{pattern.path(expected)} is missing from the sequence; add it")
    files = tuple(pattern.path(number).absolute() for number in numbers)
    for file in files:
        check_allowed(file, name, folder)
        note(file)
    prefix, suffix = (part.replace("%", "%%") for part in (pattern.prefix, pattern.suffix))
    source = Source(Path(f"{prefix}%0{max(pattern.digits, 1)}d{suffix}"), numbers[0])
    source = replace(source, path=_escaped(pattern.folder, source) / source.path)
    contents = _probed(source, stamp_of(files[0]), len(files))
    if files[0].suffix.lower() == ".exr":
        return Recording(name, source, files, contents, rate_of(files[0]))
    if contents.video is not None:
        video = replace(contents.video, profile=textures.profile_of(files[0]))
        contents = replace(contents, video=video)
    return Recording(name, source, files, contents)
