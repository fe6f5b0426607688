"""Colour spaces."""

from functools import cache
from typing import Any

import numpy as np

from fxreel.core.color import decode_srgb_exactly
from fxreel.core.exact import Floats
from fxreel.effects.assets.textures import Pixels
from fxreel.effects.schema.looks.mesh import Tint
from fxreel.effects.values.forms import evaluate


@cache
def _linear_levels() -> Floats:
    return decode_srgb_exactly(np.arange(65536) / 65535)


def srgb_to_linear(encoded: Any) -> Pixels:
    """Decode values in 0..1 through a lookup table."""
    light: Pixels = _linear_levels()[np.rint(np.multiply(encoded, 65535)).astype(np.uint16)]
    return light.astype(np.float32)


def tint_at(tint: Tint, time: float) -> Floats:
    """Return sRGB and alpha, as (4, 1)."""
    color = evaluate(tint.color, time).copy()
    color[3] *= evaluate(tint.alpha, time)[0]
    return np.clip(color, 0, 1)
