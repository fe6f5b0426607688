"""Noise textures, through the library that Godot 4 itself uses."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.resources.curves import gradient_of

TYPES = "NoiseTexture2D", "NoiseTexture"
_LARGEST = 2048  # texels a side
_NUMBERS = {
    "frequency": 0.01,
    "fractal_lacunarity": 2,
    "fractal_gain": 0.5,
    "fractal_weighted_strength": 0,
    "fractal_ping_pong_strength": 2,
    "cellular_jitter": 1,
}
_CHOICES = {
    "noise_type": ("NoiseType", 1),
    "fractal_type": ("FractalType", 1),
    "cellular_distance_function": ("CellularDistanceFunction", 0),
    "cellular_return_type": ("CellularReturnType", 1),
}


def _generator(noise: Resource) -> Any:
    from pyfastnoiselite import pyfastnoiselite as library

    made = library.FastNoiseLite(int(noise.number("seed")))
    made.fractal_octaves = int(min(max(noise.number("fractal_octaves", 5), 1), 10))
    for key, default in _NUMBERS.items():
        setattr(made, key, noise.number(key, default))
    for key, (kind, choice) in _CHOICES.items():
        setattr(made, key, getattr(library, kind)(int(noise.number(key, choice))))
    return made


def _as_fast_noise(noise: Resource) -> Resource:
    """Godot 3's OpenSimplexNoise."""
    return Resource.of(
        "FastNoiseLite",
        seed=noise.number("seed"),
        frequency=0.5 / max(noise.number("period", 64), 0.1),
        fractal_octaves=noise.number("octaves", 3),
        fractal_gain=noise.number("persistence", 0.5),
        fractal_lacunarity=noise.number("lacunarity", 2),
    )


def _warp(noise: Resource, points: np.ndarray) -> np.ndarray:
    """The binding lacks the library's own warp."""
    settings = {"noise_type": 0, "frequency": noise.number("domain_warp_frequency", 0.05)}
    settings |= {
        f"fractal_{key}": noise.number(f"domain_warp_fractal_{key}", default)
        for key, default in (("octaves", 5), ("lacunarity", 6), ("gain", 0.5), ("type", 1))
    }
    settings["fractal_type"] = min(settings["fractal_type"], 1)
    axes = (
        Resource.of("", **settings | {"seed": noise.number("seed") + 100 * n})
        for n in range(len(points))
    )
    shifts = np.array([_generator(each).gen_from_coords(points) for each in axes])
    return np.asarray(points + shifts * noise.number("domain_warp_amplitude", 30) / 2, np.float32)


def _heights(texture: Resource, noise: Resource, size: np.ndarray, subject: Subject) -> Floats:
    x, y = np.meshgrid(*map(np.arange, size))
    points = (
        np.array([x.ravel(), y.ravel(), 0 * x.ravel()]) + noise.vector("offset", (0, 0, 0))[:, None]
    )
    points = points[: 2 + texture.flag("in_3d_space")].astype(np.float32)
    if noise.flag("domain_warp_enabled"):
        subject.approximate("its noise's domain warp has another pattern")
        points = _warp(noise, points)
    values = np.nan_to_num(_generator(noise).gen_from_coords(points).reshape(x.shape).astype(float))
    if texture.flag("normalize", default=texture.version > 3):
        values = (values - values.min()) / (np.ptp(values) or 1)
    else:
        values = (values / 2 + 0.5).clip(0, 1)
    values = np.floor(values * 255) / 255
    return np.asarray(1 - values if texture.flag("invert") else values)


def _seamless(values: Floats, size: np.ndarray) -> Floats:
    """Fade the skirt over the start, which then goes to the middle."""
    for side in size[::-1]:
        skirt = values[side:]
        way = ((np.arange(len(skirt)) / len(skirt) - 0.1) / 0.8).clip(0, 1)[:, None]
        blended = skirt + (values[: len(skirt)] - skirt) * way * way * (3 - 2 * way)
        values = np.roll(np.vstack([blended, values[len(skirt) : side]]), -(side // 2), axis=0).T
    return values


def _normal_map(heights: Floats, strength: float) -> Floats:
    across, down = (strength * (np.roll(heights, -1, axis) - heights) for axis in (1, 0))
    normals = np.dstack([-across, down, np.ones_like(heights)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    return np.dstack([normals / 2 + 0.5, np.ones_like(heights)])


def noise_pixels(texture: Resource, subject: Subject) -> Floats | None:
    if (noise := texture.resource("noise")) is None:
        return None
    if find_spec("pyfastnoiselite") is None:
        subject.drop("its noise texture needs the package pyfastnoiselite; install that")
        return None
    if noise.type == "OpenSimplexNoise":
        subject.approximate("its OpenSimplexNoise has another pattern")
        noise = _as_fast_noise(noise)
    size = np.clip(
        [texture.number("width", 512), texture.number("height", 512)], 1, _LARGEST
    ).astype(int)
    if texture.flag("seamless"):
        skirt = (size * min(texture.number("seamless_blend_skirt", 0.1), 1)).astype(int).clip(1)
        heights = _seamless(_heights(texture, noise, size + skirt, subject), size)
    else:
        heights = _heights(texture, noise, size, subject)
    pixels = np.dstack([heights, heights, heights, np.ones_like(heights)])
    if ramp := gradient_of(texture.resource("color_ramp")):
        pixels = ramp.at(heights.ravel()).reshape(pixels.shape).clip(0, 1)
    if texture.flag("as_normal_map", "as_normalmap"):
        return _normal_map(pixels[..., 0], texture.number("bump_strength", 8))
    return pixels
