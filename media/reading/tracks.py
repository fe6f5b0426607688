"""What a video file holds besides its pixels, as far as `compare` needs it."""

import re
from pathlib import Path

from msgspec import Struct

from fxreel.media.files.ffmpeg import Ffmpeg, ffmpeg_input, streams

VIDEOS = (".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi")
SOUNDS = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a")
# Only these containers: others, such as playlists, can make ffmpeg open further files.
ONLY_VIDEO_FILES = "-format_whitelist mov,matroska,avi,wav,flac,mp3,ogg"
_LOSSLESS_RGB = re.compile(
    r"(png|ffv1|qtrle|rawvideo|huffyuv|ffvhuff|utvideo)\b.*?, \w*(rgb|bgr|gbr)"
)
# Tags that players show as they show sRGB.
_AS_SRGB = {"unknown", "reserved", "bt709", "smpte170m", "smpte240m", "bt470bg", "bt470m"}
_AS_SRGB |= {"iec61966-2-1", "bt2020-10", "bt2020-12"}


class Tracks(Struct, frozen=True):
    """ffmpeg's description of each, by its index in the file."""

    pictures: dict[int, str]
    sounds: dict[int, str]


def tracks_of(path: Path) -> Tracks:
    """A damaged file has none. It is reported when its frames are read."""
    arguments = ["-loglevel", "level+info", *ffmpeg_input(path, ONLY_VIDEO_FILES)]
    with Ffmpeg(arguments, log_lines=10_000) as ffmpeg:
        ffmpeg.wait()
        log = "\n".join(ffmpeg.log)
    return Tracks(streams(log, "Video"), streams(log, "Audio"))


def is_lossless(description: str) -> bool:
    return bool(_LOSSLESS_RGB.match(description))


def traits_of(description: str) -> dict[str, str]:
    """Return what changes how a track's pixels are shown."""
    tags = re.search(r"[(,] ?[\w-]+/([\w-]+)/([\w-]+)[,)]", description)
    unusual = [tag for tag in (tags.groups() if tags else ()) if tag not in _AS_SRGB]
    aspects = re.findall(r"SAR ([1-9]\d*:\d+)", description) or ["1:1"]
    return {"colour profiles": " ".join(unusual) or "sRGB", "pixel aspects": aspects[-1]}
