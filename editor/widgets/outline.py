"""The list of emitters, meshes, lights and sprites."""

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
    em,
    icon_button,
    label,
    packed,
    shown,
    tip,
)
from fxreel.effects.document import SECTIONS, KeyPath

NEW_NAMES = dict(zip(SECTIONS, ("emitter", "mesh", "light", "sprite"), strict=True))


class Outline:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._renaming: KeyPath | None = None
        self._wants_focus = False

    def draw(self) -> None:
        session = self._session
        if imgui.selectable(f"{icons.ICON_FA_SLIDERS}  effect", session.selection == ())[0]:
            session.selection = ()
        tip("Duration, camera, background, water, post and the rest.")
        entries, hidden = list(session.entries()), session.hidden()
        for section in SECTIONS:
            imgui.push_id(section)
            imgui.separator()
            self._heading(section)
            for place in entries:
                if place[0] == section:
                    imgui.push_id(shown(place[1]))
                    self._entry(place, place in hidden)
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
                tip(kind.description)
            imgui.end_popup()
        if picked is not None:
            self._session.add(section, picked.tag or NEW_NAMES[section], picked.start(None))

    def _entry(self, place: KeyPath, is_hidden: bool) -> None:
        session, name = self._session, str(place[1])
        if icon_button(
            icons.ICON_FA_EYE_SLASH if place in session.muted else icons.ICON_FA_EYE, "Mute"
        ):
            session.muted ^= {place}
        imgui.same_line(0, 0)
        if icon_button("S", "Solo", ACCENT if place in session.soloed else DIM):
            session.soloed ^= {place}
        imgui.same_line()
        if self._renaming == place:
            self._name_field(place)
            return
        imgui.push_style_color(
            imgui.Col_.text, DIM if is_hidden else ACCENT if place == session.selection else TEXT
        )
        if imgui.selectable(f"{shown(name)}###name", place == session.selection)[0]:
            session.selection = place
        imgui.pop_style_color()
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0):
            self.rename(place)
        if place[0] == "emitters" and session.preview and name in session.preview.alive:
            count, corner = f"{session.preview.alive[name]:,}", imgui.get_item_rect_max()
            corner -= ImVec2(imgui.calc_text_size(count).x + 4, em(1) + 2)
            imgui.get_window_draw_list().add_text(corner, packed(DIM), count)
        if imgui.begin_popup_context_item("actions"):
            session.selection = place
            draw_entries(self.actions())
            imgui.end_popup()

    def actions(self) -> list[Entry]:
        session, is_entry = self._session, bool(self._session.selection)
        return [
            Entry("Rename", "F2", lambda: self.rename(session.selection), is_entry),
            Entry("Duplicate", "Ctrl+D", session.duplicate, is_entry),
            Entry("Delete", "Del", session.delete, is_entry),
        ]

    def rename(self, place: KeyPath) -> None:
        self._renaming, self._wants_focus = place, True

    def _name_field(self, place: KeyPath) -> None:
        imgui.set_next_item_width(-1)
        if self._wants_focus:
            imgui.set_keyboard_focus_here()
        self._wants_focus = False
        if (name := inputs.text("##rename", str(place[1]))) is not None:
            self._session.rename(place, name.strip())
        if imgui.is_item_deactivated():
            self._renaming = None
