"""Finds the file that an effect names, even if the name was written on another machine."""

from pathlib import Path

from fxreel.effects.letter_case import in_any_case
from fxreel.effects.stamps import note
from fxreel.errors import InputError


class Inherited(str):
    """A string inherited through `extend`. If it names an asset, that is relative to `folder`."""

    folder: Path


class Embedded(str):
    """The name of an image that an importer holds in memory."""

    data: bytes


def find_asset(name: str, folder: Path) -> Path:
    """Return the file `name`, relative to `folder`.

    Backslashes and a different letter case are accepted. An absolute path that does not exist falls
    back to the file of that name in `folder`.
    """
    folder = name.folder if isinstance(name, Inherited) else folder
    written = Path(name.replace("\\", "/"))
    candidates = [folder / name, folder / written]
    if written.is_absolute() or name[1:2] == ":":
        candidates.append(folder / written.name)
    for candidate in candidates:
        note(candidate)
        try:
            if found := in_any_case(candidate):
                return found
        except (OSError, ValueError):
            continue
    raise InputError(
        f"there is no file {folder / written}; paths start at the effect file's folder"
    )
