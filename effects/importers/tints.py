"""Engines' colours may pass 1. Ours may not, and leave that to `material.intensity`."""

from typing import Any

import numpy as np

from fxreel.core.color import decode_srgb
from fxreel.effects.importers.sampled_curves import Curve


def within_one(colors: list[Curve]) -> tuple[list[Curve], float]:
    """Return the colours scaled to at most 1, and what they were divided by."""
    peak = max(1.0, *(float(each.values[:, :3].max()) for each in colors))
    factors = np.array([1 / peak] * 3 + [1])
    return [each.mapped(lambda rows: (rows * factors).clip(0, 1).round(4)) for each in colors], peak


def intensity_of(peak: float, blends_linearly: bool) -> float:
    return float(decode_srgb(np.float64(peak))) if blends_linearly and peak > 1 else peak


def color_keys(
    births: list[Curve], lives: list[Curve], blends_linearly: bool
) -> tuple[list[Any], list[Any], float]:
    """Return both as they are written, and the intensity that makes up for their scaling."""
    (births, first), (lives, second) = within_one(births), within_one(lives)
    written = ([each.written() for each in colors] for colors in (births, lives))
    return next(written), next(written), intensity_of(first * second, blends_linearly)
