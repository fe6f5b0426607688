"""Chooses the writer for an output's name."""

import os
from pathlib import Path

from fxreel.errors import InputError
from fxreel.frames.pattern import DEFAULT_NAME, Pattern
from fxreel.frames.png import SequenceWriter, StillWriter
from fxreel.frames.video import GifWriter, Mp4Writer
from fxreel.frames.writer import Clip, Writer

FORMATS: dict[str, type[Writer]] = {"mp4": Mp4Writer, "gif": GifWriter, "png": StillWriter}
DISCARD = "null"


def writer_for(output: str | os.PathLike[str], clip: Clip) -> Writer:
    name, path = os.fspath(output), Path(output)
    kind = FORMATS.get(path.suffix.lower()[1:])
    if name.endswith(("/", os.sep)) or (name and kind is None and os.path.isdir(path)):
        return SequenceWriter(path / DEFAULT_NAME, clip)
    if kind is None:
        endings = ", ".join(f".{extension}" for extension in FORMATS)
        raise InputError(
            f'"{name}": unknown output format; end the name with {endings}, '
            f"or with / for a folder of PNG frames, or give {DISCARD}"
        )
    if clip.transparent and not kind.holds_alpha:
        able = ", ".join(f".{ending}" for ending, writer in FORMATS.items() if writer.holds_alpha)
        raise InputError(f"{name}: this format cannot hold --transparent's alpha; use {able}")
    if kind is StillWriter and Pattern.parse(path):
        return SequenceWriter(path, clip)
    return kind(path, clip)
