"""Curl noise, made of waves.

The potential is a sum of plane waves with random directions, lengths and speeds. The curl of such
a wave is a wave that pushes across its own direction of travel, so the sum of those is exactly
free of divergence, shows no grid, and changes in time rather than sliding past.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, cross, normalize, rotate, rotation_matrix, sin_cos
from fxreel.core.jit import COMPILE_FROM, compiled
from fxreel.core.rng import Rng, derive, key_of

WAVES = 8  # in an octave
_WAVE_RMS = math.sqrt(1 / 840)


def _wave(x: Any, y: Any, z: Any, kx: Any, ky: Any, kz: Any, phase: Any) -> Any:
    """A smooth stand-in for a sine, with period 1. It serves both numpy and the kernel."""
    turns = x * kx + y * ky + z * kz + phase
    turns = turns - np.rint(turns)
    return turns * (0.25 - turns * turns)


def _kernel(x: Floats, y: Floats, z: Floats, waves: Floats, out: Floats) -> None:
    push_x, push_y, push_z = out[0], out[1], out[2]
    for begin in range(0, len(x), 512):  # a tile stays in the first-level cache for all waves
        for index in range(len(waves)):
            kx, ky, kz, phase, ax, ay, az = waves[index]
            for i in range(np.uint64(begin), np.uint64(min(begin + 512, len(x)))):
                height = _wave(x[i], y[i], z[i], kx, ky, kz, phase)
                push_x[i] += ax * height
                push_y[i] += ay * height
                push_z[i] += az * height


@dataclass(frozen=True)
class Field:
    """A vector field whose root mean square length is 1."""

    number: Floats  # (3, waves): periods for each unit of distance
    push: Floats  # (3, waves)
    phase: Floats
    frequency: Floats

    def at(self, position: Floats, time: Floats | float) -> Floats:
        phase = (self.phase[:, None] + self.frequency[:, None] * time) % 1
        total = np.zeros(position.shape)
        if position.shape[1] >= COMPILE_FROM and phase.shape[1] == 1:
            waves = np.vstack([self.number, phase.T, self.push]).T.copy()
            compiled(_kernel, _wave)(*position, waves, total)
        else:
            x, y, z = position
            kx, ky, kz = self.number[..., None]
            heights = _wave(x, y, z, kx, ky, kz, phase)
            for push, height in zip(self.push.T[..., None], heights, strict=True):
                total += push * height
        return total


@lru_cache(maxsize=64)
def field(
    seed: int,
    pattern: int,
    size: float,
    octaves: int,
    gain: float,
    tempo: float,
    period: float | None = None,
) -> Field:
    octave, rank = np.divmod(np.arange(octaves * WAVES), WAVES)
    rng = Rng(seed, "", derive(key_of("turbulence", pattern), np.arange(len(rank))))

    # A spiral spreads each octave's few directions evenly; then the octave is turned at random.
    y = (rank + 0.5) / WAVES
    sine, cosine = sin_cos(137.5 * rank)
    spiral = np.stack([np.sqrt(1 - y * y) * cosine, y, np.sqrt(1 - y * y) * sine])
    travel = rotate(rotation_matrix(360 * rng.uniforms("turn", 3)[:, octave]), spiral)

    fineness = (1 << octave) * (0.7 + 0.7 * rng.uniform("length"))
    weight = np.cumprod([1.0] + [gain] * (octaves - 1))[octave]
    weight /= math.sqrt(math.fsum(weight * weight)) * _WAVE_RMS
    pace = np.where(rank % 2, 0.5, -0.5) * (0.5 + rng.uniform("pace"))
    frequency = tempo * pace * np.sqrt(fineness)
    if period:  # rounded up or down at random, which keeps the mean pace even in a short loop
        frequency = np.floor(frequency * period + rng.uniform("rounding")) / period
    return Field(
        number=travel * fineness / (2 * size),  # a swirl is half a period wide
        push=normalize(cross(travel, rng.direction("potential"))) * weight,
        phase=rng.uniform("phase"),
        frequency=frequency,
    )
