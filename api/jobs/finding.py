"""Finds the effects that `batch` and `check` are to work on."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from fxreel.effects import importers, loader, presets
from fxreel.effects.importers.translation import NoEffect
from fxreel.errors import InputError
from fxreel.frames.staging import AnyPath

Note = Callable[[str], None]

_ENDINGS = (*loader.PARSERS, *importers.FORMATS)
_TELLING_KEYS = (
    "emitters",
    "meshes",
    "sprites",
    "lights",
    "water",
    "extend",
    "duration",
    "camera",
    "prewarm",
    "background",
)


def is_our_record(path: Path) -> bool:
    """Tell whether a file is JSON that fxreel wrote, such as a manifest, rather than an effect."""
    if path.suffix != ".json" or not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(re.match(rb'\s*{\s*("meta":\s*{\s*"app":\s*)?"fxreel"', file.read(64)))


def _is_foreign(path: Path) -> bool:
    """Tell whether a file is plainly something else. A broken effect is not: it should fail."""
    try:
        data = loader.read(path).data
    except NoEffect:
        return path.stat().st_size > 0
    except InputError as error:
        return path.suffix.lower() == ".p" and "binary" in str(error)
    keys = [str(key).lower() for key in data] if isinstance(data, dict) else []
    return data is not None and not any(
        get_close_matches(key, _TELLING_KEYS, 1, 0.85) for key in keys
    )


def _effects_in(folder: Path, note: Note | None) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() not in _ENDINGS or is_our_record(path):
                continue
            if not _is_foreign(path):
                yield path
            elif note is not None:
                note(f"{path}: is no effect, so it is passed over")


def find_effects(sources: Iterable[AnyPath], with_presets: bool, note: Note | None) -> list[str]:
    """Return each effect once. A folder stands for the effect files in it and below it."""
    found: list[str] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        inside = [str(path) for path in _effects_in(Path(source), note)]
        if os.path.isdir(source) and not inside and str(source) not in presets.files():
            raise InputError(f"{source}: holds no effects ({', '.join(_ENDINGS)}); check the path")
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
