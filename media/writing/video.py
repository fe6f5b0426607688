"""Video, through ffmpeg: MP4, WebM and ProRes."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from fxreel.core.images import Frame, ImageRequest, Patched
from fxreel.errors import MachineError
from fxreel.media.files.ffmpeg import Ffmpeg, file_url
from fxreel.media.pixels.yuv import PlaneUpdater
from fxreel.media.writing.writer import Clip, Writer

_WORTH_A_KERNEL = 40_000_000  # pixels in a clip


class EncodedWriter(Writer):
    """Pipes raw frames to ffmpeg."""

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        self.size, self.rate = clip.size, clip.rate
        self._ffmpeg: Ffmpeg | None = None

    def encoding(self) -> list[str]:
        """Return ffmpeg's arguments after the input."""
        raise NotImplementedError

    def url(self, name: str) -> str:
        return file_url(self.temp_dir / name)

    def piped_format(self) -> str:
        return "rgba" if self.image.dtype == "uint8" else "rgba64"

    def prepare(self) -> None:
        self._start()

    def _start(self) -> None:
        pixels = self.piped_format()
        source = (
            f"-f rawvideo -pix_fmt {pixels} -s {self.size[0]}x{self.size[1]} -r {self.rate} -i -"
        )
        self._ffmpeg = Ffmpeg([*source.split(), *self.encoding()])
        self._ffmpeg.yield_to_drawing()

    def write(self, number: int, frame: Frame) -> None:
        if self._ffmpeg is None:
            self._start()
        assert self._ffmpeg is not None
        try:
            self._ffmpeg.stdin.write(frame.data)
        except OSError as error:
            raise self._failure(self._ffmpeg.wait() or "it stopped reading frames") from error
        if number == self.clip.numbers[-1]:  # it frees its memory while other angles are drawn
            self._wait()

    def finish(self) -> None:
        self._wait()
        if not (self.temp_dir / "file").exists():
            raise self._failure("it wrote nothing")

    def _wait(self) -> None:
        assert self._ffmpeg is not None
        if reason := self._ffmpeg.wait():
            raise self._failure(reason)

    def _failure(self, reason: str) -> MachineError:
        hint = "free some space" if "No space" in reason else "check the disk and `fxreel doctor`"
        return MachineError(f"{self.path}: ffmpeg failed ({reason}); {hint}")

    def interrupt(self) -> None:
        if self._ffmpeg is not None:
            self._ffmpeg.kill()

    def close(self) -> None:
        if self._ffmpeg is not None:
            self._ffmpeg.close()
        super().close()


class VideoWriter(EncodedWriter):
    sound_codec: ClassVar[str]
    is_lossy = True

    def codec(self) -> tuple[str, str]:
        """Return the pixel format, and the options of the encoder and the container."""
        raise NotImplementedError

    def encoding(self) -> list[str]:
        pixels, options = self.codec()
        # Left alone, ffmpeg converts with BT.601 and players assume BT.709, which shifts colours.
        # The values are sRGB's, and colour-managed players show them so only if the tag says it.
        color = (
            f"-vf scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd,"
            f"format={pixels},"
            f"setparams=colorspace=bt709:color_primaries=bt709:color_trc={self.clip.transfer}:range=tv"
        )
        # Without bitexact, a container gets random identifiers.
        arguments = f"{color} {options} -fflags +bitexact".split()
        return [
            *self._sound(),
            *arguments,
            "-metadata",
            f"comment={self.clip.provenance}",
            self.url("file"),
        ]

    def _sound(self) -> list[str]:
        clip = self.clip
        if clip.sound is None or self.image.name == "matte":
            return []
        part = clip.sound.cut(
            float(clip.numbers.start / clip.rate), float(len(clip.numbers) / clip.rate)
        )
        # The file's own metadata may say where and when it was recorded.
        streams = f"-map 0:v -map 1:{clip.sound.stream} -map_metadata -1 -map_chapters -1"
        return [
            *clip.sound.arguments(),
            *f"{streams} -flags:a +bitexact -c:a {self.sound_codec}".split(),
            "-af",
            part,
        ]


class Mp4Writer(VideoWriter):
    sound_codec = "aac -aac_coder fast -b:a 192k"
    supports_crf = True

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        width, height = clip.size
        self.size = width + width % 2, height + height % 2
        if self.size != clip.size:
            self.warnings.append(
                f"{path}: MP4 cannot hold an odd size, so {width}x{height} is padded to "
                f"{self.size[0]}x{self.size[1]}"
            )

    def codec(self) -> tuple[str, str]:
        quality = f"-preset veryfast -crf {self.clip.crf}"
        return "yuv420p", f"-c:v libx264 {quality} -movflags +faststart -f mp4"

    def write(self, number: int, frame: Frame) -> None:
        right, below = np.subtract(self.size, self.clip.size)
        if right or below:
            frame = np.pad(frame, ((0, below), (0, right), (0, 0)), mode="edge")
        super().write(number, self._planes.update(frame))

    def write_patched(self, number: int, frame: Patched) -> None:
        if self.size == self.clip.size:
            super().write(number, self._planes.patch(frame))
        else:
            self.write(number, frame())

    @cached_property
    def _planes(self) -> PlaneUpdater:
        """Footage thus goes back as it was decoded. And ffmpeg's conversion is the slower."""
        width, height = self.clip.size
        return PlaneUpdater(self.size, width * height * len(self.clip.numbers) > _WORTH_A_KERNEL)

    def piped_format(self) -> str:
        return "yuv420p -colorspace bt709 -color_range tv"


class WebmWriter(VideoWriter):
    sound_codec = "libopus -b:a 160k"
    supports_alpha = supports_crf = True
    worst_crf = 63

    def codec(self) -> tuple[str, str]:
        options = self.clip.options
        quality = f"-crf {self.clip.crf} -b:v 0" if self.clip.crf else "-lossless 1"
        # Alpha is a second stream. This takes a third of the time, for a fifth more bytes.
        is_hurried = options["transparent"] and options["max_size"] is None
        effort = "-deadline realtime -cpu-used 7" if is_hurried else "-cpu-used 4"
        # libvpx takes no alpha together with its hidden reference frames.
        arguments = f"-c:v libvpx-vp9 {quality} {effort} -row-mt 1 -auto-alt-ref 0 -f webm"
        return "yuva420p" if options["transparent"] else "yuv420p", arguments


class MovWriter(VideoWriter):
    sound_codec = "pcm_s16le"
    supports_alpha = True
    image = ImageRequest(dtype="uint16")

    def codec(self) -> tuple[str, str]:
        pixels = "yuva444p10le" if self.clip.options["transparent"] else "yuv444p10le"
        return pixels, "-c:v prores_ks -profile:v 4444 -movflags +faststart -f mov"


class DataVideoWriter(EncodedWriter):
    """Lossless RGB, for passes. ffmpeg starts with the first frame, when the scale is known."""

    CODECS: ClassVar = {
        ".mp4": "-c:v libx264rgb -preset veryfast -crf 0 -pix_fmt rgb24 "
        "-movflags +faststart -f mp4",
        ".webm": "-c:v libvpx-vp9 -lossless 1 -cpu-used 4 -row-mt 1 -pix_fmt gbrp -f webm",
        ".mov": "-c:v png -pix_fmt rgba64be -movflags +faststart -f mov",
    }

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        self.image = ImageRequest(dtype="uint16" if path.suffix.lower() == ".mov" else "uint8")

    def encoding(self) -> list[str]:
        codec = f"{self.CODECS[self.path.suffix.lower()]} -fflags +bitexact".split()
        return [*codec, "-metadata", f"comment={self.clip.provenance}", self.url("file")]

    def prepare(self) -> None:
        pass
