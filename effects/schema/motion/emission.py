"""When particles are born."""

import math
from bisect import bisect
from typing import Annotated, ClassVar, Literal, Self

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats, Indices
from fxreel.effects import limits
from fxreel.effects.schema.audio import Onsets
from fxreel.effects.schema.placed import Timed
from fxreel.effects.validation.fields import Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import (
    OverLife,
    Random,
    Value,
    form_of,
    random_keyed_or_over_life,
    written_as,
)
from fxreel.effects.values.sections import Section, naming

RandomCount = Annotated[Value, written_as("Count", Random)]


class Burst(Section):
    """Many particles at one instant."""

    requires: ClassVar = {"cycles": "interval"}
    excludes: ClassVar = {"onsets": ("interval",)}
    example: ClassVar = {"time": 0, "count": 50}

    time: s.Number = Field(0.0, description="Seconds. Before 0, it is under way at frame 0.")
    count: RandomCount = Field(description="How many particles.")
    interval: Annotated[float, *s.number_in(ge=limits.MIN_LIFETIME)] | None = Field(
        None, description="Repeat the burst after this many seconds."
    )
    cycles: Annotated[int, *s.int_in(1, int(limits.NUMBER))] | None = Field(
        None, description="How many bursts in all. By default they never end."
    )
    onsets: Onsets | None = Field(
        None, description="Fire at each onset of a sound, `time` seconds after it."
    )

    @property
    def last_time(self) -> float:
        if self.onsets is not None:
            return self.time + max(self.onsets.times, default=0.0)
        return self.time + (self.interval * ((self.cycles or math.inf) - 1) if self.interval else 0)

    def most_within(self, seconds: float) -> int:
        """Return an upper bound on how often it fires within any `seconds`."""
        if self.onsets is not None:
            return min(math.floor(seconds / self.onsets.gap * 1.2) + 1, len(self.onsets.times))
        repeats = math.floor(seconds / self.interval) + 1 if self.interval else 1
        return min(repeats, self.cycles or repeats)

    def firings(self, begin: float, end: float) -> tuple[Indices, Floats]:
        """Return the numbers and times of at least all its firings from `begin` to `end`."""
        if self.onsets is not None:
            times = self.onsets.times
            first, last = (bisect(times, edge - self.time) for edge in (begin - 1e-6, end + 1e-6))
            return np.arange(first, last), self.time + np.array(times[first:last])
        interval, cycles = self.interval or 1.0, (self.cycles or math.inf) if self.interval else 1
        first = max(math.floor((begin - self.time) / interval), 0)
        last = int(min(math.floor((end + TIME_EPSILON - self.time) / interval) + 2, cycles))
        numbers = np.arange(first, max(first, last))
        return numbers, self.time + numbers * interval


class Emit(Timed):
    """When particles are born. `rate`, `per_distance` and `bursts` add up; `pool` stands alone;
    `from` makes a sub-emitter, whose particles are born at another emitter's particles."""

    excludes: ClassVar = {
        "pool": ("rate", "bursts", "per_distance", "from", "max_alive", "min_alive"),
        "from": ("bursts", "per_distance", "min_alive"),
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
    min_alive: s.Count | None = Field(
        None, description="More are born whenever fewer than this are alive.", examples=[10]
    )
    max_alive: s.Count | None = Field(
        None, description="Births are dropped while this many particles are alive.", examples=[1000]
    )
    parent: str | None = Field(
        None,
        alias="from",
        description="The name of the parent emitter.",
        json_schema_extra=naming("emitters"),
    )
    when: Literal["birth", "death", "collision", "arrival"] = Field(
        "death", description="The parent's event that spawns particles, if there is no `rate`."
    )
    count: RandomCount = Field(1, description="Particles for each such event.")
    chance: s.Unit = Field(1.0, description="The probability that such an event spawns any.")

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        sources = {"rate", "per_distance", "bursts", "pool", "parent", "min_alive"}
        if not self.model_fields_set & sources:
            raise SchemaError("emits nothing; give rate, per_distance, bursts, pool or from")
        if self.max_alive is not None and (self.min_alive or 0) > self.max_alive:
            raise SchemaError("is above max_alive; lower it", "min_alive")
        if isinstance(self.rate, OverLife) and (
            self.stop is None or self.stop <= (self.start or 0)
        ):
            raise SchemaError(
                "over_life runs from start to stop; give a stop after the start", "rate"
            )
        return self

    @property
    def last_birth(self) -> float:
        """Of its bursts and its rate, whatever its `stop`."""
        ends = [burst.last_time for burst in self.bursts]
        return max([*ends, form_of(self.rate).zero_from] if self.rate else ends, default=0.0)


class Triggered(Emit):
    """That of an emitter in an instance with `from`. Its rate and its bursts run anew from each
    event of its parent's particles."""

    @property
    def seconds(self) -> float:
        """For how long it emits after an event."""
        assert self.stop is not None
        return min(self.last_birth, self.stop)
