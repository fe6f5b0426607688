"""What lies behind the effect."""

from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from fxreel.effects.schema.assets import ImageFile, VideoFile
from fxreel.effects.schema.shot.output import Rate, parse_ratio
from fxreel.effects.validation.fields import AfterValidator, BeforeValidator, Field, OneOf
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed
from fxreel.effects.values.sections import Section, by_type, keys_over, kinds

if TYPE_CHECKING:
    from fxreel.media.reading.exr_plates import ExrPlateReader
    from fxreel.media.reading.footage import FootageReader


class Backdrop(Section):
    """A background that is more than one colour."""

    @property
    def is_animated(self) -> bool:
        return False


class GradientBackground(Backdrop):
    """Colours that blend across the frame."""

    example: ClassVar = {"color": [[0, "#202838"], [1, "#08080c"]]}

    type: Literal["gradient"]
    color: Annotated[Value, keyed("Color")] = Field(
        description="Keys from 0 to 1, over black.", json_schema_extra=keys_over("frame")
    )
    runs: Literal["down", "right", "outwards"] = Field(
        "down", description="From the top, from the left, or from the middle to the corners."
    )


Fit = Literal["cover", "contain", "stretch"]
_FIT = Field("cover", description="Fill the frame and crop, show all with black bars, or distort.")


class ImageBackground(Backdrop):
    """An image. An animated GIF, PNG or WebP plays, and loops."""

    type: Literal["image"]
    file: ImageFile = Field(description="The image, relative to the effect file.")
    fit: Fit = _FIT

    @property
    def is_animated(self) -> bool:
        return self.file.animation is not None


class VideoBackground(Backdrop):
    """Footage. `post` does not touch it. Its size, rate and length are the defaults."""

    type: Literal["video"]
    file: VideoFile = Field(
        description="A clip, an animated image, a folder of numbered images, or `DIR/%04d.png`."
    )
    fit: Fit = _FIT
    start: s.NonNegative = Field(0.0, description="Seconds into it, at time 0.")
    loop: bool = Field(
        False, description="After its end, play again from `start`. If not, its last frame stays."
    )
    fps: Annotated[Rate | None, BeforeValidator(parse_ratio, json_schema_input_type=Rate | str)] = (
        Field(
            None,
            description="Play it as if it had this rate. By default its own; of numbered images, "
            "the effect's.",
        )
    )

    @property
    def is_animated(self) -> bool:
        return True

    def speed(self, output_fps: Fraction | float) -> float:
        """Return how many of the file's seconds pass in one. Numbered images have one each."""
        own = output_fps if self.file.is_sequence else self.file.video.rate
        return float(Fraction(self.fps or own).limit_denominator(10_000) / self.file.video.rate)

    def play(
        self, size: tuple[int, int], rate: Fraction, is_deep: bool
    ) -> "FootageReader | ExrPlateReader":
        from fxreel.media.reading.exr_plates import ExrPlateReader
        from fxreel.media.reading.footage import FootageReader, Playback

        clip, timing = self.file, (self.start, self.speed(rate), self.loop)
        playback = Playback(clip.source, clip.video, size, rate, self.fit, *timing, is_deep)
        return ExrPlateReader(playback, clip.files) if clip.is_exr else FootageReader(playback)

    def seconds(self, output_fps: Fraction | float) -> float:
        """Return how long it plays from `start`."""
        return self.file.video.duration / self.speed(output_fps) - self.start


def _opaque(color: tuple[float, ...]) -> tuple[float, ...]:
    if color[3] < 1:
        raise SchemaError("is always opaque; to drop it, render with --transparent")
    return color


_SolidColor = Annotated[s.Color, AfterValidator(_opaque)]
Background = Annotated[
    tuple[float, float, float, float] | Backdrop,
    OneOf(
        lambda raw: by_type(Backdrop).pick(raw) if isinstance(raw, dict) else _SolidColor,
        lambda: [s.Color, *kinds(Backdrop).values()],
    ),
]
