"""GIF, with one palette for the clip and true timing."""

import math
import os
import shutil
import struct
from fractions import Fraction
from pathlib import Path
from typing import IO, BinaryIO

import numpy as np
from msgspec.structs import replace

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.files.ffmpeg import Ffmpeg
from fxreel.media.pixels.png import encode_png
from fxreel.media.writing.video import EncodedWriter
from fxreel.media.writing.writer import Clip

_CLEAR = 255  # the transparent entry of ffmpeg's palettes


def _head_of(gif: BinaryIO) -> bytes:
    """Read all before the first frame: the screen, its palette, and applications' extensions."""
    head = gif.read(13)
    if head[10] & 0x80:
        head += gif.read(3 * (2 << (head[10] & 7)))
    while (label := gif.read(2)) == b"\x21\xff":
        head += label
        while size := gif.read(1)[0]:
            head += bytes([size]) + gif.read(size)
        head += b"\0"
    gif.seek(-len(label), os.SEEK_CUR)
    return head


def _swatch(colors: bytes) -> bytes:
    """Return a palette as ffmpeg takes it: 16 by 16 pixels."""
    levels = np.frombuffer(colors, np.uint8).reshape(-1, 3)
    swatch = np.pad(np.resize(levels, (256, 3)), ((0, 0), (0, 1)), constant_values=255)
    if len(levels) < 256:
        swatch[_CLEAR] = 0
    return encode_png(swatch.reshape(16, 16, 4), True)


class GifWriter(EncodedWriter):
    """One palette must serve the whole clip, so frames wait on disk, not in memory, until it is
    known."""

    supports_alpha = True
    MAX_RATE = Fraction(50)  # browsers slow down delays under two hundredths of a second

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        self.rate = min(clip.rate, self.MAX_RATE)
        self._centiseconds = max(round(100 * len(clip.numbers) / clip.rate), 2)
        self._count = min(
            math.ceil(len(clip.numbers) * self.rate / clip.rate), self._centiseconds // 2
        )
        self._written = 0
        if clip.options["transparent"] and len(clip.palette) > 3 * 255:
            raise InputError(
                f"{path}: a transparent GIF holds 255 colours; drop one from the palette"
            )
        if clip.options["transparent"] and not clip.has_two_alphas:
            self.warnings.append(
                f"{path}: GIF has only 1-bit alpha, so soft edges are cut at half; choose where "
                "with post.alpha_threshold, or use .webp or .apng"
            )
        if self.rate < clip.rate:
            self.warnings.append(
                f"{path}: GIF plays at most 50 frames a second, so some are left out"
            )

    def encoding(self) -> list[str]:
        spool = "-c:v ffvhuff -pred left -f nut"
        palette = f"-vf palettegen=max_colors={self.clip.most_colors} -c:v png -f image2pipe"
        return [*spool.split(), self.url("frames"), *palette.split(), self.url("palette")]

    def qualities(self) -> dict[str, Clip]:
        counts = () if self.clip.palette else (256, 192, 128, 96, 64, 48, 32, 24, 16, 12, 8, 6, 4)
        return {f"{count} colours": replace(self.clip, most_colors=count) for count in counts}

    def write(self, number: int, frame: Frame) -> None:
        shown_until = (number - self.clip.numbers.start + 1) / self.clip.rate
        if self._written < self._count and self._written / self.rate < shown_until:
            self._written += 1
            super().write(number, frame)

    def _delay(self, index: int) -> int:
        """Delays are whole hundredths. Rounding each frame's start keeps time, as ffmpeg does."""
        start, end = (math.floor(n * 100 / self.rate + Fraction(1, 2)) for n in (index, index + 1))
        return min((self._centiseconds if index == self._count - 1 else end) - start, 65535)

    def _write_whole_frames(self, indexed: IO[bytes]) -> None:
        """Each is cleared before the next. ffmpeg leaves a fully opaque one standing."""
        from PIL import GifImagePlugin, Image

        pixels = math.prod(self.size)
        with (self.temp_dir / "bare").open("wb") as file:
            for index in range(self._count):
                if len(data := indexed.read(pixels + 1024)) < pixels + 1024:
                    break
                if not index:
                    bgra = np.frombuffer(data, np.uint8, offset=pixels).reshape(256, 4)
                    file.write(b"GIF89a" + struct.pack("<HH3B", *self.size, 0xF7, _CLEAR, 0))
                    file.write(bgra[:, 2::-1].tobytes() + b"!\xff\x0bNETSCAPE2.0\3\1\0\0\0")
                image = Image.frombytes("P", self.size, data[:pixels])
                timing = {
                    "duration": 10 * self._delay(index),
                    "disposal": 2,
                    "transparency": _CLEAR,
                }
                file.writelines(GifImagePlugin.getdata(image, (0, 0), **timing))
            file.write(b";")

    def finish(self) -> None:
        self._wait()
        assert self._ffmpeg is not None
        self._ffmpeg.close()
        if self.clip.palette:
            (self.temp_dir / "palette").write_bytes(_swatch(self.clip.palette))
        # The dither is ordered, since diffused errors would make still pixels shimmer.
        dither = "none" if self.clip.palette else "bayer:bayer_scale=4"
        inputs = "-f", "nut", "-i", self.url("frames"), "-f", "png_pipe", "-i", self.url("palette")
        indexing = f"-fps_mode passthrough -lavfi paletteuse=dither={dither}"
        if self.clip.options["transparent"]:
            self._ffmpeg = Ffmpeg([*inputs, *f"{indexing} -f rawvideo -".split()])
            self._write_whole_frames(self._ffmpeg.stdout)
        else:
            ending = f"-final_delay {self._delay(self._count - 1)} -loop 0 -f gif"
            options = f"{indexing}:diff_mode=rectangle {ending}".split()
            self._ffmpeg = Ffmpeg([*inputs, *options, self.url("bare")])
        self._wait()
        comment = self.clip.provenance.encode()
        with (
            (self.temp_dir / "bare").open("rb") as bare,
            (self.temp_dir / "file").open("wb") as gif,
        ):
            gif.write(_head_of(bare) + b"\x21\xfe%c%b\0" % (len(comment), comment))
            shutil.copyfileobj(bare, gif)
