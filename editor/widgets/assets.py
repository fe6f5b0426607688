"""Pickers for textures, with thumbnails, and for models."""

import os
from itertools import islice
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from fxreel.core.workers import Worker
from fxreel.editor import fields, thumbnails
from fxreel.editor.document import EffectDocument
from fxreel.editor.moving import file_named
from fxreel.editor.widgets import inputs
from fxreel.editor.widgets.style import (
    ACCENT,
    CLEAR,
    DIM,
    Image,
    draw_text,
    em,
    safe_label,
    tooltip,
)
from fxreel.effects.assets.models.library import IMPORTERS, PACKED
from fxreel.effects.assets.point_clouds import READERS
from fxreel.effects.files.stamps import Stamp, stamp_of

_IMAGES = ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tga", ".tif", ".tiff", ".webp", ".svg"
_CLIPS = ".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".mts", ".mxf"
ENDINGS = {
    "texture": _IMAGES,
    "image file": _IMAGES,
    "model file": (*IMPORTERS, PACKED),
    "palette file": (".hex", ".gpl", ".png"),
    "font": (".ttf", ".otf", ".ttc"),
    "point cloud": tuple(READERS),
    "video file": (*_CLIPS, ".gif", ".apng"),
    "sound file": (".wav", ".flac", ".mp3", ".m4a", ".aac", ".ogg", ".opus", ".aiff", *_CLIPS),
}
MAX_FOLDERS = MAX_FILES = 300
COLUMNS = 6

_Wanted = tuple[str, Path, Stamp]


def _files_below(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in islice(os.walk(folder), MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += (Path(parent, name) for name in sorted(names) if name.lower().endswith(endings))
    return found[:MAX_FILES]


class AssetPicker:
    def __init__(self) -> None:
        self._worker = Worker()
        self._thumbnails: dict[_Wanted, Image | None] = {}
        self._drawing: _Wanted | None = None
        self._files: list[str] = []

    @property
    def is_busy(self) -> bool:
        return self._worker.is_busy

    def tick(self) -> None:
        if self._drawing is not None and (outcome := self._worker.poll()) is not None:
            self._thumbnails[self._drawing] = None if outcome.error else Image(outcome.result)

    def _thumbnail(self, name: str, folder: Path, side: float, is_chosen: bool = False) -> bool:
        """Show a button with the texture on it. It is rendered once it is visible."""
        image, size = None, ImVec2(side, side)
        if imgui.is_rect_visible(size):
            file = file_named(name, folder)
            image = self._thumbnails.get(wanted := (name, folder, stamp_of(file) if file else ()))
            if wanted not in self._thumbnails and not self._worker.is_busy:
                self._drawing = wanted
                self._worker.start(thumbnails.draw_thumbnail, name, folder)
        imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(1, 1))
        imgui.push_style_color(imgui.Col_.button, ACCENT if is_chosen else CLEAR)
        if image is None:
            pressed = imgui.button("##image", size + ImVec2(2, 2))
        else:
            pressed = imgui.image_button("##image", image.reference, size)
        imgui.pop_style_color()
        imgui.pop_style_var()
        return pressed

    def _grid(self, names: list[str], value: str, folder: Path) -> str | None:
        picked = None
        if imgui.begin_table("grid", COLUMNS, imgui.TableFlags_.sizing_stretch_same):
            for name in names:
                imgui.table_next_column()
                imgui.push_id(safe_label(name))
                if self._thumbnail(name, folder, em(5), name == value):
                    picked = name
                tooltip(safe_label(name))
                draw_text(Path(name).name, DIM)
                imgui.spacing()
                imgui.spacing()
                imgui.pop_id()
            imgui.end_table()
        return picked

    def pick(self, kind: fields.Text, value: str, document: EffectDocument) -> str | None:
        folder, width = document.path.parent, imgui.calc_item_width()
        side, is_image = imgui.get_frame_height(), ENDINGS[kind.holds] is _IMAGES
        if self._thumbnail(value, folder, side - 2) if is_image else imgui.button("...", (side, 0)):
            endings = ENDINGS[kind.holds]
            self._files = [
                file.relative_to(folder).as_posix() for file in _files_below(folder, endings)
            ]
            if document.is_template:  # it will be saved where the user works
                self._files += map(str, _files_below(Path.cwd(), endings))
            imgui.open_popup("assets")
        tooltip("Choose among the built-in ones, and the files in and below the effect's folder.")
        imgui.same_line(0, 3)
        imgui.set_next_item_width(width - side - 3)
        picked = inputs.text("##name", value, kind.holds)
        imgui.set_next_window_size_constraints((em(6 * COLUMNS), 0), (em(6 * COLUMNS), em(34)))
        if imgui.begin_popup("assets"):
            names = [*kind.known, *self._files]
            if is_image:
                picked = self._grid(names, value, folder)
            else:
                picked = next(
                    (n for n in names if imgui.selectable(safe_label(n), n == value)[0]), None
                )
            if not names:
                draw_text(f"There is no {kind.holds} in the effect's folder. Type its path.", DIM)
            if picked is not None or imgui.is_key_pressed(imgui.Key.escape):
                imgui.close_current_popup()
            imgui.end_popup()
        return picked

    def close(self) -> None:
        self._thumbnails.clear()
        self._worker.close()
