"""Shows small whole numbers as colours: blue at 1, violet at 4, red at 16 and yellow at 64."""

import numpy as np

from fxreel.core.images import Frame

_HEAT_LEVELS = (0, 1, 4, 16, 64, 255)
_HEAT_COLORS = (
    (0, 0, 0),
    (20, 40, 130),
    (150, 40, 200),
    (255, 50, 40),
    (255, 210, 0),
    (255, 255, 255),
)
_HEAT = np.array(
    [
        np.interp(range(256), _HEAT_LEVELS, channel)
        for channel in (*zip(*_HEAT_COLORS, strict=True), [255] * 6)
    ],
    np.uint8,
).T


def heat_map(values: Frame) -> Frame:
    colors: Frame = _HEAT[np.minimum(values, 255).astype(np.intp)]
    return colors
