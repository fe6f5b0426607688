"""Reads images, PNG sequences, GIFs and videos as streams of numbered frames."""

import os
import re
import warnings
from collections.abc import Generator
from pathlib import Path

import numpy as np

from fxreel.errors import InputError
from fxreel.frames.ffmpeg import Ffmpeg
from fxreel.frames.pattern import Pattern
from fxreel.frames.writer import Frame

Frames = Generator[tuple[int, Frame], None, None]

_VIDEOS = (".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi")
_IMAGES = (".png", ".apng", ".gif", ".jpg", ".jpeg", ".bmp", ".tga", ".tif", ".tiff", ".webp")


def files_of(source: str | os.PathLike[str]) -> list[Path]:
    """Return the one file that `source` names, or the frames of a folder or a pattern."""
    path = Path(source)
    if os.path.isdir(path):
        files = [p for p in path.iterdir() if p.suffix.lower() == ".png" and p.name[0] != "."]
        files.sort(key=lambda p: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), p.name))
    elif os.path.exists(path):
        return [path]
    elif pattern := Pattern.parse(path):
        files = [pattern.path(number) for number in pattern.existing()]
    else:
        raise InputError(f"{path}: there is no such file or folder; check the path")
    if not files:
        raise InputError(f"{path}: holds no PNG frames, so there is nothing to compare")
    return files


def read_frames(source: str | os.PathLike[str]) -> Frames:
    """Yield (number, frame). A sequence's frames have the numbers in their names."""
    files = files_of(source)
    if files == [Path(source)]:
        return _video(files[0]) if files[0].suffix.lower() in _VIDEOS else _images(files[0])
    return _sequence(files)


def _sequence(files: list[Path]) -> Frames:
    for index, file in enumerate(files):
        digits = re.findall(r"[0-9]+", file.stem)
        yield int(digits[-1]) if digits else index, read_image(file)


def read_image(path: Path) -> Frame:
    frames = _images(path)
    try:
        return next(frames)[1]
    finally:
        frames.close()


def _images(path: Path) -> Frames:
    from PIL import Image, ImageSequence

    if path.suffix.lower() not in _IMAGES:
        raise InputError(f"{path}: unknown format; give one of {' '.join(_IMAGES + _VIDEOS)}")
    try:
        with warnings.catch_warnings(action="ignore"):
            file = Image.open(path, formats=("PNG", "GIF", "JPEG", "BMP", "TIFF", "WEBP", "TGA"))
        with file:
            for number, image in enumerate(ImageSequence.Iterator(file)):
                if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip
                    image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
                yield number, np.asarray(image.convert("RGBA"))
    except (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: is damaged or no image ({error}); make it again") from error


def _video(path: Path) -> Frames:
    # Only these containers: others, such as playlists, can make ffmpeg open further files.
    before = "-xerror -protocol_whitelist file -format_whitelist mov,matroska,avi -i"
    after = "-map 0:v:0 -fps_mode passthrough -sws_flags +accurate_rnd+full_chroma_int "
    after += "-pix_fmt rgba -c:v pam -f image2pipe -"
    with Ffmpeg([*before.split(), f"file:{path.absolute()}", *after.split()]) as ffmpeg:
        number = 0
        while ffmpeg.stdout.readline():
            header = [ffmpeg.stdout.readline().split()[-1:] for _ in range(6)]
            width, height = int(header[0][0]), int(header[1][0])
            data = ffmpeg.stdout.read(width * height * 4)
            if len(data) == width * height * 4:
                yield number, np.frombuffer(data, np.uint8).reshape(height, width, 4)
                number += 1
        if (reason := ffmpeg.wait()) or not number:
            raise InputError(f"{path}: is damaged or no video ({reason}); make it again")
