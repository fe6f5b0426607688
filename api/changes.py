"""Turns the options that change an effect into overrides of its keys."""

from collections.abc import Mapping
from typing import Any

from fxreel.core.plain import plain
from fxreel.effects.loading.overrides import ANIMATION, Override, parse_assignment
from fxreel.errors import InputError
from fxreel.options import Changes

_PATHS = {"size": "output.size", "fps": "output.fps", "duration": "duration", "seed": "seed"}
_PATHS |= {"move": "move", "animation": ANIMATION}
_PATHS |= {
    name: f"output.{name}"
    for name in ("frame_count", "supersample", "motion_blur", "rasterizer", "only")
}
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
_NEEDS = {"output.fluid_resolution": "fluids"}


def _quality(name: str) -> list[Override]:
    if (settings := QUALITIES.get(name.lower())) is None:
        raise InputError(f"--quality {name}: use one of {', '.join(QUALITIES)}")
    label = f"--quality {name}"
    return [
        Override(path, value, label, is_default=value is not None, needs=_NEEDS.get(path, ""))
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
    if given.get("fps") is not None:
        if given.get("frame_count") is not None:
            raise InputError("--frame-count replaces --fps; leave one out")
        overrides.append(Override("output.frame_count", None, "--fps"))
    if isinstance(given.get("only"), str):
        given["only"] = [given["only"]]
    for name, value in given.items():
        if name not in _PATHS:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None:
            overrides.append(Override(_PATHS[name], value, f"--{name.replace('_', '-')}"))
    return overrides
