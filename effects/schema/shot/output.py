"""The size, rate and quality of the frames."""

from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from fxreel.core.pass_names import PassImage
from fxreel.effects import limits
from fxreel.effects.validation.fields import BeforeValidator, Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, is_animated, keyed
from fxreel.effects.values.sections import Section

Side = Annotated[int, *s.int_in(1, limits.FRAME_SIDE)]
Rate = Annotated[float, *s.number_in(ge=0.01, le=1000)]


def parse_ratio(raw: Any) -> Any:
    top, _, bottom = str(raw).partition("/")
    if top.isdecimal() and bottom.isdecimal() and int(bottom) and len(top) < 20:
        return int(top) / int(bottom)
    return raw


Shading = Literal["pixel", "sample"]


@lru_cache(16)
def _as_ratio(fps: float) -> Fraction:
    return Fraction(fps).limit_denominator(10_000)


class Output(Section):
    """The size, rate and quality of the frames."""

    size: Annotated[tuple[Side, Side], s.list_of("width", "height")] = Field(
        (1280, 720), description="Width and height in pixels."
    )
    fps: Annotated[Rate, BeforeValidator(parse_ratio, json_schema_input_type=Rate | str)] = Field(
        30.0, description="Frames a second: a number, or a ratio such as `30000/1001`."
    )
    frame_count: Annotated[int, *s.int_in(1, limits.FRAMES)] | None = Field(
        None,
        description="So many frames, evenly over the clip, in place of `fps`.",
        examples=[64],
    )
    retime: Annotated[Value | None, keyed("NonNegative")] = Field(
        None,
        description="Keys from the output's time to the effect's, which may slow down, speed up "
        "or stand still. `duration` is then the output's, and by default the last key's time.",
        examples=[[[0, 0], [1, 0.2], [2, 3]]],
    )
    first_frame: Annotated[int, *s.int_in(0, 999_999_999)] | None = Field(
        None,
        description="The number in the name of a sequence's first file. By default 0, or that of "
        "the background's first numbered image.",
        examples=[1001],
    )
    color_space: Literal["linear_srgb", "acescg"] = Field(
        "linear_srgb", description="The primaries of OpenEXR files. Other formats are sRGB."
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
        description="`gl` draws with OpenGL, and `splat` with compiled code on the CPU, which "
        "gives the same bits on every machine. `auto` takes `splat` for heavy frames on a machine "
        "without a GPU, and for all where there is no OpenGL.",
    )
    shading: Shading = Field(
        "pixel",
        description="`pixel` lets compiled code shade meshes once for each triangle in a pixel. "
        "`sample` has it shade all 2x2 samples, as OpenGL does, which is slower.",
    )
    fluid_resolution: Annotated[float, *s.number_in(ge=0.05, le=4)] = Field(
        1.0, description="Multiplies every fluid's `resolution` and `step_rate`. Drafts halve it."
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
        if self.retime is not None and not is_animated(self.retime):
            raise SchemaError("needs keys, such as [[0, 0], [1, 0.2], [2, 3]]", "retime")
        return self

    @property
    def rate(self) -> Fraction:
        """Frames a second, as an exact ratio."""
        return _as_ratio(self.fps)
