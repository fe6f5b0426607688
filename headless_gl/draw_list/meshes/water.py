"""A plane of water: a sum of sine waves, a planar reflection and Beer-Lambert absorption."""

import math

import numpy as np
from msgspec import Struct

from fxreel.core.exact import sin_cos
from fxreel.effects.schema.looks.water import Water, Waves
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.color import srgb_to_linear
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.textures.sets import TextureSet, TextureUse
from fxreel.headless_gl.draw_list.textures.shapes import WHITE
from fxreel.headless_gl.draw_list.view import View

WAVES = 12


class WaterSurface(Struct, frozen=True):
    features: Feature
    plane: tuple[float, ...]  # in view space; the normal is up
    color: tuple[float, ...]  # linear
    extinction: tuple[float, ...]  # for each unit of distance under water
    reflectivity: float
    roughness: float
    textures: TextureSet
    texture: float
    uv_scale: float
    drift: tuple[float, ...]  # along x and z
    waves: list[tuple[float, ...]]  # each: radians for each unit along x and z, phase, slope


def _waves(waves: Waves, time: float, period: float | None) -> list[tuple[float, ...]]:
    index = np.arange(WAVES)
    harmonic = np.cumprod(np.where(index, 1.21, 1.0))
    wavenumber = math.tau * harmonic / waves.length
    sine, cosine = sin_cos(90 + 137.5 * index % 180 - 90 * (index > 0))
    omega = wavenumber * waves.speed / np.sqrt(harmonic)  # deep-water dispersion
    if period:  # whole cycles, and at least one
        omega = np.sign(omega) * np.maximum(np.rint(abs(omega) * period / math.tau), 1)
        omega *= math.tau / period
    phase = (2.4 * index * index - omega * time) % math.tau
    slope = np.full(WAVES, waves.steepness * math.sqrt(2 / WAVES))
    return list(zip(wavenumber * cosine, wavenumber * sine, phase, slope, strict=True))


class WaterMaterial:
    def __init__(self, water: Water, period: float | None) -> None:
        self._water, self._period = water, period
        uses = [TextureUse(water.texture)] if water.texture else []
        self._textures = TextureSet(uses, linear=True)
        self._texture = self._textures.number(uses[0]) if uses else WHITE

    def at(self, time: float, view: View) -> WaterSurface:
        water = self._water
        color = srgb_to_linear(np.clip(evaluate(water.color, time)[:3, 0], 0, 1))
        hue = (color + 1e-4) / (color.max() + 1e-4)  # other colours fade up to twice as soon
        return WaterSurface(
            features=Feature.WATER | Feature.TEXTURE.when(water.texture) | self._textures.features,
            plane=view.level_plane(evaluate(water.height, time).item()),
            color=tuple(color),
            extinction=tuple((2 - hue) / water.clarity),
            reflectivity=water.reflectivity,
            roughness=water.roughness,
            textures=self._textures,
            texture=self._texture,
            uv_scale=1 / water.texture_size,
            drift=tuple(time * speed for speed in water.drift),
            waves=_waves(water.waves, time, self._period),
        )
