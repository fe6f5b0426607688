"""Finds a libGDX effect's images, which a game may keep anywhere, or in an atlas."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PureWindowsPath

import numpy as np

from fxreel.effects import limits
from fxreel.effects.assets import textures
from fxreel.effects.files import roots
from fxreel.effects.files.document import Document, Dropped
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.effects.importers import image_io, project_files
from fxreel.effects.importers.image_io import Image
from fxreel.errors import InputError

_EDITORS_OWN = "particle.png", "pre_particle.png"
_ATLASES = ".atlas", ".pack", "pack"
_IMAGES = ".png", ".jpg", ".jpeg", ".bmp", ".gif"

Region = dict[str, list[str]]


def _regions(text: str) -> Iterator[tuple[str, str, Region]]:
    """Yield each region's page, name and fields. A blank line comes before each page."""
    for block in re.split(r"\n\s*\n", text):
        entries: list[tuple[str, Region]] = []
        for line in filter(None, map(str.strip, block.split("\n"))):
            key, colon, value = line.partition(":")
            if not colon:
                entries.append((line, {}))
            elif entries:
                entries[-1][1][key.strip()] = [part.strip() for part in value.split(",")]
        yield from ((entries[0][0], name, fields) for name, fields in entries[1:])


def _cut_out(page: Image, region: Region) -> Image:
    """Undo the packer's rotation and trimming."""
    x, y, width, height = map(int, region.get("bounds") or region["xy"] + region["size"])
    is_turned = region.get("rotate", [""])[0] in ("true", "90")
    image = (
        page[y : y + width, x : x + height] if is_turned else page[y : y + height, x : x + width]
    )
    image = np.rot90(image, -1 if is_turned else 0)
    trim = region.get("offsets") or region.get("offset", ["0", "0"]) + region.get("orig", [])
    left, bottom, whole_width, whole_height = [*map(int, trim), width, height][:4]
    if image.shape[:2] != (height, width) or max(whole_width, whole_height) > textures.MAX_SIDE:
        raise ValueError("a region lies outside its page")
    margins = (whole_height - height - bottom, bottom), (left, whole_width - width - left), (0, 0)
    return np.pad(image, margins)


class GdxImages:
    def __init__(self, document: Document, folder: Path) -> None:
        self._document, self._folder = document, folder
        self._found: dict[str, Image] = {}

    @cached_property
    def _project(self) -> list[Path]:
        top = project_files.project_of(self._folder)
        return project_files.files_in(top, lambda name: name.endswith((*_IMAGES, *_ATLASES)))

    def _in_project(self, name: str) -> Image | None:
        written = PureWindowsPath(name)
        alike = [path for path in self._project if path.name.lower() == written.name.lower()]
        for path in project_files.nearest_first(alike, self._folder, written.parts):
            self._document.warn((), f"{name} is not beside it, so {path} is taken")
            return image_io.read_image(self._document, path)
        return None

    def _in_atlas(self, name: str) -> Image | None:
        stem = PureWindowsPath(name).stem.lower()
        atlases = [path for path in self._project if path.name.lower().endswith(_ATLASES)]
        for path in project_files.nearest_first(atlases, self._folder):
            try:
                text = decode_text(read_bytes(path, limits.FILE_BYTES), path)
            except InputError:  # many other things are called .pack
                continue
            for page, region, fields in _regions(text):
                own = region.lower().rpartition("/")[2]
                if stem not in (own, f"{own}_{fields.get('index', [''])[0]}"):
                    continue
                if (sheet := image_io.find_image(self._document, page, path.parent)) is None:
                    break
                self._document.files.append(path)
                self._document.warn(
                    (), f'{name} is not beside it, so "{region}" of {path} is taken'
                )
                try:
                    return _cut_out(sheet, fields)
                except (KeyError, ValueError) as error:
                    message = f'{path}: "{region}" is damaged; pack the atlas again'
                    raise self._document.fatal(0, message) from error
        return None

    def _look_for(self, name: str, line: int) -> Image:
        if (image := image_io.find_image(self._document, name, self._folder)) is not None:
            return image
        for find in (self._in_project, self._in_atlas):
            if (image := find(name)) is not None:
                return image
        is_editors_own = PureWindowsPath(name).name.lower() in _EDITORS_OWN
        if not is_editors_own:
            image_io.refuse_outside(self._document, name, self._folder)
        around = list(project_files.around(self._folder))
        parent = [] if is_editors_own else around[1:2]
        top = next(iter([*filter(project_files.is_project_top, around), *parent]), None)
        if top is not None and not roots.is_readable(top):
            refusal = roots.refusal(f"there is no image {name} beside it, so it may lie", top)
            raise self._document.fatal(line, str(refusal))
        if not is_editors_own:
            message = f"there is no image {name}; put it in {self._folder.absolute()}"
            raise self._document.fatal(line, message)
        self._document.warn(
            (), Dropped(f"the editor's own {name} is absent, so a soft disc stands in")
        )
        return image_io.soft_disc(is_premultiplied="pre_" in name.lower())

    def found(self, name: str, line: int) -> Image:
        if name not in self._found:
            self._found[name] = self._look_for(name, line)
            if sum(each.size for each in self._found.values()) > 4 * limits.IMAGE_PIXELS:
                message = f"its images pass the limit of {limits.IMAGE_PIXELS:,} pixels; use fewer"
                raise self._document.fatal(line, message)
        return self._found[name]
