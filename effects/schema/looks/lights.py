"""Lights. They shade meshes, water, and particles with `material.lit`."""

from typing import Annotated, ClassVar, Literal

from fxreel.effects.schema.placed import Attachment, Placed
from fxreel.effects.validation.fields import BeforeValidator, Field
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed, keyed_or_over_life, random_keyed_or_over_life
from fxreel.effects.values.sections import Section

_RANGE = "Its light falls to zero at this distance. Short ranges make many lights cheap."


class Flicker(Section):
    """Dims a light by smooth noise."""

    strength: s.Unit = Field(0.3, description="The largest fraction of the intensity that is lost.")
    frequency: s.Positive = Field(10.0, description="Noise frequency, in Hz.")


class Light(Section):
    """With no lights at all, a neutral rig follows the camera."""

    color: Annotated[Value, keyed("Color")] = Field(s.WHITE, description="In sRGB.")
    intensity: Annotated[Value, keyed("NonNegative")] = Field(
        1.0,
        description="1 shows a facing white surface as white; at distance 1, if it falls off.",
    )
    flicker: Flicker | None = Field(None, description="As a flame does.")


class AmbientLight(Light):
    """Uniform light from all directions."""

    example: ClassVar = {"intensity": 0.2}

    type: Literal["ambient"]


class PlacedLight(Placed, Light):
    example: ClassVar = {"position": [0.5, 1, 1]}

    attach: Attachment | None = Field(None, description="Attaches it to a mesh or a bone.")


class PointLight(PlacedLight):
    """Shines all round, falling off with the inverse square of the distance."""

    type: Literal["point"]
    range: s.Positive | None = Field(None, description=_RANGE)


class AimedLight(PlacedLight):
    excludes: ClassVar = {"direction": ("look_at",)}

    look_at: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="It shines from `position` towards this; if they coincide, down."
    )
    direction: Annotated[Value | None, keyed("Direction")] = Field(
        None, description="The direction that it shines in, in place of `look_at`."
    )


class SpotLight(AimedLight):
    """A point light within a cone."""

    type: Literal["spot"]
    range: s.Positive | None = Field(None, description=_RANGE)
    angle: Annotated[float, *s.number_in(ge=0.1, le=180)] = Field(
        30.0, description="Degrees from its axis to the cone's side."
    )
    softness: s.Unit = Field(0.25, description="The outer fraction of that angle, where it fades.")


class Shadow(Section):
    """The shadows of opaque meshes, of fluids, and of sprites with `cast_shadow`."""

    softness: s.NonNegative = Field(0.1, description="Width of the penumbra, in world units.")


class DirectionalLight(AimedLight):
    """Parallel light, as from the sun."""

    excludes: ClassVar = {"direction": ("look_at", "position", "orbit")}

    type: Literal["directional"]
    shadow: Annotated[
        Shadow | None,
        BeforeValidator(
            lambda raw: {} if raw is True else None if raw is False else raw,
            json_schema_input_type=Shadow | bool,
        ),
    ] = Field(None, description="`true`, or settings. One light may have it.")


class ParticleLight(Section):
    """A point light at each particle, in its colour and dimmed by its alpha."""

    intensity: Annotated[Value, random_keyed_or_over_life("NonNegative")] = Field(
        1.0, description="As a light's."
    )
    range: s.Positive | None = Field(None, description=_RANGE)
    chance: s.Unit = Field(1.0, description="The fraction of the particles that have one.")


class BeamLight(Section):
    """Point lights along a beam, in its colour and dimmed by its alpha."""

    intensity: Annotated[Value, keyed_or_over_life("NonNegative")] = Field(
        1.0, description="As a light's, shared among them."
    )
    range: s.Positive | None = Field(None, description=_RANGE)
    count: Annotated[int, *s.int_in(1, 64)] = Field(4, description="How many.")
