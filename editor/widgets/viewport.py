"""The preview image, and mouse navigation."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from fxreel.editor.preview import Preview
from fxreel.editor.session import Session
from fxreel.editor.widgets import style
from fxreel.editor.widgets.style import (
    DIM,
    ERROR,
    GUIDE,
    WARNING,
    Image,
    color_u32,
    draw_text,
    em,
    tooltip,
)

DEGREES_PER_PIXEL = 0.35
MAX_LINES = 5


class Viewport:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._image: Image | None = None
        self._shows_guide, self._is_full_size = True, False

    def draw(self) -> None:
        session = self._session
        self._toolbar()
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        room = ImVec2(max(room.x, 16), max(room.y, 16))
        density = imgui.get_io().display_framebuffer_scale.x
        session.room = (
            None if self._is_full_size else (int(room.x * density), int(room.y * density))
        )
        buttons = imgui.ButtonFlags_
        imgui.invisible_button("image", room, buttons.mouse_button_mask_)
        if (preview := session.preview) is not None:
            height, width, _ = preview.pixels.shape
            scale = min(room.x / width, room.y / height)
            size = ImVec2(width, height) * (
                1 / density if abs(scale * density - 1) < 0.01 else scale
            )
            low = corner + ImVec2((room.x - size.x) // 2, (room.y - size.y) // 2)
            self._draw_image(preview, low, size)
            self._navigate(preview, size.y)
        self._messages(corner, room)

    def _toolbar(self) -> None:
        session = self._session
        imgui.begin_disabled(session.viewpoint is None)
        if imgui.button(f"{icons.ICON_FA_VIDEO} Use this view as the camera"):
            session.use_view()
        tooltip(
            "Drag in the image to orbit, with the right button or Shift to pan; scroll to zoom."
        )
        imgui.same_line()
        if imgui.button("Back to the camera"):
            session.viewpoint = None
        imgui.end_disabled()
        imgui.same_line(0, em(1))
        self._shows_guide = imgui.checkbox("guide", self._shows_guide)[1]
        imgui.same_line()
        session.transparent = imgui.checkbox("transparent", session.transparent)[1]
        imgui.same_line()
        self._is_full_size = imgui.checkbox("output size", self._is_full_size)[1]
        tooltip("Draw at output.size, not at the size of this panel.")
        if (preview := session.preview) is not None:
            height, width, _ = preview.pixels.shape
            state = (
                ""
                if session.is_idle
                else "draft  "
                if session.is_current or session.is_playing
                else "drawing  "
            )
            words = f"{state}{width}x{height}"
            imgui.same_line()
            spare = imgui.get_content_region_avail().x - imgui.calc_text_size(words).x
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
            draw_text(words, DIM)

    def _draw_image(self, preview: Preview, low: ImVec2, size: ImVec2) -> None:
        if self._image is None or self._image.pixels is not preview.pixels:
            self._image = Image(preview.pixels)
        draw_list = imgui.get_window_draw_list()
        if self._session.transparent:
            style.draw_chequerboard(low, low + size, em(1.5))
        draw_list.add_image(self._image.reference, low, low + size)
        draw_list.push_clip_rect(low, low + size, True)
        for start, end in (preview.guide * [*size] + [*low]).tolist() if self._shows_guide else ():
            draw_list.add_line(start, end, color_u32(GUIDE))
        draw_list.pop_clip_rect()

    def _navigate(self, preview: Preview, height: float) -> None:
        session, io = self._session, imgui.get_io()
        viewpoint, view = session.viewpoint or preview.viewpoint, preview.view
        if imgui.is_item_hovered() and io.mouse_wheel:
            session.viewpoint = viewpoint.zoomed(0.88**io.mouse_wheel)
        elif imgui.is_item_active() and not imgui.is_item_activated() and any(io.mouse_delta):
            x, y = io.mouse_delta
            if imgui.is_mouse_down(0) and not io.key_shift:
                session.viewpoint = viewpoint.orbited(x * DEGREES_PER_PIXEL, y * DEGREES_PER_PIXEL)
            else:
                units = viewpoint.ortho_height or viewpoint.distance * view.size[1] / view.focal
                shift = (view.axes[1] * y - view.axes[0] * x) * units / height
                session.viewpoint = viewpoint.panned(shift)

    def _messages(self, corner: ImVec2, room: ImVec2) -> None:
        """Draw the loader's errors or warnings over the bottom of the viewport."""
        session, draw_list = self._session, imgui.get_window_draw_list()
        warnings = session.preview.warnings if session.preview else ()
        lines = (session.problem.splitlines() or list(warnings))[:MAX_LINES]
        text = "\n".join(map(style.safe_label, lines)).replace(
            f"{session.document.path.parent}/", ""
        )
        if not (text or session.preview):
            text = "Starting the renderer..."
        if text:
            height = imgui.calc_text_size(text, wrap_width=room.x - em(1)).y + em(1)
            top = corner + ImVec2(0, room.y - height)
            draw_list.add_rect_filled(top, corner + room, color_u32((0.06, 0.05, 0.05, 0.9)))
            color = color_u32(ERROR if session.problem else WARNING)
            place = top + ImVec2(em(0.5), em(0.5))
            draw_list.add_text(imgui.get_font(), em(1), place, color, text, room.x - em(1))

    def close(self) -> None:
        self._image = None
