"""Between 8-bit 4:2:0 video and RGBA, in integers.

Done by ffmpeg, bit-exact conversion and the larger pipes would take longer than the decoding.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fxreel.compiler.kernels import Kernel
from fxreel.core.images import Frame

# The shares of red and blue in luma.
MATRICES = {"bt709": (0.2126, 0.0722), "bt470bg": (0.299, 0.114), "smpte170m": (0.299, 0.114)}
_TO_RGBA = Kernel("media/pixels/yuv.comp", "to_rgba")
_TO_PLANES = Kernel("media/pixels/yuv.comp", "to_planes")
_BLACK, _GREY = 33 << 15, 257 << 17  # each with a half, for rounding
_SHIFTS = np.array([0, 8, 16], np.int32)[:, None, None]
_BLOCK = 10_000  # chroma samples that stay in the CPU's cache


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


@cache
def _bt709_weights() -> list[list[int]]:
    """Of red, green and blue, in each of the three planes."""
    red, blue = MATRICES["bt709"]
    luma = np.array([red, 1 - red - blue, blue])
    chroma = ([0, 0, 1] - luma) / (1 - blue), ([1, 0, 0] - luma) / (1 - red)
    weights: list[list[int]] = _fixed(np.stack([luma * 219, *np.multiply(chroma, 112)]) / 255)
    return weights


def to_planes(frame: Frame) -> Frame:
    """Return BT.709 in the limited range. The frame's sides are even."""
    height, width, _ = frame.shape
    planes = np.empty(width * height * 3 // 2, np.uint8)
    pixels = np.ascontiguousarray(frame).view("<u4")[..., 0]
    _TO_PLANES.bind(
        **_split(planes, (width, height)),
        pixels=pixels,
        weights=_bt709_weights(),
        offsets=(_BLACK, _GREY),
    )()
    return planes


class PlaneUpdater:
    """Gives the bytes of `to_planes` for a clip that is too short to repay loading LLVM. numpy is
    slower, so it converts only the box in which a frame differs from the one before."""

    def __init__(self, size: tuple[int, int]) -> None:
        width, height = size
        self._planes = np.empty(width * height * 3 // 2, np.uint8)
        self._luma = self._planes[: width * height].reshape(height, width)
        self._chroma = self._planes[width * height :].reshape(2, height // 2, width // 2)
        self._pairs: NDArray[np.uint64] | None = None  # of pixels, in the frame before

    def __call__(self, frame: Frame) -> Frame:
        """The result holds until the next call, and the frame must not change until then."""
        pixels = np.ascontiguousarray(frame).view("<i4")[..., 0]
        pairs, before = pixels.view(np.uint64), self._pairs
        self._pairs = pairs
        changed = np.ones(pairs.shape, bool) if before is None else pairs != before
        if len(rows := np.flatnonzero(changed.any(axis=1)) // 2):
            columns = np.flatnonzero(changed[2 * rows[0] : 2 * rows[-1] + 2].any(axis=0))
            left, right = columns[0], columns[-1] + 1
            step = max(_BLOCK // (right - left), 1)
            for top in range(rows[0], rows[-1] + 1, step):
                self._convert(pixels, top, min(top + step, rows[-1] + 1), left, right)
        return self._planes

    def _convert(
        self, pixels: NDArray[np.int32], top: int, bottom: int, left: int, right: int
    ) -> None:
        """The box is in chroma samples."""

        def weighted(weights: list[int], color: NDArray[np.int32]) -> NDArray[np.int32]:
            total: NDArray[np.int32] = color[0] * weights[0]
            total += color[1] * weights[1]
            total += color[2] * weights[2]
            return total

        of_luma, *of_chroma = _bt709_weights()
        box = slice(2 * top, 2 * bottom), slice(2 * left, 2 * right)
        color = pixels[box] >> _SHIFTS
        color &= 255
        self._luma[box] = weighted(of_luma, color) + _BLACK >> 16
        color = color[:, ::2] + color[:, 1::2]
        color = color[..., ::2] + color[..., 1::2]
        for plane, weights in zip(self._chroma, of_chroma, strict=True):
            plane[top:bottom, left:right] = weighted(weights, color) + _GREY >> 18
