"""The canonical form and hash of an effect, independent of its file's name, layout and comments."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from fxreel.effects.assets.asset import Asset
from fxreel.effects.assets.models.model import Model
from fxreel.effects.assets.textures import Texture
from fxreel.effects.files.document import SECTIONS
from fxreel.effects.files.stamps import Stamp, stamp_of
from fxreel.effects.schema.effect import Effect
from fxreel.effects.values.sections import Section

_NOT_DRAWN = ("$schema", "version", "name", "description", "extend", "params", "check", "budget")
_ONLY_SEEN = ("camera", "lights", "background", "post", "output", "sprites", "water", "blending")


def to_data(value: Any) -> Any:
    """Return a part of an effect as plain data, with its assets by name."""
    if isinstance(value, Section):
        # Defaults are left out, so that a key which a later version adds changes nothing.
        given = {
            field.alias or name: part
            for name, field in type(value).model_fields.items()
            if name in value.model_fields_set and getattr(value, name) != field.default
            if (part := to_data(getattr(value, name))) != {} or field.default is None
        }
        return dict(sorted(given.items()))
    if isinstance(value, dict):
        return {key: to_data(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [to_data(item) for item in value]
    return str(value.name) if isinstance(value, Texture | Model | Asset) else value


def _restore_inner(values: dict[str, Any], name: str, inner: Effect) -> None:
    """Put an inner effect's values as its file has them, so that moving it in time changes one."""
    own = resolved(inner)
    for section in SECTIONS:
        parts = {f"{name}/{part}": each for part, each in own.pop(section, {}).items()}
        kept = values.get(section, {})
        kept |= {part: each for part, each in parts.items() if part in kept}
    values["effects"][name] = own | values["effects"][name]


def resolved(effect: Effect) -> dict[str, Any]:
    """Return every value that affects the frames, after extend, params and overrides."""
    values = {key: value for key, value in to_data(effect).items() if key not in _NOT_DRAWN}
    for name, inner in effect.loading.inner.items():
        _restore_inner(values, name, inner)
    return values | ({"duration": "auto"} if effect.is_open_ended else {})


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(4096)  # each job of a batch may have the same long clip
def _asset_hash(path: Path, stamp: Stamp) -> str:
    return file_hash(path)


def asset_hashes(effect: Effect) -> dict[str, str]:
    """Return a hash of each asset's bytes, by its file name."""
    digests: dict[str, list[str]] = {}
    for name, data in effect.embedded.items():
        digests[name] = [hashlib.sha256(data).hexdigest()]
    for path in effect.assets:
        digests.setdefault(path.name, []).append(_asset_hash(path, stamp_of(path)))
    return {name: _short_hash(same_name) for name, same_name in sorted(digests.items())}


def effect_hash(effect: Effect) -> str:
    # Of the named things, only 2D sprites are drawn in the file's order.
    return _short_hash([resolved(effect), list(effect.sprites), asset_hashes(effect)])


def _short_hash(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]


def fluid_state_hash(effect: Effect) -> str:
    """It changes with all that a fluid's state can depend on, and not with how that is seen."""
    values = {k: v for k, v in to_data(effect).items() if k not in (*_NOT_DRAWN, *_ONLY_SEEN)}
    for part in (*values.get("emitters", {}).values(), *values["fluids"].values()):
        part.pop("material", None)
    meshes, others = values.pop("meshes", {}), json.dumps(values)
    if any(json.dumps(name) in others for name in meshes):
        values["meshes"] = meshes
    timing = effect.output.fluid_resolution, effect.start_time, effect.period
    carriers = [to_data(each.carrier) for each in effect.effects.values()]
    return _short_hash([values, carriers, timing, asset_hashes(effect)])
