"""What footage, tracks and sound give an effect: its default size, rate, length and sound."""

import math
from typing import TYPE_CHECKING, Any

from fxreel.effects.files.document import Warn
from fxreel.effects.schema.audio import Audio, Onsets
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shot.output import Output
from fxreel.effects.schema.shot.soundtrack import SoundClip
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values.sections import keys_run_over, parts_of

if TYPE_CHECKING:
    from fxreel.media.reading.sound import Soundtrack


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
    elif footage.file.stated_rate:
        defaults["fps"] = float(footage.file.stated_rate)
    given = {key: getattr(output, key) for key in output.model_fields_set - {"retime"}}
    retime = {} if output.retime is None else {"retime": output.retime}
    return Output.model_validate(defaults | given).model_copy(update=retime)


def _with_recorded_rates(effect: Effect) -> Effect:
    """What has no rate of its own takes the footage's or the effect's, before a frame count
    changes that."""
    camera, output, footage = effect.camera, effect.output, effect.footage
    if camera.track and camera.track.fps and not (footage or "fps" in output.model_fields_set):
        output = output.model_copy(update={"fps": camera.track.fps})
    rate = output.fps
    if footage is not None:
        rate = footage.fps or (rate if footage.file.is_sequence else float(footage.file.video.rate))
        footage = footage.model_copy(update={"fps": rate}) if output.frame_count else footage
    if camera.file is not None and camera.file.angles is not None and camera.fps is None:
        camera = camera.model_copy(update={"fps": rate})
    changes = {"camera": camera, "output": output, "background": footage}
    return effect.model_copy(
        update={key: new for key, new in changes.items() if new and new is not getattr(effect, key)}
    )


def first_frame_of(effect: Effect) -> int:
    """Return the number in the name of a sequence's first file."""
    if effect.output.first_frame is not None:
        return effect.output.first_frame
    if (footage := effect.footage) is None or (first := footage.file.source.first) is None:
        return 0
    from fxreel.media.reading.footage import EARLY

    return first + math.floor(footage.start * footage.speed(effect.output.rate) + EARLY)


def _seconds_of(effect: Effect) -> tuple[str, float] | None:
    if effect.footage is not None:
        return "background", effect.footage.seconds(effect.output.rate)
    if isinstance(effect.audio, SoundClip):
        return "audio", (effect.audio.file.contents.sound_seconds or 0) - effect.audio.start
    if seconds := effect.camera.track_seconds:
        return "camera", seconds + 1 / effect.output.fps
    return None


def _check_track_follows_plate(effect: Effect, warn: Warn) -> None:
    camera, footage = effect.camera, effect.footage
    if camera.file is None or footage is None or "start" in camera.model_fields_set:
        return
    slip, plate, track = footage.start, footage.file.source.first, camera.file.first_frame
    if plate is not None and track is not None and min(plate, track) > 1:  # both count the shot's
        slip += (plate - track) / (camera.fps or 1)
    if slip:
        cure = f"to keep them together, give camera.start: {slip:.6g}; or else 0"
        warn(("camera", "file"), f"does not begin at the frame where the plate does; {cure}")


def fitted(effect: Effect, warn: Warn) -> Effect:
    """Return the effect with the defaults that its footage or sound gives."""
    _check_audio_inputs(effect, warn)
    if effect.footage is not None:
        effect = effect.model_copy(update={"output": _output_of(effect)})
    effect = _with_recorded_rates(effect)
    _check_track_follows_plate(effect, warn)
    if effect.output.retime is not None and soundtrack_of(effect):
        warn(
            ("output", "retime"), "leaves the sound as it is; retime that too, or set audio: false"
        )
    if (found := _seconds_of(effect)) is None:
        return effect
    (key, seconds), fps = found, effect.output.fps
    if seconds <= 0:
        raise SchemaError(f"lies {-seconds:.3g} s past its end; lower it", key, "start")
    if "duration" not in effect.model_fields_set:
        frames = max(math.floor(seconds * fps + 0.5), 1)
        return effect.model_copy(update={"duration": effect.frame_time(frames)})
    if effect.footage and not effect.footage.loop and effect.end_time > seconds + 1.5 / fps:
        message = f"ends after {seconds:.3g} s of {effect.end_time:g}, so its last frame stays"
        warn((key, "file"), f"{message}; add loop: true, or shorten duration")
    if 0 < (tracked := effect.camera.track_seconds) < effect.end_time - 2.5 / fps:
        message = f"ends after {tracked:.3g} s of {effect.end_time:g}, so the camera then stays"
        warn(("camera", "file"), f"{message}; check its rate, or shorten duration")
    return effect


def soundtrack_of(effect: Effect) -> "Soundtrack | None":
    if isinstance(effect.audio, SoundClip):
        return effect.audio.file.soundtrack(effect.audio.start)
    footage, rate = effect.footage, effect.output.rate
    if effect.audio is False or footage is None or footage.file.contents.sound_seconds is None:
        return None
    period = footage.seconds(rate) if footage.loop else None
    return footage.file.soundtrack(footage.start, period, footage.speed(rate))
