"""Which clips a model plays."""

from itertools import pairwise
from typing import Annotated, ClassVar, Self

from fxreel.effects.assets.models.model import Model
from fxreel.effects.validation.fields import Field, OneOf, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.forms import Value, keyed
from fxreel.effects.values.sections import Section

ClipName = Annotated[
    str | int, OneOf(lambda raw: int if type(raw) is int else str, lambda: [str, int])
]


class Playing(Section):
    clip: ClipName = Field(description="A clip's name, or its index from 0.")
    loop: bool = Field(True, description="Repeat it. If not, it holds its last pose.")
    speed: s.Number = Field(1.0, description="Playback speed. Negative plays it backwards.")


class Cue(Playing):
    """A clip that takes over at a time."""

    time: s.Number = Field(description="Seconds.")
    crossfade: s.NonNegative | None = Field(
        None, description="Seconds of cross-fade from then on. By default the animation's."
    )


class Share(Playing):
    """A clip that plays together with others."""

    weight: Annotated[Value, keyed("NonNegative")] = Field(
        1.0, description="Its blend weight, relative to the others'."
    )


class Animation(Playing):
    """One `clip`, which begins at the mesh's `start` or at 0; or a `timeline`; or a `mix`."""

    excludes: ClassVar = {
        "timeline": ("clip", "loop", "speed"),
        "mix": ("clip", "loop", "speed", "timeline", "fallback", "crossfade"),
    }

    clip: ClipName = Field(0, description="A clip's name, or its index from 0.")
    timeline: Annotated[tuple[Cue, ...], limited(min_length=1)] = Field(
        (), description="Clips one after another."
    )
    mix: Annotated[tuple[Share, ...], limited(min_length=1)] = Field(
        (), description="Clips at the same time."
    )
    fallback: ClipName | None = Field(
        None, description="A clip that takes over, looping, when one that does not loop ends."
    )
    crossfade: s.NonNegative = Field(
        0.2, description="Seconds of cross-fade from one clip to the next."
    )

    @model_validator(mode="after")
    def _in_time_order(self) -> Self:
        for index, (earlier, later) in enumerate(pairwise(self.timeline), 1):
            if later.time < earlier.time:
                raise SchemaError(
                    "is before the one above; put them in order", "timeline", index, "time"
                )
        return self

    def check_clips(self, model: Model) -> None:
        """Raise a SchemaError, below the key `animation`, if the model lacks a clip."""
        wanted: list[tuple[tuple[str | int, ...], str | int]] = [
            ((key, index, "clip"), entry.clip)
            for key in ("timeline", "mix")
            for index, entry in enumerate(getattr(self, key))
        ] or [(("clip",), self.clip)]
        for path, clip in [*wanted, (("fallback",), self.fallback)]:
            if clip is not None and model.find_clip(clip) is None:
                known = ", ".join(each.name for each in model.clips) or "none; remove animation"
                raise SchemaError(
                    f'{model.name} has no clip "{clip}"; it has {known}', "animation", *path
                )
