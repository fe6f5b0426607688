"""Tileable 2D noise for procedural textures. Like the simulation it uses no transcendental
function, so every machine generates the same texels."""

import hashlib
from functools import cache

import numpy as np

from fxreel.core.exact import Floats


@cache
def table(seed: str, *shape: int) -> Floats:
    """Return an array of random numbers in 0..1."""
    data = hashlib.shake_128(seed.encode()).digest(4 * int(np.prod(shape)))
    return np.frombuffer(data, "<u4").reshape(shape).astype(np.float64) / 2.0**32


def gradient(u: Floats, v: Floats, cells: int, seed: str) -> Floats:
    """Perlin gradient noise in about -1..1, with period 1 in u and v."""
    gradients = table(seed, 2, cells * cells) * 2 - 1
    gradients = gradients / np.sqrt(gradients[0] * gradients[0] + gradients[1] * gradients[1])
    x, y = u * cells, v * cells
    column, row = np.floor(x).astype(int), np.floor(y).astype(int)
    x, y = x - column, y - row

    def corner(right: int, up: int) -> Floats:
        at = (row + up) % cells * cells + (column + right) % cells
        ramp: Floats = gradients[0].take(at) * (x - right) + gradients[1].take(at) * (y - up)
        return ramp

    across, along = (t * t * t * (10 + t * (6 * t - 15)) for t in (x, y))
    low = corner(0, 0) * (1 - across) + corner(1, 0) * across
    high = corner(0, 1) * (1 - across) + corner(1, 1) * across
    blended: Floats = 1.5 * (low * (1 - along) + high * along)
    return blended


def fractal(u: Floats, v: Floats, cells: int, octaves: int, seed: str, gain: float = 0.5) -> Floats:
    """Fractional Brownian motion (fBm): octaves of `gradient`, with lacunarity 2."""
    total: Floats = np.zeros(np.broadcast(u, v).shape)
    weight = 1.0
    for octave in range(octaves):
        # The shift keeps the octaves' zeros from lining up in a grid.
        shift = 0.137 * (octave + 1)
        total += weight * gradient(u + shift, v + 2.3 * shift, cells << octave, f"{seed}{octave}")
        weight *= gain
    return total


def cellular(u: Floats, v: Floats, cells: int, seed: str) -> Floats:
    """Worley noise (F1): the distance, in cells, to the nearest feature point. It tiles too."""
    points = table(seed, 2, cells * cells)
    x, y = u * cells, v * cells
    column, row = np.floor(x).astype(int), np.floor(y).astype(int)
    nearest: Floats = np.full(np.broadcast(u, v).shape, 9.0)
    for up in (-1, 0, 1):
        for right in (-1, 0, 1):
            at = (row + up) % cells * cells + (column + right) % cells
            dx, dy = column + right + points[0].take(at) - x, row + up + points[1].take(at) - y
            nearest = np.minimum(nearest, dx * dx + dy * dy)
    return np.sqrt(nearest)
