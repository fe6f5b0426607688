"""The sound that goes into a video."""

from typing import Annotated, Any

from fxreel.effects.schema.assets import SoundFile
from fxreel.effects.validation.fields import AfterValidator, BeforeValidator, Field, OneOf
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values import scalars as s
from fxreel.effects.values.sections import Section


class SoundClip(Section):
    """A sound that begins part way in."""

    file: SoundFile = Field(description="A sound, or a clip that has one.")
    start: s.NonNegative = Field(0.0, description="Seconds into it, at time 0.")


def _no_sound(raw: Any) -> Any:
    if raw is not False:
        raise SchemaError("must be the name of a file, or false for no sound")
    return raw


_SoundName = Annotated[
    SoundClip,
    BeforeValidator(lambda name: {"file": name}),
]
_Silence = Annotated[bool, AfterValidator(_no_sound)]
Sound = Annotated[
    SoundClip | bool | None,
    OneOf(
        lambda raw: (
            _Silence
            if isinstance(raw, bool)
            else SoundClip
            if isinstance(raw, dict)
            else _SoundName
        ),
        lambda: [SoundFile, SoundClip, bool],
    ),
]
