"""What the importers share: reading numbers, and writing values in our grammar."""

import hashlib
import itertools
import math
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from fxreel.effects import limits
from fxreel.effects.files.document import Document, map_leaves, worded_as
from fxreel.errors import EffectError

FRAME = 1 / 60  # seconds, as the engines usually run


class NoEffect(EffectError):
    """The file has a particle format's extension, but holds something else."""


def no_effect(origin: object, reason: str) -> NoEffect:
    return NoEffect(f"{origin}: is no particle effect ({reason}); name another file")


# What wrong counts and wild numbers in a file make a translation raise. A value of the wrong type
# is found by `expected`, so a TypeError or an AttributeError is a bug of ours, and shows as one.
_MALFORMED = (LookupError, ValueError, ArithmeticError, RecursionError)

Expected = TypeVar("Expected")


def expected(value: object, kind: type[Expected], key: str) -> Expected:
    """Check the type of a value from a file."""
    if not isinstance(value, kind):
        raise ValueError(f"{key} has a value of the wrong type")
    return value


@contextmanager
def refusing_malformed(document: Document, line: int, what: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):  # the schema refuses what is not finite
            yield
    except _MALFORMED as error:
        message = f"{what} is malformed ({error!s:.80}); save it again in the engine"
        raise document.fatal(line, message) from error


class Notes:
    """What is dropped or approximated. Each is said once, with all that it concerns."""

    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, subject: str, message: str) -> None:
        self._subjects.setdefault(message, {})[subject] = None

    def warn_in(self, document: Document) -> None:
        for message, subjects in self._subjects.items():
            names = listing(f'"{subject}"' for subject in subjects if subject)
            document.warn((), worded_as(message, f"{names}: {message}") if names else message)


def listing(names: Iterable[str], most: int = 6) -> str:
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + rest


def brief(text: str) -> str:
    """Return a value's text, or if that is long its beginning and a hash."""
    if len(text) <= 60:
        return text
    return f"{text[:40]}... #{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def is_shortened(text: str) -> bool:
    """Tell whether `brief` gave a hash in place of the whole."""
    return text[40:45] == "... #"


def unused_name(name: str, taken: Container[str]) -> str:
    """Return a name for an emitter that a key path can hold."""
    plain = re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "particles"
    plain = f"_{plain}" if plain.isdecimal() else plain
    names = (f"{plain}_{number}" if number > 1 else plain for number in itertools.count(1))
    return next(each for each in names if each not in taken)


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
    if isinstance(value, np.ndarray):
        return round_floats(value.tolist())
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


def _clip_length(seconds: float, ends: bool) -> float | str:
    """`seconds` is about how long the effect takes to show all that it does."""
    return "auto" if ends and seconds <= 60 else min(max(math.ceil(seconds), 3), 20)


def effect_2d(emitters: dict[str, Any], seconds: float, ends: bool, **more: Any) -> dict[str, Any]:
    flat = {"blending": "srgb", "camera": {"auto": True, "ortho_height": 480}}
    return effect_3d(emitters, seconds, ends, **flat | more)


def effect_3d(emitters: dict[str, Any], seconds: float, ends: bool, **more: Any) -> dict[str, Any]:
    """The camera looks down a little, so that what lies flat shows; and from the side at emitters
    that stand in a long row, which would hide each other."""
    places = (each.get("position", [0, 0, 0]) for each in emitters.values())
    still = [each for each in places if isinstance(each, list) and not isinstance(each[0], list)]
    wide, _, deep = np.ptp(still or [[0, 0, 0]], axis=0)
    eye = [6, 2, 2] if len(emitters) > 3 and deep > 4 * (wide + 1) else [0, 2, 6]
    more.setdefault("camera", {"auto": True, "position": eye})
    effect = {"duration": _clip_length(seconds, ends), **more, "emitters": emitters or None}
    return without_defaults({}, round_floats(effect))


_EMITTER_DEFAULTS: dict[str, Any] = {
    **{key: [0, 0, 0] for key in ("position", "rotation", "acceleration", "pivot")},
    **dict.fromkeys(("angle", "spin", "inherit_velocity", "order", "streak", "tumble"), 0),
    **dict.fromkeys(("alpha", "intensity"), 1),
    **{key: {} for key in ("over_life", "by_speed", "material")},
    "scale": [1, 1, 1],
    "stretch": [1, 1],
    "color": [1, 1, 1, 1],
    "shape": {"type": "point"},
    "forces": [],
    "colliders": [],
}


def tidied(emitter: dict[str, Any]) -> dict[str, Any]:
    """Round an emitter's numbers, and leave out what changes nothing."""
    emitter = round_floats(emitter)
    for section in emitter.keys() & {"shape", "material", "mesh"}:
        emitter[section] = without_defaults(_EMITTER_DEFAULTS, emitter[section])
    for section in emitter.keys() & {"over_life", "by_speed"}:
        neutral = _EMITTER_DEFAULTS | {"size": 1, "speed": 1, "spin": 1}
        emitter[section] = without_defaults(neutral, emitter[section])
    for section in emitter.keys() & {"emit", "trail"}:
        emitter[section] = without_defaults({"start": 0, "bursts": []}, emitter[section])
    return without_defaults(_EMITTER_DEFAULTS, emitter)
