"""Game engines' tone maps. Each is a ratio of two quadratics, between two matrices."""

from typing import NamedTuple

import numpy as np

_Three = tuple[float, float, float]
_UNMIXED = np.eye(3)
# Stephen Hill's fit of ACES: to the space of its RRT, and from that of its ODT.
_INTO_ACES = [[0.59719, 0.35458, 0.04823], [0.076, 0.90834, 0.01566], [0.0284, 0.13383, 0.83777]]
_FROM_ACES = [
    [1.60475, -0.53108, -0.07367],
    [-0.10208, 1.10813, -0.00605],
    [-0.00327, -0.07276, 1.07602],
]


class ToneCurve(NamedTuple):
    """resolve.frag's uniforms. Coefficients are of x squared, x and 1."""

    tone_before: tuple[float, ...]
    tone_numerator: _Three
    tone_denominator: _Three
    tone_after: tuple[float, ...]


def _hable() -> tuple[_Three, _Three]:
    """Uncharted 2's curve, with Godot's constants."""
    a, b, c, d, e, f = 0.22, 0.3, 0.1, 0.2, 0.01, 0.3
    return (a * (1 - e / f), b * (c - e / f), 0.0), (a, b, d * f)


def tone_curve(name: str, white: float) -> ToneCurve:
    """`white` is the light that comes out as 1."""
    gain, before, after = 1.0, _UNMIXED, _UNMIXED
    if name == "reinhard":
        above, below = (1 / (white * white), 1.0, 0.0), (0.0, 1.0, 1.0)
    elif name == "hable":
        gain, (above, below) = 2.0, _hable()
    else:
        gain, before, after = 1.8, np.array(_INTO_ACES), np.array(_FROM_ACES)
        above, below = (1.0, 0.0245786, -0.000090537), (0.983729, 0.432951, 0.238081)
    top = np.polyval(above, gain * white) / np.polyval(below, gain * white)
    return ToneCurve((*(gain * before).T.flat,), above, below, (*(after / top).T.flat,))
