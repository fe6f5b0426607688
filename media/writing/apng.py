"""Animated PNG."""

import struct
from pathlib import Path

from fxreel.core.images import Frame, ImageRequest
from fxreel.media.pixels.png import chunk, compressed, head
from fxreel.media.writing.delays import DelayedWriter
from fxreel.media.writing.writer import Clip


class ApngWriter(DelayedWriter):
    supports_alpha = True

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        self.image = ImageRequest(dtype=clip.dtype)

    def write(self, number: int, frame: Frame) -> None:
        clip, index, (start, end) = self.clip, self.kept.index(number), self.span(number)
        delay = (
            (end - start)
            .limit_denominator(min(int(0xFFFF / (end - start)), 0xFFFF))
            .as_integer_ratio()
        )
        with_alpha = clip.options["transparent"]
        # The first frame is the default image (IDAT), which takes no sequence number.
        control = struct.pack(">III8xHH2x", max(2 * index - 1, 0), *clip.size, *delay)
        parts, pixels = [chunk(b"fcTL", control)], compressed(frame, with_alpha)
        if index:
            parts.append(chunk(b"fdAT", struct.pack(">I", 2 * index) + pixels))
        else:
            count = chunk(b"acTL", struct.pack(">I4x", len(self.kept)))
            parts = [
                head(frame, with_alpha, clip.provenance),
                count,
                *parts,
                chunk(b"IDAT", pixels),
            ]
        if number == self.kept[-1]:
            parts.append(chunk(b"IEND"))
        with (self.temp_dir / "file").open("ab") as file:
            file.writelines(parts)
