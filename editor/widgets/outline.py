"""The list of emitters, beams, fluids, meshes, lights and sprites."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from fxreel.editor.fields import Group, Named
from fxreel.editor.session import Session
from fxreel.editor.widgets import inputs
from fxreel.editor.widgets.menus import Entry, draw_entries
from fxreel.editor.widgets.style import (
    ACCENT,
    DIM,
    TEXT,
    color_u32,
    em,
    icon_button,
    label,
    safe_label,
    tooltip,
)
from fxreel.effects.files.document import SECTIONS, KeyPath

NEW_NAMES = dict(
    zip(SECTIONS, ("emitter", "beam", "fluid", "mesh", "light", "sprite", "effect"), strict=True)
)


class Outline:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._renaming: KeyPath | None = None
        self._wants_focus = False

    def draw(self) -> None:
        session = self._session
        if imgui.selectable(f"{icons.ICON_FA_SLIDERS}  effect", session.selection == ())[0]:
            session.selection = ()
        tooltip("Duration, camera, background, water, post and the rest.")
        entries, hidden = list(session.entries()), session.hidden()
        for section in SECTIONS:
            imgui.push_id(section)
            imgui.separator()
            self._heading(section)
            for key_path in entries:
                if key_path[0] == section:
                    imgui.push_id(safe_label(key_path[1]))
                    self._entry(key_path, key_path in hidden)
                    imgui.pop_id()
            imgui.pop_id()

    def _heading(self, section: str) -> None:
        field = self._session.document.look_up((section,))[0]
        named = field.kinds[0]
        assert isinstance(named, Named)
        kinds = [kind for kind in named.item.kinds if isinstance(kind, Group)]
        label(section, DIM)
        imgui.same_line(imgui.get_window_width() - imgui.get_frame_height() - 8)
        picked = None
        if icon_button(icons.ICON_FA_PLUS, f"Add to the {section}"):
            if len(kinds) == 1:
                picked = kinds[0]
            else:
                imgui.open_popup("types")
        if imgui.begin_popup("types"):
            for kind in kinds:
                picked = kind if imgui.menu_item_simple(kind.label) else picked
                tooltip(kind.description)
            imgui.end_popup()
        if picked is not None:
            self._session.add(section, picked.tag or NEW_NAMES[section], picked.start(None))

    def _entry(self, key_path: KeyPath, is_hidden: bool) -> None:
        session, name = self._session, str(key_path[1])
        if icon_button(
            icons.ICON_FA_EYE_SLASH if key_path in session.muted else icons.ICON_FA_EYE, "Mute"
        ):
            session.muted ^= {key_path}
        imgui.same_line(0, 0)
        if icon_button("S", "Solo", ACCENT if key_path in session.soloed else DIM):
            session.soloed ^= {key_path}
        imgui.same_line()
        if self._renaming == key_path:
            self._name_field(key_path)
            return
        imgui.push_style_color(
            imgui.Col_.text, DIM if is_hidden else ACCENT if key_path == session.selection else TEXT
        )
        if imgui.selectable(f"{safe_label(name)}###name", key_path == session.selection)[0]:
            session.selection = key_path
        imgui.pop_style_color()
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0):
            self.rename(key_path)
        if key_path[0] == "emitters" and session.preview and name in session.preview.alive:
            count, corner = f"{session.preview.alive[name]:,}", imgui.get_item_rect_max()
            corner -= ImVec2(imgui.calc_text_size(count).x + 4, em(1) + 2)
            imgui.get_window_draw_list().add_text(corner, color_u32(DIM), count)
        if imgui.begin_popup_context_item("actions"):
            session.selection = key_path
            draw_entries(self.actions())
            imgui.end_popup()

    def actions(self) -> list[Entry]:
        session, is_entry = self._session, bool(self._session.selection)
        return [
            Entry("Rename", "F2", lambda: self.rename(session.selection), is_entry),
            Entry("Duplicate", "Ctrl+D", session.duplicate, is_entry),
            Entry("Delete", "Del", session.delete, is_entry),
        ]

    def rename(self, key_path: KeyPath) -> None:
        self._renaming, self._wants_focus = key_path, True

    def _name_field(self, key_path: KeyPath) -> None:
        imgui.set_next_item_width(-1)
        if self._wants_focus:
            imgui.set_keyboard_focus_here()
        self._wants_focus = False
        if (name := inputs.text("##rename", str(key_path[1]))) is not None:
            self._session.rename(key_path, name.strip())
        if imgui.is_item_deactivated():
            self._renaming = None
