"""Finds out what a clip or a sound holds. ffmpeg comes without ffprobe, so it is asked itself."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from fxreel.errors import InputError
from fxreel.media.ffmpeg import Ffmpeg
from fxreel.media.readers import alpha_decoder, ffmpeg_input

# Only formats that hold their own data: others, such as playlists, open further files.
_CONTAINERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,mxf,flv,asf,ogg,nut,dv,ivf,yuv4mpegpipe,h264,hevc,m4v,"
    "mjpeg,rm,bink,smk,gif,apng,webp_anim,wav,w64,aiff,caf,au,flac,mp3,aac,ac3,eac3,wv,ape,tta,amr"
)
_USUAL_RATES = [Fraction(n) for n in (24, 25, 30, 48, 50, 60, 90, 100, 120, 240)]
_USUAL_RATES += [Fraction(1000 * n, 1001) for n in (24, 30, 48, 60, 120)]
_PACKET = re.compile(r"^(\d),\s*(-?\d+),\s*(-?\d+),\s*(\d+),[^,]*,[^,\n]*(?:, F=(\w+))?", re.M)
_DISCARDED = 4  # the flag of a packet that an edit list cuts off
_NO_TIME = -(2**63)


@dataclass(frozen=True)
class Source:
    """A file, or with `first` the numbered images that a pattern names."""

    path: Path
    first: int | None = None

    def arguments(self, *options: str) -> list[str]:
        if self.first is None:
            kind = f"-format_whitelist {_CONTAINERS}"
        else:
            kind = f"-f image2 -framerate 1 -start_number {self.first}"
        return ffmpeg_input(self.path, " ".join([kind, *options]))


@dataclass(frozen=True)
class Video:
    """A clip's pictures, as they show: turned upright, with square pixels."""

    size: tuple[int, int]
    rate: Fraction  # the usual one, if it varies
    origin: float  # the time stamp of its first frame
    duration: float
    has_square_pixels: bool
    pixel_format: str
    tags: dict[str, str]  # `range`, `space`, `primaries` and `trc`, where they are known
    decoder: str  # ffmpeg's option, if its own choice will not do
    can_seek: bool


@dataclass(frozen=True)
class Contents:
    video: Video | None
    sound_seconds: float | None


def damaged(name: object, reason: str) -> InputError:
    reason = re.sub(r"\[[^]]*\] ?", "", reason)[:200]
    if "whitelist" in reason:
        reason = "playlists and still images are not read"
    return InputError(f"{name} is damaged or no clip or sound ({reason}); export it again")


def _usual_rate(starts: np.ndarray, duration: float) -> Fraction:
    gaps = np.sort(np.diff(starts, append=starts[0] + duration))
    usual = gaps[abs(gaps - gaps[len(gaps) // 2]) <= 0.25 * gaps[len(gaps) // 2]]
    rate = 1 / min(max(float(usual.mean()), 0.001), 100)
    nearest = min(_USUAL_RATES, key=lambda known: abs(known - rate))
    return nearest if abs(nearest / rate - 1) < 0.012 else Fraction(rate).limit_denominator(100)


def _timings(listing: str) -> dict[str, tuple[np.ndarray, float]]:
    """Return the packets' sorted times and the duration, of the `video` and the `audio`."""
    packets, found = _PACKET.findall(listing), {}
    for stream, unit, kind in re.findall(r"#tb (\d): (\S+)\n#media_type \d: (\w+)", listing):
        kept = sorted(
            (int(dts if int(pts) == _NO_TIME else pts), int(length))
            for owner, dts, pts, length, flags in packets
            if owner == stream and not int(flags or "0", 16) & _DISCARDED
        )
        if kept:
            starts, lengths = np.array(kept, float).T * float(Fraction(unit))
            last = lengths[-1] or np.ptp(starts) / max(len(starts) - 1, 1) or 0.04
            found[kind] = starts, float(np.ptp(starts) + last)
    return found


def _run(source: Source, arguments: str) -> tuple[str, str]:
    given = ["-loglevel", "level+info", "-nostats", "-xerror", "-copyts", *source.arguments()]
    with Ffmpeg([*given, *arguments.split()], log_lines=10_000) as ffmpeg:
        listing = ffmpeg.stdout.read().decode(errors="replace")
        failure, log = ffmpeg.wait(), ffmpeg.log
    errors = [line for line in log if re.search(r"\[(error|fatal)\]", line)]
    if failure or any("ended prematurely" in line for line in errors):
        raise damaged(source.path, errors[0] if errors else str(failure))
    return listing, "\n".join(log)


def _video(source: Source, log: str, starts: np.ndarray, duration: float) -> Video:
    frame = re.search(r"n: +0 pts: *(-?\d+)? .* fmt:(\w+) .*sar:(\d+)/(\d+) s:(\d+)x(\d+)", log)
    unit = re.search(r"config in time_base: (\d+/[1-9]\d*)", log)
    if frame is None or unit is None:
        raise damaged(source.path, "no picture in it can be decoded")
    aspect = int(frame[3]) / int(frame[4]) if int(frame[3]) and int(frame[4]) else 1
    tags = re.findall(r"color_(\w+):([\w-]+)", log[frame.end() :])
    return Video(
        size=(max(round(int(frame[5]) * aspect), 1), int(frame[6])),
        rate=_usual_rate(starts, duration),
        origin=float(int(frame[1] or 0) * Fraction(unit[1])),
        duration=duration,
        has_square_pixels=aspect == 1,
        pixel_format=frame[2],
        tags={key: tag for key, tag in tags if tag not in ("unknown", "reserved")},
        decoder="" if source.first is not None else alpha_decoder(source.path),
        can_seek=bool(re.search(r"Input #0, (mov|matroska|image2),", log)),
    )


def probe(source: Source, count: int | None = None) -> Contents:
    """`count` is that of a sequence's images."""
    first_frame = "-map 0:V:0 -frames:v 1 -vf showinfo=checksum=0 -f null -"
    if count is not None:
        return Contents(_video(source, _run(source, first_frame)[1], np.arange(count), count), None)
    timings = _timings(_run(source, "-map 0:V:0? -map 0:a:0? -c copy -f framecrc -")[0])
    video = timings.get("video")
    return Contents(
        video and _video(source, _run(source, first_frame)[1], *video),
        timings["audio"][1] if "audio" in timings else None,
    )
