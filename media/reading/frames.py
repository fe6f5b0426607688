"""Reads images, sequences, animations and videos as streams of numbered frames."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.files.ffmpeg import Ffmpeg, alpha_decoder, ffmpeg_input
from fxreel.media.files.ownership import provenance_of
from fxreel.media.files.pattern import Pattern
from fxreel.media.pixels import png
from fxreel.media.reading.pictures import (
    COLOR,
    Layer,
    Picture,
    exr_picture,
    layer_of,
    profile_trait,
)
from fxreel.media.reading.tracks import ONLY_VIDEO_FILES, VIDEOS, is_lossless, tracks_of, traits_of

if TYPE_CHECKING:
    from fxreel.media.reading.stills import Still

# A frame's number, and it or its file, for any thread to decode.
FrameSource = tuple[int, Frame | Picture | Path]

STILLS = (".png", ".exr", ".tga", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg", ".webp")
FORMATS = (*STILLS, ".apng", ".gif", *VIDEOS)


def decoded_pair(first: Frame | Picture | Path, second: Frame | Picture | Path) -> list[Picture]:
    if isinstance(first, Path) and isinstance(second, Path) and _head(first) == _head(second):
        return [read_picture(first)] * 2
    read = (read_picture(each) if isinstance(each, Path) else each for each in (first, second))
    return [each if isinstance(each, Picture) else Picture({COLOR: Layer(each)}) for each in read]


def sequence_in(folder: Path) -> list[Path]:
    """Return the images of a folder's commonest type, in natural order."""
    inside = [p for p in folder.iterdir() if p.name[0] != "." and p.is_file()]
    kinds = ([p for p in inside if p.suffix.lower() == extension] for extension in STILLS)
    frames: list[Path] = max(kinds, key=len)
    return sorted(
        frames,
        key=lambda p: re.sub(r"[0-9]+", lambda n: n[0].zfill(20), p.name.casefold()),
    )


def files_of(source: str | os.PathLike[str]) -> list[Path]:
    """Return the one file that `source` names, or the frames of a folder or a pattern."""
    path = Path(source)
    if os.path.isdir(path):
        files = sequence_in(path)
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
    if path.suffix.lower() in VIDEOS:
        is_pass = (provenance_of(path) or {}).keys() - {"alpha"}
        return not (is_pass or all(map(is_lossless, tracks_of(path).pictures.values())))
    return path.suffix.lower() in (".gif", ".jpg", ".jpeg")


def gif_palette(source: str | os.PathLike[str]) -> bytes:
    """Return a GIF's global colour table, or nothing."""
    head = _head(files_of(source)[0], 13 + 3 * 256)
    has_table = head.startswith(b"GIF8") and len(head) > 13 and head[10] & 0x80
    return head[13:][: 6 << (head[10] & 7)] if has_table else b""


def read_frames(
    source: str | os.PathLike[str], track: int = 0
) -> Generator[FrameSource, None, None]:
    """A sequence's frames have the numbers in their names."""
    files = files_of(source)
    if files == [Path(source)]:
        with closing(_pictures(files[0], track)) as pictures:
            yield from enumerate(pictures)
        return
    for index, file in enumerate(files):
        digits = re.findall(r"[0-9]+", file.stem)
        yield int(digits[-1]) if digits else index, file


def read_picture(path: Path) -> Picture:
    with closing(_pictures(path)) as pictures:
        picture, *more = islice(pictures, 2)
    if more:
        raise InputError(
            f"{path}: is an animation, not one frame of a sequence; compare it by itself"
        )
    return picture


def read_image(path: Path) -> Frame:
    return next(iter(read_picture(path).layers.values())).values


def _damaged(path: Path, reason: object) -> InputError:
    return InputError(f"{path}: is damaged or of another format ({reason}); make it again")


def _pictures(path: Path, track: int = 0) -> Generator[Picture, None, None]:
    extension = path.suffix.lower()
    _head(path, 1)  # says why, if it cannot be read
    if extension not in FORMATS:
        raise InputError(f"{path}: unknown format; give one of {' '.join(FORMATS)}")
    if extension in VIDEOS:
        yield from _video(path, track)
    elif extension != ".exr":
        yield from _images(path)
    else:
        try:
            yield exr_picture(path, provenance_of(path))
        except (RuntimeError, ValueError, LookupError, OSError) as error:
            raise _damaged(path, error) from error


def _video(path: Path, track: int) -> Iterator[Picture]:
    descriptions, notes = list(tracks_of(path).pictures.values()), provenance_of(path)
    traits: dict[str, object] = dict(traits_of("".join(descriptions[track:][:1])))
    is_filled = path.suffix.lower() in (".webm", ".mov")
    with closing(_decoded(path, f"{ONLY_VIDEO_FILES} {alpha_decoder(path)}", track)) as frames:
        for pixels in frames:
            yield Picture({COLOR: layer_of(pixels, notes, False, is_filled)}, traits)


def _stills(path: Path) -> Iterator["Still"]:
    from fxreel.media.reading.stills import SizeLimit, Still, first_still, stills

    data, name = _head(path), f"{path}:"
    if (own := png.decode_own(data)) is not None:
        return iter([Still(own)])
    if demuxer := png.demuxer_for(data):
        first = first_still(data, name, SizeLimit())
        return (first._replace(pixels=each) for each in _decoded(path, f"-f {demuxer}"))
    return stills(data, name, SizeLimit())


def _images(path: Path) -> Iterator[Picture]:
    notes = provenance_of(path)
    is_filled = path.suffix.lower() in (".webp", ".gif")
    for pixels, profile, is_premultiplied, plays in _stills(path):
        if pixels.dtype.kind == "f" and not is_premultiplied:
            pixels = np.dstack([pixels[..., :3] * pixels[..., 3:], pixels[..., 3]])
        layer = layer_of(pixels, notes, is_premultiplied or pixels.dtype.kind == "f", is_filled)
        repeats = {} if plays is None else {"repeats": plays or "for ever"}
        yield Picture({COLOR: layer}, profile_trait(profile) | repeats)


def _decoded(path: Path, options: str, track: int = 0) -> Generator[Frame, None, None]:
    after = f"-map 0:V:{track} -fps_mode passthrough -sws_flags +accurate_rnd+full_chroma_int "
    after += "-vf format=rgba|rgba64be -c:v pam -f image2pipe -"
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
