"""1D value noise over time, for flicker and camera shake."""

import math

import numpy as np

from fxreel.core.rng import Rng, derive, key_of


def value_noise(
    kind: str, seed: int, name: str, frequency: float, time: float, period: float | None
) -> float:
    """Return a number in 0..1 that eases to a new random level `frequency` times a second."""
    levels = max(round(frequency * period), 1) if period else 0
    progress = time * (levels / period if period else frequency)
    whole = math.floor(progress)
    t, ends = progress - whole, np.array([whole, whole + 1])
    keys = derive(key_of(kind), ends % levels if levels else ends)
    first, second = Rng(seed, name, keys).uniform("level")
    return float(first + (second - first) * t * t * (3 - 2 * t))
