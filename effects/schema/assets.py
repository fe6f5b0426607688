"""Fields that name a file or a built-in texture. The file is read while the effect is validated,
so a missing or damaged one is reported with its line."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, PlainSerializer, PlainValidator, ValidationInfo, WithJsonSchema

from fxreel.effects import textures
from fxreel.effects.models.model import Model
from fxreel.effects.paths import Embedded, find_asset
from fxreel.effects.schema.base import SchemaError, suggestion
from fxreel.errors import InputError

Asset = TypeVar("Asset")


def _read(raw: Any, info: ValidationInfo, read: Callable[[str, Path], Asset]) -> Asset:
    if not isinstance(raw, str) or not raw:
        raise SchemaError("must be the name of a file")
    try:
        path = find_asset(raw, info.context.folder if info.context else Path())
        asset = read(raw, path)
    except InputError as error:
        raise SchemaError(str(error)) from error
    if info.context:
        info.context.assets.append(path)
    return asset


def _texture(raw: Any, info: ValidationInfo) -> textures.Texture:
    if isinstance(raw, Embedded) and info.context:
        info.context.embedded[str(raw)] = raw.data
        return textures.from_memory(str(raw), raw.data)
    if isinstance(raw, str) and raw.lower() in textures.BUILT_IN:
        return textures.BUILT_IN[raw.lower()]
    try:
        return _read(raw, info, textures.from_file)
    except SchemaError:
        if isinstance(raw, str) and Path(raw).suffix:
            raise
    hint = suggestion(raw, textures.BUILT_IN)
    raise SchemaError(f"is neither an image file nor a built-in texture; {hint}")


def _model(raw: Any, info: ValidationInfo) -> Model:
    from fxreel.effects.models.library import open_model

    model, (_, *others) = _read(raw, info, open_model)
    if info.context:
        info.context.assets += others
    return model


_BY_NAME = PlainSerializer(lambda asset: asset.name)
TextureName = Annotated[
    textures.Texture,
    PlainValidator(_texture),
    _BY_NAME,
    WithJsonSchema({"title": "texture", "type": "string", "examples": list(textures.BUILT_IN)}),
]
TextureAlpha = Annotated[
    Literal["auto", "linear", "srgb"],
    Field(
        description="What its images' alpha was made for: blending linear light, or sRGB values "
        "as fxreel's own transparent renders are. `auto` tells by the comment in those."
    ),
]
ImageFile = Annotated[
    textures.Texture,
    PlainValidator(lambda raw, info: _read(raw, info, textures.from_file)),
    _BY_NAME,
    WithJsonSchema({"title": "image file", "type": "string"}),
]
ModelFile = Annotated[
    Model,
    PlainValidator(_model),
    _BY_NAME,
    WithJsonSchema({"title": "model file", "type": "string"}),
]
