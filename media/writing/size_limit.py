"""`--max-size`: keeps the frames on disk, and encodes them at several qualities."""

from bisect import bisect_left
from contextlib import closing

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.writing.spool import FrameSpool
from fxreel.media.writing.writer import Clip, Writer


class SizeLimitedWriter(Writer):
    """It stands in for a lossy writer, which it never opens."""

    def __init__(self, model: Writer, limit: int) -> None:
        super().__init__(model.path, model.clip)
        self._kind, self._qualities, self._limit = type(model), model.qualities(), limit
        self.image, self.warnings, self.is_lossy = model.image, model.warnings, model.is_lossy
        self.supports_crf = model.supports_crf

    def open(self) -> None:
        super().open()
        self._spool = FrameSpool(self.temp_dir / "frames")

    def write(self, number: int, frame: Frame) -> None:
        self._spool.append(number, frame)

    def _encoded_size(self, clip: Clip) -> int:
        """A file that fits is kept."""
        writer = self._kind(self.path, clip)
        writer.image = self.image
        with closing(writer):
            writer.open()
            for number, frame in self._spool:
                writer.write(number, frame)
            writer.finish()
            if (size := (writer.temp_dir / "file").stat().st_size) <= self._limit:
                (writer.temp_dir / "file").replace(self.temp_dir / "file")
        return size

    def finish(self) -> None:
        names, sizes = [*self._qualities], dict[str, int]()

        def fits(name: str) -> bool:
            sizes[name] = self._encoded_size(self._qualities[name])
            return sizes[name] <= self._limit

        if (best := bisect_left(names, True, key=fits)) == len(names):
            raise InputError(
                f"{self.path}: no quality fits in {self._limit:,} bytes: with {names[-1]} it has "
                f"{sizes[names[-1]]:,}; raise --max-size, or lower --size, --fps or --duration"
            )
        self.quality = names[best]
