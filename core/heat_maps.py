"""Shows small whole numbers as colours: blue at 1, violet at 4, red at 16 and yellow at 64."""

from itertools import pairwise

import numpy as np

from fxreel.core.images import Frame

_STOPS = {
    0: (0, 0, 0, 255),
    1: (20, 40, 130, 255),
    4: (150, 40, 200, 255),
    16: (255, 50, 40, 255),
    64: (255, 210, 0, 255),
    256: (255, 255, 255, 255),
}
_HEAT = np.concatenate(
    [np.linspace(_STOPS[a], _STOPS[b], b - a, False, dtype=np.uint8) for a, b in pairwise(_STOPS)]
)


def heat_map(values: Frame) -> Frame:
    colors: Frame = _HEAT[np.minimum(values, 255).astype(np.intp)]
    return colors
