"""Curl noise (Bridson et al. 2007), with a sum of plane waves as the vector potential.

The waves have random directions, wavelengths and speeds. The curl of each is a transverse wave, so
their sum is exactly divergence-free, has no grid artefacts, and evolves instead of scrolling.
"""

import math
from functools import lru_cache

import numpy as np
from msgspec import Struct

from fxreel.compiler.kernels import WORTH_A_KERNEL, Kernel
from fxreel.core.exact import Floats, cross, normalize, rotate, rotation_matrix, sin_cos
from fxreel.core.rng import Rng, derive, key_of

WAVES = 8  # in an octave
_WAVE_RMS = math.sqrt(1 / 840)
_SUM_WAVES = Kernel("sim/forces/turbulence.comp", "sum_waves")


class Field(Struct, frozen=True):
    """A vector field whose root mean square length is 1."""

    wave_vector: Floats  # (3, waves): periods for each unit of distance
    amplitude: Floats  # (3, waves)
    phase: Floats
    frequency: Floats

    def at(self, position: Floats, time: Floats | float) -> Floats:
        phase = (self.phase[:, None] + self.frequency[:, None] * time) % 1
        total = np.zeros(position.shape)
        if position.shape[1] >= WORTH_A_KERNEL and phase.shape[1] == 1:
            waves = np.vstack([self.wave_vector, phase.T, self.amplitude]).T.copy()
            x, y, z = map(np.ascontiguousarray, position)
            _SUM_WAVES.bind(x=x, y=y, z=z, waves=waves, sums=total)()
        else:
            x, y, z = position
            kx, ky, kz = self.wave_vector[..., None]
            turns = x * kx + y * ky + z * kz + phase
            turns -= np.rint(turns)
            heights = turns * (0.25 - turns * turns)  # a cubic that is near a sine
            for amplitude, height in zip(self.amplitude.T[..., None], heights, strict=True):
                total += amplitude * height
        return total


@lru_cache(maxsize=64)
def field(
    seed: int,
    pattern: int,
    size: float,
    octaves: int,
    gain: float,
    base_frequency: float,
    period: float | None = None,
) -> Field:
    octave, rank = np.divmod(np.arange(octaves * WAVES), WAVES)
    rng = Rng(seed, "", derive(key_of("turbulence", pattern), np.arange(len(rank))))

    # A Fibonacci spiral spreads each octave's directions evenly; each octave is rotated at random.
    y = (rank + 0.5) / WAVES
    sine, cosine = sin_cos(137.5 * rank)
    spiral = np.stack([np.sqrt(1 - y * y) * cosine, y, np.sqrt(1 - y * y) * sine])
    direction = rotate(rotation_matrix(360 * rng.uniforms("turn", 3)[:, octave]), spiral)

    spatial_frequency = (1 << octave) * (0.7 + 0.7 * rng.uniform("length"))
    weight = np.cumprod([1.0] + [gain] * (octaves - 1))[octave]
    weight /= math.sqrt(math.fsum(weight * weight)) * _WAVE_RMS
    speed = np.where(rank % 2, 0.5, -0.5) * (0.5 + rng.uniform("pace"))
    frequency = base_frequency * speed * np.sqrt(spatial_frequency)
    if period:  # stochastic rounding keeps the mean frequency even in a short loop
        frequency = np.floor(frequency * period + rng.uniform("rounding")) / period
    return Field(
        wave_vector=direction * spatial_frequency / (2 * size),  # a swirl is half a period wide
        amplitude=normalize(cross(direction, rng.direction("potential"))) * weight,
        phase=rng.uniform("phase"),
        frequency=frequency,
    )
