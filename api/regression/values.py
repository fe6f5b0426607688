"""An effect's values by dotted key, as a golden records them, and the way back to an effect."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from fxreel.effects.analysis.identity import asset_hashes, resolved
from fxreel.effects.files.document import SECTIONS, map_leaves
from fxreel.effects.files.paths import Embedded, Inherited, find_asset
from fxreel.effects.files.roots import confined_to
from fxreel.effects.loading import loader
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError

Values = dict[str, Any]


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}" if path else key)
    elif path:
        yield path, value


def values_of(unresolved: Effect) -> Values:
    return dict(leaves(resolved(unresolved)))


def _has_text(value: Any) -> bool:
    return any(map(_has_text, value)) if isinstance(value, list) else isinstance(value, str)


def written_of(unresolved: Effect) -> Values:
    """Return the parameters, and the values that the file words differently, such as colours."""
    values, written = values_of(unresolved), dict(leaves(unresolved.loading.written))
    found = {key: written.get(key, written.get(key.removesuffix(".keys"))) for key in values}
    worded = {key: raw for key, raw in found.items() if _has_text(raw) and raw != values[key]}
    return worded | {key: raw for key, raw in written.items() if key.startswith("params.")}


def are_alike(first: Values, second: Values) -> bool:
    """The rasterizer is no part of the picture, and the order of 2D sprites is."""

    def outline(values: Values) -> tuple[Values, list[str]]:
        sprites = dict.fromkeys(key.split(".")[1] for key in values if key.startswith("sprites."))
        return {k: v for k, v in values.items() if k != "output.rasterizer"}, list(sprites)

    return outline(first) == outline(second)


def nested(values: Values, names: Collection[str] = ()) -> Any:
    """Undo `leaves`. `names` are those of emitters and the like, which may hold dots."""
    top: Values = {}
    for key, value in values.items():
        section, *parts = key.split(".")
        if section in SECTIONS:
            ends = (n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in names)
            end = next(ends, 1)
            parts[:end] = [".".join(parts[:end])]
        inside, (*outer, last) = top, (section, *parts)
        for part in outer:
            inside = inside.setdefault(part, {})
        inside[last] = value

    def with_lists(value: Any, is_named: bool = False) -> Any:
        if not isinstance(value, dict):
            return value
        items = {k: with_lists(v, value is top and k in SECTIONS) for k, v in value.items()}
        is_list = items and not is_named and all(re.fullmatch(r"\d+", key) for key in items)
        return list(items.values()) if is_list else items

    return with_lists(top)


def _without_inner_parts(data: Values) -> Values:
    """Loading adds them again, from their own files."""
    prefixes = tuple(f"{name}/" for name in data.get("effects", ()))
    for section in data.keys() & {*SECTIONS, "effects"}:
        data[section] = {k: v for k, v in data[section].items() if not k.startswith(prefixes)}
    return data


def _rounded(values: Values) -> Any:
    """A direction that is normalised again may change in its last digit."""
    return map_leaves(values, lambda value: f"{value:.10g}" if isinstance(value, float) else value)


def rebuilt(
    values: Values, assets: dict[str, str], names: Collection[str], now: Effect
) -> Effect | None:
    """Return the effect that had these values, if its assets are still there, unchanged."""
    loading = now.loading
    folders = [loading.folder, *(file.parent for file in loading.files)]

    def located(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value in now.embedded:
            image = Embedded(value)
            image.data = now.embedded[value]
            return image
        for folder in folders if Path(value).suffix else ():
            with suppress(InputError), confined_to(loading.roots, loading.named, loading.folder):
                find_asset(value, folder)
                name = Inherited(value)
                name.folder = folder
                return name
        return value

    with suppress(InputError, TypeError, AttributeError):  # the last two, of a damaged record
        names = {*names, *(name for section in SECTIONS for name in getattr(now, section))}
        data = _without_inner_parts(nested(values, names))
        old = loader.load_like(map_leaves(data, located), now)
        # An importer's sources are no assets of what it made of them.
        if (
            are_alike(_rounded(values_of(old)), _rounded(values))
            and asset_hashes(old).items() <= assets.items()
        ):
            return old
    return None
