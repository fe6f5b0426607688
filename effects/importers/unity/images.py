"""Unity's textures and sprites, as their import settings make them."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec import Struct

from fxreel.effects import limits
from fxreel.effects.files.document import Dropped
from fxreel.effects.files.paths import find_asset
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.effects.importers import image_io
from fxreel.effects.importers.image_io import Image
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.hierarchy import Project
from fxreel.effects.importers.unity.serialized import parse_yaml
from fxreel.errors import InputError

_NO_ALPHA, _ALPHA_FROM_GREY = 0, 2


class Picture(Struct, frozen=True):
    name: str
    image: Image
    is_nearest: bool = False


def meta_of(path: Path, project: Project) -> Fields:
    with suppress(InputError):  # then the importer's defaults hold
        meta = find_asset(f"{path.name}.meta", path.parent)
        values = parse_yaml(decode_text(read_bytes(meta, limits.FILE_BYTES), meta), meta)
        project.document.files.append(meta)
        return Fields(values if isinstance(values, dict) else {})
    return Fields({})


def _sprite_rect(importer: Fields, file_id: int) -> Fields | None:
    name = importer["fileIDToRecycleName"].text(str(file_id))
    for sprite in (
        importer["spriteSheet"].items("sprites") if importer.number("spriteMode") == 2 else ()
    ):
        if sprite.text("internalID") == str(file_id) or (name and sprite.text("name") == name):
            return sprite["rect"]
    return None


def picture_of(reference: Fields, project: Project) -> Picture | None:
    """Return a texture, or one sprite of it; or None, with a warning."""
    guid = reference.text("guid")
    if (path := project.guids.path_of(guid)) is None:
        project.notes.add(guid, Dropped("no texture has this GUID, so a soft disc stands in"))
        return None
    try:
        image = image_io.read_image(project.document, path).copy()
    except InputError as error:
        project.notes.add("", Dropped(f"{error}; a soft disc stands in"))
        return None
    importer = meta_of(path, project)["TextureImporter"]
    usage = importer.number("alphaUsage", 1 + importer.number("grayScaleToAlpha"))
    if usage in (_NO_ALPHA, _ALPHA_FROM_GREY):
        image[..., 3] = image[..., :3].mean(axis=2) if usage == _ALPHA_FROM_GREY else 255
    if rect := _sprite_rect(importer, reference.file_id):
        x, y, width, height = (max(round(rect.number(k)), 0) for k in ("x", "y", "width", "height"))
        part = np.flipud(np.flipud(image)[y : y + height, x : x + width])
        image = part if part.size else image
    return Picture(path.name, image, importer["textureSettings"].number("filterMode", 1) == 0)
