"""Line charts over time, one above another."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise
from typing import Any

import numpy as np

from fxreel.media.pixels.png import encode_png

Panel = Mapping[str, Sequence[Sequence[float]]]  # the lines under each label; NaN is a gap

_COLORS = ("#ffa657", "#79c0ff", "#7ee787", "#ff7b72", "#d2a8ff", "#f2cc60", "#56d4dd", "#ff9bce")
# In pixels of an image that is then halved, which smooths its lines.
_WIDTH, _PANEL, _LEFT, _RIGHT, _TOP = 2000, 480, 150, 1640, 80


def _ticks(low: float, high: float) -> list[float]:
    span = high - low or abs(high) or 1.0
    unit = 10.0 ** math.floor(math.log10(span / 4))
    step = next(unit * n for n in (1, 2, 5, 10) if span / (unit * n) <= 6)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


def _draw_panel(pen: Any, top: int, times: Sequence[float], panel: Panel) -> None:
    values = [v for lines in panel.values() for line in lines for v in line if not math.isnan(v)]
    xs, ys = _ticks(times[0], times[-1]), _ticks(min([0, *values]), max([0, *values]))
    bottom = top + _PANEL - 120

    def to_pixel(time: float, value: float) -> tuple[float, float]:
        x = _LEFT + (_RIGHT - _LEFT) * (time - xs[0]) / (xs[-1] - xs[0])
        return x, bottom - (bottom - top) * (value - ys[0]) / (ys[-1] - ys[0])

    for x in xs:
        pen.line([to_pixel(x, ys[0]), to_pixel(x, ys[-1])], "#3a3e46", 2)
        pen.text((to_pixel(x, 0)[0], bottom + 10), f"{x:.6g} s", "#9aa1ad", anchor="mt")
    for y in ys:
        pen.line([to_pixel(xs[0], y), to_pixel(xs[-1], y)], "#3a3e46", 2)
        pen.text((_LEFT - 12, to_pixel(0, y)[1]), f"{y:,.8g}", "#9aa1ad", anchor="rm")
    for index, ((label, lines), color) in enumerate(zip(panel.items(), cycle(_COLORS))):
        if top + 36 * index < bottom:
            pen.text((_RIGHT + 30, top + 36 * index), label, color)
        for line in lines:
            for start, end in pairwise(map(to_pixel, times, line)):
                if not math.isnan(start[1] + end[1]):
                    pen.line([start, end], color, 4)


def encode_plot(title: str, times: Sequence[float], panels: Mapping[str, Panel]) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("RGBA", (_WIDTH, _TOP + _PANEL * len(panels)), "#1e2127")
    pen = ImageDraw.Draw(image)
    pen.font = ImageFont.load_default(26)
    pen.text((_LEFT, 20), title, "white", ImageFont.load_default(36))
    for index, (heading, panel) in enumerate(panels.items()):
        pen.text((_LEFT, _TOP + _PANEL * index), heading, "white")
        _draw_panel(pen, _TOP + _PANEL * index + 50, times, panel)
    return encode_png(np.asarray(image.reduce(2)), with_alpha=False)
