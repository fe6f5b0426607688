"""Translates other engines' particle files into effects, in the engines' own units."""

import re
from importlib import import_module
from pathlib import Path

from fxreel.effects import limits
from fxreel.effects.document import Document

# The module that reads each.
FORMATS = {".plist": "plist", ".pex": "pex", ".p": "gdx"}
FORMATS |= {".tscn": "godot", ".tres": "godot", ".prefab": "unity", ".unity": "unity"}
OTHER_ENDINGS = ".pfx", ".party", ""  # in a folder, these count if their content is known
SNIFFED_BYTES = 4096

_SIGNATURES = {
    "gdx": rb"[\r\n]\s*- ?Delay ?-\s*[\r\n]\s*active",
    "pex": rb"\A\W*(<\?xml.*?)?<particleEmitterConfig",
    "plist": rb"\Abplist|\A\W*(<\?xml.*?)?<plist",
    "godot": rb"\A\W*\[gd_(scene|resource)\b",
    "unity": rb"\A\W*%YAML 1\.1\s+%TAG !u! ",
}


def format_of(path: Path, data: bytes) -> str | None:
    """Return the module that reads a file: by its name, or else by how it begins."""
    if (ending := path.suffix.lower()) in FORMATS or ending in (".yaml", ".yml", ".json"):
        return FORMATS.get(ending)
    head = data[:SNIFFED_BYTES].replace(b"\0", b"")  # which UTF-16 has between its letters
    found = (name for name, sign in _SIGNATURES.items() if re.search(sign, head, re.I | re.S))
    return next(found, None)


def size_limit(path: Path) -> int:
    is_scene = FORMATS.get(path.suffix.lower()) in ("godot", "unity")
    return limits.SCENE_BYTES if is_scene else limits.FILE_BYTES


def translate(module: str, data: bytes, path: Path) -> Document:
    document: Document = import_module(f"{__name__}.{module}").translate(data, path)
    return document
