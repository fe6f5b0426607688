"""Output size and rate, the background, and post-processing."""

from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from fxreel.core.pass_names import PassImage
from fxreel.effects import limits
from fxreel.effects.palettes import Palette
from fxreel.effects.schema import scalars as s
from fxreel.effects.schema.assets import ImageFile, PaletteFile, SoundFile, VideoFile
from fxreel.effects.schema.base import OneOf, SchemaError, Section, by_type, kinds
from fxreel.effects.schema.values import Value, keyed

Side = Annotated[int, *s.int_in(1, limits.FRAME_SIDE)]
Rate = Annotated[float, *s.number_in(ge=0.01, le=1000)]


def _parse_ratio(raw: Any) -> Any:
    top, _, bottom = str(raw).partition("/")
    if top.isdecimal() and bottom.isdecimal() and int(bottom) and len(top) < 20:
        return int(top) / int(bottom)
    return raw


Shading = Literal["pixel", "sample"]


class Output(Section):
    """The size, rate and quality of the frames."""

    size: Annotated[tuple[Side, Side], s.list_of("width", "height")] = Field(
        (1280, 720), description="Width and height in pixels."
    )
    fps: Annotated[Rate, BeforeValidator(_parse_ratio, json_schema_input_type=Rate | str)] = Field(
        30.0, description="Frames a second: a number, or a ratio such as `30000/1001`."
    )
    supersample: Annotated[int, *s.int_in(1, 8)] = Field(
        1, description="Draw this many times as wide and high, and average."
    )
    motion_blur: Annotated[float, *s.number_in(ge=0, le=720)] = Field(
        0.0, description="The shutter angle in degrees: 360 is open from one frame to the next."
    )
    samples: Annotated[int, *s.int_in(1, 1024)] = Field(
        16, description="Samples averaged for motion blur, and for meshes that are out of focus."
    )
    rasterizer: Literal["auto", "gl", "splat"] = Field(
        "auto",
        description="What draws: OpenGL, or compiled code wherever it can. `auto` takes that for "
        "heavy work on a software driver.",
    )
    shading: Shading = Field(
        "pixel",
        description="`pixel` lets compiled code draw meshes, shaded once for each triangle in a "
        "pixel. `sample` has OpenGL shade all 2x2 samples, which is far slower without a GPU.",
    )
    fluid_resolution: Annotated[float, *s.number_in(ge=0.05, le=4)] = Field(
        1.0, description="Multiplies every fluid's `resolution`. `--quality draft` halves it."
    )
    only: tuple[str, ...] = Field(
        (),
        description="Draw just these emitters, meshes, beams, fluids or 2D sprites, or `water`. "
        "The rest is still simulated, and gives light and shadow.",
    )
    show: Literal["color", PassImage] = Field(
        "color", description="Draw a pass in place of the picture, at a fixed scale, to look at it."
    )
    snap: bool = Field(
        False, description="Put sprites and the ends of ribbons on the pixel grid, at whole sizes."
    )
    antialias: bool = Field(
        True,
        description="If not, sprites and ribbons have hard edges, and are at least a pixel wide.",
    )

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if (side := max(self.size) * self.supersample) > limits.FRAME_SIDE:
            raise SchemaError(
                f"draws {side:,} pixels a side and the limit is {limits.FRAME_SIDE:,}; lower it",
                "supersample",
            )
        return self

    @property
    def rate(self) -> Fraction:
        """Frames a second, as an exact ratio."""
        return Fraction(self.fps).limit_denominator(10_000)


class Backdrop(Section):
    """A background that is more than one colour."""

    @property
    def is_animated(self) -> bool:
        return False


class GradientBackground(Backdrop):
    """Colours that blend across the frame."""

    example: ClassVar = {"color": [[0, "#202838"], [1, "#08080c"]]}

    type: Literal["gradient"]
    color: Annotated[Value, keyed("Color")] = Field(description="Keys from 0 to 1, over black.")
    runs: Literal["down", "right", "outwards"] = Field(
        "down", description="From the top, from the left, or from the middle to the corners."
    )


Fit = Annotated[
    Literal["cover", "contain", "stretch"],
    Field(description="Fill the frame and crop, show all with black bars, or distort."),
]


class ImageBackground(Backdrop):
    """An image. An animated GIF, PNG or WebP plays, and loops."""

    type: Literal["image"]
    file: ImageFile = Field(description="The image, relative to the effect file.")
    fit: Fit = "cover"

    @property
    def is_animated(self) -> bool:
        return self.file.animation is not None


class VideoBackground(Backdrop):
    """Footage. `post` does not touch it. Its size, rate and length are the defaults."""

    type: Literal["video"]
    file: VideoFile = Field(
        description="A clip, an animated image, a folder of numbered images, or `DIR/%04d.png`."
    )
    fit: Fit = "cover"
    start: s.NonNegative = Field(0.0, description="Seconds into it, at time 0.")
    loop: bool = Field(
        False, description="After its end, play again from `start`. If not, its last frame stays."
    )
    fps: Annotated[
        Rate | None, BeforeValidator(_parse_ratio, json_schema_input_type=Rate | str)
    ] = Field(
        None,
        description="Play it as if it had this rate. By default its own; of numbered images, the "
        "effect's.",
    )

    @property
    def is_animated(self) -> bool:
        return True

    def speed(self, output_fps: Fraction | float) -> float:
        """Return how many of the file's seconds pass in one. Numbered images have one each."""
        own = output_fps if self.file.is_sequence else self.file.video.rate
        return float(Fraction(self.fps or own).limit_denominator(10_000) / self.file.video.rate)

    def seconds(self, output_fps: Fraction | float) -> float:
        """Return how long it plays from `start`."""
        return self.file.video.duration / self.speed(output_fps) - self.start


class SoundClip(Section):
    """A sound that begins part way in."""

    file: SoundFile = Field(description="A sound, or a clip that has one.")
    start: s.NonNegative = Field(0.0, description="Seconds into it, at time 0.")


def _no_sound(raw: Any) -> Any:
    if raw is not False:
        raise SchemaError("must be the name of a file, or false for no sound")
    return raw


_SoundName = Annotated[
    SoundClip,
    BeforeValidator(lambda name: {"file": name}),
]
_Silence = Annotated[bool, AfterValidator(_no_sound)]
Sound = Annotated[
    SoundClip | bool | None,
    OneOf(
        lambda raw: (
            _Silence
            if isinstance(raw, bool)
            else SoundClip
            if isinstance(raw, dict)
            else _SoundName
        ),
        lambda: [SoundFile, SoundClip, bool],
    ),
]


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


class Bloom(Section):
    """A glow round bright things, which looks the same at any frame size."""

    strength: Annotated[float, *s.number_in(ge=0, le=100)] = Field(
        0.3, description="Light added as glow, for each unit of light that glows."
    )
    threshold: s.NonNegative = Field(0.0, description="Only light above this level glows.")
    radius: s.Unit = Field(0.5, description="0 keeps the glow tight; 1 spreads it over the frame.")


_Colors = Annotated[tuple[s.Color, ...], Field(min_length=1, max_length=limits.PALETTE_COLORS)]


class Post(Section):
    """Post-processing, in this order."""

    requires: ClassVar = {"outline": "alpha_threshold"}

    bloom: Bloom | None = Field(None, description="A glow round bright things.")
    exposure: Annotated[float, *s.number_in(ge=-20, le=20)] = Field(
        0.0, description="Stops: each doubles the light."
    )
    vignette: s.Unit = Field(0.0, description="Fraction of the light lost in the corners.")
    tonemap: Literal["none", "filmic"] = Field(
        "none", description="`filmic` rolls bright light off towards white; `none` clips it."
    )
    dither: bool = Field(
        False,
        description="Hides banding with static noise. "
        "With a palette, mixes its colours in an ordered pattern.",
    )
    alpha_threshold: Annotated[float, *s.number_in(gt=0, le=1)] | None = Field(
        None,
        description="A pixel with at least this alpha becomes opaque, and any other clear.",
        examples=[0.5],
    )
    outline: s.Color | None = Field(None, description="A line of one pixel round what is opaque.")
    palette: Annotated[
        tuple[tuple[float, ...], ...] | Palette | None,
        OneOf(
            lambda raw: PaletteFile if isinstance(raw, str) else _Colors,
            lambda: [_Colors, PaletteFile],
        ),
    ] = Field(
        None,
        description="Every pixel takes the nearest of these colours, in Oklab: a list, or a .hex, "
        ".gpl or image file.",
    )

    @property
    def colors(self) -> bytes:
        """The palette's red, green and blue levels."""
        if isinstance(self.palette, Palette):
            return self.palette.colors
        return bytes(round(channel * 255) for color in self.palette or () for channel in color[:3])
