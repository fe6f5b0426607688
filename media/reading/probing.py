"""Finds out what a clip or a sound holds. ffmpeg comes without ffprobe, so it is asked itself."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
from msgspec import Struct

from fxreel.errors import InputError
from fxreel.media.files.ffmpeg import Ffmpeg, alpha_decoder, ffmpeg_input, streams
from fxreel.media.pixels.color_profiles import Profile

# Only formats that hold their own data: others, such as playlists, open further files.
_CONTAINERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,mxf,flv,asf,ogg,nut,dv,ivf,yuv4mpegpipe,h264,hevc,m4v,"
    "obu,av1,"
    "mjpeg,rm,bink,smk,gif,apng,webp_anim,wav,w64,aiff,caf,au,flac,mp3,aac,ac3,eac3,wv,ape,tta,amr"
)
_USUAL_RATES = [Fraction(n) for n in (24, 25, 30, 48, 50, 60, 90, 100, 120, 240)]
_USUAL_RATES += [Fraction(1000 * n, 1001) for n in (24, 30, 48, 60, 120)]
_PACKET = re.compile(r"^(\d),\s*(-?\d+),\s*(-?\d+),\s*(\d+),[^,]*,[^,\n]*(?:, F=(\w+))?", re.M)
_CUT_SHORT = "ended prematurely", "partial file"
_DISCARDED = 4  # the flag of a packet that an edit list cuts off
_NO_TIME = -(2**63)


class Source(Struct, frozen=True):
    """A file, or with `first` the numbered images that a pattern names."""

    path: Path
    first: int | None = None

    def arguments(self, *options: str) -> list[str]:
        if self.first is None:
            kind = f"-format_whitelist {_CONTAINERS}"
        else:
            kind = f"-f image2 -framerate 1 -start_number {self.first}"
        return ffmpeg_input(self.path, " ".join([kind, *options]))


class Video(Struct, frozen=True):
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
    stream: int  # its index in the file
    stored_size: tuple[int, int]  # with the file's own pixel aspect
    is_interlaced: bool
    profile: Profile | None = None  # of numbered images


class Contents(Struct, frozen=True):
    video: Video | None
    sound_seconds: float | None
    sound_stream: int = 0  # the index in the file of its default sound track


def damaged(name: object, reason: str) -> InputError:
    reason = re.sub(r"\[[^]]*\] ?", "", reason)[:200]
    if "whitelist" in reason:
        reason = (
            "playlists and still images are not read; name numbered images as in plate/%04d.exr"
        )
    return InputError(f"{name} is damaged or no clip or sound ({reason}); export it again")


def _usual_rate(starts: np.ndarray, duration: float) -> Fraction:
    gaps = np.sort(np.diff(starts, append=starts[0] + duration))
    usual = gaps[abs(gaps - gaps[len(gaps) // 2]) <= 0.25 * gaps[len(gaps) // 2]]
    rate = 1 / min(max(float(usual.mean()), 0.001), 100)
    nearest = min(_USUAL_RATES, key=lambda known: abs(known - rate))
    return nearest if abs(nearest / rate - 1) < 0.012 else Fraction(rate).limit_denominator(100)


def packet_times(listing: str) -> dict[str, tuple[np.ndarray, float]]:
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
    """Return what it prints, and its log. What ffmpeg gets past is no failure."""
    given = ["-loglevel", "level+info", "-nostats", "-copyts", *source.arguments()]
    with Ffmpeg([*given, *arguments.split()], log_lines=100_000) as ffmpeg:
        listing = ffmpeg.stdout.read().decode(errors="replace")
        failure, log = ffmpeg.wait(), "\n".join(ffmpeg.log)
    if any(sign in error for error in _errors(log) for sign in _CUT_SHORT):
        raise damaged(source.path, "it is cut short, so its end is missing")
    if failure:
        raise damaged(source.path, next(iter(_errors(log)), failure))
    return listing, log


def _errors(log: str) -> list[str]:
    return re.findall(r"\[(?:error|fatal)\] *(.*)", log)


def _default_stream(log: str, kind: str) -> int | None:
    """Return the stream that a player would take."""
    found = streams(log, kind)
    return next((n for n in found if "(default)" in found[n]), next(iter(found), None))


def _video(source: Source, stream: int, starts: np.ndarray, duration: float) -> Video:
    log = _run(source, f"-map 0:{stream} -frames:v 1 -vf showinfo=checksum=0 -f null -")[1]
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
        stream=stream,
        stored_size=(int(frame[5]), int(frame[6])),
        is_interlaced=bool(
            re.match(r" i:[TB]", log[frame.end() :])
            or re.search(r"(top|bottom)( coded)? first", streams(log, "Video").get(stream, ""))
        ),
    )


def probe(source: Source, count: int | None = None) -> Contents:
    """`count` is that of a sequence's images."""
    if count is not None:
        return Contents(_video(source, 0, np.arange(count), count), None)
    scan = "-c copy -f framecrc -"
    listing, log = _run(source, f"-map 0:V:0? -map 0:a:0? {scan}")
    picture, sound = (_default_stream(log, kind) for kind in ("Video", "Audio"))
    firsts = tuple(next(iter(streams(log, kind)), None) for kind in ("Video", "Audio"))
    if (picture, sound) != firsts:
        maps = (f"-map 0:{each}" for each in (picture, sound) if each is not None)
        listing, log = _run(source, " ".join([*maps, scan]))
    timings = packet_times(listing)
    video = timings.get("video")
    return Contents(
        video and _video(source, picture or 0, *video),
        timings["audio"][1] if "audio" in timings else None,
        sound or 0,
    )
