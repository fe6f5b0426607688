"""What `output.retime` and `output.frame_count` make of a clip's length and rate."""

import numpy as np

from fxreel.effects.schema.effect import Effect
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values.forms import evaluate, form_of

_SLOWEST, _FASTEST = 0.01, 1000  # frames a second


def retimed(effect: Effect) -> Effect:
    """Return the effect with the length that its retime gives, if it states none."""
    if (retime := effect.output.retime) is None:
        return effect
    key_times = form_of(retime).key_times
    if effect.is_open_ended or "duration" not in effect.model_fields_set:
        if max(key_times, default=0) <= 0:
            raise SchemaError("has no last key to end at; give a duration", "output", "retime")
        effect = effect.ending_at(key_times[-1])
    times = np.union1d(
        np.linspace(0, effect.duration, 1001), np.clip(key_times, 0, effect.duration)
    )
    shown = np.broadcast_to(evaluate(retime, times)[0], len(times))
    if (is_backwards := np.diff(shown) < -1e-9).any():
        raise SchemaError(
            f"runs backwards at {times[is_backwards.argmax()]:.3g} s, which a simulation cannot; "
            "let its values only rise",
            *("output", "retime"),
        )
    if effect.loop and max(abs(shown[0]), abs(shown[-1] - effect.duration)) > 1e-6:
        end = f"{effect.duration:g}"
        message = f"must show a loop's whole period; key it from [0, 0] to [{end}, {end}]"
        raise SchemaError(message, "output", "retime")
    return effect


def with_frame_count(effect: Effect) -> Effect:
    """Return the effect with the rate that gives the frames asked for, once its length is known."""
    if (count := effect.output.frame_count) is None or effect.is_open_ended:
        return effect
    if not _SLOWEST <= (fps := count / effect.duration) <= _FASTEST:
        raise SchemaError(
            f"makes {fps:.4g} frames a second in {effect.duration:g} s; give {_SLOWEST} to "
            f"{_FASTEST} for each second",
            *("output", "frame_count"),
        )
    return effect.model_copy(update={"output": effect.output.model_copy(update={"fps": fps})})
