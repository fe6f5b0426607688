"""Reads numbered OpenEXR images as footage, by their own primaries and with all their light."""

import math
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from fxreel.core.color import SRGB, converted_primaries, encode_srgb_exactly
from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.pixels.color_profiles import from_primaries
from fxreel.media.reading.footage import EARLY, Playback

_BRIGHTEST = 65504.0  # a half float's


def _damaged(path: Path, reason: object) -> InputError:
    return InputError(f"{path} is damaged or no picture in OpenEXR ({reason}); export it again")


def rate_of(path: Path) -> Fraction | None:
    import OpenEXR

    try:
        with path.open("rb") as file, OpenEXR.File(file, header_only=True) as image:
            rate = image.header().get("framesPerSecond")
    except (RuntimeError, ValueError, LookupError, OSError, ZeroDivisionError) as error:
        raise _damaged(path, error) from error
    return rate if isinstance(rate, Fraction) and 0.01 <= rate <= 1000 else None


def _displayed(header: dict[str, Any], planes: dict[str, Frame], size: tuple[int, int]) -> Frame:
    """Return the display window, of which the data may be a part, or more."""
    (low, high), (first, last) = (np.array(header[k], int) for k in ("displayWindow", "dataWindow"))
    if tuple(high - low + 1) != size:
        raise ValueError(f"the first image is {size[0]}x{size[1]}, and this is not")
    light = np.zeros((*size[::-1], 3), np.float32)
    begin = np.maximum(low, first)
    end = np.maximum(np.minimum(high, last) + 1, begin)
    shown, stored = (tuple(map(slice, begin - at, end - at))[::-1] for at in (low, first))
    for channel, name in enumerate("RGB" if "R" in planes else "YYY"):
        light[..., channel][shown] = planes[name][stored]
    return np.nan_to_num(light).clip(-_BRIGHTEST, _BRIGHTEST)


def _light(path: Path, size: tuple[int, int]) -> Frame:
    import OpenEXR

    try:
        with path.open("rb") as file, OpenEXR.File(file, separate_channels=True) as image:
            planes = {name.upper(): each.pixels for name, each in image.channels().items()}
            light = _displayed(image.header(), planes, size)
            profile = from_primaries(tuple(image.header().get("chromaticities", SRGB)))
    except (RuntimeError, ValueError, LookupError, OSError) as error:
        raise _damaged(path, error) from error
    return converted_primaries(light, profile.primaries, SRGB) if profile else light


def _fitted(light: Frame, playback: Playback) -> Frame:
    from PIL import Image

    size, shape = np.array(playback.size), np.array(playback.video.size)
    if light.shape[1::-1] == playback.size == playback.video.size:
        return light
    zooms = size / shape
    extent = shape * {"cover": zooms.max(), "contain": zooms.min(), "stretch": zooms}[playback.fit]
    width, height = np.rint(np.minimum(extent, size)).clip(1).astype(int).tolist()
    cut = (1 - np.minimum(size / extent, 1)) / 2 * light.shape[1::-1]
    box = cut[0], cut[1], light.shape[1] - cut[0], len(light) - cut[1]
    fitted, (left, top) = np.zeros((*size[::-1], 3), np.float32), (size - (width, height)) // 2
    for channel in range(3):  # a sharper filter would ring round highlights
        plane = Image.fromarray(np.ascontiguousarray(light[..., channel]))
        resized = plane.resize((width, height), Image.Resampling.BILINEAR, box)
        fitted[top : top + height, left : left + width, channel] = resized
    return fitted


class ExrPlateReader:
    """As a FootageReader. Its frames are floats on sRGB's curve, and may lie outside 0 to 1."""

    def __init__(self, playback: Playback, files: tuple[Path, ...]) -> None:
        self._playback, self._files = playback, files
        self._latest: tuple[int, Frame] | None = None

    def frame(self, time: float) -> Frame:
        playback = self._playback
        time = math.floor(max(time, 0) * playback.rate + 1e-6) / float(playback.rate)
        if playback.loop:
            time -= math.floor(time / playback.seconds + 1e-6) * playback.seconds
        early = EARLY / max(float(playback.rate), playback.speed)
        number = min(int((playback.start + time + early) * playback.speed), len(self._files) - 1)
        if self._latest is None or self._latest[0] != number:
            light = _fitted(_light(self._files[number], playback.video.stored_size), playback)
            frame = np.ones((*light.shape[:2], 4), np.float32)
            frame[..., :3] = encode_srgb_exactly(light)
            self._latest = number, frame
        return self._latest[1]

    def close(self) -> None:
        self._latest = None
