"""Finds a file whatever the letter case of its name."""

import unicodedata
from pathlib import Path


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def in_any_case(path: Path) -> Path | None:
    found = Path()
    for part in path.parts:
        if not (found / part).exists():
            matches = [e.name for e in found.iterdir() if _folded(e.name) == _folded(part)]
            if len(matches) != 1:
                return None
            part = matches[0]
        found /= part
    return found if found.is_file() else None
