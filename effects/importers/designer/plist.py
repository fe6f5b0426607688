"""Cocos2d and Particle Designer property lists, as XML or binary."""

import plistlib
from pathlib import Path

from fxreel.effects.files.document import Document
from fxreel.effects.importers import OwnValues
from fxreel.effects.importers.designer.settings import Settings
from fxreel.effects.importers.designer.xml import parse_xml


def _settings(data: bytes, path: Path) -> Settings:
    settings = Settings(document := Document(str(path)))
    if data.startswith(b"bplist"):
        try:
            top = plistlib.loads(data, fmt=plistlib.FMT_BINARY)
        except (ValueError, RecursionError, MemoryError, TypeError, OverflowError) as error:
            raise document.fatal(0, "is a damaged binary property list; export it again") from error
        for key, value in top.items() if isinstance(top, dict) else ():
            settings.add(str(key), value, 0)
    else:
        root = parse_xml(data, document)
        top = next(iter(root.children), root) if root.name == "plist" else root
        for key, value in zip(top.children, top.children[1:], strict=False):
            if key.name == "key":
                text = value.name if value.name in ("true", "false") else "".join(value.text)
                settings.add("".join(key.text), text, value.line)
    return settings


def translate(data: bytes, path: Path) -> Document:
    return _settings(data, path).translated(path, is_starling=False)


def own_values(data: bytes, path: Path) -> OwnValues:
    return _settings(data, path).own_values()
