"""What footage and sound mean for an effect: its default size, rate and length, and its sound."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fxreel.effects.files.document import KeyPath
from fxreel.effects.schema.audio import Audio, Onsets
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shot.output import Output
from fxreel.effects.schema.shot.soundtrack import SoundClip
from fxreel.effects.values.sections import SchemaError, keys_run_over, parts_of

if TYPE_CHECKING:
    from fxreel.media.reading.sound import Soundtrack

Warn = Callable[[KeyPath, str], None]


def _check_audio_inputs(effect: Effect, warn: Warn) -> None:
    for path, part in parts_of(effect):
        if isinstance(part, Audio) and (axis := keys_run_over(effect, path)) != "time":
            raise SchemaError(f"keys here run over the {axis}, not over time; give keys", *path)
        if isinstance(part, Onsets) and not part.times:
            warn(path, "finds none in this band; lower threshold, or choose another band")


def _output_of(effect: Effect) -> Output:
    output, footage = effect.output, effect.footage
    if footage is None:
        return output
    defaults: dict[str, Any] = {"size": footage.file.video.size}
    if footage.fps or not footage.file.is_sequence:
        defaults["fps"] = footage.fps or float(footage.file.video.rate)
    return Output.model_validate(defaults | output.model_dump(exclude_unset=True))


def _seconds_of(effect: Effect) -> tuple[str, float] | None:
    if effect.footage is not None:
        return "background", effect.footage.seconds(effect.output.rate)
    if isinstance(effect.audio, SoundClip):
        return "audio", (effect.audio.file.contents.sound_seconds or 0) - effect.audio.start
    return None


def fitted(effect: Effect, warn: Warn) -> Effect:
    """Return the effect with the defaults that its footage or sound gives."""
    _check_audio_inputs(effect, warn)
    if effect.footage is not None:
        effect = effect.model_copy(update={"output": _output_of(effect)})
    if (found := _seconds_of(effect)) is None:
        return effect
    (key, seconds), fps = found, effect.output.fps
    if seconds <= 0:
        raise SchemaError(f"lies {-seconds:.3g} s past its end; lower it", key, "start")
    if "duration" not in effect.model_fields_set:
        frames = max(math.floor(seconds * fps + 0.5), 1)
        return effect.model_copy(update={"duration": effect.frame_time(frames)})
    if effect.footage and not effect.footage.loop and effect.duration > seconds + 1.5 / fps:
        message = f"ends after {seconds:.3g} s of {effect.duration:g}, so its last frame stays"
        warn((key, "file"), f"{message}; add loop: true, or shorten duration")
    return effect


def soundtrack_of(effect: Effect) -> "Soundtrack | None":
    if isinstance(effect.audio, SoundClip):
        return effect.audio.file.soundtrack(effect.audio.start)
    footage, rate = effect.footage, effect.output.rate
    if effect.audio is False or footage is None or footage.file.contents.sound_seconds is None:
        return None
    period = footage.seconds(rate) if footage.loop else None
    return footage.file.soundtrack(footage.start, period, footage.speed(rate))
