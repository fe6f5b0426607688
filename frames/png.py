"""PNG stills and sequences."""

from pathlib import Path

from fxreel.frames.pattern import Pattern
from fxreel.frames.staging import Stage, check_replaceable, writing
from fxreel.frames.writer import Clip, Frame, Writer, same_file


def save_png(path: Path, frame: Frame, with_alpha: bool) -> None:
    import imageio.v3 as iio

    pixels = frame if with_alpha else frame[..., :3]
    # Level 3 is twice as fast as the default, for a tenth more bytes.
    path.write_bytes(iio.imwrite("<bytes>", pixels, extension=".png", compress_level=3))


class StillWriter(Writer):
    holds_alpha = True
    is_still = True

    def write(self, number: int, frame: Frame) -> None:
        with writing(self.path):
            save_png(self.workshop / "file", frame, self.clip.transparent)


class SequenceWriter(Writer):
    """Frames are published together at the end, so a failed run leaves no mix of old and new."""

    holds_alpha = True

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        pattern = Pattern.parse(path)
        assert pattern is not None
        self._pattern = pattern

    def _is_stale(self, number: int) -> bool:
        return self.clip.whole and number >= self.clip.numbers.stop

    def touches(self, path: Path) -> bool:
        for place in (path, path.resolve()):
            number = self._pattern.number(place.name)
            ours = number is not None and (number in self.clip.numbers or self._is_stale(number))
            if ours and same_file(place.parent, self._pattern.folder):
                return True
        return False

    def open(self) -> None:
        for number in self.clip.numbers:
            check_replaceable(self._pattern.path(number))
        self._stage = Stage(self._pattern.folder)

    def write(self, number: int, frame: Frame) -> None:
        with writing(self._pattern.path(number)):
            save_png(self.workshop / str(number), frame, self.clip.transparent)

    def publish(self) -> None:
        assert self._stage is not None
        for number in self.clip.numbers:
            self._stage.publish(str(number), self._pattern.path(number))
        for number in filter(self._is_stale, self._pattern.existing()):
            with writing(self._pattern.path(number)):
                self._pattern.path(number).unlink()
