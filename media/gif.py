"""GIF, with one palette for the clip and true timing."""

import math
import shutil
from fractions import Fraction
from pathlib import Path

from fxreel.core.images import Frame
from fxreel.media.ffmpeg import Ffmpeg
from fxreel.media.video import EncodedWriter
from fxreel.media.writer import Clip

_HEAD = 13 + 3 * 256 + 19  # bytes: the screen, the palette, and the extension that makes it loop


class GifWriter(EncodedWriter):
    """One palette must serve the whole clip, so frames wait on disk, not in memory, until it is
    known."""

    MAX_RATE = Fraction(50)  # browsers slow down delays under two hundredths of a second

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        self.rate = min(clip.rate, self.MAX_RATE)
        self._centiseconds = max(round(100 * len(clip.numbers) / clip.rate), 2)
        self._count = min(
            math.ceil(len(clip.numbers) * self.rate / clip.rate), self._centiseconds // 2
        )
        self._written = 0
        if self.rate < clip.rate:
            self.warnings.append(
                f"{path}: GIF plays at most 50 frames a second, so some are left out"
            )

    def encoding(self) -> list[str]:
        spool = "-c:v ffvhuff -pred left -f nut frames"
        return f"{spool} -vf palettegen -c:v png -f image2pipe palette".split()

    def write(self, number: int, frame: Frame) -> None:
        shown_until = (number - self.clip.numbers.start + 1) / self.clip.rate
        if self._written < self._count and self._written / self.rate < shown_until:
            self._written += 1
            super().write(number, frame)

    def finish(self) -> None:
        self._wait()
        assert self._ffmpeg is not None
        self._ffmpeg.close()
        # Delays are whole hundredths. ffmpeg rounds each frame's start, which keeps time.
        last_start = math.floor((self._count - 1) * 100 / self.rate + Fraction(1, 2))
        # The dither is ordered, since diffused errors would make still pixels shimmer.
        arguments = (
            "-f nut -i frames -f png_pipe -i palette "
            "-lavfi paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle "
            "-fps_mode passthrough "
            f"-final_delay {min(self._centiseconds - last_start, 65535)} -loop 0 -f gif bare"
        )
        self._ffmpeg = Ffmpeg(arguments.split(), self.temp_dir)
        self._wait()
        comment = self.clip.provenance.encode()
        with (
            (self.temp_dir / "bare").open("rb") as bare,
            (self.temp_dir / "file").open("wb") as gif,
        ):
            gif.write(bare.read(_HEAD) + b"\x21\xfe%c%b\0" % (len(comment), comment))
            shutil.copyfileobj(bare, gif)
