"""PNG and animated PNG. Pillow cannot write 16-bit colour, and is several times slower."""

import struct
from pathlib import Path

import numpy as np

from fxreel.core.images import Frame, ImageRequest
from fxreel.media.delays import DelayedWriter
from fxreel.media.writer import Clip

_SUB = 1  # the filter that stores each byte less the one a pixel to its left
_LEVEL = 4


def _chunk(kind: bytes, data: bytes = b"") -> bytes:
    from zlib_ng import zlib_ng

    checksum = zlib_ng.crc32(data, zlib_ng.crc32(kind))
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", checksum)])


def _head(frame: Frame, with_alpha: bool, comment: str) -> bytes:
    height, width = frame.shape[:2]
    layout = struct.pack(">IIBB3x", width, height, 8 * frame.itemsize, 6 if with_alpha else 2)
    text = _chunk(b"tEXt", b"Comment\0" + comment.encode()) if comment else b""
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", layout) + text


def _compressed(frame: Frame, with_alpha: bool) -> bytes:
    from zlib_ng import zlib_ng

    height, width = frame.shape[:2]
    stored = np.ascontiguousarray(frame, frame.dtype.newbyteorder(">"))
    pixels = stored.view(np.uint8).reshape(height, width, -1)
    stride = (4 if with_alpha else 3) * frame.itemsize
    rows = np.empty((height, 1 + width * stride), np.uint8)
    rows[:, 0], rows[:, 1 : 1 + stride] = _SUB, pixels[:, 0, :stride]
    for byte in range(stride):
        plane = pixels[..., byte]
        np.subtract(plane[:, 1:], plane[:, :-1], out=rows[:, 1 + stride + byte :: stride])
    return zlib_ng.compress(rows.data, _LEVEL)


def encode_png(frame: Frame, with_alpha: bool, comment: str = "") -> bytes:
    pixels = _chunk(b"IDAT", _compressed(frame, with_alpha))
    return b"".join([_head(frame, with_alpha, comment), pixels, _chunk(b"IEND")])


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
        parts, pixels = [_chunk(b"fcTL", control)], _compressed(frame, with_alpha)
        if index:
            parts.append(_chunk(b"fdAT", struct.pack(">I", 2 * index) + pixels))
        else:
            count = _chunk(b"acTL", struct.pack(">I4x", len(self.kept)))
            parts = [
                _head(frame, with_alpha, clip.provenance),
                count,
                *parts,
                _chunk(b"IDAT", pixels),
            ]
        if number == self.kept[-1]:
            parts.append(_chunk(b"IEND"))
        with (self.temp_dir / "file").open("ab") as file:
            file.writelines(parts)
