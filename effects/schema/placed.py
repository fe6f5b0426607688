"""What emitters, meshes and lights share: a position, an orbit and an attachment."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from fxreel.effects.schema import scalars as s
from fxreel.effects.schema.base import SchemaError, Section, naming
from fxreel.effects.schema.values import Value, keyed


class Orbit(Section):
    """Moves on a circle round `position`: about y, from +x towards -z."""

    radius: Annotated[Value, keyed("NonNegative")] = Field(1.0, description="Of the circle.")
    speed: s.Number = Field(90.0, description="Degrees a second.")
    phase: s.Number = Field(0.0, description="Degrees at time 0.")
    rotation: s.Vector = Field(s.ORIGIN, description="Tilts the circle: degrees about x, y, z.")


class Attachment(Section):
    """Makes `position` and directions relative to a mesh, or to one of its bones."""

    mesh: str = Field(description="A name under `meshes`.", json_schema_extra=naming("meshes"))
    bone: str | None = Field(None, description="The name of a bone or another node of its model.")


class Placed(Section):
    position: Annotated[Value, keyed("Vector")] = Field(s.ORIGIN, description="Where it is.")
    orbit: Orbit | None = Field(None, description="Circles round `position`.")


class Timed(Section):
    start: s.Number | None = Field(None, description="It shows from this time on.")
    stop: s.Number | None = Field(None, description="It shows until this time.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start is not None and self.stop is not None and self.stop < self.start:
            raise SchemaError("is before start; swap them", "stop")
        return self

    def is_visible_at(self, time: float) -> bool:
        return (self.start is None or time >= self.start) and (
            self.stop is None or time < self.stop
        )
