"""Sound: decoded for analysis, or cut to length for a video."""

import struct

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fxreel.errors import InputError
from fxreel.media.files.ffmpeg import Ffmpeg
from fxreel.media.reading.probing import Source, damaged


class Soundtrack(Struct, frozen=True):
    source: Source
    stream: int  # its index in the file
    # The time stamp of the first picture, in a clip; else its own first counts.
    origin: float | None
    start: float = 0.0  # seconds after that
    period: float | None = None  # after which it starts again
    speed: float = 1.0

    def arguments(self) -> list[str]:
        return ["-copyts", *self.source.arguments()]

    def from_start(self) -> str:
        """Return the filters that make `start` time 0, and fill gaps with silence."""
        origin = "STARTPTS" if self.origin is None else f"({self.origin:.6f})/TB"
        shift = f"asetpts=PTS-{origin}-({self.start * self.speed:.6f})/TB"
        return f"{shift},atrim=start=0,aresample=async=1:min_hard_comp=0.01:first_pts=0"

    def cut(self, begin: float, seconds: float) -> str:
        """Return the filters that give just this part, at 48 kHz."""
        filters = [self.from_start(), "aresample=48000"]
        if self.speed != 1:  # as a tape would
            filters += [f"asetrate={max(round(48000 * self.speed), 1)}", "aresample=48000"]
        filters += ["aformat=channel_layouts=mono|stereo|5.1", "apad"]
        if self.period is not None and begin + seconds > self.period:
            filters.append(f"aloop=-1:{max(round(self.period * 48000), 1)}")
        first, last = round(begin * 48000), round((begin + seconds) * 48000)
        return ",".join(
            [*filters, f"atrim=start_sample={first}:end_sample={last}", "asetpts=N/SR/TB"]
        )


def decode(track: Soundtrack, limit: int) -> tuple[NDArray[np.int16], int]:
    """Return (samples, channels) and their rate. Nothing is resampled, which could differ
    between CPUs."""
    output = [
        "-map",
        f"0:{track.stream}",
        "-af",
        track.from_start(),
        "-c:a",
        "pcm_s16be",
        "-f",
        "au",
        "-",
    ]
    with Ffmpeg([*track.arguments(), *output]) as ffmpeg:
        if len(data := ffmpeg.stdout.read(limit + 1)) > limit:
            raise InputError(
                f"{track.source.path} passes the limit of {limit // 10**6} MB as 16-bit samples; "
                "cut it shorter"
            )
        if (reason := ffmpeg.wait()) or len(data) < 24:
            raise damaged(track.source.path, reason or "it has no samples")
    _, offset, _, _, rate, channels = struct.unpack_from(">6I", data)
    return np.frombuffer(data, ">i2", offset=offset).astype(np.int16).reshape(-1, channels), rate


def digest(track: Soundtrack, seconds: float) -> str:
    """Hash the samples that a video of this length gets."""
    output = f"-map 0:{track.stream} -af {track.cut(0, seconds)} -c:a pcm_s16le -f hash -"
    with Ffmpeg([*track.arguments(), *output.split()]) as ffmpeg:
        text = ffmpeg.stdout.read().decode(errors="replace")
        if reason := ffmpeg.wait():
            raise damaged(track.source.path, reason)
    return text.strip()[-32:]
