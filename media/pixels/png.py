"""PNG. Pillow cannot write 16-bit colour, and is several times slower."""

import base64
import re
import struct
from functools import reduce

import numpy as np

from fxreel.core.images import Frame
from fxreel.core.threads import parallel_map

_SUB = 1  # the filter that stores each byte less the one a pixel to its left
_BAND_BYTES = 1 << 20
_LEVEL = 4
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_OWN_LAYOUT = re.compile(
    re.escape(_SIGNATURE) + rb"....IHDR(.{8}[\x08\x10][\x02\x06])\0\0\0...."
    rb"(?:....tEXtComment\0fxreel [ -~]*?....)?....IDAT",
    re.DOTALL,
)


def chunk(kind: bytes, data: bytes = b"") -> bytes:
    from zlib_ng import zlib_ng

    checksum = zlib_ng.crc32(data, zlib_ng.crc32(kind))
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", checksum)])


def head(frame: Frame, with_alpha: bool, comment: str) -> bytes:
    height, width = frame.shape[:2]
    layout = struct.pack(">IIBB3x", width, height, 8 * frame.itemsize, 6 if with_alpha else 2)
    text = chunk(b"tEXt", b"Comment\0" + comment.encode()) if comment else b""
    return _SIGNATURE + chunk(b"IHDR", layout) + text


def _filtered(frame: Frame, with_alpha: bool) -> Frame:
    height, width = frame.shape[:2]
    stored = np.ascontiguousarray(frame, frame.dtype.newbyteorder(">"))
    pixels = stored.view(np.uint8).reshape(height, width, -1)
    stride = (4 if with_alpha else 3) * frame.itemsize
    rows = np.empty((height, 1 + width * stride), np.uint8)
    rows[:, 0], rows[:, 1 : 1 + stride] = _SUB, pixels[:, 0, :stride]
    if with_alpha:
        flat = pixels.reshape(height, -1)
        np.subtract(flat[:, stride:], flat[:, :-stride], out=rows[:, 1 + stride :])
        return rows
    for byte in range(stride):
        plane = pixels[..., byte]
        np.subtract(plane[:, 1:], plane[:, :-1], out=rows[:, 1 + stride + byte :: stride])
    return rows


def compressed(frame: Frame, with_alpha: bool) -> bytes:
    """A large image is deflated in bands, side by side, as pigz does."""
    from zlib_ng import zlib_ng

    if frame.nbytes < 8 * _BAND_BYTES:
        return zlib_ng.compress(_filtered(frame, with_alpha).data, _LEVEL)

    def deflated(band: Frame) -> tuple[Frame, bytes]:
        stream, rows = zlib_ng.compressobj(_LEVEL, wbits=-15), _filtered(band, with_alpha)
        return rows, stream.compress(rows.data) + stream.flush(zlib_ng.Z_SYNC_FLUSH)

    bands = parallel_map(
        deflated, np.array_split(frame, min(frame.nbytes // _BAND_BYTES, len(frame)))
    )
    checksum = reduce(lambda total, band: zlib_ng.adler32(band[0].data, total), bands, 1)
    last_block = b"\x03\x00"
    return b"".join(
        [b"\x78\x01", *(data for _, data in bands), last_block, struct.pack(">I", checksum)]
    )


def encode_png(frame: Frame, with_alpha: bool, comment: str = "") -> bytes:
    pixels = chunk(b"IDAT", compressed(frame, with_alpha))
    return b"".join([head(frame, with_alpha, comment), pixels, chunk(b"IEND")])


def decode_own(data: bytes) -> Frame | None:
    """Read a file that is laid out as `encode_png` does, twice as fast as Pillow. Else None."""
    from zlib_ng import zlib_ng

    if not (found := _OWN_LAYOUT.match(data)):
        return None
    width, height, bits, kind = struct.unpack(">IIBB", found[1])
    channels, stored = 3 if kind == 2 else 4, np.dtype(f">u{bits // 8}")
    size = height * (1 + width * channels * stored.itemsize)
    try:
        body = zlib_ng.decompressobj().decompress(data[found.end() : -16], min(size, 1 << 31))
    except zlib_ng.error:  # type: ignore[misc]  # its stub is wrong
        return None
    if not 0 < len(body) == size or body[:: size // height].strip(bytes([_SUB])):
        return None
    frame = np.full((height, width, 4 * stored.itemsize), 255, np.uint8)
    differences = (
        np.frombuffer(body, np.uint8).reshape(height, -1)[:, 1:].reshape(height, width, -1)
    )
    for byte in range(differences.shape[2]):
        np.cumsum(differences[..., byte], axis=1, dtype=np.uint8, out=frame[..., byte])
    return frame.view(stored).astype(stored.newbyteorder("="), copy=False)


def demuxer_for(data: bytes) -> str | None:
    """Return ffmpeg's name for a PNG that it reads better: Pillow drops half of 16-bit colour."""
    if not data.startswith(_SIGNATURE):
        return None
    if b"acTL" in data[: data.find(b"IDAT")]:
        return "apng"
    return "png_pipe" if data[24:25] == b"\x10" and data[25:26] != b"\0" else None


def data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
