"""Post-processing."""

from typing import Annotated, ClassVar, Literal, Self

from fxreel.effects import limits
from fxreel.effects.assets.palettes import Palette
from fxreel.effects.schema.assets import PaletteFile
from fxreel.effects.schema.shading import Shaded
from fxreel.effects.validation.fields import Field, OneOf, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.sections import Section


class Bloom(Section):
    """A glow round bright things, which looks the same at any frame size."""

    strength: Annotated[float, *s.number_in(ge=0, le=100)] = Field(
        0.3, description="Light added as glow, for each unit of light that glows."
    )
    threshold: s.NonNegative = Field(0.0, description="Only light above this level glows.")
    radius: s.Unit = Field(0.5, description="0 keeps the glow tight; 1 spreads it over the frame.")


_Colors = Annotated[tuple[s.Color, ...], limited(min_length=1, max_length=limits.PALETTE_COLORS)]


class Post(Shaded):
    """Post-processing, in this order. A `shader` runs over the frame after `tonemap`."""

    requires: ClassVar = {"outline": "alpha_threshold"}

    bloom: Bloom | None = Field(None, description="A glow round bright things.")
    exposure: Annotated[float, *s.number_in(ge=-20, le=20)] = Field(
        0.0, description="Stops: each doubles the light."
    )
    vignette: s.Unit = Field(0.0, description="Fraction of the light lost in the corners.")
    tonemap: Literal["none", "filmic", "reinhard", "hable", "aces"] = Field(
        "none",
        description="`filmic` rolls bright light off towards white; `none` clips it. The others "
        "are game engines' curves, as Godot has them.",
    )
    white: Annotated[float, *s.number_in(ge=0.1, le=1000)] = Field(
        4.0, description="With `reinhard`, `hable` or `aces`: the light that shows as white."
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
        ".gpl, .pal, .txt or image file.",
    )

    @model_validator(mode="after")
    def _white_has_a_curve(self) -> Self:
        if "white" in self.model_fields_set and self.tonemap in ("none", "filmic"):
            raise SchemaError("needs tonemap: reinhard, hable or aces; or remove this", "white")
        return self

    @property
    def shader_blend(self) -> str:
        return (self.program and self._blend_of(self.program)) or "alpha"

    @property
    def colors(self) -> bytes:
        """The palette's red, green and blue levels."""
        if isinstance(self.palette, Palette):
            return self.palette.colors
        return bytes(round(channel * 255) for color in self.palette or () for channel in color[:3])
