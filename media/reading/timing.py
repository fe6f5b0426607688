"""How long each frame of a clip shows, and which frames of two clips show together."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from fxreel.core.exact import Floats
from fxreel.media.files.ffmpeg import Ffmpeg, ffmpeg_input
from fxreel.media.reading.frames import files_of
from fxreel.media.reading.probing import packet_times
from fxreel.media.reading.tracks import ONLY_VIDEO_FILES, VIDEOS

Item = TypeVar("Item")

ROUNDING = 0.011  # seconds: a GIF counts in hundredths


def _video_ends(path: Path) -> Floats:
    listing = ["-map", "0:V:0", "-c", "copy", "-f", "framecrc", "-"]
    with Ffmpeg([*ffmpeg_input(path, ONLY_VIDEO_FILES), *listing]) as ffmpeg:
        found = packet_times(ffmpeg.stdout.read().decode(errors="replace"))
    if "video" not in found:
        return np.zeros(0)
    starts, duration = found["video"]
    return np.append(starts[1:] - starts[0], duration)


def _animation_ends(path: Path) -> Floats:
    from PIL import Image, ImageSequence

    delays = []
    # What is damaged is reported when its frames are read.
    with (
        suppress(OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError),
        Image.open(path, formats=("PNG", "GIF", "WEBP")) as file,
    ):
        for image in ImageSequence.Iterator(file) if getattr(file, "is_animated", False) else ():
            image.load()
            delays.append(image.info.get("duration", 0) / 1000)
    return np.cumsum(delays)


def frame_ends(source: str | os.PathLike[str]) -> Floats | None:
    """Return when each frame goes, or None for what has no timing, such as a sequence."""
    if files_of(source) != [path := Path(source)]:
        return None
    ends = _video_ends(path) if path.suffix.lower() in VIDEOS else _animation_ends(path)
    return ends if len(ends) and ends[-1] > 0 else None


class Pairing(NamedTuple):
    holds: tuple[list[int], list[int]] = ([], [])  # for how many pairs each frame stays; else 1
    problem: str = ""


def _holds(first: Floats, second: Floats) -> tuple[list[int], list[int]]:
    """Make one pair for each stretch of time in which neither clip changes."""
    shortest = min(np.diff(ends, prepend=0).min() for ends in (first, second))
    changes = np.sort(np.concatenate([first[:-1], second[:-1], [second[-1]]]))
    changes = changes[np.diff(changes, prepend=-1) > min(ROUNDING, 0.45 * shortest)]
    middles = changes - np.diff(changes, prepend=0) / 2
    a, b = (
        np.bincount(np.searchsorted(ends[:-1], middles), minlength=len(ends)).tolist()
        for ends in (first, second)
    )
    return a, b


def pairing(expected: str | os.PathLike[str], actual: str | os.PathLike[str]) -> Pairing:
    first, second = frame_ends(expected), frame_ends(actual)
    if first is not None and second is not None:
        if abs(first[-1] - second[-1]) > ROUNDING:
            return Pairing(problem=f"durations differ: {first[-1]:.4g} s and {second[-1]:.4g} s")
        return Pairing(_holds(first, second))
    if (timed := second if first is None else first) is None:
        return Pairing()
    # A sequence takes the other's duration, if that one's frames are its own, with some merged.
    count = len(files_of(expected if first is None else actual))
    holds = _holds(np.arange(1, count + 1) * timed[-1] / count, timed)
    if count <= len(timed) or sum(holds[0]) != count:
        return Pairing()
    return Pairing(holds if first is None else (holds[1], holds[0]))


def held(frames: Iterable[tuple[int, Item]], holds: list[int]) -> Iterator[tuple[int, Item]]:
    for index, frame in enumerate(frames):
        yield from repeat(frame, holds[index] if index < len(holds) else 1)
