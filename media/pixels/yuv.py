"""Between 8-bit 4:2:0 video and RGBA, in integers.

Done by ffmpeg, bit-exact conversion and the larger pipes would take longer than the decoding.
"""

from typing import Any

import numpy as np

from fxreel.core.images import Frame
from fxreel.core.jit import compiled

# The shares of red and blue in luma.
MATRICES = {"bt709": (0.2126, 0.0722), "bt470bg": (0.299, 0.114), "smpte170m": (0.299, 0.114)}


def _to_rgba(luma: Any, blue: Any, red: Any, weights: Any, pixels: Any) -> None:
    black, gain, r_red, g_blue, g_red, b_blue = weights
    low, high, half = np.int32(0), np.int32(255), np.int32(128)
    width = np.uint64(luma.shape[1])
    r, g, b = np.empty(width, np.int32), np.empty(width, np.int32), np.empty(width, np.int32)
    for row in range(len(blue)):
        us, vs = blue[row], red[row]
        for x in range(len(us)):
            u, v = np.int32(us[x] - half), np.int32(vs[x] - half)
            r[2 * x] = r[2 * x + 1] = r_red * v + black
            g[2 * x] = g[2 * x + 1] = g_blue * u + g_red * v + black
            b[2 * x] = b[2 * x + 1] = b_blue * u + black
        for y in range(2 * row, 2 * row + 2):
            levels, out = luma[y], pixels[y]
            for n in range(width):
                grey = np.int32(levels[n] * gain)
                first = min(max(np.int32(np.int32(grey + r[n]) >> 16), low), high)
                second = min(max(np.int32(np.int32(grey + g[n]) >> 16), low), high)
                third = min(max(np.int32(np.int32(grey + b[n]) >> 16), low), high)
                out[n] = first | second << 8 | third << 16 | 255 << 24


def to_rgba(planes: Frame, size: tuple[int, int], matrix: str, is_full_range: bool) -> Frame:
    """Each chroma sample serves its four pixels, so that encoding gives the same one back."""
    (width, height), (red, blue) = size, MATRICES[matrix]
    gain, chroma = (1, 1) if is_full_range else (255 / 219, 255 / 224)
    r_red, b_blue, green = 2 * (1 - red) * chroma, 2 * (1 - blue) * chroma, 1 - red - blue
    black = 0.5 - (0 if is_full_range else 16 * gain)
    weights = black, gain, r_red, -b_blue * blue / green, -r_red * red / green, b_blue
    pixels = np.empty((height, width), "<u4")
    compiled(_to_rgba)(
        *_split(planes, size),
        tuple(np.int32(round(weight * 65536)) for weight in weights),
        pixels,
    )
    return pixels.view(np.uint8).reshape(height, width, 4)


def _to_planes(pixels: Any, weights: Any, luma: Any, blue: Any, red: Any) -> None:
    y_r, y_g, y_b, u_r, u_g, u_b, v_r, v_g, v_b = weights
    black, grey = np.int32(33 << 15), np.int32(257 << 17)  # each with a half, for rounding
    for y in range(len(pixels)):
        line, out = pixels[y], luma[y]
        for x in range(len(line)):
            r, g, b = (
                np.int32(line[x] & 255),
                np.int32(line[x] >> 8 & 255),
                np.int32(line[x] >> 16 & 255),
            )
            out[x] = np.int32(y_r * r + y_g * g + y_b * b + black) >> 16
        if y % 2 == 0:
            continue
        above, us, vs = pixels[y - 1], blue[y // 2], red[y // 2]
        for x in range(len(us)):
            p, q, s, t = above[2 * x], above[2 * x + 1], line[2 * x], line[2 * x + 1]
            # Red and blue are summed side by side.
            outer = np.int32((p & 0xFF00FF) + (q & 0xFF00FF) + (s & 0xFF00FF) + (t & 0xFF00FF))
            g = np.int32((p & 0xFF00) + (q & 0xFF00) + (s & 0xFF00) + (t & 0xFF00)) >> 8
            r, b = outer & 0xFFFF, outer >> 16
            us[x] = np.int32(u_r * r + u_g * g + u_b * b + grey) >> 18
            vs[x] = np.int32(v_r * r + v_g * g + v_b * b + grey) >> 18


def _split(planes: Frame, size: tuple[int, int]) -> tuple[Frame, ...]:
    luma, chroma = np.split(planes, [size[0] * size[1]])
    return luma.reshape(size[::-1]), *chroma.reshape(2, size[1] // 2, size[0] // 2)


def to_planes(frame: Frame) -> Frame:
    """Return BT.709 in the limited range. The frame's sides are even."""
    (height, width, _), (red, blue) = frame.shape, MATRICES["bt709"]
    luma = np.array([red, 1 - red - blue, blue])
    chroma = ([0, 0, 1] - luma) / (1 - blue), ([1, 0, 0] - luma) / (1 - red)
    weights = np.rint(np.hstack([luma * 219, *np.multiply(chroma, 112)]) / 255 * 65536)
    planes = np.empty(width * height * 3 // 2, np.uint8)
    pixels = np.ascontiguousarray(frame).view("<u4")[..., 0]
    compiled(_to_planes)(pixels, tuple(weights.astype(np.int32)), *_split(planes, (width, height)))
    return planes
