"""Finds the file that an effect names, even if the name was written on another machine."""

import os
from pathlib import Path

from fxreel.effects import presets
from fxreel.effects.letter_case import in_any_case
from fxreel.effects.stamps import note
from fxreel.errors import InputError

ROOT_VARIABLE = "FXREEL_ROOT"


class OutsideRoot(InputError):
    pass


def check_in_root(path: Path) -> None:
    """With a root set, refuse a file that lies outside it once links are resolved."""
    if not (root := os.environ.get(ROOT_VARIABLE)):
        return
    if not os.path.isdir(root):
        raise OutsideRoot(f"--root {root}: there is no such folder; check the path")
    real = Path(os.path.realpath(path))
    if not any(real.is_relative_to(os.path.realpath(top)) for top in (root, presets.FOLDER)):
        raise OutsideRoot(f"{path}: lies outside --root {root}; move the file inside it")


def check_links(path: Path) -> None:
    """A file that the user named may lie anywhere, but no link may lead from the root to it."""
    root = os.path.realpath(os.environ.get(ROOT_VARIABLE) or ".")
    if any(
        Path(os.path.realpath(up)).is_relative_to(root)
        for up in Path(os.path.abspath(path)).parents
    ):
        check_in_root(path)


class Inherited(str):
    """A string inherited through `extend`. If it names an asset, that is relative to `folder`."""

    folder: Path


class Embedded(str):
    """The name of an image, a model or a point cloud that an importer holds in memory."""

    data: bytes


def find_asset(name: str, folder: Path) -> Path:
    """Return the file `name`, relative to `folder`.

    Backslashes and a different letter case are accepted. An absolute path that does not exist falls
    back to the file of that name in `folder`. A preset also looks in the working folder.
    """
    folder = name.folder if isinstance(name, Inherited) else folder
    written = Path(name.replace("\\", "/"))
    candidates = [folder / name, folder / written]
    if written.is_absolute() or name[1:2] == ":":
        candidates.append(folder / written.name)
    if is_preset := folder == presets.FOLDER:
        candidates.append(written)
    refusal = None
    for candidate in candidates:
        try:
            check_in_root(candidate)  # first, so that no message tells whether it exists
            note(candidate)
            if found := in_any_case(candidate):
                check_in_root(found)
                return found
        except OutsideRoot as error:
            refusal = refusal or error
        except (OSError, ValueError):
            continue
    missing, start = (written, "working") if is_preset else (folder / written, "effect file's")
    raise refusal or InputError(f"there is no file {missing}; paths start at the {start} folder")
