"""Finds the effect that another names."""

import os
from pathlib import Path

from fxreel.effects import presets
from fxreel.effects.files import roots
from fxreel.effects.files.paths import find_asset, folder_of
from fxreel.effects.values.sections import suggestion
from fxreel.errors import InputError


def find_effect(name: str, folder: Path) -> Path:
    """Return the file or the preset that an effect in `folder` names. A file wins."""
    start, known = folder_of(name, folder), presets.files()
    if name.lower() in known and not (start / name).is_file():
        return known[name.lower()]
    if not (Path(name).suffix or os.path.isfile(start / name)):
        raise InputError(f"is neither a file nor a preset; {suggestion(name, known)}")
    roots.check_links(path := find_asset(name, folder))
    return path
