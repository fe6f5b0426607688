"""Loading an effect, with changes."""

import math
import os
from collections.abc import Mapping
from typing import Any, Unpack

from fxreel.core.plain import plain
from fxreel.effects import loader, workload
from fxreel.effects.overrides import Override, parse_assignment
from fxreel.effects.schema.base import SchemaError
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.placed import Timed
from fxreel.errors import EffectError, InputError
from fxreel.media.staging import AnyPath
from fxreel.options import Changes

Source = Effect | AnyPath | Mapping[str, Any]


_PATHS = {"size": "output.size", "fps": "output.fps", "duration": "duration", "seed": "seed"}
_PATHS |= {"move": "move"}
_PATHS |= {name: f"output.{name}" for name in ("supersample", "motion_blur", "rasterizer", "only")}
QUALITIES: dict[str, dict[str, Any]] = {
    "draft": {
        "output.supersample": None,
        "output.motion_blur": None,
        "camera.depth_of_field": None,
        "output.fluid_resolution": 0.5,
    },
    "normal": {},
    "high": {"output.supersample": 2, "output.motion_blur": 180},
}


def _clip_html(effect: Effect) -> str:
    from fxreel.notebook import clip_html

    return clip_html(effect)


Effect._repr_html_ = _clip_html  # type: ignore[attr-defined]  # the schema cannot render


def _quality(name: str) -> list[Override]:
    if (settings := QUALITIES.get(name.lower())) is None:
        raise InputError(f"--quality {name}: use one of {', '.join(QUALITIES)}")
    label = f"--quality {name}"
    return [
        Override(path, value, label, is_default=value is not None)
        for path, value in settings.items()
    ]


def overrides_of(changes: Changes) -> list[Override]:
    given: dict[str, Any] = plain(changes)
    settings = given.pop("set", None) or ()
    if isinstance(settings, Mapping):
        overrides = [
            Override(path, value, f"--set {path}", is_direct=True)
            for path, value in settings.items()
        ]
    else:
        overrides = [*map(parse_assignment, [settings] if isinstance(settings, str) else settings)]
    overrides = _quality(given.pop("quality", None) or "normal") + overrides
    if isinstance(given.get("only"), str):
        given["only"] = [given["only"]]
    for name, value in given.items():
        if name not in _PATHS:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None:
            overrides.append(Override(_PATHS[name], value, f"--{name.replace('_', '-')}"))
    return overrides


def with_duration(effect: Effect) -> Effect:
    """Resolve `duration: auto`, which takes a simulation."""
    if effect.is_open_ended:
        from fxreel.sim.simulation import Simulation

        timed: list[Timed] = [
            *effect.beams.values(),
            *effect.meshes.values(),
            *effect.sprites.values(),
        ]
        end = Simulation(effect).last_death(workload.last_birth(effect))
        end = max([end, 0.0, *(each.end or 0.0 for each in timed)])
        effect = effect.ending_at(
            effect.frame_time(max(math.ceil(end * effect.output.fps - 1e-6), 1))
        )
        try:
            workload.check_clip(effect)
        except SchemaError as error:
            raise EffectError(f"{effect.origin}: {error.path[0]}: {error}") from error
    return effect


def resolve_auto(effect: Effect) -> Effect:
    """Resolve `duration: auto` and `camera: auto`."""
    effect = with_duration(effect)
    if effect.camera.auto:
        from fxreel.framing import framed

        effect = framed(effect)
    return effect


def load(source: AnyPath | Mapping[str, Any], **changes: Unpack[Changes]) -> Effect:
    """Load and validate an effect from a file, a preset's name, or a mapping like a file's.

    Raises EffectError with every problem that was found.
    """
    if isinstance(source, Mapping):
        return resolve_auto(loader.load_mapping(plain(source), overrides_of(changes)))
    if isinstance(source, Effect):
        raise InputError(f"{source.origin}: is already loaded; to change it, load its source again")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{source!r:.60}: is no effect; give a path, a preset's name or a mapping")
    return resolve_auto(loader.load_file(loader.locate(source), overrides_of(changes)))


def effect_of(source: Source) -> Effect:
    return source if isinstance(source, Effect) else load(source)


def check_time(effect: Effect, time: float) -> None:
    """Refuse a time that the effect cannot be simulated to."""
    if not (math.isfinite(time) and time >= 0):
        raise InputError(f"--time {time:g}: give a number of seconds from 0 up")
    try:
        workload.check_simulation(effect, time)
    except SchemaError as error:
        key = ".".join(map(str, error.path))
        raise InputError(f"{effect.origin}: --time {time:g}: {key}: {error}") from error
