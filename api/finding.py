"""Finds the effects that `batch` and `check` are to work on."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from fxreel.effects import loader, presets
from fxreel.errors import InputError
from fxreel.loading import AnyPath


def is_our_record(path: Path) -> bool:
    """Tell whether a file is JSON that fxreel wrote, such as a manifest, rather than an effect."""
    if path.suffix != ".json" or not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(re.match(rb'\s*{\s*("meta":\s*{\s*"app":\s*)?"fxreel"', file.read(64)))


def _effects_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() in loader.PARSERS and not is_our_record(path):
                yield path


def find_effects(sources: Iterable[AnyPath], with_presets: bool) -> list[str]:
    """Return each effect once. A folder stands for the effect files in it and below it."""
    found: list[str] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        inside = [str(path) for path in _effects_in(Path(source))]
        if os.path.isdir(source) and not inside and str(source) not in presets.files():
            raise InputError(
                f"{source}: holds no {', '.join(loader.PARSERS)} files; check the path"
            )
        found += inside or [os.fspath(source)]
    if with_presets:  # by name, unless a file in the working folder has that name
        found += [
            str(path) if os.path.isfile(name) else name for name, path in presets.files().items()
        ]
    if not found:
        raise InputError("no effects were given; name files or folders, or add --presets")
    distinct: dict[str, str] = {}
    for source in found:
        distinct.setdefault(os.path.realpath(source), source)
    return list(distinct.values())
