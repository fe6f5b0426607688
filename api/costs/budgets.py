"""Holds an effect's peaks to a budget, and says what they are."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from fxreel.core.plain import plain
from fxreel.costs.measuring import Peak
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shot.budget import Budget
from fxreel.effects.validation.problems import ValidationError, suggestion
from fxreel.errors import InputError

Limits = Mapping[str, float] | Iterable[str]  # {KEY: N}, or "KEY=N" texts
Excess = dict[str, Any]  # a Peak's fields, with its `figure` and its `limit`
_NOTICED = 0.005  # the least change of a figure, as a share of it


def parsed(limits: Limits | None) -> dict[str, float]:
    given: dict[str, Any] = {}
    if isinstance(limits, Mapping):
        given = plain(limits)
    else:
        for text in [limits] if isinstance(limits, str) else limits or ():
            key, equals, value = (part.strip() for part in text.partition("="))
            if not (key and equals and value):
                raise InputError(f"--budget {text}: write KEY=N, such as overdraw=3")
            given[key.lower()] = value
    for key in (key for key in given if key not in Budget.model_fields):
        raise InputError(f"--budget {key}: is no figure; {suggestion(key, Budget.model_fields)}")
    try:
        return Budget.model_validate(given).limits
    except ValidationError as error:
        key = str(error.problems[0].path[0])
        kind = "a whole number" if key not in ("overdraw", "texture_mb") else "a number"
        raise InputError(f"--budget {key}={given[key]}: give {kind} from 0 up") from error


def excesses(
    effect: Effect, peaks: Mapping[str, Peak], defaults: Mapping[str, float]
) -> list[Excess]:
    """A limit that the effect states wins."""
    limits = {**defaults, **(effect.budget.limits if effect.budget else {})}
    return [
        {"figure": key, "limit": limits[key], **asdict(peak)}
        for key, peak in peaks.items()
        if key in limits and peak.value > limits[key]
    ]


def shown(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00") if value >= 1 or not value else f"{value:.2g}"


def line_of(excess: Excess) -> str:
    value, limit, share = (shown(excess[key]) for key in ("value", "limit", "share"))
    when = "" if excess["figure"] == "texture_mb" else f" at {excess['time']:g} s"
    return (
        f"{excess['figure']} is {value if value != limit else excess['value']}{when}, over its "
        f"budget of {limit}; {excess['part']} costs most, with {share}"
    )


def movement(was: Mapping[str, float], now: Mapping[str, float]) -> str:
    """Say how the peaks have changed, if they have."""
    changes = [
        f"{key} from {shown(was[key])} to {shown(value)}"
        for key, value in now.items()
        if key in was and abs(value - was[key]) > _NOTICED * was[key]
        if shown(value) != shown(was[key])
    ]
    return f"its cost has moved: {', '.join(changes)}" if changes else ""
