"""Finds the effects that `batch` and `check` are to work on."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from fxreel.effects import importers, presets
from fxreel.effects.files.text import NotText
from fxreel.effects.importers.translation import NoEffect
from fxreel.effects.loading import loader
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.loading import Source
from fxreel.media.files.ownership import is_fxreel_json

Note = Callable[[str], None]

_EXTENSIONS = (*loader.PARSERS, *importers.BY_ENDING)
_UNITY_GENERATED = "Library", "Temp", "Logs", "obj"
_MOST_NOTES = 10
_DRAWING_KEYS = "emitters", "beams", "fluids", "meshes", "sprites", "water", "effects", "extend"
_EFFECT_KEYS = *_DRAWING_KEYS, "lights", "duration", "camera", "prewarm", "background"


def _peek(path: Path) -> dict[str, Any] | None:
    """Return a file's keys, or None if it is clearly not an effect. A broken one fails later."""
    try:
        document = loader.read(path)
    except NoEffect:
        return None if path.stat().st_size else {}
    except InputError as error:
        return None if path.suffix.lower() == ".p" and isinstance(error, NotText) else {}
    if document.is_incidental:
        return None
    data = document.data
    keys = [str(key).lower() for key in data] if isinstance(data, dict) else []
    has_effect_key = any(get_close_matches(key, _EFFECT_KEYS, 1, 0.85) for key in keys)
    return data if has_effect_key else {} if data is None else None


def is_excluded(path: Path, folder: Path, patterns: Sequence[str]) -> bool:
    """Tell whether a pattern matches the end of the path, or of a folder on the way to it."""
    patterns = [patterns] if isinstance(patterns, str) else patterns
    steps = [path, *path.parents[: len(path.relative_to(folder).parts) - 1]]
    return any(step.match(pattern) for pattern in patterns if Path(pattern).parts for step in steps)


def _may_be_effect(path: Path) -> bool:
    if path.suffix.lower() in importers.OTHER_ENDINGS:
        return path.is_file() and loader.is_foreign(path)
    return path.suffix.lower() in _EXTENSIONS and not is_fxreel_json(path)


def _files_in(folder: Path, exclude: Sequence[str]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        generated = _UNITY_GENERATED if {"Assets", "ProjectSettings"} <= {*folders} else ()
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n not in generated)
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if _may_be_effect(path) and not is_excluded(path, folder, exclude):
                yield path


def _effects_in(folder: Path, exclude: Sequence[str], note: Note) -> Iterator[Path]:
    peeked = {path: _peek(path) for path in _files_in(folder, exclude)}
    bases = {
        os.path.normpath(path.parent / str(keys["extend"]))
        for path, keys in peeked.items()
        if keys and "extend" in keys
    }
    others = [path for path, keys in peeked.items() if keys is None]
    for path in others[:_MOST_NOTES]:
        note(f"{path}: is not an effect, so it is skipped")
    if len(others) > _MOST_NOTES:
        note(f"{folder}: {len(others) - _MOST_NOTES:,} more files are skipped for that reason")
    for path, keys in peeked.items():
        if keys is None:
            continue
        if keys and os.path.normpath(path) in bases and not keys.keys() & _DRAWING_KEYS:
            note(f"{path}: is extended by others and draws nothing, so it is skipped")
        else:
            yield path


def listed(sources: Source | Iterable[Source]) -> list[Source]:
    is_one = isinstance(sources, str | os.PathLike | Mapping | Effect)
    given: list[Any] = [*sources] if isinstance(sources, Iterable) and not is_one else [sources]
    for source in given:
        if not isinstance(source, str | os.PathLike | Mapping | Effect):
            raise InputError(f"{source!r:.60}: is no effect; give a path, a mapping or an Effect")
    return given


def find_effects(
    sources: Source | Iterable[Source],
    with_presets: bool,
    exclude: Sequence[str],
    note: Note | None,
) -> list[str | Mapping[str, Any] | Effect]:
    """Return each effect once. A folder stands for the effect files in it and below it."""
    found: list[str] = []
    in_memory: list[Mapping[str, Any] | Effect] = []
    for source in listed(sources):
        if isinstance(source, Mapping | Effect):
            in_memory.append(source)
            continue
        inside = [
            str(path) for path in _effects_in(Path(source), exclude, note or (lambda _: None))
        ]
        if os.path.isdir(source) and not inside and str(source) not in presets.files():
            raise InputError(
                f"{source}: holds no effects ({', '.join(_EXTENSIONS)}); check the path"
            )
        found += inside or [os.fspath(source)]
    if with_presets:  # by name, unless a file in the working folder has that name
        found += [
            str(path) if os.path.isfile(name) else name for name, path in presets.files().items()
        ]
    if not (found or in_memory):
        raise InputError("no effects were given; name files or folders, or add --presets")
    distinct: dict[str, str] = {}
    for source in found:
        distinct.setdefault(os.path.realpath(source), source)
    return [*distinct.values(), *in_memory]
