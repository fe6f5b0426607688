"""Rewrites an effect's asset paths when it is saved in another folder."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from fxreel.effects.files import roots
from fxreel.effects.files.document import KeyPath
from fxreel.effects.files.paths import find_asset
from fxreel.errors import InputError
from fxreel.media.files.staging import unused_path


def file_named(name: str, folder: Path) -> Path | None:
    try:
        with roots.confined_to(roots.default_roots(folder / "effect.yaml")):
            return find_asset(name, folder)
    except InputError:
        return None


def relative(file: Path, folder: Path) -> str:
    return Path(os.path.relpath(file.absolute(), folder.resolve())).as_posix()


class Move(Struct, frozen=True):
    old: Path
    new: Path
    may_name_file: Callable[[KeyPath, str], bool]
    copies: dict[Path, bytes] | None  # if given, the files inside `old` go along, and are listed

    def applied(self, value: Any, path: KeyPath = ()) -> Any:
        """Return data whose files are found from the new folder as they were from the old."""
        if isinstance(value, dict):
            return {key: self.applied(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.applied(item, (*path, index)) for index, item in enumerate(value)]
        is_name = isinstance(value, str) and self.may_name_file(path, value)
        return self._rebased(value) if is_name else value

    def _rebased(self, name: str) -> str:
        old, new, copies = self.old, self.new, self.copies
        if (file := file_named(name, old)) is None:
            return name
        if copies is not None and file.is_relative_to(old):
            file = unused_path(new / file.relative_to(old), content := file.read_bytes(), copies)
            copies[file] = content
        elif copies is None and (Path(name).is_absolute() or old.resolve() == new.resolve()):
            return name
        return relative(file.parent.resolve() / file.name, new)
