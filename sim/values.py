"""Turns the effect file's values into numbers for particles."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column
from fxreel.core.rng import Dice
from fxreel.effects import limits
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.values import (
    Between,
    Choose,
    Keys,
    OverLife,
    Range,
    Tween,
    Value,
    keyed_at,
)

_EVENLY = Keys.model_construct(keys=((0.0, 0.0), (1.0, 1.0)))


def evaluate(
    value: Value,
    attribute: str,
    dice: Dice,
    at: ArrayLike,
    life: Callable[[], Floats] | None = None,
) -> Floats:
    """Return (components, n), or (components, 1) where all particles agree.

    Keys are read at `at`, and `over_life` keys at `life()`.
    """
    match value:
        case float() | int() | tuple():
            return column(value)
        case Keys():
            return value.curve.at(at)
        case Range():
            low, high = column(value.min), column(value.max)
            return low + (high - low) * dice.uniforms(attribute, len(low))
        case Choose():
            options = np.hstack([column(option) for option in value.choose])
            return options.take(dice.below(attribute, len(value.choose)), axis=1)
        case Between():
            first, second = (evaluate(end, attribute, dice, at) for end in value.between)
            return first + (second - first) * dice.uniform(attribute)
        case Tween():
            first, last = _ends(value, attribute, dice)
            share = np.clip(at, 0, 1) if value.along is None else keyed_at(value.along, at)
            return first + (last - first) * share
        case OverLife():
            assert life is not None
            return evaluate(value.over_life, attribute, dice, life())


def _ends(value: Tween, attribute: str, dice: Dice) -> tuple[Floats, Floats]:
    first = evaluate(value.start, f"{attribute}.from", dice, 0.0)
    last = evaluate(value.to if value.by is None else value.by, f"{attribute}.to", dice, 0.0)
    return first.clip(*value.allowed), (last if value.by is None else first + last).clip(
        *value.allowed
    )


def integrate(value: Value, attribute: str, dice: Dice, begin: ArrayLike, end: ArrayLike) -> Floats:
    """Return the exact integral of a number from `begin` to `end`, for each particle."""
    area: Floats
    match value:
        case Keys():
            area = (value.curve.integral(end) - value.curve.integral(begin))[0]
        case Between():
            first, second = (integrate(v, attribute, dice, begin, end) for v in value.between)
            area = first + (second - first) * dice.uniform(attribute)
        case Tween():
            first, last = (each[0] for each in _ends(value, attribute, dice))
            along = _EVENLY if value.along is None else value.along
            area = first * np.subtract(end, begin) + (last - first) * integrate(
                along, attribute, dice, begin, end
            )
        case _:
            area = evaluate(value, attribute, dice, begin)[0] * np.subtract(end, begin)
    return area


def whole_count(value: Value, attribute: str, dice: Dice) -> Floats:
    """Return a whole number for each particle. Both ends of a range are as likely as the rest."""
    if isinstance(value, Range):
        count: Floats = value.min + np.floor((value.max - value.min + 1) * dice.uniform(attribute))
        return count
    return np.broadcast_to(evaluate(value, attribute, dice, 0.0)[0], len(dice))


def lifetimes(emitter: Emitter, dice: Dice, births: ArrayLike) -> Floats:
    if emitter.fade_rate is None:
        seconds = evaluate(emitter.lifetime, "lifetime", dice, births)[0]
    else:
        rate = evaluate(emitter.fade_rate, "fade_rate", dice, births)[0]
        seconds = 1 / np.maximum(rate, 1 / limits.NUMBER)
    lasting: Floats = np.maximum(seconds, limits.SHORTEST_LIFE)  # a Bezier may undershoot
    return lasting
