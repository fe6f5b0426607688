"""A scene's environment: its background, ambient light, tone map and glow."""

import math
from typing import Any

import numpy as np

from fxreel.core.color import decode_srgb, encode_srgb
from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.files.project import Project, Resource
from fxreel.effects.importers.godot.files.scene_tree import Subject

_CLEAR, _COLOR, _SKY, _CANVAS = range(4)
_TONE_CURVES = {1: "reinhard", 2: "hable", 3: "aces", 4: "filmic"}
_GLOW_SHARES = {0: 1.0, 1: 0.8, 2: 0.25, 3: 1.0}  # by its blend mode: add, screen, soft light
_SKY_COLORS = {
    "sky_top_color": (0.385, 0.454, 0.55),
    "sky_horizon_color": (0.646, 0.656, 0.671),
    "ground_horizon_color": (0.646, 0.656, 0.671),
    "ground_bottom_color": (0.2, 0.169, 0.133),
}
_NOT_DRAWN = "fog", "volumetric_fog", "ssr", "ssao", "ssil", "sdfgi", "adjustment"


def clear_color(project: Project) -> Floats:
    keys = "environment/defaults/default_clear_color", "environment/default_clear_color"
    return project.options.vector(keys[0], (0.3,) * 3, keys[1]).clip(0, 1)


def _mode(environment: Resource) -> int:
    mode = int(environment.number("background_mode"))
    return mode if environment.version > 3 else {3: _COLOR, 4: _CANVAS}.get(mode, mode)


def _sky_colors(environment: Resource) -> Floats:
    sky = environment.resource("sky", "background_sky") or Resource("Sky")
    material = sky.resource("sky_material") or sky
    return np.array([material.vector(key, each) for key, each in _SKY_COLORS.items()]).clip(0, 1)


def _background(environment: Resource, subject: Subject) -> Any:
    if (mode := _mode(environment)) == _SKY:
        subject.approximate("its sky is a gradient")
        keys = zip((0, 0.45, 0.5, 0.7), _sky_colors(environment).tolist(), strict=True)
        return {"type": "gradient", "color": [[*key] for key in keys]}
    if mode == _COLOR:
        return environment.vector("background_color", (0, 0, 0)).clip(0, 1)
    return clear_color(subject.project)


def ambient_light(environment: Resource, subject: Subject) -> dict[str, Any] | None:
    source, own = (
        environment.number("ambient_light_source"),
        environment.vector("ambient_light_color", (0, 0, 0)),
    )
    share = min(max(environment.number("ambient_light_sky_contribution", 1), 0), 1)
    if source == 3 or (not source and _mode(environment) == _SKY):
        sky = decode_srgb(_sky_colors(environment)).mean(axis=0)
        own = encode_srgb(sky * share + decode_srgb(own.clip(0, 1)) * (1 - share))
    elif not source and environment.version > 3:
        own = _background(environment, subject)
    intensity = subject.keyed(lambda: max(environment.number("ambient_light_energy", 1), 0))
    return (
        None
        if source == 1
        else {"type": "ambient", "color": own.clip(0, 1), "intensity": intensity.written()}
    )


def _bloom(environment: Resource, subject: Subject) -> dict[str, Any]:
    subject.approximate("its glow is approximated by our bloom")
    levels = np.array(
        [max(environment.number(f"glow_levels/{n}", n in (3, 5)), 0) for n in range(1, 8)]
    )
    levels = levels * abs(environment.number("glow_strength", 1)) ** np.arange(1, 8)
    total = 1.0 if environment.flag("glow_normalized") else levels.sum()
    share = _GLOW_SHARES.get(int(environment.number("glow_blend_mode", 2)))
    strength = (
        environment.number("glow_mix", 0.05)
        if share is None
        else share * environment.number("glow_intensity", 0.8)
    )
    threshold, everywhere = (
        max(environment.number("glow_hdr_threshold", 1), 0),
        min(max(environment.number("glow_bloom"), 0), 1),
    )
    return {
        "strength": min(max(strength * total * (1 - everywhere / 2) / 2, 0), 100),
        "threshold": threshold * (1 - everywhere),
        "radius": float(levels @ np.arange(7) / (levels.sum() or 1) / 7),
    }


def look_of(environment: Resource, subject: Subject, is_2d: bool) -> dict[str, Any]:
    """Return `background` and `post`. A canvas has them only as the environment's background."""
    if is_2d and _mode(environment) != _CANVAS:
        return {}
    if lacking := [name for name in _NOT_DRAWN if environment.flag(f"{name}_enabled")]:
        subject.drop(f"its environment's {', '.join(lacking)} is dropped")
    curve = _TONE_CURVES.get(int(environment.number("tonemap_mode")))
    white = min(max(environment.number("tonemap_white", 1), 0.1), 1000)
    # A canvas of 8 bits holds nothing above the usual threshold.
    has_range = not is_2d or environment.version < 4 or subject.project.has_linear_canvas
    glows = (
        has_range
        or environment.number("glow_hdr_threshold", 1) < 1
        or environment.flag("glow_bloom")
    )
    post = {
        "bloom": _bloom(environment, subject)
        if environment.flag("glow_enabled") and glows
        else None,
        "exposure": min(math.log2(max(environment.number("tonemap_exposure", 1), 1e-6)), 20)
        or None,
        "tonemap": curve,
        "white": white if curve and curve != "filmic" else None,
    }
    post = {key: value for key, value in post.items() if value is not None}
    return {"background": _background(environment, subject), "post": post or None}
