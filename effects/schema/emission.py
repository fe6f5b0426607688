"""When particles are born."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from fxreel.effects import limits
from fxreel.effects.schema import scalars as s
from fxreel.effects.schema.base import SchemaError, Section, naming
from fxreel.effects.schema.placed import Timed
from fxreel.effects.schema.values import (
    Random,
    Value,
    form_of,
    random_keyed_or_over_life,
    written_as,
)

RandomCount = Annotated[Value, written_as("Count", Random)]


class Burst(Section):
    """Many particles at one instant."""

    requires: ClassVar = {"cycles": "interval"}
    example: ClassVar = {"time": 0, "count": 50}

    time: s.Number = Field(0.0, description="Seconds. Before 0, it is under way at frame 0.")
    count: RandomCount = Field(description="How many particles.")
    interval: Annotated[float, *s.number_in(ge=limits.MIN_LIFETIME)] | None = Field(
        None, description="Repeat the burst after this many seconds."
    )
    cycles: Annotated[int, *s.int_in(1, int(limits.NUMBER))] | None = Field(
        None, description="How many bursts in all. By default they never end."
    )


class Emit(Timed):
    """When particles are born. `rate`, `per_distance` and `bursts` add up; `pool` stands alone;
    `from` makes a sub-emitter, whose particles are born at another emitter's particles."""

    excludes: ClassVar = {
        "pool": ("rate", "bursts", "per_distance", "from", "max_alive"),
        "from": ("bursts", "per_distance"),
        "when": ("rate",),
        "count": ("rate",),
        "chance": ("rate",),
    }
    requires: ClassVar = {"when": "from", "count": "from", "chance": "from"}

    rate: Annotated[Value | None, random_keyed_or_over_life("NonNegative")] = Field(
        None,
        description="Particles a second, exact over time; with `from`, for each living parent. "
        "`over_life` keys run from `start` to `stop`. A random rate is sampled once.",
        examples=[100],
    )
    per_distance: s.NonNegative | None = Field(
        None, description="Particles for each unit that the emitter moves."
    )
    bursts: tuple[Burst, ...] = Field((), description="Bursts at set times.")
    pool: s.Count | None = Field(
        None,
        description="Start this many at once, and respawn each when it dies.",
        examples=[100],
    )
    start: s.Number | None = Field(
        None, description="No births before this time. By default, the start of the prewarm."
    )
    stop: s.Number | None = Field(None, description="No births after this time.")
    max_alive: s.Count | None = Field(
        None, description="Births are dropped while this many particles are alive.", examples=[1000]
    )
    parent: str | None = Field(
        None,
        alias="from",
        description="The name of the parent emitter.",
        json_schema_extra=naming("emitters"),
    )
    when: Literal["birth", "death", "collision"] = Field(
        "death", description="The parent's event that spawns particles, if there is no `rate`."
    )
    count: RandomCount = Field(1, description="Particles for each such event.")
    chance: s.Unit = Field(1.0, description="The probability that such an event spawns any.")

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if not self.model_fields_set & {"rate", "per_distance", "bursts", "pool", "parent"}:
            raise SchemaError("emits nothing; give rate, per_distance, bursts, pool or from")
        if form_of(self.rate or 0.0).follows_life and (self.stop or 0) <= (self.start or 0):
            raise SchemaError(
                "over_life runs from start to stop; give a stop after the start", "rate"
            )
        return self
