"""The gradient editor. Colour stops lie below the bar, and those of the `alpha` beside it above."""

import numpy as np
from imgui_bundle import ImVec2, imgui

from fxreel.editor import fields
from fxreel.editor.keys import Keys
from fxreel.editor.session import Session
from fxreel.editor.widgets import key_details
from fxreel.editor.widgets.key_details import Axis
from fxreel.editor.widgets.miniatures import draw_gradient
from fxreel.editor.widgets.style import ACCENT, DIM, color_u32, em
from fxreel.effects.files.document import KeyPath

HINT = (
    "Alpha above, colour below. Drag a stop; a click beside them adds one, a right click deletes."
)


def _alpha_beside(session: Session, path: KeyPath) -> dict[KeyPath, Keys]:
    """A constant alpha, or none, shows as one stop."""
    field, value = session.document.look_up(key_path := (*path[:-1], "alpha"))
    if (curve := fields.curve_in(field)) is None:
        return {}
    value = (
        [[0, 1 if value is None else value]] if value is None or fields.is_number(value) else value
    )
    return {key_path: Keys(curve, value)} if curve.fits(value) else {}


class GradientEditor:
    def __init__(self) -> None:
        self._selected: tuple[KeyPath, int] = (), 0
        self._axis: Axis | None = None  # it holds still during a drag
        self._grip = 0.0  # from the mouse to the stop that it holds

    def draw(self, session: Session, path: KeyPath, colors: Keys) -> None:
        rows = {path: colors} | _alpha_beside(session, path)
        if self._axis is None or not imgui.is_mouse_down(0):
            self._axis = Axis.of(session, path, *rows.values())
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        width, margin = room.x - em(key_details.WIDTH), em(1.9)
        low, high = corner + ImVec2(em(1), margin), corner + ImVec2(width - em(1), room.y - margin)
        times = np.linspace(self._axis.low, self._axis.high, 160)
        mixed = colors.at(times)
        for alphas in list(rows.values())[1:]:
            mixed[3] *= alphas.at(times)[0]
        middle = round(low.y + (high.y - low.y) * 0.65)
        draw_gradient(mixed, low, ImVec2(high.x, middle))
        draw_gradient(np.vstack([mixed[:3], np.ones(len(times))]), ImVec2(low.x, middle), high)
        for key_path, keys in rows.items():
            imgui.push_id(str(key_path[-1]))
            edge, away = (high.y, 1) if key_path == path else (low.y, -1)
            self._stops(session, key_path, keys, (low.x, high.x), edge, away)
            imgui.pop_id()

        imgui.set_cursor_screen_pos(corner + ImVec2(width + 5, 0))
        imgui.begin_child("stop")
        key_path, index = self._selected if self._selected[0] in rows else (path, 0)
        self._selected = key_path, index
        keys = rows[key_path]
        if (
            new := key_details.draw(keys, min(index, len(keys.entries) - 1), self._axis)
        ) is not None:
            session.set(key_path, new)
        imgui.end_child()

    def _stops(
        self,
        session: Session,
        key_path: KeyPath,
        keys: Keys,
        ends: tuple[float, float],
        edge: float,
        away: int,
    ) -> None:
        assert self._axis is not None
        axis, mouse, half = self._axis, imgui.get_mouse_pos().x, em(0.5)
        scale, top = (ends[1] - ends[0]) / (axis.high - axis.low), edge + min(away, 0) * em(1.7)

        def time_at(x: float) -> float:
            return axis.limits.clamped(round(axis.low + (x - ends[0]) / scale, 3) + 0.0)

        for index in range(len(keys.entries)):
            x = ends[0] + (keys.time(index) - axis.low) * scale
            imgui.set_cursor_screen_pos(ImVec2(x - half, top))
            imgui.invisible_button(f"stop {index}", ImVec2(2 * half, em(1.7)))
            if imgui.is_item_activated():
                self._selected, self._grip = (key_path, index), x - mouse
            if imgui.is_item_active() and imgui.is_mouse_dragging(0, 2):
                session.set(key_path, keys.moved(index, time_at(mouse + self._grip)))
            if imgui.is_item_clicked(imgui.MouseButton_.right):
                session.set(key_path, keys.without(index))
            value = keys.components(index)
            color = [*(value * 3)[:3], 1]
            rim = color_u32(ACCENT if self._selected == (key_path, index) else DIM)
            draw_list, near, far = (
                imgui.get_window_draw_list(),
                edge + away * half,
                edge + away * em(1.6),
            )
            draw_list.add_triangle_filled((x, edge), (x - half, near), (x + half, near), rim)
            low, high = ImVec2(x - half, min(near, far)), ImVec2(x + half, max(near, far))
            draw_list.add_rect_filled(low, high, rim)
            draw_list.add_rect_filled(low + ImVec2(2, 2), high - ImVec2(2, 2), color_u32(color))

        imgui.set_cursor_screen_pos(ImVec2(ends[0], top))
        if imgui.invisible_button("new stop", ImVec2(max(ends[1] - ends[0], 1), em(1.7))):
            new, index = keys.added(time_at(mouse))
            self._selected = key_path, index
            session.set(key_path, new)
