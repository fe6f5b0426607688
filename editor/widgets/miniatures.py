"""Small images of curves and gradients."""

from itertools import pairwise

import numpy as np
from imgui_bundle import ImVec2, imgui

from fxreel.core.exact import Floats
from fxreel.editor import fields
from fxreel.editor.keys import Keys
from fxreel.editor.widgets.style import ACCENT, COMPONENTS, color_u32, draw_chequerboard


def draw_gradient(colors: Floats, low: ImVec2, high: ImVec2) -> None:
    """`colors` is (RGBA, n), evenly from left to right."""
    draw_list, edges = imgui.get_window_draw_list(), np.linspace(low.x, high.x, colors.shape[1])
    draw_chequerboard(low, high, 10)
    stops = zip(edges.round().tolist(), map(color_u32, colors.clip(0, 1).T.tolist()), strict=True)
    for (left, first), (right, second) in pairwise(stops):
        corners = ImVec2(left, low.y), ImVec2(right, high.y)
        draw_list.add_rect_filled_multi_color(*corners, first, second, second, first)


def button(keys: Keys, is_open: bool) -> bool:
    pressed = imgui.button("##keys", ImVec2(imgui.calc_item_width(), 0))
    if not imgui.is_item_visible():
        return pressed
    draw_list, low, high = (
        imgui.get_window_draw_list(),
        imgui.get_item_rect_min(),
        imgui.get_item_rect_max(),
    )
    values = keys.at(np.linspace(keys.time(0), keys.time(-1), 40))
    if isinstance(keys.kind.item, fields.Color):
        draw_gradient(values, low + ImVec2(3, 3), high - ImVec2(3, 3))
    else:
        least, span = min(values.min(), 0), max(np.ptp(np.append(values, 0)), 1e-9)
        xs = np.linspace(low.x + 4, high.x - 4, values.shape[1])
        for row, color in zip(values, COMPONENTS if len(values) > 1 else [ACCENT], strict=False):
            ys = high.y - 4 - (row - least) / span * (high.y - low.y - 8)
            for start, end in pairwise(map(ImVec2, xs.tolist(), ys.tolist())):
                draw_list.add_line(start, end, color_u32(color), 1.5)
    if is_open:
        draw_list.add_rect(low, high, color_u32(ACCENT), 3)
    return pressed
