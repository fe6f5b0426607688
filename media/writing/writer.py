"""What every output format has in common."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import Struct, field
from msgspec.structs import replace

from fxreel.core.color import SRGB, Chromaticities
from fxreel.core.images import COLOR, Dtype, Frame, ImageRequest, Patched
from fxreel.media.files.staging import StagingDir, same_file
from fxreel.media.writing.options import DEFAULT_CRF, OutputOptions, with_defaults

if TYPE_CHECKING:
    from fxreel.media.reading.sound import Soundtrack


class Clip(Struct, frozen=True):
    """The frames that a writer is about to get."""

    size: tuple[int, int]
    rate: Fraction
    numbers: range
    whole: bool = True  # not a part that was asked for by its frame numbers
    options: OutputOptions = field(default_factory=lambda: with_defaults({}))
    name: str = ""
    provenance: str = ""  # says what made it; plain ASCII
    angles: int = 1  # camera angles; a sheet gets all the frames of each in turn
    sound: "Soundtrack | None" = None
    palette: bytes = b""  # red, green and blue of all its colours, if they are known
    has_two_alphas: bool = False
    loops: bool = False
    first_frame: int = 0  # the number in the name of frame 0's file
    primaries: Chromaticities = SRGB  # of OpenEXR
    most_colors: int = 256  # of a GIF
    transfer: str = "iec61966-2-1"  # the curve in a video's tags: sRGB's, or its footage's

    @property
    def crf(self) -> int:
        return DEFAULT_CRF if (crf := self.options["crf"]) is None else crf

    @property
    def is_premultiplied(self) -> bool:
        return self.options["alpha"] in ("premultiplied", "coverage")

    @property
    def dtype(self) -> Dtype:
        """For formats that can store either depth."""
        return "uint16" if self.options["bit_depth"] == 16 else "uint8"


class Writer:
    """Writes one output. Making one touches nothing; then come `open`, `write` for each frame,
    `finish`, `publish` and, whatever happened, `close`."""

    supports_alpha: ClassVar[bool] = False
    supports_crf = False
    worst_crf: ClassVar[int] = 51  # as far as its encoder goes
    is_lossy = False
    is_still = False
    image = COLOR  # what it wants of each frame
    layers: Sequence[ImageRequest] = ()  # more, whose channels follow that image's

    def __init__(self, path: Path, clip: Clip) -> None:
        self.path, self.clip = path, clip
        self.paths = [path]  # all that it writes
        self.numbers: Collection[int] = clip.numbers  # the frames that it wants
        self.warnings: list[str] = []
        self.quality: str | None = None  # the one that was chosen to fit a size
        self._staging: StagingDir | None = None

    @property
    def temp_dir(self) -> Path:
        """The folder in which the output is made, under the name `file`."""
        assert self._staging is not None
        return self._staging.folder

    @property
    def slack(self) -> float | None:
        """Of a lossy format: how many levels may be given up, to smooth what is barely seen."""
        has_alpha = self.clip.options["transparent"] or self.image.alpha == "opaque"
        if not (self.is_lossy and has_alpha):
            return None
        return 1.5 if self.supports_crf and self.clip.crf else 0.0

    @property
    def scales(self) -> dict[str, Any]:
        """What turns its integers back into a pass's values. It holds once all is written."""
        return {}

    def qualities(self) -> dict[str, Clip]:
        """Return its clip at each quality that it could be stored with, by name, the best first."""
        options = self.clip.options
        return {
            f"CRF {crf}{', which only --max-size takes' * (crf > 51)}": replace(
                self.clip, options=options | {"crf": crf}
            )
            for crf in (range(options["crf"] or 1, self.worst_crf + 1) if self.supports_crf else ())
        }

    def files(self) -> list[Path]:
        return self.paths

    def places(self) -> list[Path]:
        """Return the files that it touches, or their folders."""
        return self.paths

    def touches(self, path: Path) -> bool:
        """Tell whether writing this output could replace or remove the file at `path`."""
        return any(same_file(own, path) for own in self.paths)

    def open(self) -> None:
        self._staging = StagingDir.for_file(self.path)

    def prepare(self) -> None:
        """Begin what the first frame would wait for. This may be left out."""

    def write(self, number: int, frame: Frame) -> None:
        raise NotImplementedError

    def write_patched(self, number: int, frame: Patched) -> None:
        self.write(number, frame())

    def finish(self) -> None:
        """Do all that is left and may fail, so that `publish` has only to rename."""

    def publish(self) -> None:
        assert self._staging is not None
        self._staging.deliver("file", self.path)

    def interrupt(self) -> None:
        """Make a `write` that is waiting in another thread return."""

    def close(self) -> None:
        if self._staging is not None:
            self._staging.close()


def angle_name(index: int, angles: int) -> str:
    return f"{round(360 * index / angles):03d}deg"
