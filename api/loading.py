"""Loading an effect, with changes."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

from fxreel.effects import loader, workload
from fxreel.effects.overrides import Override, parse_assignment
from fxreel.effects.schema.base import Mistake
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError

AnyPath = str | os.PathLike[str]
Source = Effect | AnyPath | Mapping[str, Any]


class Changes(TypedDict, total=False):
    """What to change in an effect as it is loaded. None changes nothing."""

    set: Mapping[str, Any] | Iterable[str] | None  # {PATH: value}, or "PATH=VALUE" texts
    size: tuple[int, int] | None
    fps: float | str | None
    duration: float | None
    seed: int | None


_PATHS = {"size": "output.size", "fps": "output.fps", "duration": "duration", "seed": "seed"}


def overrides_of(changes: Changes) -> list[Override]:
    given: dict[str, Any] = dict(changes)
    settings = given.pop("set", None) or ()
    if isinstance(settings, Mapping):
        overrides = [Override(path, value, f"--set {path}") for path, value in settings.items()]
    else:
        overrides = [*map(parse_assignment, [settings] if isinstance(settings, str) else settings)]
    for name, value in given.items():
        if name not in _PATHS:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None:
            overrides.append(Override(_PATHS[name], value, f"--{name}"))
    return overrides


def load(source: AnyPath | Mapping[str, Any], **changes: Unpack[Changes]) -> Effect:
    """Load and validate an effect from a file, a preset's name, or a mapping like a file's.

    Raises EffectError with every problem that was found.
    """
    if isinstance(source, Mapping):
        return loader.load_mapping(source, overrides_of(changes))
    return loader.load_file(loader.locate(source), overrides_of(changes))


def effect_of(source: Source) -> Effect:
    return source if isinstance(source, Effect) else load(source)


def check_time(effect: Effect, time: float) -> None:
    """Refuse a time that the effect cannot be simulated to."""
    if not (math.isfinite(time) and time >= 0):
        raise InputError(f"--time {time:g}: give a number of seconds from 0 up")
    try:
        workload.check_simulation(effect, time)
    except Mistake as mistake:
        key = ".".join(map(str, mistake.path))
        raise InputError(f"{effect.origin}: --time {time:g}: {key}: {mistake}") from mistake
