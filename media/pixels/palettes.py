"""Maps colours to the nearest of a palette, in Oklab (Ottosson 2020), as ffmpeg does."""

from functools import lru_cache

import numpy as np

from fxreel.core.color import oklab
from fxreel.core.images import Frame


@lru_cache(2)
def _table(palette: bytes) -> Frame:
    """The nearest colour for each one of six bits a channel."""
    colors = np.frombuffer(palette, np.uint8, len(palette) // 3 * 3).reshape(-1, 3)
    known, wanted = oklab(colors), oklab(np.moveaxis(np.indices((64,) * 3), 0, -1) * 4 + 1.5)
    nearest = [((known**2).sum(axis=1) - 2 * plane @ known.T).argmin(axis=-1) for plane in wanted]
    return colors.take(np.array(nearest), axis=0)


def quantized(frame: Frame, palette: bytes) -> Frame:
    red, green, blue = np.moveaxis(frame[..., :3] >> 2, 2, 0)
    return np.dstack([_table(palette)[red, green, blue], frame[..., 3]])
