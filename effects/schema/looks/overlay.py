"""Screen-space sprites."""

from typing import Annotated, ClassVar, Literal

from fxreel.effects.schema.assets import TEXTURE_ALPHA, TextureAlpha, TextureName
from fxreel.effects.schema.looks.mesh import Tint
from fxreel.effects.schema.placed import Timed
from fxreel.effects.schema.shading import Shaded
from fxreel.effects.validation.fields import Field
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed


class ScreenSprite(Tint, Timed, Shaded):
    """An image in screen space, drawn over the scene and before `post`. Lengths are in frame
    heights, and keys run over the effect's time."""

    replaced_by_shader: ClassVar = "mask", "texture_alpha"

    texture: TextureName = Field(
        "square",
        validate_default=True,
        description="An image file or a built-in name.",
    )
    texture_alpha: TextureAlpha = TEXTURE_ALPHA
    mask: TextureName | None = Field(None, description="Fades it where dark or transparent.")
    position: Annotated[Value, keyed("Pair")] = Field(
        (0.0, 0.0), description="From the middle of the frame, with y up."
    )
    height: Annotated[Value, keyed("NonNegative")] = Field(
        0.5, description="Its width follows the texture's."
    )
    stretch: Annotated[Value, keyed("Pair")] = Field((1.0, 1.0), description="Scales its axes.")
    angle: Annotated[Value, keyed("Number")] = Field(0.0, description="Degrees anticlockwise.")
    rect: Annotated[Value, keyed("Rectangle")] = Field(
        (0.0, 0.0, 1.0, 1.0),
        description="The part of the texture to show: [u, v, width, height] from its bottom left. "
        "The texture repeats.",
    )
    fisheye: Annotated[Value, keyed("Unit")] = Field(
        0.0, description="Bulges the texture: at 1, as if it lay on a sphere."
    )
    fill: Annotated[Value, keyed("Unit")] = Field(
        1.0, description="Radial fill: the fraction that shows, clockwise from the top."
    )
    blend: Literal["alpha", "additive", "multiply"] = Field("alpha", description="As a material's.")
    intensity: Annotated[Value, keyed("NonNegative")] = Field(1.0, description="Scales its light.")
    order: Annotated[int, *s.int_in(-1000, 1000)] = Field(
        0, description="Low is drawn first; ties go in the file's order."
    )
