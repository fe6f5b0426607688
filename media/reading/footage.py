"""Decodes a clip as a stream of sRGB frames, fitted to an output's size and rate.

Which frame shows when follows from its time stamp alone, never from where decoding began.
"""

import math
import re
from fractions import Fraction
from functools import cached_property

import numpy as np
from msgspec import Struct

from fxreel.core.images import Frame
from fxreel.media.files.ffmpeg import Ffmpeg
from fxreel.media.pixels import yuv
from fxreel.media.pixels.alpha import premultiplied
from fxreel.media.pixels.color_profiles import Profile, to_srgb
from fxreel.media.reading.probing import Source, Video, damaged

_EXACT = "accurate_rnd+full_chroma_int+bitexact"
_HDR = "smpte2084", "arib-std-b67"
_WIDE_GAMUTS = "bt2020", "smpte431", "smpte432"
_FULL_CHROMA = re.compile("444|rgb|bgr|gbr|gray|ya|pal|xyz")
# A frame shows once its time stamp is less than this share of a frame ahead. No common ratio of
# two rates gives this fraction, so rounding never decides.
EARLY = 0.43
_RUN_UP = 2  # frames that are decoded before the one that was sought
_SKIPPED = 2.0  # seconds; a frame that lies farther ahead is sought


class Playback(Struct, frozen=True, dict=True):
    source: Source
    video: Video
    size: tuple[int, int]
    rate: Fraction
    fit: str
    start: float  # seconds into the clip, as it plays
    speed: float
    loop: bool
    is_deep: bool  # 16 bits

    @property
    def seconds(self) -> float:
        return self.video.duration / self.speed - self.start

    @cached_property
    def matrix(self) -> str:
        """Without a tag, players go by the size."""
        is_hd = max(self.video.size) > 1024 or min(self.video.size) > 576
        return self.video.tags.get("space", "bt709" if is_hd else "smpte170m")

    @property
    def is_full_range(self) -> bool:
        return self.video.tags.get("range") == "pc" or self.video.pixel_format.startswith("yuvj")

    @cached_property
    def _to_srgb(self) -> list[str]:
        """SDR values count as sRGB's, so only HDR, wide gamuts and linear light are converted."""
        tags = self.video.tags
        transfer, primaries = tags.get("trc"), tags.get("primaries")
        if transfer not in (*_HDR, "linear") and primaries not in _WIDE_GAMUTS:
            return []
        curve = transfer if transfer in (*_HDR, "linear") else "iec61966-2-1"
        gamut = primaries or ("bt2020" if transfer in _HDR else "bt709")
        known = f"setparams=color_trc={curve}:color_primaries={gamut}:colorspace={self.matrix}"
        linear = [known, "zscale=t=linear:npl=203", "format=gbrpf32le", "zscale=p=bt709"]
        # Diffuse white is 203 nits (ITU-R BT.2408); what is brighter rolls off.
        tone_map = ["tonemap=mobius:param=0.6:desat=0:peak=5"] if transfer in _HDR else []
        return [*linear, *tone_map, "zscale=t=iec61966-2-1:agamma=0", "format=gbrp16le"]

    @property
    def profile(self) -> Profile | None:
        """That of numbered images, unless ffmpeg has read it as tags."""
        return None if self._to_srgb else self.video.profile

    @property
    def is_planar(self) -> bool:
        """Tell whether the decoder's own planes will do, which `yuv` converts."""
        video = self.video
        is_plain = video.pixel_format in ("yuv420p", "yuvj420p") and self.matrix in yuv.MATRICES
        fits = video.size == self.size and video.has_square_pixels
        is_even = not (self.size[0] % 2 or self.size[1] % 2)
        return is_plain and fits and is_even and not (self.is_deep or self._to_srgb or self.profile)

    def _cropping(self, *shares: float) -> list[str]:
        """Keep the middle of the picture. Subsampled chroma can be cut only between its samples,
        and zscale takes only whole ones. So it is first brought to full size where need be."""
        whole = self.video.stored_size
        kept = [
            min(side, math.ceil(side * share)) for side, share in zip(whole, shares, strict=True)
        ]
        corner = [round((side - part) / 2) for side, part in zip(whole, kept, strict=True)]
        crop = [f"crop={kept[0]}:{kept[1]}:{corner[0]}:{corner[1]}:exact=1"] * (
            tuple(kept) != whole
        )
        kind = self.video.pixel_format
        sample = 4 if re.search("41[01]|mono", kind) else 2
        is_aligned = not any(number % sample for number in (*kept, *corner))
        if is_aligned or _FULL_CHROMA.search(kind) or not (crop or self._to_srgb):
            return crop
        full = "yuva444p16le" if "yuva" in kind else "yuv444p16le"
        return [f"scale=flags=bicubic+{_EXACT}", f"format={full}", *crop]

    def _picture_filters(self) -> list[str]:
        (width, height), (wide, high) = self.size, self.video.size
        if self.is_planar:
            return [
                f"scale={width}:{height}:flags=bicubic+{_EXACT}",
                f"format={self.video.pixel_format}",
            ]
        zooms = width / wide, height / high
        zoom = max(zooms) if self.fit == "cover" else min(zooms)
        wide, high = (
            self.size if self.fit == "stretch" else (max(round(n * zoom), 1) for n in (wide, high))
        )
        filters, bits = [], "rgba64le" if self.is_deep else "rgba"
        if "space" not in self.video.tags and not self._to_srgb:
            filters.append(f"setparams=colorspace={self.matrix}")
        if self.fit == "cover":  # first, so that a narrow clip is not enlarged without bound
            filters += self._cropping(width / wide, height / high)
            wide, high = self.size
        else:
            filters += self._cropping(1, 1)
        filters += [*self._to_srgb, f"scale={wide}:{high}:flags=bicubic+{_EXACT}", f"format={bits}"]
        if (wide, high) != self.size:
            filters += [f"pad={width}:{height}:(ow-iw)/2:(oh-ih)/2", f"format={bits}"]
        return filters

    def arguments(self, first: int, offset: float) -> list[str]:
        """Return those that decode from the output's frame `first` on. `offset` is the time in
        the playing clip at the output's time 0."""
        video, rate = self.video, self.rate
        early = EARLY / max(float(rate), float(video.rate * self.speed))
        shift = (offset + early) * 1e6  # microseconds
        sought = video.origin + (offset + first / rate) * self.speed
        sought -= (3 if video.is_interlaced else 1) / video.rate  # bwdif reads a frame's neighbours
        seek = f"-noaccurate_seek -seek_timestamp 1 -ss {sought:.6f}"
        filters = [
            *["bwdif=mode=send_frame:deint=interlaced"] * video.is_interlaced,
            "settb=AVTB",
            f"setpts=round((PTS-({video.origin * 1e6:.0f}))/{self.speed!r}-({shift:.0f}))",
            f"fps={rate}:start_time={first / rate - 2e-6:.6f}:round=up:eof_action=pass",
            *self._picture_filters(),
        ]
        seeks = video.can_seek and sought > video.origin
        return [
            *("-copyts", *self.source.arguments(video.decoder, seek if seeks else "")),
            *("-map", f"0:{video.stream}", "-vf", ",".join(filters)),
            *("-fps_mode", "passthrough", "-f", "rawvideo", "-"),
        ]


def _over_black(frame: Frame) -> Frame:
    if frame[..., 3].min() == (full := np.iinfo(frame.dtype).max):
        return frame
    solid = premultiplied(frame)
    solid[..., 3] = full
    return solid


class FootageReader:
    """Close it, to end its decoder."""

    def __init__(self, playback: Playback) -> None:
        self._playback = playback
        self._ffmpeg: Ffmpeg | None = None
        self._repeat, self._number = 0, -1  # of the frame that was read last
        self._data: Frame | None = None
        self._frame: Frame | None = None

    def frame(self, time: float) -> Frame:
        """Return the opaque RGBA frame that shows at a time. Past the end, it is the last."""
        playback = self._playback
        number = math.floor(max(time, 0) * playback.rate + 1e-6)
        repeat = (
            math.floor(number / playback.rate / playback.seconds + 1e-6) if playback.loop else 0
        )
        number = min(number, math.ceil((repeat + 1) * playback.seconds * playback.rate))
        is_near = 0 <= number - self._number <= _SKIPPED * playback.rate
        if self._ffmpeg is None or repeat != self._repeat or not is_near:
            self.close()
            first = max(number - _RUN_UP, math.floor(repeat * playback.seconds * playback.rate))
            offset = playback.start - repeat * playback.seconds
            self._ffmpeg = Ffmpeg(playback.arguments(first, offset))
            self._repeat, self._number, self._data = repeat, first - 1, None
        while self._number < number:
            self._read()
        if self._frame is None:
            self._frame = self._converted()
        return self._frame

    def _read(self) -> None:
        assert self._ffmpeg is not None
        playback, pixels = self._playback, math.prod(self._playback.size)
        count = pixels * 3 // 2 if playback.is_planar else pixels * 4
        data = np.empty(count, "<u2" if playback.is_deep else np.uint8)
        self._number += 1
        if self._ffmpeg.stdout.readinto(data) == data.nbytes:  # type: ignore[attr-defined]
            self._data, self._frame = data, None
        elif (reason := self._ffmpeg.wait()) or self._data is None:
            place = f"{playback.source.path}, near {float(self._number / playback.rate):.2f} s,"
            self.close()
            raise damaged(place, reason or "no picture there can be decoded")

    def _converted(self) -> Frame:
        playback = self._playback
        assert self._data is not None
        if playback.is_planar:
            return yuv.to_rgba(self._data, playback.size, playback.matrix, playback.is_full_range)
        return _over_black(to_srgb(self._data.reshape(*playback.size[::-1], 4), playback.profile))

    def close(self) -> None:
        if self._ffmpeg is not None:
            self._ffmpeg.close()
            self._ffmpeg = None
