"""Colour spaces, for pixels. The simulation does not use these."""

from typing import Any

import numpy as np

from fxreel.core.exact import Floats, power, product
from fxreel.core.images import Frame

_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_TO_LAB = np.array(
    [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
)


def decode_srgb(value: Any) -> Frame:
    """From 0..1 to linear light."""
    light: Frame = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
    return light


def decode_srgb_exactly(value: Any) -> Floats:
    """As `decode_srgb`, and slower, with the same bits on every CPU."""
    light = np.asarray(value, np.float64) / 12.92
    light[value > 0.04045] = power((value[value > 0.04045] + 0.055) / 1.055, 2.4)
    return light


def encode_srgb(light: Any) -> Frame:
    value: Frame = np.where(
        light <= 0.0031308, light * 12.92, 1.055 * np.maximum(light, 0) ** (1 / 2.4) - 0.055
    )
    return value


def encode_srgb_exactly(light: Frame) -> Floats:
    """As `encode_srgb`, with the same bits on every CPU."""
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * power(light, 1 / 2.4) - 0.055)


def oklab(levels: Frame) -> Frame:
    """From 8-bit sRGB to Oklab (Ottosson 2020)."""
    light = decode_srgb_exactly(levels / 255)
    lab: Frame = product(power(product(light, _TO_CONES.T), 1 / 3), _TO_LAB.T)
    return lab.astype(np.float32)


Chromaticities = tuple[float, ...]  # x and y of red, green, blue and white
SRGB: Chromaticities = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)
ACESCG: Chromaticities = (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def _to_adapted_cones(space: Chromaticities) -> Frame:
    x, y = np.reshape(space, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    primaries, white = xyz[:, :3], xyz[:, 3] / y[3]
    to_xyz = primaries * np.linalg.solve(primaries, white)
    cones: Frame = _BRADFORD @ to_xyz / (_BRADFORD @ white)[:, None]
    return cones


def converted_primaries(light: Frame, source: Chromaticities, target: Chromaticities) -> Frame:
    """Convert linear RGB in its last axis. White stays white, by Bradford's adaptation."""
    matrix = np.linalg.solve(_to_adapted_cones(target), _to_adapted_cones(source))
    # Rounded, and summed in a fixed order, it gives the same bits on every CPU.
    red, green, blue = matrix.round(7).T.astype(np.float32)
    converted: Frame = light[..., :1] * red + light[..., 1:2] * green + light[..., 2:3] * blue
    return converted
