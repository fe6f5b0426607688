"""The uv transforms of texture layers, as a scale and a shift."""

import numpy as np

from fxreel.core.exact import Floats
from fxreel.core.rng import Rng
from fxreel.effects.schema.looks.material import Layer
from fxreel.effects.values.forms import evaluate
from fxreel.sim.particles.appearance import Appearance

UvTransform = tuple[Floats, Floats]  # each (2, n) or (2, 1)


def particle_uv_transform(layer: Layer, name: str, appearance: Appearance) -> UvTransform:
    shift = appearance.now(layer.offset, f"{name}.offset")
    shift = shift + appearance.at_birth(layer.scroll, f"{name}.scroll") * appearance.age
    if layer.random_offset:
        shift = shift + appearance.rng.uniforms(f"{name}.random_offset", 2)
    return appearance.now(layer.tiling, f"{name}.tiling"), shift % 1


def mesh_uv_transform(
    layer: Layer, name: str, rng: Rng, time: float, age: float, life: float
) -> UvTransform:
    tiling, offset, scroll = (
        evaluate(getattr(layer, key), time, rng, f"{name}.{key}", lambda: np.array([life]))
        for key in ("tiling", "offset", "scroll")
    )
    return tiling, (offset + scroll * age + rng.uniforms(name, 2) * layer.random_offset) % 1
