"""From a finished 8-bit picture to any image that an output asks for."""

from collections.abc import Callable

import numpy as np

from fxreel.core.color import decode_srgb_exactly
from fxreel.core.images import COLOR, Frame, ImageRequest


def converted(picture: Callable[[], Frame], request: ImageRequest) -> Frame:
    if request == COLOR:
        return picture()
    values = picture() / np.float32(255)
    if request.dtype == "float16":
        values[..., :3] = decode_srgb_exactly(np.arange(256) / 255)[picture()[..., :3]]
    if request.dtype == "float16" or request.alpha == "coverage":
        values[..., :3] *= values[..., 3:]
    scaled: Frame = (
        values if request.dtype == "float16" else np.rint(values * np.iinfo(request.dtype).max)
    )
    return scaled.astype(request.dtype)
