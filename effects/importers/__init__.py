"""Translates other engines' particle files into effects. A unit is one of their pixels."""

from importlib import import_module
from pathlib import Path

from fxreel.effects.document import Document

FORMATS = {".plist": "plist", ".pex": "pex", ".p": "gdx"}  # the module that reads each


def translate(data: bytes, path: Path) -> Document:
    document: Document = import_module(f"{__name__}.{FORMATS[path.suffix.lower()]}").translate(
        data, path
    )
    return document
