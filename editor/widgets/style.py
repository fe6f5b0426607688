"""The window's colours and fonts, and the small widgets that all panels use."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from imgui_bundle import ImVec2, ImVec4, hello_imgui, imgui, implot

from fxreel.core.images import Frame

ACCENT = ImVec4(1.0, 0.62, 0.22, 1)
TEXT, DIM = ImVec4(0.88, 0.89, 0.91, 1), ImVec4(0.56, 0.58, 0.62, 1)
FAINT = ImVec4(0.42, 0.44, 0.48, 1)
ERROR, WARNING = ImVec4(1.0, 0.47, 0.43, 1), ImVec4(0.95, 0.80, 0.35, 1)
GUIDE, CLEAR = ImVec4(0.35, 0.85, 1.0, 0.75), ImVec4(0, 0, 0, 0)
COMPONENTS = ImVec4(1, 0.42, 0.42, 1), ImVec4(0.45, 0.85, 0.45, 1), ImVec4(0.45, 0.65, 1, 1), TEXT

_GREYS = {
    0.075: "scrollbar_bg title_bg",
    0.14: "popup_bg",
    0.18: "frame_bg checkbox_selected_bg",
    0.215: "button border separator title_bg_active",
    0.25: "frame_bg_hovered header header_hovered",
    0.31: "frame_bg_active button_hovered header_active scrollbar_grab",
}
_ACCENTED = "check_mark slider_grab slider_grab_active button_active plot_histogram nav_cursor"


def grey(level: float) -> ImVec4:
    return ImVec4(level, level * 1.03, level * 1.15, 1)


def color_u32(color: ImVec4 | Sequence[float], alpha: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32(ImVec4(color[0], color[1], color[2], color[3] * alpha))


def em(count: float) -> float:
    return imgui.get_font_size() * count


def load_fonts() -> None:
    hello_imgui.load_font("fonts/Roboto/Roboto-Regular.ttf", 15)
    merged = hello_imgui.FontLoadingParams(merge_to_last_font=True)
    hello_imgui.load_font("fonts/Font_Awesome_6_Free-Solid-900.otf", 11.5, merged)


def apply_theme() -> None:
    style, io = imgui.get_style(), imgui.get_io()
    colors = {name: grey(level) for level, names in _GREYS.items() for name in names.split()}
    colors |= dict.fromkeys(_ACCENTED.split(), ACCENT) | {"text": TEXT, "text_disabled": DIM}
    colors |= {"modal_window_dim_bg": ImVec4(0, 0, 0, 0.55), "window_bg": CLEAR, "child_bg": CLEAR}
    for name, color in colors.items():
        style.set_color_(imgui.Col_[name], color)
    style.frame_rounding = style.child_rounding = style.popup_rounding = style.grab_rounding = 3
    style.frame_padding, style.item_spacing = ImVec2(6, 3), ImVec2(5, 4)
    style.window_padding, style.cell_padding = ImVec2(8, 6), ImVec2(2, 0)
    style.frame_border_size, style.child_border_size = 0, 1
    style.indent_spacing, style.scrollbar_size = 12, 12
    io.config_drag_click_to_input_text = True
    # Arrows and space are the timeline's.
    io.config_flags &= ~imgui.ConfigFlags_.nav_enable_keyboard
    implot.get_style().set_color_(implot.Col_.frame_bg, CLEAR)
    implot.get_style().set_color_(implot.Col_.plot_bg, grey(0.075))
    implot.get_style().set_color_(implot.Col_.axis_text, DIM)
    implot.get_style().plot_padding = ImVec2(2, 4)


@contextmanager
def panel(name: str, height: float = 0, width: float = 0) -> Iterator[None]:
    imgui.begin_child(name, ImVec2(width, height), imgui.ChildFlags_.borders)
    try:
        yield
    finally:
        imgui.end_child()


def safe_label(text: object) -> str:
    """Return a user's text as an ImGui label, in which ## would hide the rest."""
    return "".join(c if c.isprintable() else "?" for c in str(text)).replace("##", "# #")


def draw_text(text: object, color: ImVec4 = TEXT, wrap: bool = False) -> None:
    imgui.push_style_color(imgui.Col_.text, color)
    imgui.push_text_wrap_pos(0 if wrap else -1)
    imgui.text_unformatted("\n".join(map(safe_label, str(text).split("\n"))))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def label(text: object, color: ImVec4 = TEXT) -> None:
    """Write text that has a widget after it."""
    imgui.align_text_to_frame_padding()
    draw_text(text, color)
    imgui.same_line()


def tooltip(text: str) -> None:
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(em(24))
        imgui.text_unformatted(text.replace("`", ""))
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def icon_button(icon: str, hint: str, color: ImVec4 = FAINT) -> bool:
    imgui.push_style_color(imgui.Col_.button, CLEAR)
    imgui.push_style_color(imgui.Col_.text, color)
    imgui.push_style_var(
        imgui.StyleVar_.frame_padding, ImVec2(0, imgui.get_style().frame_padding.y)
    )
    pressed = imgui.button(f"{icon}###{hint}", ImVec2(imgui.get_frame_height(), 0))
    imgui.pop_style_var()
    imgui.pop_style_color(2)
    tooltip(hint)
    return pressed


def choice(
    name: str, current: str, options: Sequence[str], hints: Sequence[str] = ()
) -> int | None:
    """Show a drop-down list, and return the index that was picked."""
    picked = None
    if imgui.begin_combo(name, safe_label(current), imgui.ComboFlags_.height_large):
        for index, option in enumerate(options):
            if imgui.selectable(f"{safe_label(option)}##{index}", option == current)[0]:
                picked = index
            tooltip(hints[index] if hints else "")
        imgui.end_combo()
    return picked


def draw_chequerboard(low: ImVec2, high: ImVec2, side: float) -> None:
    """Draw the chequerboard behind transparent images."""
    draw_list = imgui.get_window_draw_list()
    draw_list.add_rect_filled(low, high, color_u32(grey(0.2)))
    for row in range(int((high.y - low.y) / side) + 1):
        for column in range(row % 2, int((high.x - low.x) / side) + 1, 2):
            x, y = low.x + column * side, low.y + row * side
            end = ImVec2(min(x + side, high.x), min(y + side, high.y))
            draw_list.add_rect_filled(ImVec2(x, y), end, color_u32(grey(0.28)))


class Image:
    """Pixels on the window's own OpenGL context."""

    def __init__(self, pixels: Frame) -> None:
        self.pixels = pixels
        self._texture = hello_imgui.create_texture_gpu_from_rgba_data(pixels.copy(order="C"))
        self.reference = imgui.ImTextureRef(self._texture.texture_id())
