"""Compares the sound of two videos, by its loudness in narrow bands over time."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.files.ffmpeg import Ffmpeg, ffmpeg_input
from fxreel.media.reading.tracks import ONLY_VIDEO_FILES

_RATE, _HOP = 48_000, 2048  # a window is two hops long
_WINDOW = np.hanning(2 * _HOP)[:, None] / (_HOP / 2)  # so that a sine's peak is its amplitude
# Sixths of an octave, up to 16 kHz, above which encoders cut.
_BANDS = np.unique(
    np.rint(2 ** np.arange(1, np.log2(16_000 * 2 * _HOP / _RATE), 1 / 6)).astype(int)
)
_SHARE = 0.15  # of a moment's loudest band, by which any may differ
_SILENCE = 0.002  # of full scale


class SoundVerdict(NamedTuple):
    problem: str = ""
    is_identical: bool = True


def _hops(path: Path, stream: int) -> Iterator[Frame]:
    """Yield (samples, channels), from the file's time 0. The last hop is padded with silence."""
    output = f"-map 0:{stream} -af aresample={_RATE}:async=1:first_pts=0 -c:a pcm_f32be -f au -"
    with Ffmpeg([*ffmpeg_input(path, ONLY_VIDEO_FILES), *output.split()]) as ffmpeg:
        if len(header := ffmpeg.stdout.read(24)) == 24:
            _, offset, *_, channels = np.frombuffer(header, ">u4").tolist()
            ffmpeg.stdout.read(offset - 24)
            while data := ffmpeg.stdout.read(size := 4 * channels * _HOP):
                yield np.frombuffer(data.ljust(size, b"\0"), ">f4").reshape(_HOP, channels)
        if reason := ffmpeg.wait():
            raise InputError(f"{path}: its sound is damaged ({reason}); make it again")


def _loudness(samples: Frame) -> Frame:
    power = abs(np.fft.rfft(samples * _WINDOW, axis=0)) ** 2
    bands: Frame = np.sqrt(np.add.reduceat(power, _BANDS, axis=0)[:-1])
    return bands


def compare_sound(first: tuple[Path, int], second: tuple[Path, int], exact: bool) -> SoundVerdict:
    """Each is a file, and a stream's index in it."""
    is_identical, before = True, None
    for number, (a, b) in enumerate(zip_longest(_hops(*first), _hops(*second))):
        a, b = np.zeros_like(b) if a is None else a, np.zeros_like(a) if b is None else b
        if a.shape != b.shape:
            return SoundVerdict(f"the sound has {a.shape[1]} and {b.shape[1]} channels", False)
        is_identical &= np.array_equal(a, b)
        now, differs = np.array([a, b]), exact and not is_identical
        if not (is_identical or differs):
            windows = np.hstack([np.zeros_like(now) if before is None else before, now])
            expected, actual = map(_loudness, windows)
            allowed = _SHARE * max(expected.max(), actual.max()) + _SILENCE
            differs = not abs(expected - actual).max() <= allowed
        if differs:
            return SoundVerdict(f"the sound differs at {number * _HOP / _RATE:.2f} s", False)
        before = now
    return SoundVerdict("", is_identical)
