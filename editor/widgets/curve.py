"""The curve editor."""

import math
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, imgui, implot

from fxreel.editor.keys import Keys
from fxreel.editor.session import Session
from fxreel.editor.widgets import key_details
from fxreel.editor.widgets.key_details import Axis
from fxreel.editor.widgets.style import ACCENT, COMPONENTS, DIM, GUIDE, TEXT, color_u32, em
from fxreel.effects.files.document import KeyPath

HINT = "Drag a key. Double-click adds one, and a right click deletes it."


def _rounded(value: float, low: float, high: float) -> float:
    """Round to about a pixel, so that the file stays readable."""
    return round(value, max(2 - math.floor(math.log10(high - low) - 0.3), 0)) + 0.0


class CurveEditor:
    def __init__(self) -> None:
        self._selected = 0
        self._frame = (0.0, 1.0, 0.0, 1.0)  # what the plot spans; it holds still during a drag
        self._is_dragging = False

    def draw(self, session: Session, path: KeyPath, keys: Keys) -> None:
        self._selected = min(self._selected, len(keys.entries) - 1)
        axis, new = Axis.of(session, path, keys), None
        if not self._is_dragging:
            values = keys.at(
                np.append(
                    np.linspace(axis.low, axis.high, 64),
                    [*map(keys.time, range(len(keys.entries)))],
                )
            )
            low, high = min(values.min(), 0), max(values.max(), 0)
            self._frame = axis.low, axis.high, low, max(high, low + 1) if high == low else high
        self._is_dragging = False
        size = ImVec2(imgui.get_content_region_avail().x - em(key_details.WIDTH), -1)
        if implot.begin_plot("##curve", size, implot.Flags_.canvas_only):
            new = self._plot(keys, axis, session.time if axis.name == "time" else None)
            implot.end_plot()
        imgui.same_line()
        imgui.begin_child("key")
        typed = key_details.draw(keys, min(self._selected, len(keys.entries) - 1), axis)
        imgui.end_child()
        if (new := new or typed) is not None:
            session.set(path, new)

    def _plot(self, keys: Keys, axis: Axis, now: float | None) -> Any:
        left, right, bottom, top = self._frame
        wide, tall = (right - left) * 0.025, (top - bottom) * 0.12
        plain = implot.AxisFlags_.no_highlight | implot.AxisFlags_.no_label
        implot.setup_axes("", "", plain, plain)
        implot.setup_axes_limits(
            left - wide, right + wide, bottom - tall, top + tall, implot.Cond_.always
        )
        times = np.linspace(left - wide, right + wide, 600)
        curves = keys.at(times)
        colors = COMPONENTS if len(curves) > 1 else (ACCENT,)
        for component, values in enumerate(curves):
            spec = implot.Spec(line_color=colors[component], line_weight=2)
            implot.plot_line(f"##{component}", times, np.ascontiguousarray(values), spec)
        if now is not None:
            ends = (implot.plot_to_pixels(now, y) for y in (bottom - tall, top + tall))
            implot.get_plot_draw_list().add_line(next(ends), next(ends), color_u32(DIM))

        new, is_over_key = self._handles(keys), False
        for index in range(len(keys.entries)):
            for component, value in enumerate(components := keys.components(index)):
                color = TEXT if index == self._selected else colors[component]
                moved, x, y, _, is_hovered, is_held = implot.drag_point(
                    4 * index + component,
                    keys.time(index),
                    value,
                    color,
                    em(0.4),
                    0,
                    False,
                    False,
                    False,
                )
                is_over_key |= bool(is_hovered)
                if is_held:
                    self._selected, self._is_dragging = index, True
                if moved:
                    components[component] = _rounded(y, bottom, top)
                    time = axis.limits.clamped(_rounded(x, left, right))
                    new = keys.moved(index, time, keys.value_of(components, keys.entries[index][1]))
                if is_hovered and imgui.is_mouse_clicked(imgui.MouseButton_.right):
                    new = keys.without(index)
        if implot.is_plot_hovered() and not is_over_key and imgui.is_mouse_double_clicked(0):
            mouse = implot.get_plot_mouse_pos()
            height = [_rounded(mouse.y, bottom, top)] if len(curves) == 1 else None
            new, self._selected = keys.added(
                axis.limits.clamped(_rounded(mouse.x, left, right)), height
            )
        return new

    def _handles(self, keys: Keys) -> Any:
        """Show the selected key's Bezier handles, on the component that changes most."""
        index, new = self._selected, None
        if index + 1 == len(keys.entries) or isinstance(ease := keys.ease(index), str):
            return None
        pairs = zip(keys.components(index), keys.components(index + 1), strict=True)
        first, last = max(pairs, key=lambda pair: abs(pair[1] - pair[0]))
        start, end = np.array([keys.time(index), first]), np.array([keys.time(index + 1), last])
        for number, key in enumerate((start, end) if (start != end).all() else ()):
            x, y = start + (end - start) * ease[2 * number : 2 * number + 2]
            line = implot.plot_to_pixels(*key.tolist()), implot.plot_to_pixels(x, y)
            implot.get_plot_draw_list().add_line(*line, color_u32(GUIDE))
            moved, x, y, _, _, is_held = implot.drag_point(
                -1 - number, x, y, GUIDE, em(0.3), 0, False, False, False
            )
            self._is_dragging |= bool(is_held)
            if moved:
                handle = (
                    (((x, y) - start) / (end - start)).clip((0, -10), (1, 10)).round(2).tolist()
                )
                new = keys.eased(index, [*ease[: 2 * number], *handle, *ease[2 * number + 2 :]])
        return new
