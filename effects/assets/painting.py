"""Generates the built-in textures that are too detailed to compute in the shader."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import Floats, power
from fxreel.effects.assets import noise

Pixels = NDArray[np.float32]


def _grid(side: int) -> tuple[Floats, Floats]:
    """Return x to the right and y upwards, both in -1..1, at the texels' centres."""
    axis = (np.arange(side) + 0.5) * 2 / side - 1
    x, y = np.meshgrid(axis, -axis)
    return x, y


def _length(x: Floats, y: Floats) -> Floats:
    length: Floats = np.sqrt(x * x + y * y)
    return length


def _smoothstep(low: float, high: float, x: Floats) -> Floats:
    """Rise smoothly from 0 at `low` to 1 at `high`."""
    t = np.clip((x - low) / (high - low), 0, 1)
    ramp: Floats = t * t * (3 - 2 * t)
    return ramp


def _bump(x: Floats) -> Floats:
    """Fall smoothly from 1 at 0 to 0 at a distance of 1."""
    inside = np.maximum(1 - x * x, 0)
    return inside * inside


def _image(alpha: Floats, shade: Floats | float = 1.0) -> Pixels:
    grey = np.broadcast_to(shade, alpha.shape)
    return np.dstack([grey, grey, grey, alpha]).clip(0, 1).astype(np.float32)


def star() -> Pixels:
    """A glint: a core, four long rays and four short ones."""
    x, y = _grid(128)
    r = _length(x, y)

    def rays(a: Floats, b: Floats, ray_length: float) -> Floats:
        along = np.maximum(1 - np.maximum(abs(a), abs(b)) / ray_length, 0)
        ray: Floats = along * along * _bump(np.minimum(abs(a), abs(b)) / (0.03 + 0.08 * along))
        return ray

    core = _bump(r / 0.7) / (1 + 90 * r * r)
    return _image(rays(x, y, 0.98) + 0.5 * rays((x + y) * 0.707, (x - y) * 0.707, 0.5) + core)


def snowflake() -> Pixels:
    """Six branched arms."""
    x, y = _grid(128)
    sine, cosine = 0.5, math.sqrt(0.75)
    x, y = abs(x), abs(y)
    beyond = np.maximum(x * cosine - y * sine, 0)  # mirror every arm onto the upright one
    x, y = abs(x - 2 * beyond * cosine), y + 2 * beyond * sine

    def stroke(base: float, dx: float, dy: float, length: float, width: float) -> Floats:
        t = np.clip(x * dx + (y - base) * dy, 0, length)
        return _smoothstep(
            0.02, -0.01, _length(x - t * dx, y - base - t * dy) - width * (1 - 0.7 * t)
        )

    strokes = [stroke(0, 0, 1, 0.92, 0.05), _smoothstep(0.2, 0.16, y) * 0.85]
    strokes += [stroke(base, cosine, sine, length, 0.03) for base, length in _BRANCHES]
    return _image(np.maximum(np.maximum.reduce(strokes), 0.18 * _bump(_length(x, y))))


_BRANCHES = (0.3, 0.2), (0.5, 0.27), (0.7, 0.15)


def droplet() -> Pixels:
    """A bead of liquid with a highlight. Its round end is the top, for `facing: velocity`."""
    x, y = _grid(64)
    width = 0.88 * (0.3 + 0.7 * _smoothstep(-1.3, 0.5, y))
    r = _length(x / width, y / 0.95)
    glint = _bump(_length(x + 0.22, y - 0.42) / 0.35)
    return _image(_smoothstep(1, 0.8, r), 0.62 + 0.2 * r * r + 0.5 * glint)


def flame(phase: float = 0.0, side: int = 128) -> Pixels:
    """A tongue of fire. The animation loops as `phase` goes from 0 to 1."""
    x, y = _grid(side)
    height = (y + 1) / 2
    u, v = x * 0.5, y * 0.27 - phase
    sway = noise.fractal(u * 0.6, v, 3, 3, "sway")
    licks = noise.fractal(u + 0.1 * sway, v, 4, 4, "licks", 0.55)
    width = 0.16 + 0.62 * _smoothstep(1.15, 0.2, height)
    base = np.maximum(0.42 - height, 0) / 0.42
    body = _bump(_length((x + 0.42 * sway * (height + 0.2)) / width, base))
    heat = body * (1.2 - 0.8 * height) + (
        0.75 * licks * (0.3 + 0.7 * height) - 0.32 * height
    ) * np.sqrt(body)
    edge = _smoothstep(0.97, 0.75, abs(x)) * _smoothstep(0.98, 0.8, height)
    return _image(_smoothstep(0, 0.35, heat) * (0.15 + 0.85 * _smoothstep(0, 1, heat)) * edge)


def flame_sheet() -> Pixels:
    """`flame` as a looping flipbook of 4 by 4 frames."""
    rows = [np.hstack([flame((4 * row + at) / 16) for at in range(4)]) for row in range(4)]
    return np.vstack(rows)


def smoke(seed: str) -> Pixels:
    """A billowing puff, lit from above."""
    x, y = _grid(256)
    u = x / 2 + 0.035 * noise.fractal(x / 2, y / 2, 4, 3, seed + "u")
    v = y / 2 + 0.035 * noise.fractal(x / 2, y / 2, 4, 3, seed + "v")
    billows: Floats = np.zeros_like(x)
    for cells, weight in ((4, 0.6), (9, 0.27), (19, 0.11)):
        distance = noise.cellular(u, v, cells, f"{seed}{cells}")
        billows += weight * (0.22 - distance * distance)
    r = _length(x, y)
    wisps = noise.fractal(u, v, 4, 5, seed, 0.6)
    depth = 0.85 - 1.35 * r * r + 0.85 * billows + 0.16 * wisps
    shadow = sum(np.maximum(np.roll(depth, rows, axis=0), 0) for rows in (4, 9, 16, 26)) / 4
    light = 0.84 + 0.2 * y - 0.06 * x + 0.4 * (np.maximum(depth, 0) - shadow) + 0.1 * billows
    return _image(
        _smoothstep(-0.1, 1.05, depth) * _smoothstep(0.99, 0.7, r), np.clip(light, 0.4, 1)
    )


def teardrop() -> Pixels:
    """The outline of a flame, fading evenly to its sides and its tip, for a ramp to cut up."""
    x, y = _grid(256)
    height = (y + 1) / 2
    width = 0.2 + 0.78 * _smoothstep(1.25, 0.1, height)
    body = _bump(_length(x / width, np.maximum(0.26 - height, 0) / 0.26))
    return _image(body * power(np.minimum(1.3 * (1 - height), 1), 1.5))


def slash() -> Pixels:
    """The streaks that a blade leaves: brightest at its tip, on the right, and at the top."""
    x, y = _grid(256)
    streaks = 0.5 + 0.6 * noise.fractal(x / 2, y * 0.03, 9, 3, "slash")
    outwards = (x + 1) / 2
    body = outwards * np.sqrt(outwards) * (0.35 + 0.75 * streaks) + 0.55 * _bump((x - 0.9) / 0.22)
    return _image(body * _smoothstep(1, 0.93, x))


def clouds() -> Pixels:
    x, y = _grid(256)
    return _image(0.5 + 0.48 * noise.fractal(x / 2, y / 2, 4, 5, "clouds"))


def cells() -> Pixels:
    x, y = _grid(256)
    return _image(0.1 + 1.05 * noise.cellular(x / 2, y / 2, 6, "cells"))


def ridges() -> Pixels:
    x, y = _grid(256)
    bend = 0.06 * noise.fractal(x / 2, y / 2, 3, 2, "bend")
    crest = np.maximum(1 - 1.4 * abs(noise.fractal(x / 2 + bend, y / 2 - bend, 3, 4, "ridges")), 0)
    return _image(crest * crest * crest)


PAINTERS: dict[str, Callable[[], Pixels]] = {
    "star": star,
    "snowflake": snowflake,
    "droplet": droplet,
    "flame": flame,
    "flame_sheet": flame_sheet,
    "slash": slash,
    "teardrop": teardrop,
    "smoke": partial(smoke, "a"),
    "smoke2": partial(smoke, "b"),
    "smoke3": partial(smoke, "c"),
    "smoke4": partial(smoke, "d"),
    "noise": clouds,
    "noise_cells": cells,
    "noise_ridges": ridges,
}
