"""Finds the file that an effect names, even if the name was written on another machine."""

import os
from pathlib import Path

from fxreel.effects import presets
from fxreel.effects.files import roots
from fxreel.effects.files.letter_case import in_any_case
from fxreel.effects.files.stamps import note
from fxreel.errors import InputError


class Inherited(str):
    """A string inherited through `extend`. If it names an asset, that is relative to `folder`."""

    folder: Path


class Embedded(str):
    """The name of an image, a model or a point cloud that an importer holds in memory."""

    data: bytes


def folder_of(name: str, folder: Path) -> Path:
    """Return the folder at which a name in the effect of `folder` starts."""
    return name.folder if isinstance(name, Inherited) else folder


def check_allowed(path: Path, name: str, folder: Path) -> None:
    """Refuse the file that `name` leads to, unless it is in a root or the user named it."""
    if not roots.is_named(name, folder_of(name, folder)):
        roots.check_readable(path)


def _may_be_here(path: Path) -> bool:
    """A path such as /Users/fire.png on Linux is from another machine, so it is just missing."""
    return not path.root or os.path.exists(Path(*path.parts[:2]))


def find_asset(name: str, folder: Path) -> Path:
    """Return the file `name`, relative to `folder`.

    Backslashes and a different letter case are accepted. An absolute path that does not exist falls
    back to the file of that name in `folder`. A preset also looks in the working folder.
    """
    folder = folder_of(name, folder)
    written = Path(name.replace("\\", "/"))
    candidates = [folder / name, folder / written]
    if written.root or name[1:2] == ":":
        candidates.append(folder / written.name)
    if is_preset := folder == presets.FOLDER:
        candidates.append(written)
    refusal = None
    for candidate in filter(_may_be_here, candidates):
        try:
            check_allowed(candidate, name, folder)  # first, so that no message tells if it exists
            note(candidate)
            if found := in_any_case(candidate):
                check_allowed(found, name, folder)
                return found
        except roots.OutsideRoot as error:
            refusal = refusal or error
        except (OSError, ValueError):
            continue
    missing, start = (written, "working") if is_preset else (folder / written, "effect file's")
    raise refusal or InputError(f"there is no file {missing}; paths start at the {start} folder")
