"""Between 8-bit 4:2:0 video and RGBA, in integers.

Done by ffmpeg, bit-exact conversion and the larger pipes would take longer than the decoding.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fxreel.compiler.kernels import Kernel
from fxreel.core.images import Frame

# The shares of red and blue in luma.
MATRICES = {"bt709": (0.2126, 0.0722), "bt470bg": (0.299, 0.114), "smpte170m": (0.299, 0.114)}
_TO_RGBA = Kernel("media/pixels/yuv.comp", "to_rgba")
_TO_PLANES = Kernel("media/pixels/yuv.comp", "to_planes")


def to_rgba(planes: Frame, size: tuple[int, int], matrix: str, is_full_range: bool) -> Frame:
    """Each chroma sample serves its four pixels, so that encoding gives the same one back."""
    (width, height), (red, blue) = size, MATRICES[matrix]
    gain, chroma = (1, 1) if is_full_range else (255 / 219, 255 / 224)
    r_red, b_blue, green = 2 * (1 - red) * chroma, 2 * (1 - blue) * chroma, 1 - red - blue
    black = 0.5 - (0 if is_full_range else 16 * gain)
    from_blue, from_red = (0, -b_blue * blue / green, b_blue), (r_red, -r_red * red / green, 0)
    pixels = np.empty((height, width), "<u4")
    _TO_RGBA.bind(
        **_split(planes, size),
        black=_fixed(black),
        gain=_fixed(gain),
        from_blue=_fixed(from_blue),
        from_red=_fixed(from_red),
        pixels=pixels,
    )()
    return pixels.view(np.uint8).reshape(height, width, 4)


def _fixed(numbers: ArrayLike) -> Any:
    return np.rint(np.multiply(numbers, 65536)).astype(int).tolist()


def _split(planes: Frame, size: tuple[int, int]) -> dict[str, Any]:
    luma, chroma = np.split(planes, [size[0] * size[1]])
    blue, red = chroma.reshape(2, -1)
    halved = size[0] // 2, size[1] // 2
    return {"size": halved, "luma": luma.view(np.int16), "blue": blue, "red": red}


def to_planes(frame: Frame) -> Frame:
    """Return BT.709 in the limited range. The frame's sides are even."""
    (height, width, _), (red, blue) = frame.shape, MATRICES["bt709"]
    luma = np.array([red, 1 - red - blue, blue])
    chroma = ([0, 0, 1] - luma) / (1 - blue), ([1, 0, 0] - luma) / (1 - red)
    weights = _fixed(np.hstack([luma * 219, *np.multiply(chroma, 112)]) / 255)
    planes = np.empty(width * height * 3 // 2, np.uint8)
    pixels = np.ascontiguousarray(frame).view("<u4")[..., 0]
    _TO_PLANES.bind(**_split(planes, (width, height)), pixels=pixels, weights=weights)()
    return planes
