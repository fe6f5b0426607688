"""An infinite plane of water."""

from typing import Annotated, ClassVar

from fxreel.effects.schema.assets import TextureName
from fxreel.effects.validation.fields import Field
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed
from fxreel.effects.values.sections import Section


class Waves(Section):
    """Ripples that tilt the surface; its height stays level."""

    steepness: s.Unit = Field(0.05, description="The typical slope. 0 is a mirror.")
    length: s.Positive = Field(2.0, description="Of the longest waves.")
    speed: s.Number = Field(0.5, description="Of the longest waves, in units a second.")


class Water(Section):
    """An infinite plane of water, seen from above. It reflects the scene, particles included."""

    requires: ClassVar = {"texture_size": "texture", "drift": "texture"}

    height: Annotated[Value, keyed("Number")] = Field(0.0, description="The y of its surface.")
    color: Annotated[Value, keyed("Color")] = Field(
        "#0f4452", validate_default=True, description="Of deep water, in full light."
    )
    clarity: s.Positive = Field(
        1.0, description="The distance through water that transmits 37% (Beer-Lambert)."
    )
    reflectivity: s.Unit = Field(
        0.02, description="Seen from straight above. It rises to 1 at the horizon (Fresnel)."
    )
    roughness: s.Unit = Field(0.15, description="The width of specular highlights.")
    texture: TextureName | None = Field(None, description="Multiplies the colour.")
    texture_size: s.Positive = Field(1.0, description="The texture's width in world units.")
    drift: s.Pair = Field(
        (0.0, 0.0), description="Of the texture along x and z, in units a second."
    )
    waves: Waves = Field({}, validate_default=True, description="Ripples.")
