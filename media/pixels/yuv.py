"""Between 8-bit 4:2:0 video and RGBA, in integers.

Done by ffmpeg, bit-exact conversion and the larger pipes would take longer than the decoding.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fxreel.compiler.kernels import Kernel
from fxreel.core.images import Frame, Patched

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


def _luma_and_chroma(planes: Frame, width: int, height: int) -> tuple[Frame, Frame]:
    luma, chroma = planes[: width * height], planes[width * height :]
    return luma.reshape(height, width), chroma.reshape(2, height // 2, width // 2)


def _convert_in_numpy(frame: Frame, luma: Frame, chroma: Frame) -> None:
    """Gives the bytes of `to_planes`, more slowly, but without loading LLVM."""

    def weighted(weights: list[int], color: NDArray[np.int32]) -> NDArray[np.int32]:
        total: NDArray[np.int32] = color[0] * weights[0]
        total += color[1] * weights[1]
        total += color[2] * weights[2]
        return total

    of_luma, *of_chroma = _bt709_weights()
    step = max(_BLOCK // chroma.shape[2], 1)
    for top in range(0, chroma.shape[1], step):
        rows = slice(2 * top, 2 * (top + step))
        color = frame[rows].view("<i4")[..., 0] >> _SHIFTS
        color &= 255
        luma[rows] = weighted(of_luma, color) + _BLACK >> 16
        color = color[:, ::2] + color[:, 1::2]
        color = color[..., ::2] + color[..., 1::2]
        for plane, weights in zip(chroma, of_chroma, strict=True):
            plane[top : top + step] = weighted(weights, color) + _GREY >> 18


class PlaneUpdater:
    """Converts a clip's frames as `to_planes` does, and only where they change if that is quicker.

    A result holds until the next call, and the frame must not change until then.
    """

    def __init__(self, size: tuple[int, int], uses_kernel: bool) -> None:
        self._size, self._uses_kernel = size, uses_kernel
        self._planes = np.empty(size[0] * size[1] * 3 // 2, np.uint8)
        self._before: Frame | None = None  # the frame that they hold, if it came whole
        self._base: Frame | None = None  # or else the one that it was a patch on

    def update(self, frame: Frame) -> Frame:
        frame, before = np.ascontiguousarray(frame), self._before
        self._before, self._base = frame, None
        if self._uses_kernel:
            self._planes = to_planes(frame)
        elif before is None:
            self._paste(frame, 0, 0)
        else:
            pairs = (each.reshape(len(frame), -1).view(np.uint64) for each in (frame, before))
            changed = np.not_equal(*pairs)
            if len(rows := np.flatnonzero(changed.any(axis=1))):
                top, bottom = rows[0] & ~1, (rows[-1] | 1) + 1
                columns = 2 * np.flatnonzero(changed[top:bottom].any(axis=0))
                self._paste(frame[top:bottom, columns[0] : columns[-1] + 2], columns[0], top)
        return self._planes

    def patch(self, frame: Patched) -> Frame:
        if frame.base is not self._base:
            self.update(frame.base)
        self._before, self._base = None, frame.base
        if frame.patch.size:
            self._paste(frame.patch, frame.left, frame.top)
        return self._planes

    def _paste(self, part: Frame, left: int, top: int) -> None:
        height, width, _ = part.shape
        luma, chroma = _luma_and_chroma(self._planes, *self._size)
        luma = luma[top : top + height, left : left + width]
        chroma = chroma[:, top // 2 : (top + height) // 2, left // 2 : (left + width) // 2]
        if self._uses_kernel:
            luma[:], chroma[:] = _luma_and_chroma(to_planes(part), width, height)
        else:
            _convert_in_numpy(part, luma, chroma)
