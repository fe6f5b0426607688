"""Modal dialogs. A dialog's `draw` returns whether it is done."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons
from msgspec import Struct

from fxreel.editor.widgets.style import ERROR, draw_text, em, safe_label
from fxreel.effects.loading.loader import PARSERS
from fxreel.errors import FxreelError


class Dialog(Protocol):
    title: str

    def draw(self) -> bool: ...


def cancelled() -> bool:
    return imgui.button("Cancel") or imgui.is_key_pressed(imgui.Key.escape)


class Question(Struct):
    title: str
    text: str
    answers: dict[str, Callable[[], object]]

    def draw(self) -> bool:
        draw_text(self.text, wrap=True)
        imgui.spacing()
        for answer, act in self.answers.items():
            if imgui.button(answer):
                act()
                return True
            imgui.same_line()
        return cancelled()


class SaveAs:
    title = "Save as"

    def __init__(self, path: Path, save: Callable[[Path], None]) -> None:
        self._typed, self._save, self._problem = str(path), save, ""
        self._listed: tuple[Path, list[tuple[bool, str]]] | None = None

    def _listing(self, folder: Path) -> list[tuple[bool, str]]:
        """Return its folders and effect files, each with whether it is a file."""
        if self._listed is None or self._listed[0] != folder:
            entries = [(False, "..")]
            with suppress(OSError, ValueError):
                entries += sorted(
                    (not entry.is_dir(), entry.name)
                    for entry in os.scandir(folder)
                    if entry.name[0] != "." and (entry.is_dir() or Path(entry).suffix in PARSERS)
                )
            self._listed = folder, entries
        return self._listed[1]

    def draw(self) -> bool:
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.auto_select_all
        self._typed = imgui.input_text(
            "##path", self._typed.encode(errors="replace").decode(), flags
        )[1]
        is_entered = imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
        path = Path(os.path.expanduser(self._typed))
        imgui.begin_child("folder", ImVec2(0, em(14)))
        for is_file, name in self._listing(path.parent):
            icon = icons.ICON_FA_FILE if is_file else icons.ICON_FA_FOLDER
            if imgui.selectable(f"{icon}  {safe_label(name)}", is_file and name == path.name)[0]:
                self._typed = os.path.normpath(path.parent / name / ("" if is_file else path.name))
        imgui.end_child()
        if self._problem:
            draw_text(self._problem, ERROR, wrap=True)
        if imgui.button("Save") or is_entered:
            try:
                self._save(path if path.suffix else Path(f"{path}.yaml"))
            except FxreelError as error:
                self._problem = str(error)
            else:
                return True
        imgui.same_line()
        return cancelled()
