"""An effect inside another."""

from typing import Annotated, Any, ClassVar, Literal, Self

from fxreel.effects.schema.placed import Carrier, Timed, Turning
from fxreel.effects.validation.fields import Field, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, is_animated, keyed
from fxreel.effects.values.sections import naming


class Instance(Timed, Turning):
    """Another effect, placed in this one. Its parts are named `instance/part`, and have random
    numbers of their own. This file's camera, background, output and post rule."""

    requires: ClassVar = {"when": "from", "chance": "from"}
    example: ClassVar = {"file": "sparks"}

    file: str = Field(description="An effect file, a preset or another engine's file.")
    params: dict[str, Any] = Field({}, description="Values for its parameters.")
    animation: str | None = Field(None, description="Of a Godot scene: the one to play.")
    only: Annotated[tuple[str, ...], limited(min_length=1)] = Field(
        (), description="The parts to take from it. By default all."
    )
    start: s.Number | None = Field(
        None,
        description="Its time 0, before which nothing of it shows. Without this, it is under way "
        "as in its own file.",
    )
    stop: s.Number | None = Field(
        None,
        description="Its emitters stop, and the rest of it goes. With `from`, by default after "
        "its own duration.",
    )
    rotation: Annotated[Value, keyed("Vector")] = Field(
        s.ORIGIN, description="Degrees about x, then y, then z. Gravity keeps its direction."
    )
    scale: Annotated[float, *s.number_in(ge=1e-6, le=1e6)] = Field(
        1.0, description="Scales all of it, sizes and speeds too."
    )
    parent: str | None = Field(
        None,
        alias="from",
        description="An emitter, at each of whose events it starts anew. Its position and all its "
        "times then count from the event.",
        json_schema_extra=naming("emitters"),
    )
    when: Literal["birth", "death", "collision", "arrival"] = Field(
        "death", description="The event that starts it."
    )
    chance: s.Unit = Field(1.0, description="The probability that such an event starts it.")

    _carrier: Carrier | None = None

    @model_validator(mode="after")
    def _starts_after_its_event(self) -> Self:
        for key in ("start", "stop") if self.parent is not None else ():
            if (getattr(self, key) or 0) < 0:
                raise SchemaError("counts from the event; give 0 or more", key)
        return self

    @property
    def moves(self) -> bool:
        return bool(self.orbit or is_animated(self.position) or is_animated(self.rotation))

    @property
    def carrier(self) -> Carrier | None:
        """The `move` of its file."""
        return self._carrier

    def carrying(self, carrier: Carrier | None) -> Self:
        copy = self.model_copy()
        copy._carrier = carrier
        return copy
