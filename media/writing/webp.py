"""Animated WebP. Frames are encoded one by one and joined here: libwebp's own animation encoder
keeps the clip in memory, and merges frames that are alike."""

import struct
from collections.abc import Iterator
from pathlib import Path

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.files.staging import writing
from fxreel.media.writing.delays import DelayedWriter
from fxreel.media.writing.writer import Clip

MAX_SIDE = 16383
_ANIMATED, _XMP, _ALPHA, _REPLACES = 0x02, 0x04, 0x10, 0x02
_METADATA = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreatorTool="{}"/>'
    "</rdf:RDF></x:xmpmeta>"
)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return kind + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)


def _triples(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def _image_chunks(still: bytes) -> Iterator[bytes]:
    start = 12
    while start < len(still):
        kind, size = struct.unpack_from("<4sI", still, start)
        if kind in (b"ALPH", b"VP8 ", b"VP8L"):
            yield _chunk(kind, still[start + 8 : start + 8 + size])
        start += 8 + size + size % 2


class WebpWriter(DelayedWriter):
    supports_alpha = supports_crf = True
    worst_crf = 100

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        if max(clip.size) > MAX_SIDE:
            raise InputError(f"{path}: WebP holds {MAX_SIDE} pixels a side; lower --size")
        self.is_lossy = clip.crf > 0
        self._extent = _triples(clip.size[0] - 1, clip.size[1] - 1)

    def open(self) -> None:
        super().open()
        flags = _ANIMATED | _XMP | _ALPHA * self.clip.options["transparent"]
        self._append(b"RIFF\0\0\0\0WEBP", _chunk(b"VP8X", struct.pack("<I", flags) + self._extent))
        self._append(_chunk(b"ANIM", bytes(6)))  # on nothing, and for ever

    def _append(self, *parts: bytes) -> None:
        with writing(self.path), (self.temp_dir / "file").open("ab") as file:
            file.writelines(parts)

    def write(self, number: int, frame: Frame) -> None:
        import imageio.v3 as iio

        options = self.clip.options
        still = iio.imwrite(
            "<bytes>",
            frame if options["transparent"] else frame[..., :3],
            extension=".webp",
            lossless=self.clip.crf == 0,
            quality=100 - self.clip.crf if self.clip.crf else 50,  # lossless, it is the effort
            exact=True,  # it keeps the colour of clear pixels
        )
        # Delays are whole milliseconds. Rounding each frame's start keeps time.
        start, end = (round(1000 * time) for time in self.span(number))
        head = _triples(0, 0) + self._extent + _triples(end - start) + bytes([_REPLACES])
        self._append(_chunk(b"ANMF", head + b"".join(_image_chunks(still))))

    def finish(self) -> None:
        self._append(_chunk(b"XMP ", _METADATA.format(self.clip.provenance).encode()))
        size = (self.temp_dir / "file").stat().st_size - 8
        if size >= 1 << 32:
            raise InputError(f"{self.path}: WebP holds at most 4 GB; raise --crf, or use .webm")
        with (self.temp_dir / "file").open("r+b") as file:
            file.seek(4)
            file.write(struct.pack("<I", size))
