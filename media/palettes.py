"""Maps colours to the nearest of a palette, in Oklab (Ottosson 2020), as ffmpeg does."""

from functools import lru_cache

import numpy as np

from fxreel.core.images import Frame

_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_TO_LAB = np.array(
    [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
)


def _oklab(levels: Frame) -> Frame:
    value = levels / 255
    light = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
    lab: Frame = np.cbrt(light @ _TO_CONES.T) @ _TO_LAB.T
    return lab.astype(np.float32)


@lru_cache(2)
def _table(palette: bytes) -> Frame:
    """The nearest colour for each one of six bits a channel."""
    colors = np.frombuffer(palette, np.uint8, len(palette) // 3 * 3).reshape(-1, 3)
    known, wanted = _oklab(colors), _oklab(np.moveaxis(np.indices((64,) * 3), 0, -1) * 4 + 1.5)
    nearest = [((known**2).sum(axis=1) - 2 * plane @ known.T).argmin(axis=-1) for plane in wanted]
    return colors.take(np.array(nearest), axis=0)


def quantized(frame: Frame, palette: bytes) -> Frame:
    red, green, blue = np.moveaxis(frame[..., :3] >> 2, 2, 0)
    return np.dstack([_table(palette)[red, green, blue], frame[..., 3]])
