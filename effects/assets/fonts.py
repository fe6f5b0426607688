"""Fonts: TTF and OTF files, and FiraGO, which is built in. The system's are never used."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from fxreel.effects import limits
from fxreel.effects.assets.asset import Asset
from fxreel.effects.files.stamps import Stamp, stamp_of
from fxreel.effects.files.text import read_bytes
from fxreel.errors import InputError

# By their names in pymupdf-fonts.
BUILT_IN = {"bold": "figbo", "regular": "figo", "italic": "figit", "bold_italic": "figbi"}


class Font(Asset, Struct, frozen=True, eq=False):
    name: str
    data: bytes


@lru_cache(8)
def shaper_of(font: Font) -> Any:
    """Return HarfBuzz's font, which measures in the file's own units."""
    import uharfbuzz

    return uharfbuzz.Font(uharfbuzz.Face(font.data))


@cache
def built_in(name: str) -> Font:
    import pymupdf_fonts

    return Font(name, pymupdf_fonts.myfont(BUILT_IN[name]))


@lru_cache(8)
def _cached(name: str, path: Path, stamp: Stamp) -> Font:
    font = Font(name, read_bytes(path, limits.FONT_BYTES))
    if font.data[:3] == b"wOF":
        raise InputError(f"{path} is a web font; use the font's TTF or OTF file")
    if not shaper_of(font).face.glyph_count:
        raise InputError(f"{path} is damaged or no font; give a TTF or OTF file")
    return font


def from_file(name: str, path: Path) -> Font:
    return _cached(name, path, stamp_of(path))
