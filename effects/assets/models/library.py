"""Opens a model of any format. Each is converted once, and then found in a cache by its content."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from fxreel.core import cache
from fxreel.effects.assets.models import packed
from fxreel.effects.assets.models.fbx import read_fbx
from fxreel.effects.assets.models.gltf import read_gltf
from fxreel.effects.assets.models.model import Model
from fxreel.effects.assets.models.obj import read_obj
from fxreel.effects.assets.models.sources import Sources, digest
from fxreel.effects.assets.textures import without_profile
from fxreel.errors import InputError

IMPORTERS: dict[str, Callable[[Sources], Model]] = {
    ".obj": read_obj,
    ".gltf": read_gltf,
    ".glb": read_gltf,
    ".fbx": read_fbx,
}
PACKED = ".fxm"
_REVISION = 3  # raise it when an importer's results change, so that cached ones are not used

# What a file that breaks its format's rules makes the importers raise, besides ValueError.
MALFORMED = (KeyError, IndexError, TypeError, AttributeError, OverflowError, RecursionError)


def _cached(entry: Path, sources: Sources) -> Model | None:
    with suppress(OSError, ValueError, InputError, *MALFORMED):
        model, digests = packed.unpack(entry.read_bytes())
        if all(digest(sources.read(name)) == known for name, known in digests.items()):
            return model
    return None


def _converted(sources: Sources, ending: str) -> Model:
    entry = cache.folder("models") / f"{digest(sources.main)}-{packed.VERSION}-{_REVISION}{PACKED}"
    if (model := _cached(entry, sources)) is None:
        with np.errstate(all="ignore"):  # bad numbers are refused as a whole afterwards
            model = IMPORTERS[ending](sources)
            if IMPORTERS[ending] is not read_gltf:  # whose specification has profiles ignored
                images = (without_profile(each, "an image in it") for each in model.images)
                model = replace(model, images=tuple(images))
            data = packed.pack(model, sources.digests)
        model, _ = packed.unpack(data)
        for texture in model.textures:
            texture.pixels()  # refuse a damaged image now, and never cache it
        if not sources.warnings:  # a file that is missing may come
            cache.store(entry, data)
    return model


def open_model(name: str, path: Path) -> tuple[Model, list[Path]]:
    """Return the model, and all the files that it was made from."""
    ending = path.suffix.lower()
    if ending not in (*IMPORTERS, PACKED):
        raise InputError(f"{path}: unknown model format; use {', '.join(IMPORTERS)} or {PACKED}")
    sources = Sources(path)
    try:
        model = packed.unpack(sources.main)[0] if ending == PACKED else _converted(sources, ending)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ValueError, *MALFORMED) as error:
        cause = error if isinstance(error, ValueError) else f"it is malformed ({error!r})"
        raise InputError(f"{path}: {cause}; export the model again") from error
    warnings = tuple(f"{path}: {warning}" for warning in sources.warnings)
    return replace(model, name=name, warnings=warnings), list(dict.fromkeys(sources.paths))


def from_memory(name: str, data: bytes) -> Model:
    """Read a model that an importer has packed."""
    return replace(packed.unpack(data)[0], name=name)
