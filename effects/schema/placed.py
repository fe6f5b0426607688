"""What emitters, meshes and lights share: a position, an orbit and an attachment."""

from typing import Annotated, Any, ClassVar, Literal, Self

from fxreel.effects.validation.fields import BeforeValidator, Field, OneOf
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, is_animated, keyed
from fxreel.effects.values.sections import Section, naming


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


class Turning(Placed):
    forward: s.Direction | None = Field(
        None,
        description="Its own axis that turns to point along its path, after `rotation`: "
        "[0, 0, 1] for most models, [0, 1, 0] for a cone.",
        examples=[[0, 0, 1]],
    )

    @model_validator(mode="after")
    def _has_a_path(self) -> Self:
        if self.forward is not None and not (is_animated(self.position) or self.orbit):
            raise SchemaError("needs a path; key position, or add an orbit", "forward")
        return self


class Carrier(Turning):
    """A path that carries all emitters, except those that are attached or have a parent."""

    example: ClassVar = {"orbit": {"radius": 1}}


_PATH_NAMES = Annotated[
    Literal["circle", "side_to_side"], BeforeValidator(lambda raw: str(raw).lower())
]
Move = Annotated[
    Carrier | str | None,
    OneOf(
        lambda raw: Carrier if isinstance(raw, dict) else _PATH_NAMES,
        lambda: [_PATH_NAMES, Carrier],
    ),
]


def named_path(name: str, reach: float) -> Carrier:
    """Return a path in the xy plane that takes two seconds, and goes `reach` from its middle."""
    reach = min(max(reach, 1e-3), 1e6)
    if name == "circle":
        orbit = {"radius": reach, "speed": 180, "rotation": [90, 0, 0]}
        return Carrier.model_validate({"orbit": orbit})
    keys = [[time, [side * reach, 0, 0]] for time, side in ((0, -1), (1, 1), (2, -1))]
    return Carrier.model_validate({"position": {"keys": keys, "ease": "smooth", "loop": True}})


class Anchor(Section):
    """A point that moves with an emitter, a mesh or a bone."""

    excludes: ClassVar = {"emitter": ("mesh",)}
    requires: ClassVar = {"bone": "mesh"}

    emitter: str | None = Field(
        None, description="A name under `emitters`.", json_schema_extra=naming("emitters")
    )
    mesh: str | None = Field(
        None, description="Or one under `meshes`.", json_schema_extra=naming("meshes")
    )
    bone: str | None = Field(None, description="The name of a bone or another node of its model.")
    offset: s.Vector = Field(s.ORIGIN, description="From its origin, along its own axes.")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.emitter is None and self.mesh is None:
            raise SchemaError("follows nothing; give an emitter or a mesh")
        return self


def or_anchor(other: OneOf) -> OneOf:
    def pick(raw: Any) -> Any:
        is_anchor = isinstance(raw, dict) and raw.keys() & Anchor.model_fields.keys()
        return Anchor if is_anchor else other.pick(raw)

    return OneOf(pick, lambda: [*other.options(), Anchor])


Place = Annotated[Value | Anchor, or_anchor(keyed("Vector"))]


class Timed(Section):
    start: s.Number | None = Field(None, description="It shows from this time on.")
    stop: s.Number | None = Field(None, description="It shows until this time.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start is not None and self.stop is not None and self.stop < self.start:
            raise SchemaError("is before start; swap them", "stop")
        return self

    @property
    def end(self) -> float | None:
        return self.stop

    def is_visible_at(self, time: float) -> bool:
        return (self.start is None or time >= self.start) and (self.end is None or time < self.end)
