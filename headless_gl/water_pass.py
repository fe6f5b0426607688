"""Lays the opaque meshes and the water over the background."""

import math
from typing import Any

import moderngl
import numpy as np

from fxreel.core.exact import sin_cos
from fxreel.effects.schema.values import evaluate
from fxreel.effects.schema.water import Water, Waves
from fxreel.headless_gl.context import Resources, fill
from fxreel.headless_gl.images import Palette, Source, to_linear
from fxreel.headless_gl.mesh_pass import MeshPass
from fxreel.headless_gl.shot import SPARE_UNIT, Shot
from fxreel.headless_gl.view import View

_WAVES = 12


def _waves(waves: Waves, time: float, period: float | None) -> list[tuple[float, ...]]:
    index = np.arange(_WAVES)
    shortness = np.cumprod(np.where(index, 1.21, 1.0))
    number = math.tau * shortness / waves.length
    sine, cosine = sin_cos(90 + 137.5 * index % 180 - 90 * (index > 0))
    pace = number * waves.speed / np.sqrt(shortness)
    if period:  # whole cycles, and at least one
        pace = np.sign(pace) * np.maximum(np.rint(abs(pace) * period / math.tau), 1)
        pace *= math.tau / period
    phase = (2.4 * index * index - pace * time) % math.tau
    slope = np.full(_WAVES, waves.steepness * math.sqrt(2 / _WAVES))
    return list(zip(number * cosine, number * sine, phase, slope, strict=True))


class WaterPass:
    def __init__(
        self, resources: Resources, water: Water, linear: bool, period: float | None
    ) -> None:
        self._water, self._period = water, period
        sources = [Source(water.texture)] if water.texture else []
        self._palette = Palette(resources, sources, linear=True)
        self._source = self._palette.number(sources[0]) if sources else 0.0
        switches = {"WATER": True, "TEXTURE": sources, "LINEAR": linear}
        self._features = self._palette.features | {name for name, on in switches.items() if on}

    def height(self, time: float) -> float:
        return float(evaluate(self._water.height, time).item())

    def plane(self, view: View, time: float) -> dict[str, Any]:
        return {"water_plane": view.level_plane(self.height(time))}

    def draw(self, shot: Shot, meshes: MeshPass, reflection: moderngl.Texture) -> None:
        water, time, view = self._water, shot.snapshot.time, shot.view
        color = to_linear(np.clip(evaluate(water.color, time)[:3, 0], 0, 1))
        hue = (color + 1e-4) / (color.max() + 1e-4)  # other colours fade up to twice as soon
        meshes.colors.use(0)
        meshes.depths.use(1)
        reflection.use(SPARE_UNIT)
        fill(
            shot.target,
            "water.frag",
            self._features | shot.features,
            over=True,
            **shot.uniforms() | self._palette.bind() | self.plane(view, time),
            meshes=0,
            mesh_depths=1,
            reflection=SPARE_UNIT,
            to_world=tuple(view.axes.ravel()),
            eye=tuple(view.eye[:, 0]),
            color=tuple(color),
            extinction=tuple((2 - hue) / water.clarity),
            finish=(water.reflectivity, water.roughness),
            texturing=(
                self._source,
                1 / water.texture_size,
                *(time * pace for pace in water.drift),
            ),
            waves=_waves(water.waves, time, self._period),
        )
