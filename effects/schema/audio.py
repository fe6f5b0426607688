"""Values and bursts that follow a sound."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column
from fxreel.effects.schema.assets import SoundFile
from fxreel.effects.validation.fields import Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Inputs, Track
from fxreel.effects.values.items import ITEMS, Item
from fxreel.effects.values.sections import Delayed, Section
from fxreel.errors import InputError

if TYPE_CHECKING:
    from fxreel.effects.assets.envelopes import Envelope

Seconds = Annotated[float, *s.number_in(ge=0, le=10)]


class AudioInput(Section):
    audio: SoundFile = Field(description="A sound, or a clip that has one.")
    band: Annotated[tuple[s.NonNegative, s.Positive], s.list_of("low", "high")] = Field(
        (20.0, 20_000.0), description="The frequencies that count, in hertz."
    )
    start: s.NonNegative = Field(0.0, description="Seconds into the sound, at time 0.")

    def analysed(self, attack: float, release: float) -> "Envelope":
        from fxreel.effects.assets.envelopes import envelope

        if self.band[0] >= self.band[1]:
            raise SchemaError("must be [low, high], with low below high", "band")
        try:
            return envelope(self.audio, self.band, self.start, attack, release)
        except InputError as error:
            raise SchemaError(str(error), "audio") from error


class Audio(AudioInput, Track, Delayed):
    """A value that follows a sound's amplitude in a band. It may stand where keys run over time."""

    markers = ("audio", "band", "attack", "release")

    min: Any = Field(description="The value in silence.")
    max: Any = Field(description="The value where the band is loudest.")
    attack: Seconds = Field(
        0.005, description="Seconds to get 63% of the way up to a louder level."
    )
    release: Seconds = Field(
        0.12, description="Seconds to get 63% of the way down to a quieter level."
    )

    _envelope: "Envelope"

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        return {"min": ITEMS[item], "max": ITEMS[item]}

    @model_validator(mode="after")
    def _analyse(self) -> Self:
        self._envelope = self.analysed(self.attack, self.release)
        return self

    @property
    def _range(self) -> Floats:
        return column(self.max) - column(self.min)

    def evaluate(self, inputs: Inputs) -> Floats:
        return column(self.min) + self._range * self._envelope.at(self.own_time(inputs.at))

    def extremes(self) -> ArrayLike:
        return [self.min, self.max]

    def integrate(self, inputs: Inputs, begin: ArrayLike, end: ArrayLike) -> Floats:
        begin, end = self.own_time(begin), self.own_time(end)
        loudness = self._envelope.integral(end) - self._envelope.integral(begin)
        area: Floats = self.min * np.subtract(end, begin) + self._range[0] * loudness
        return area

    def slope(self, times: ArrayLike) -> Floats:
        return self._range * self._envelope.slope(self.own_time(times))

    def path_length(self, seconds: float) -> float:
        return math.dist(self.min, self.max) * self._envelope.variation

    @property
    def constant_from(self) -> float:
        return self._envelope.end + self.delay

    @property
    def zero_from(self) -> float:
        return math.inf if self.min else self.constant_from


class Onsets(AudioInput):
    """The instants at which a band suddenly gets louder: beats, hits, syllables."""

    threshold: Annotated[float, *s.number_in(gt=0, le=1)] = Field(
        0.2, description="The least rise within 30 ms, as a fraction of the band's loudest."
    )
    gap: Annotated[float, *s.number_in(ge=0.02, le=10)] = Field(
        0.1, description="Of rises that lie within so many seconds, only the steepest counts."
    )

    _times: tuple[float, ...]

    @model_validator(mode="after")
    def _analyse(self) -> Self:
        times = self.analysed(0, 0.05).onsets(self.threshold, self.gap)
        # One at the very start is found a moment early.
        self._times = tuple(np.maximum(times[times > -0.02], 0).tolist())
        return self

    @property
    def times(self) -> tuple[float, ...]:
        return self._times
