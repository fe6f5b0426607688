"""Finds the effect that a user or another effect names."""

import os
from pathlib import Path

from fxreel.effects import presets
from fxreel.effects.files import roots
from fxreel.effects.files.paths import find_asset, folder_of
from fxreel.effects.files.stamps import note
from fxreel.effects.validation.problems import suggestion
from fxreel.errors import InputError

ENDINGS = ".yaml", ".yml", ".json"


def locate(source: str | os.PathLike[str]) -> Path:
    """Return the file that a path or a preset's name stands for. A file wins."""
    note(path := Path(source))
    if os.path.exists(path) and not path.is_dir():
        return path
    if str(source).lower() in (known := presets.files()):
        return known[str(source).lower()]
    if os.path.isdir(path):
        raise InputError(f"{source}: is a folder; name an effect file in it, or use fxreel batch")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{source}: there is no such file; check the path")
    files = [name for suffix in ENDINGS if os.path.isfile(name := f"{source}{suffix}")]
    hint = f'did you mean "{files[0]}"?' if files else suggestion(source, known)
    raise InputError(f"{source}: is neither a file nor a preset; {hint}")


def find_effect(name: str, folder: Path) -> Path:
    """Return the file or the preset that an effect in `folder` names. A file wins."""
    start, known = folder_of(name, folder), presets.files()
    if name.lower() in known and not (start / name).is_file():
        return known[name.lower()]
    if not (Path(name).suffix or os.path.isfile(start / name)):
        raise InputError(f"is neither a file nor a preset; {suggestion(name, known)}")
    roots.check_links(path := find_asset(name, folder))
    return path
