"""The formats that ffmpeg encodes: MP4 and GIF."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np

from fxreel.errors import MachineError
from fxreel.frames.ffmpeg import Ffmpeg
from fxreel.frames.writer import Clip, Frame, Writer


class EncodedWriter(Writer):
    """Pipes raw frames to ffmpeg."""

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        self.size, self.rate = clip.size, clip.rate
        self._ffmpeg: Ffmpeg | None = None

    def encoding(self) -> list[str]:
        """Return ffmpeg's arguments after the input."""
        raise NotImplementedError

    def open(self) -> None:
        super().open()
        source = f"-f rawvideo -pix_fmt rgba -s {self.size[0]}x{self.size[1]} -r {self.rate} -i -"
        self._ffmpeg = Ffmpeg([*source.split(), *self.encoding()], self.workshop)

    def write(self, number: int, frame: Frame) -> None:
        assert self._ffmpeg is not None
        try:
            self._ffmpeg.stdin.write(frame.data)
        except OSError as error:
            raise self._failure(self._ffmpeg.wait() or "it stopped reading frames") from error

    def finish(self) -> None:
        self._wait()
        if not (self.workshop / "file").exists():
            raise self._failure("it wrote nothing")

    def _wait(self) -> None:
        assert self._ffmpeg is not None
        if reason := self._ffmpeg.wait():
            raise self._failure(reason)

    def _failure(self, reason: str) -> MachineError:
        cure = "free some space" if "No space" in reason else "check the disk and `fxreel doctor`"
        return MachineError(f"{self.path}: ffmpeg failed ({reason}); {cure}")

    def interrupt(self) -> None:
        if self._ffmpeg is not None:
            self._ffmpeg.kill()

    def close(self) -> None:
        if self._ffmpeg is not None:
            self._ffmpeg.close()
        super().close()


class Mp4Writer(EncodedWriter):
    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        width, height = clip.size
        self.size = width + width % 2, height + height % 2
        if self.size != clip.size:
            self.warnings.append(
                f"{path}: MP4 cannot hold an odd size, so {width}x{height} is padded to "
                f"{self.size[0]}x{self.size[1]}"
            )

    def encoding(self) -> list[str]:
        # Left alone, ffmpeg converts with BT.601 and players assume BT.709, which shifts colours.
        return (
            "-vf scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd,format=yuv420p,"
            "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv "
            f"-c:v libx264 -preset veryfast -crf {self.clip.crf} -movflags +faststart -f mp4 file"
        ).split()

    def write(self, number: int, frame: Frame) -> None:
        right, below = np.subtract(self.size, self.clip.size)
        if right or below:
            frame = np.pad(frame, ((0, below), (0, right), (0, 0)), mode="edge")
        super().write(number, frame)


class GifWriter(EncodedWriter):
    """One palette must serve the whole clip, so frames wait on disk, not in memory, until it is
    known."""

    FASTEST = Fraction(50)  # browsers slow down delays under two hundredths of a second

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        self.rate = min(clip.rate, self.FASTEST)
        self._hundredths = max(round(100 * len(clip.numbers) / clip.rate), 2)
        self._count = min(
            math.ceil(len(clip.numbers) * self.rate / clip.rate), self._hundredths // 2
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
        arguments = (
            "-f nut -i frames -f png_pipe -i palette "
            "-lavfi paletteuse=dither=sierra2_4a:diff_mode=rectangle -fps_mode passthrough "
            f"-final_delay {min(self._hundredths - last_start, 65535)} -loop 0 -f gif file"
        )
        self._ffmpeg = Ffmpeg(arguments.split(), self.workshop)
        super().finish()
