"""What the importers share: reading numbers, and writing values in our grammar."""

import math
import re
from collections.abc import Sequence
from typing import Any

from fxreel.effects import limits
from fxreel.effects.document import Document, map_leaves
from fxreel.errors import EffectError

FRAME = 1 / 60  # seconds, as the engines usually run


class NoEffect(EffectError):
    """The file has a particle format's extension, but holds something else."""


def no_effect(origin: object, reason: str) -> NoEffect:
    return NoEffect(f"{origin}: is no particle effect ({reason}); name another file")


def number(document: Document, line: int, key: str, raw: Any) -> float:
    text = str(raw).strip().lower() if isinstance(raw, str | int | float) else ""
    if re.fullmatch(r"[-+]?\d+,\d+", text):
        raise document.fatal(line, f'{key}: "{text}" has a comma; write {text.replace(",", ".")}')
    try:
        value = float({"true": "1", "yes": "1", "false": "0", "no": "0"}.get(text, text))
    except ValueError:
        raise document.fatal(line, f'{key}: "{text[:40]}" is not a number; correct it') from None
    if math.isnan(value):
        raise document.fatal(line, f"{key}: is not a number; correct it")
    if abs(value) > limits.NUMBER:
        raise document.fatal(
            line, f"{key}: {value} is past the limit of {limits.NUMBER:g}; lower it"
        )
    return value


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        value = float(f"{value:.7g}")
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    return value


def round_floats(data: Any) -> Any:
    """Round to the digits that the engines' floats have, so that the file reads well."""
    return map_leaves(data, _rounded)


def range_or_constant(a: Any, b: Any) -> Any:
    """Return a range between two numbers or vectors, or a constant if they are equal."""
    if a == b:
        return a
    if isinstance(a, Sequence):
        return {"min": [*map(min, a, b)], "max": [*map(max, a, b)]}
    return {"min": min(a, b), "max": max(a, b)}


def without_defaults(defaults: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """Leave out what is None, or what the schema would assume anyway."""
    return {k: v for k, v in values.items() if v is not None and v != defaults.get(k)}


def effect_2d(emitters: dict[str, Any], seconds: float, ends: bool) -> dict[str, Any]:
    """`seconds` is about how long the effect takes to show all that it does."""
    duration = "auto" if ends and seconds <= 60 else min(max(math.ceil(seconds), 3), 20)
    camera = {"auto": True, "ortho_height": 480}
    result: dict[str, Any] = round_floats(
        {"duration": duration, "blending": "srgb", "camera": camera, "emitters": emitters}
    )
    return result
