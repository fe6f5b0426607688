"""Reads images, sequences, animations and videos as streams of numbered frames."""

import logging
import os
import re
import warnings
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.ffmpeg import Ffmpeg
from fxreel.media.pattern import Pattern

FrameSource = tuple[
    int, Frame | Path
]  # a frame's number, and it or its file, for any thread to decode

VIDEOS = (".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi")
# Only these containers: others, such as playlists, can make ffmpeg open further files.
ONLY_VIDEO_FILES = "-format_whitelist mov,matroska,avi"
STILLS = (".png", ".exr", ".tga", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg", ".webp")
_IMAGES = (*STILLS, ".apng", ".gif")


def decoded_pair(first: Frame | Path, second: Frame | Path) -> tuple[Frame, Frame]:
    if isinstance(first, Path) and isinstance(second, Path) and _head(first) == _head(second):
        return (read_image(first),) * 2
    a, b = (read_image(each) if isinstance(each, Path) else each for each in (first, second))
    return a, b


def files_of(source: str | os.PathLike[str]) -> list[Path]:
    """Return the one file that `source` names, or the frames of a folder or a pattern."""
    path = Path(source)
    if os.path.isdir(path):
        inside = [p for p in path.iterdir() if p.name[0] != "." and p.is_file()]
        kinds = ([p for p in inside if p.suffix.lower() == extension] for extension in STILLS)
        files = max(kinds, key=len)  # a stray image of another kind is no frame
        files.sort(key=lambda p: re.sub(r"[0-9]+", lambda n: n[0].zfill(20), p.name.casefold()))
    elif os.path.exists(path):
        return [path]
    elif pattern := Pattern.parse(path):
        files = [pattern.path(number) for number in pattern.existing()]
    else:
        raise InputError(f"{path}: there is no such file or folder; check the path")
    if not files:
        raise InputError(f"{path}: holds no frames, so there is nothing to compare")
    return files


def _head(path: Path, size: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check it") from error


def is_lossy(source: str | os.PathLike[str]) -> bool:
    path = files_of(source)[0]
    if path.suffix.lower() == ".webp":
        kind = re.search(rb"VP8[ L]|ALPH", _head(path, 4096))
        return kind is None or kind[0] != b"VP8L"
    return path.suffix.lower() in (*VIDEOS, ".gif", ".jpg", ".jpeg")


def gif_palette(source: str | os.PathLike[str]) -> bytes:
    """Return a GIF's global colour table, or nothing."""
    head = _head(files_of(source)[0], 13 + 3 * 256)
    has_table = head.startswith(b"GIF8") and len(head) > 13 and head[10] & 0x80
    return head[13:][: 6 << (head[10] & 7)] if has_table else b""


def read_frames(source: str | os.PathLike[str]) -> Generator[FrameSource, None, None]:
    """A sequence's frames have the numbers in their names."""
    files = files_of(source)
    if files == [Path(source)]:
        with closing(_frames(files[0])) as frames:
            yield from enumerate(frames)
        return
    for index, file in enumerate(files):
        digits = re.findall(r"[0-9]+", file.stem)
        yield int(digits[-1]) if digits else index, file


def read_image(path: Path) -> Frame:
    with closing(_frames(path)) as frames:
        frame, *more = islice(frames, 2)
    if more:
        raise InputError(
            f"{path}: is an animation, not one frame of a sequence; compare it by itself"
        )
    return frame


def alpha_decoder(path: Path) -> str:
    """Return ffmpeg's option for a WebM, if it is one: its own decoders leave the alpha out."""
    head, decoders = _head(path, 4096), {b"V_VP9": "libvpx-vp9", b"V_VP8": "libvpx"}
    return next((f"-c:v {decoder}" for codec, decoder in decoders.items() if codec in head), "")


def _frames(path: Path) -> Generator[Frame, None, None]:
    extension = path.suffix.lower()
    _head(path, 1)  # says why, if it cannot be read
    if extension not in _IMAGES + VIDEOS:
        raise InputError(f"{path}: unknown format; give one of {' '.join(_IMAGES + VIDEOS)}")
    if extension in VIDEOS:
        return _decoded(path, f"{ONLY_VIDEO_FILES} {alpha_decoder(path)}", "rgba")
    return _exr(path) if extension == ".exr" else _images(path)


def _damaged(path: Path, reason: object) -> InputError:
    return InputError(f"{path}: is damaged or of another format ({reason}); make it again")


def _png(path: Path) -> Frame:
    import imagecodecs

    logging.getLogger("imagecodecs").setLevel(logging.ERROR)  # libpng warns of harmless chunks
    try:
        pixels = np.atleast_3d(imagecodecs.png_decode(_head(path)))
    except imagecodecs.PngError as error:
        raise _damaged(path, error) from error
    if (channels := pixels.shape[2]) == 4:
        return pixels
    frame = np.full((*pixels.shape[:2], 4), np.iinfo(pixels.dtype).max, pixels.dtype)
    for channel, source in enumerate({1: (0, 0, 0), 2: (0, 0, 0, 1), 3: (0, 1, 2)}[channels]):
        frame[..., channel] = pixels[..., source]
    return frame


def _images(path: Path) -> Generator[Frame, None, None]:
    from PIL import Image, ImageSequence

    try:
        with warnings.catch_warnings(action="ignore"):
            file = Image.open(path, formats=("PNG", "GIF", "JPEG", "BMP", "TIFF", "WEBP", "TGA"))
        with file:
            if file.format == "PNG":  # Pillow would drop half of a 16-bit file's bits
                is_animated = getattr(file, "is_animated", False)
                yield from (
                    _decoded(path, "-f apng", "rgba|rgba64be") if is_animated else [_png(path)]
                )
                return
            for image in ImageSequence.Iterator(file):
                if image.mode == "F":  # linear light, which convert() would round to 0 or 1
                    light = np.asarray(image)
                    yield np.dstack([light, light, light, np.ones_like(light)])
                    continue
                if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip
                    image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
                if image.mode != "RGBA" and (image.mode != "RGB" or "transparency" in image.info):
                    image = image.convert("RGBA")
                pixels = image.tobytes("raw", "RGBA" if image.mode == "RGBA" else "RGBX")
                yield np.frombuffer(pixels, np.uint8).reshape(image.height, image.width, 4)
    except (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError) as error:
        raise _damaged(path, error) from error


def _exr(path: Path) -> Generator[Frame, None, None]:
    import OpenEXR

    try:
        with path.open("rb") as file, OpenEXR.File(file, separate_channels=True) as image:
            planes = {name: channel.pixels for name, channel in image.channels().items()}
            color = [planes[name] for name in ("YYY" if "Y" in planes else "RGB")]
            frame = np.dstack([*color, planes.get("A", np.ones_like(color[0]))])
    except (RuntimeError, ValueError, LookupError, OSError) as error:
        raise _damaged(path, error) from error
    yield frame.astype(np.float32)


def ffmpeg_input(path: Path, options: str) -> list[str]:
    """Return the arguments that make ffmpeg read this file, and no URL."""
    return ["-protocol_whitelist", "file", *options.split(), "-i", f"file:{path.absolute()}"]


def _decoded(path: Path, options: str, pixels: str) -> Generator[Frame, None, None]:
    after = "-map 0:v:0 -fps_mode passthrough -sws_flags +accurate_rnd+full_chroma_int "
    after += f"-vf format={pixels} -c:v pam -f image2pipe -"
    count = 0
    with Ffmpeg(["-xerror", *ffmpeg_input(path, options), *after.split()]) as ffmpeg:
        while ffmpeg.stdout.readline():
            header = [ffmpeg.stdout.readline().split()[-1:] for _ in range(6)]
            width, height = int(header[0][0]), int(header[1][0])
            stored = np.dtype("u1" if int(header[3][0]) == 255 else ">u2")
            data = ffmpeg.stdout.read(size := width * height * 4 * stored.itemsize)
            if len(data) == size:
                frame = np.frombuffer(data, stored).reshape(height, width, 4)
                yield frame.astype(stored.newbyteorder("="), copy=False)
                count += 1
        if (reason := ffmpeg.wait()) or not count:
            raise _damaged(path, reason or "it has no frames")
