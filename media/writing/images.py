"""Stills and sequences, as PNG or OpenEXR."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fxreel.core.color import SRGB, converted_primaries
from fxreel.core.images import Frame, ImageRequest
from fxreel.media.files.ownership import is_ours
from fxreel.media.files.pattern import Pattern
from fxreel.media.files.staging import StagingDir, same_file, writing
from fxreel.media.pixels.png import encode_png
from fxreel.media.writing.writer import Clip, Writer

_LIGHT = "color", "emission"
_MOST_IN_A_HALF = 65504
# The channels of a multi-layer file, as Nuke names them. An empty name is left out.
_CHANNELS = {
    "emission": ("emission.R", "emission.G", "emission.B", ""),
    "motion": ("forward.u", "forward.v", "", ""),
    "normal": ("normal.X", "normal.Y", "normal.Z", ""),
    "depth": ("depth.Z", "", "", ""),
    "overdraw": ("overdraw.count", "", "", ""),
} | {name: tuple(f"{name}.{channel}" for channel in "RGBA") for name in ("six_way_a", "six_way_b")}


def encode_exr(frame: Frame, clip: Clip, requests: Sequence[ImageRequest]) -> bytes:
    """The frame has four channels for each request."""
    import OpenEXR

    dtype, with_alpha = np.float16 if requests[1:] else frame.dtype, clip.options["transparent"]
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    header |= {"chromaticities": clip.primaries, "framesPerSecond": clip.rate}
    if clip.primaries != SRGB:
        frame = frame.astype(np.float32)
        for first in (4 * n for n, each in enumerate(requests) if each.name in _LIGHT):
            light = frame[..., first : first + 3]
            light[:] = converted_primaries(light, SRGB, clip.primaries).clip(max=_MOST_IN_A_HALF)
    color = np.ascontiguousarray(frame[..., : 3 + with_alpha], dtype)
    channels = {"RGBA" if with_alpha else "RGB": color}
    for index, name in enumerate((n for each in requests[1:] for n in _CHANNELS[each.name]), 4):
        channels |= {name: np.ascontiguousarray(frame[..., index])} if name else {}
    stream = io.BytesIO()
    with OpenEXR.File(header | {"comments": clip.provenance}, channels) as image:
        image.write(stream)
    return stream.getvalue()


class ImageWriter(Writer):
    supports_alpha = True

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        self.is_exr = is_exr = path.suffix.lower() == ".exr"
        self.image = ImageRequest(dtype="float16" if is_exr else clip.dtype)

    def save(self, name: str, frame: Frame) -> None:
        if self.is_exr:
            data = encode_exr(frame, self.clip, [self.image, *self.layers])
        else:
            data = encode_png(frame, self.clip.options["transparent"], self.clip.provenance)
        (self.temp_dir / name).write_bytes(data)


class StillWriter(ImageWriter):
    is_still = True

    def write(self, number: int, frame: Frame) -> None:
        self.save("file", frame)


class SequenceWriter(ImageWriter):
    """Frames are published together at the end, so a failed run leaves no mix of old and new."""

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        pattern = Pattern.parse(path)
        assert pattern is not None
        self._pattern, first = pattern, clip.first_frame
        self._file_numbers = range(first + clip.numbers.start, first + clip.numbers.stop)

    def _is_stale(self, number: int) -> bool:
        return self.clip.whole and number >= self._file_numbers.stop

    def files(self) -> list[Path]:
        return [*map(self._pattern.path, self._file_numbers)]

    def places(self) -> list[Path]:
        return [self._pattern.folder]

    def touches(self, path: Path) -> bool:
        for candidate in (path, path.resolve()):
            number = self._pattern.number(candidate.name)
            ours = number is not None and (number in self._file_numbers or self._is_stale(number))
            if ours and same_file(candidate.parent, self._pattern.folder):
                return True
        return False

    def open(self) -> None:
        self._staging = StagingDir(self._pattern.folder)

    def write(self, number: int, frame: Frame) -> None:
        self.save(str(number), frame)

    def publish(self) -> None:
        assert self._staging is not None
        for number in self.clip.numbers:
            self._staging.publish(str(number), self._pattern.path(self.clip.first_frame + number))
        self.remove_stale()

    def remove_stale(self) -> None:
        for path in map(self._pattern.path, filter(self._is_stale, self._pattern.existing())):
            if is_ours(path, "render") and path.stat().st_mode & 0o222:
                with writing(path):
                    path.unlink()
            else:
                self.warnings.append(
                    f"{self.path}: has later frames that are read-only or not by fxreel; they stay"
                )
