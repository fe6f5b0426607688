"""Stills and sequences, as PNG or OpenEXR."""

import io
from pathlib import Path

import numpy as np

from fxreel.core.images import Frame, ImageRequest
from fxreel.media.ownership import check_are_renders, is_render
from fxreel.media.pattern import Pattern
from fxreel.media.png import encode_png
from fxreel.media.staging import StagingDir, check_replaceable, same_file, writing
from fxreel.media.writer import Clip, Writer


def encode_exr(frame: Frame, with_alpha: bool, comment: str) -> bytes:
    import OpenEXR

    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
    channels = {"RGBA": frame} if with_alpha else {"RGB": np.ascontiguousarray(frame[..., :3])}
    stream = io.BytesIO()
    with OpenEXR.File(header | {"comments": comment}, channels) as image:
        image.write(stream)
    return stream.getvalue()


class ImageWriter(Writer):
    supports_alpha = True

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        is_exr = path.suffix.lower() == ".exr"
        self.image = ImageRequest(dtype="float16" if is_exr else clip.dtype)
        self._encode = encode_exr if is_exr else encode_png

    def save(self, name: str, frame: Frame) -> None:
        data = self._encode(frame, self.clip.options["transparent"], self.clip.provenance)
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
        self._pattern = pattern

    def _is_stale(self, number: int) -> bool:
        return self.clip.whole and number >= self.clip.numbers.stop

    def files(self) -> list[Path]:
        return [*map(self._pattern.path, self.clip.numbers)]

    def touches(self, path: Path) -> bool:
        for candidate in (path, path.resolve()):
            number = self._pattern.number(candidate.name)
            ours = number is not None and (number in self.clip.numbers or self._is_stale(number))
            if ours and same_file(candidate.parent, self._pattern.folder):
                return True
        return False

    def open(self) -> None:
        for path in self.files():
            check_replaceable(path)
        check_are_renders(self.files())
        self._staging = StagingDir(self._pattern.folder)

    def write(self, number: int, frame: Frame) -> None:
        self.save(str(number), frame)

    def publish(self) -> None:
        assert self._staging is not None
        for number in self.clip.numbers:
            self._staging.publish(str(number), self._pattern.path(number))
        self.remove_stale()

    def remove_stale(self) -> None:
        for path in map(self._pattern.path, filter(self._is_stale, self._pattern.existing())):
            if is_render(path) and path.stat().st_mode & 0o222:
                with writing(path):
                    path.unlink()
            else:
                self.warnings.append(
                    f"{self.path}: has later frames that are read-only or not by fxreel; they stay"
                )
