"""Reads numbers, switches and text. Each may be given as text too, as a table's cells are."""

import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fxreel.effects.validation.problems import SchemaError, shown

_SWITCHES: dict[object, bool] = dict.fromkeys((1, "1", "true", "t", "yes", "y", "on"), True)
_SWITCHES |= dict.fromkeys((0, "0", "false", "f", "no", "n", "off"), False)


def _finite(number: float, raw: Any) -> float:
    if not math.isfinite(number):
        raise SchemaError(f"must be a finite number, not {shown(raw)}")
    return number


def _float(raw: Any) -> float:
    try:
        number = float(raw)
    except (TypeError, ValueError, OverflowError):
        raise SchemaError(f"must be a number, not {shown(raw)}") from None
    return _finite(number, raw)


def _int(raw: Any) -> int:
    if isinstance(raw, float) and _finite(raw, raw) == int(raw):
        return int(raw)
    with suppress(TypeError, ValueError):
        return int(re.sub(r"\.0+\s*$", "", raw)) if isinstance(raw, str) else operator.index(raw)
    raise SchemaError(f"must be a whole number, not {shown(raw)}")


def _bool(raw: Any) -> bool:
    key = raw.lower() if isinstance(raw, str) else raw
    if not isinstance(key, str | int | float) or key not in _SWITCHES:
        raise SchemaError(f"must be true or false, not {shown(raw)}")
    return _SWITCHES[key]


def _str(raw: Any) -> str:
    if isinstance(raw, bool) or not isinstance(raw, str | int | float):
        raise SchemaError(f"must be text, not {shown(raw)}")
    try:
        return (raw if isinstance(raw, str) else str(raw)).encode().decode()
    except UnicodeEncodeError:
        raise SchemaError("has a character that is not Unicode; remove it") from None


CONVERSIONS: dict[Any, Callable[[Any], Any]] = {
    Any: lambda raw: raw,
    float: _float,
    int: _int,
    bool: _bool,
    str: _str,
}
