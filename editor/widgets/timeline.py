"""Play, pause and step; and the strip to scrub on, which shows the counts seen so far."""

import math

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from fxreel.editor.session import Session
from fxreel.editor.widgets.style import (
    ACCENT,
    DIM,
    GUIDE,
    TEXT,
    color_u32,
    em,
    grey,
    icon_button,
    label,
)


def _tick_seconds(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * step for step in (1, 2, 5, 10) if power * step >= least)


def _transport(session: Session) -> None:
    playing = icons.ICON_FA_PAUSE if session.is_playing else icons.ICON_FA_PLAY
    if icon_button(icons.ICON_FA_BACKWARD_FAST, "First frame (Home)", TEXT):
        session.go_to(0)
    imgui.same_line()
    if icon_button(icons.ICON_FA_BACKWARD_STEP, "One frame back (Left)", TEXT):
        session.go_to(session.frame - 1)
    imgui.same_line()
    if icon_button(playing, "Play or pause (Space)", ACCENT):
        session.toggle_play()
    imgui.same_line()
    if icon_button(icons.ICON_FA_FORWARD_STEP, "One frame on (Right)", TEXT):
        session.go_to(session.frame + 1)
    if (preview := session.preview) is not None:
        imgui.same_line(0, em(1))
        label(f"{session.frame / preview.fps:.2f} s")
        imgui.same_line(em(13))
        label(f"frame {session.frame} of {preview.frame_count}", DIM)
        imgui.same_line(em(23))
        label(f"{sum(preview.alive.values()):,} particles", GUIDE)
        imgui.new_line()


def draw(session: Session) -> None:
    _transport(session)
    room = imgui.get_content_region_avail()
    imgui.invisible_button("timeline", ImVec2(max(room.x, 1), max(room.y, 1)))
    draw_list, low, high = (
        imgui.get_window_draw_list(),
        imgui.get_item_rect_min(),
        imgui.get_item_rect_max(),
    )
    draw_list.add_rect_filled(low, high, color_u32(grey(0.075)), 3)
    if (preview := session.preview) is None:
        return
    step = (high.x - low.x) / preview.frame_count
    if imgui.is_item_active():
        frame = int((imgui.get_mouse_pos().x - low.x) / step)
        session.go_to(min(max(frame, 0), preview.frame_count - 1))

    most = max([1, *session.counts.values()])
    seen = sorted(session.counts.items())
    for (frame, count), (following, _) in zip(seen, [*seen[1:], (math.inf, 0)], strict=False):
        end = following if following - frame <= preview.fps / 3 else frame + 1  # playing skips some
        top = high.y - count / most * (high.y - low.y - em(1.1))
        corners = (round(low.x + frame * step), top), (math.ceil(low.x + end * step), high.y)
        draw_list.add_rect_filled(*corners, color_u32((0.16, 0.3, 0.37, 1)))
    seconds = _tick_seconds(em(4.5) / step / preview.fps)
    for tick in range(math.ceil(preview.frame_count / preview.fps / seconds)):
        x = round(low.x + tick * seconds * preview.fps * step)
        draw_list.add_line((x, low.y), (x, high.y), color_u32(DIM, 0.3))
        draw_list.add_text((x + 4, low.y), color_u32(DIM), f"{tick * seconds:g}")
    now = low.x + session.frame * step
    draw_list.add_rect_filled((now, low.y), (now + max(step, 2), high.y), color_u32(ACCENT, 0.4))
    draw_list.add_rect_filled((now, low.y), (now + 2, high.y), color_u32(ACCENT))
