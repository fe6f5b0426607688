"""What another engine's files say in their own words, and how that has changed."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fxreel.effects import importers, limits
from fxreel.effects.files.text import read_bytes
from fxreel.effects.importers import OwnValues
from fxreel.effects.importers.translation import is_shortened
from fxreel.effects.loading import loader
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError

_HASH = "#"  # the key of a file's own entry
_MOST_OBJECTS = 2000  # of a larger file, such as a level, only the hash is kept


class Change(NamedTuple):
    name: str  # the object and its key, if the file is one that is parsed
    detail: str


def _hash(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]  # Git changes line ends


def _objects(data: bytes, path: Path) -> OwnValues:
    with suppress(InputError):
        importer = importers.importer_of(path, data)
        if importer and len(objects := importer.own_values(data, path)) <= _MOST_OBJECTS:
            return objects
    return {}


def _own_entries(record: OwnValues, file: str) -> OwnValues:
    return {name: values for name, values in record.items() if name.startswith(f"{file}: ")}


def engine_values(effect: Effect, known: OwnValues | None) -> OwnValues | None:
    """Return None for an effect of our own. A file whose hash is `known` is not parsed again."""
    files, known = dict.fromkeys(effect.loading.files), known or {}
    if not any(map(loader.is_foreign, files)):
        return None
    record: OwnValues = {}
    for path in files:
        data = read_bytes(path, limits.IMAGE_BYTES)
        file = Path(os.path.relpath(path, effect.loading.folder)).as_posix()
        record[file] = {_HASH: _hash(data)}
        if known.get(file) == record[file]:
            record |= _own_entries(known, file)
        else:
            record |= {f"{file}: {name}": each for name, each in _objects(data, path).items()}
    return record


def _object_changes(old: OwnValues, new: OwnValues) -> Iterator[Change]:
    added = {name: values for name, values in new.items() if name not in old}
    for name, was in old.items():
        short = name.partition(": ")[2]
        if name in new:
            for key in (key for key in was | new[name] if was.get(key) != new[name].get(key)):
                before, now = (each.get(key, "the default") for each in (was, new[name]))
                is_long = is_shortened(before) or is_shortened(now)
                change = "changed" if is_long else f"was {before} and is {now}"
                yield Change(
                    f"{short}.{key}".lstrip("."), f"{name}{': ' * bool(short)}{key} {change}"
                )
        elif twin := next((other for other in added if added[other] == was), None):
            del added[twin]
            yield Change(short, f"{name} was renamed to {twin.partition(': ')[2]}")
        else:
            yield Change(short, f"{name} was removed")
    yield from (Change(name.partition(": ")[2], f"{name} was added") for name in added)


def engine_changes(old: OwnValues | None, new: OwnValues | None) -> list[Change]:
    changes: list[Change] = []
    for file, entry in (new or {}).items():
        if old and _HASH in entry and old.get(file, entry) != entry:
            was, now = _own_entries(old, file), _own_entries(new or {}, file)
            changes += list(_object_changes(was, now)) or [Change("", f"{file} changed")]
    return changes
