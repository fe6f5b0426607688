"""Menus, whose entries are also the keyboard's shortcuts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from imgui_bundle import imgui

from fxreel.editor.widgets.style import CLEAR

_KEYS = {"left": "left_arrow", "right": "right_arrow", "del": "delete"}


class Entry(NamedTuple):
    words: str
    keys: str  # such as Ctrl+S
    act: Callable[[], object]
    is_enabled: bool = True


def draw_entries(entries: Iterable[Entry]) -> None:
    for entry in entries:
        if imgui.menu_item_simple(entry.words, entry.keys, False, entry.is_enabled):
            entry.act()


class MenuBar:
    def __init__(self) -> None:
        self._last_modifiers = 0

    def draw(self, menus: dict[str, list[Entry]], takes_keys: bool) -> None:
        # Within a slow frame, Ctrl may already be up again when its key is seen to go down.
        modifiers = imgui.get_io().key_mods or self._last_modifiers
        self._last_modifiers = imgui.get_io().key_mods
        for name, entries in menus.items():
            imgui.push_style_color(imgui.Col_.button, CLEAR)
            if imgui.button(name):
                imgui.open_popup(name)
            imgui.pop_style_color()
            imgui.set_next_window_pos((imgui.get_item_rect_min().x, imgui.get_item_rect_max().y))
            if imgui.begin_popup(name):
                draw_entries(entries)
                imgui.end_popup()
            imgui.same_line()
            for entry in entries if takes_keys else ():
                *held, key = entry.keys.lower().split("+")
                is_held = modifiers == sum(imgui.Key[f"mod_{each}"].value for each in held)
                repeats = key in ("left", "right", "z")
                if (
                    is_held
                    and imgui.is_key_pressed(imgui.Key[_KEYS.get(key, key)], repeats)
                    and entry.is_enabled
                ):
                    entry.act()
