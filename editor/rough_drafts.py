"""A cheaper stand-in for a family of emitters, shown while its motion is being edited."""

import math

from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.emitter import Emitter, Multipliers

STEP_RATE = 15
MOST_AT_ONCE = 12_000  # particles of a burst or a pool
_QUICK_STEPS = 120  # summed over its emitters: so few need no stand-in


def thinned(emitter: Emitter) -> Emitter:
    """Return the emitter with fewer and larger particles, which give about as much light."""
    emit = emitter.emit
    counts = [each.count for each in emit.bursts if isinstance(each.count, int)]
    if emit.rate or emit.per_distance or len(counts) < len(emit.bursts):
        return emitter
    if (ratio := (emit.pool or max(counts, default=0)) / MOST_AT_ONCE) <= 2:
        return emitter
    bursts = tuple(
        each.model_copy(update={"count": math.ceil(count / ratio)})
        for each, count in zip(emit.bursts, counts, strict=True)
    )
    fewer = emit.model_copy(update={"bursts": bursts, "pool": emit.pool and MOST_AT_ONCE})
    by_speed = emitter.by_speed or Multipliers.model_validate({})
    if by_speed.size is None:
        by_speed = by_speed.model_copy(update={"size": math.sqrt(ratio)})
    return emitter.model_copy(update={"emit": fewer, "by_speed": by_speed})


def roughened(family: Effect, seconds: float) -> Effect | None:
    """Return the stand-in, or None if these seconds of the family itself are quick to simulate."""
    emitters = {name: thinned(each) for name, each in family.emitters.items()}
    is_thinned = any(each is not family.emitters[name] for name, each in emitters.items())
    is_long = seconds * family.step_rate * len(emitters) > _QUICK_STEPS
    if family.fluids or not (is_thinned or (is_long and family.step_rate > STEP_RATE)):
        return None
    rate = min(family.step_rate, STEP_RATE)
    if family.period:
        rate = max(round(family.period * rate), 1) / family.period
    return family.model_copy(update={"emitters": emitters, "step_rate": rate})
