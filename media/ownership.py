"""What fxreel may replace or delete: what it can show that it wrote, within the folder given."""

import mmap
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fxreel.errors import InputError

_PROVENANCE = re.compile(rb"fxreel [\w.+]+ seed=-?\d+ effect=[0-9a-f]{32}")


def is_fxreel_json(path: Path) -> bool:
    """Tell whether a file is JSON that fxreel wrote, such as a manifest, rather than an effect."""
    if path.suffix != ".json" or not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(re.match(rb'\s*{\s*("meta":\s*{\s*"app":\s*)?"fxreel"', file.read(64)))


def is_render(path: Path) -> bool:
    """Tell whether a file holds the provenance that every output format carries."""
    with (
        suppress(OSError, ValueError),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        return _PROVENANCE.search(data) is not None
    return False


def foreign(path: Path) -> InputError:
    return InputError(f"{path}: was not written by fxreel; move it, or write elsewhere")


def check_are_renders(paths: Iterable[Path]) -> None:
    """Refuse to replace other people's files under names that fxreel chose. Empty ones may go."""
    for path in paths:
        if os.path.isfile(path) and os.path.getsize(path) and not is_render(path):
            raise foreign(path)


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def check_inside(path: Path, folder: Path) -> None:
    if not is_inside(path, folder):
        raise InputError(f"{path}: a link leads it out of {folder}; remove the link")
