"""Translates other engines' particle files into effects, in the engines' own units."""

import re
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from fxreel.effects import limits
from fxreel.effects.files.document import Document

OTHER_ENDINGS = ".pfx", ".party", ""  # in a folder, these count if their content is known
SNIFFED_BYTES = 4096

OwnValues = dict[str, dict[str, str]]  # of each object in a file, in the engine's own words


class Importer(Struct, frozen=True):
    """One format. Its module has `translate` and `own_values`, and is imported when first used."""

    module: str
    engine: str
    endings: tuple[str, ...]
    signature: bytes  # a pattern for how its files begin
    size_limit: int = limits.FILE_BYTES
    has_animations: bool = False  # then `translate` also takes the name of the one to play

    def translate(self, data: bytes, path: Path, animation: str | None = None) -> Document:
        translate = import_module(f"{__name__}.{self.module}").translate
        document: Document = translate(data, path, *[animation] * self.has_animations)
        return document

    def own_values(self, data: bytes, path: Path) -> OwnValues:
        """Return what the file says, drawn or not, so that `check` can name what changed."""
        values: OwnValues = import_module(f"{__name__}.{self.module}").own_values(data, path)
        return values


IMPORTERS = (
    Importer(
        "godot",
        "Godot",
        (".tscn", ".tres"),
        rb"\A\W*\[gd_(scene|resource)\b",
        limits.SCENE_BYTES,
        True,
    ),
    Importer(
        "unity", "Unity", (".prefab", ".unity"), rb"\A\W*%YAML 1\.1\s+%TAG !u! ", limits.SCENE_BYTES
    ),
    Importer("designer.plist", "Cocos2d", (".plist",), rb"\Abplist|\A\W*(<\?xml.*?)?<plist"),
    Importer("designer.pex", "Starling", (".pex",), rb"\A\W*(<\?xml.*?)?<particleEmitterConfig"),
    Importer("libgdx", "libGDX", (".p",), rb"[\r\n]\s*- ?Delay ?-\s*[\r\n]\s*active"),
)
BY_ENDING = {ending: importer for importer in IMPORTERS for ending in importer.endings}


def importer_of(path: Path, data: bytes) -> Importer | None:
    """Return what reads a file: by its name, or else by how it begins."""
    if (ending := path.suffix.lower()) in BY_ENDING or ending in (".yaml", ".yml", ".json"):
        return BY_ENDING.get(ending)
    head = data[:SNIFFED_BYTES].replace(b"\0", b"")  # which UTF-16 has between its letters
    return next((each for each in IMPORTERS if re.search(each.signature, head, re.I | re.S)), None)


def size_limit(path: Path) -> int:
    importer = BY_ENDING.get(path.suffix.lower())
    return limits.FILE_BYTES if importer is None else importer.size_limit


def described() -> str:
    """Return the formats in words, for the help."""
    *others, last = (f"{each.engine}'s {' or '.join(each.endings)}" for each in IMPORTERS)
    return f"{', '.join(others)} or {last}"
