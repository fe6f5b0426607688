"""Beams: ribbons between two ends."""

from typing import Annotated, ClassVar, Self

from fxreel.effects.schema.looks.lights import BeamLight
from fxreel.effects.schema.looks.material import Blend, Ribbon
from fxreel.effects.schema.placed import Place, Timed
from fxreel.effects.validation.fields import Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import OverLife, Value, keyed, keyed_or_over_life
from fxreel.effects.values.sections import Section, keys_over, parts_of


class Jitter(Section):
    """Lightning: the middle of the beam is displaced, then that of each half, and so on."""

    strength: Annotated[Value, keyed_or_over_life("NonNegative")] = Field(
        0.3, description="The farthest that the middle is displaced, in world units."
    )
    frequency: Annotated[float, *s.number_in(ge=0, le=10_000)] = Field(
        15.0, description="Strikes a second, each of a new shape. 0 keeps one."
    )
    octaves: Annotated[int, *s.int_in(1, 9)] = Field(
        6, description="Levels of detail: each doubles the number of kinks."
    )
    gain: s.Unit = Field(0.6, description="Each octave's strength, relative to the last.")


class LengthMultipliers(Section):
    """Multipliers whose keys run from 0 at `from` to 1 at `to`."""

    width: Annotated[Value, keyed("NonNegative")] = Field(1.0, description="Of the width.")
    color: Annotated[Value, keyed("Color")] = Field(s.WHITE, description="Of the colour.")
    alpha: Annotated[Value, keyed("Unit")] = Field(1.0, description="Of the alpha.")


class Beam(Ribbon, Timed):
    """A ribbon between two ends, whose shape follows from the seed and the time. Keys run over the
    effect's time, and `over_life` from its start to its stop."""

    excludes: ClassVar = Ribbon.excludes | {"duration": ("stop",)}
    requires: ClassVar = Ribbon.requires | {"branch_length": "branches", "branch_width": "branches"}
    example: ClassVar = {"from": [-1, 0, 0], "to": [1, 0, 0], "color": "#66aaff", "jitter": {}}

    source: Place = Field(
        alias="from", description="Its head: a point, keys, or something that moves."
    )
    to: Place = Field(description="Its other end.")
    duration: s.Positive | None = Field(
        None, description="Seconds from `start`, in place of `stop`."
    )
    reach: Annotated[Value, keyed_or_over_life("Unit")] = Field(
        1.0,
        description="The fraction of the way from `from` to `to` that is drawn. Key it from 0 to "
        "1, and the beam shoots out.",
    )
    width: Annotated[Value, keyed_or_over_life("NonNegative")] = Field(
        0.1, description="In world units."
    )
    color: Annotated[Value, keyed_or_over_life("Color")] = Field(s.WHITE, description="In sRGB.")
    alpha: Annotated[Value, keyed_or_over_life("Unit")] = Field(
        1.0, description="Multiplies its alpha."
    )
    intensity: Annotated[Value, keyed_or_over_life("NonNegative")] = Field(
        1.0, description="Scales its light, also above 1."
    )
    erosion: Annotated[Value | None, keyed_or_over_life("Unit")] = Field(
        None, description="As a sprite's."
    )
    over_length: LengthMultipliers = Field(
        {},
        validate_default=True,
        description="Changes along its length.",
        json_schema_extra=keys_over("beam"),
    )
    bend: Annotated[Value, keyed_or_over_life("Vector")] = Field(
        s.ORIGIN, description="Bends it into a parabola, whose middle is displaced by this."
    )
    jitter: Jitter | None = Field(None, description="Makes it lightning.")
    branches: Annotated[int, *s.int_in(0, 256)] = Field(0, description="Forks, new at each strike.")
    branch_length: s.Unit = Field(0.35, description="The longest, as a fraction of the beam.")
    branch_width: s.Unit = Field(
        0.6, description="A branch's width and alpha at its root, as a fraction of the beam's."
    )
    seed: Annotated[int, *s.int_in(0, 2**63 - 1)] | None = Field(
        None,
        description="Beams with the same one strike alike, as a core and its glow should. By "
        "default its name decides.",
    )
    blend: Blend = Field("additive", description="As a material's.")
    order: Annotated[int, *s.int_in(-1000, 1000)] = Field(0, description="Low is drawn first.")
    soft: s.NonNegative = Field(
        0.0, description="Fade over this distance in front of meshes and water."
    )
    light: BeamLight | None = Field(None, description="Lights the scene.")

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        for path, part in parts_of(self):
            if isinstance(part, OverLife) and (self.end is None or self.end <= (self.start or 0)):
                raise SchemaError("over_life runs from start to stop; give a duration", *path)
        return self

    @property
    def end(self) -> float | None:
        return self.stop if self.duration is None else (self.start or 0.0) + self.duration

    @property
    def pieces(self) -> int:
        return 1 << max(self.jitter.octaves if self.jitter else 0, 6)
