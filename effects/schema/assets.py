"""Fields that name a file or a built-in texture. The file is read while the effect is validated,
so a missing or damaged one is reported with its line."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import numpy as np

from fxreel.effects.assets import fonts, palettes, shaders, textures
from fxreel.effects.assets.asset import Asset
from fxreel.effects.assets.models.model import Model
from fxreel.effects.files import roots
from fxreel.effects.files.paths import Embedded, find_asset, folder_of
from fxreel.effects.validation.fields import Field, PlainValidator, WithJsonSchema
from fxreel.effects.validation.problems import SchemaError, suggestion
from fxreel.effects.validation.validating import ValidationInfo
from fxreel.errors import InputError

Read = TypeVar("Read")


def _read(raw: Any, info: ValidationInfo, read: Callable[[str, Path], Read]) -> Read:
    if not isinstance(raw, str) or not raw:
        raise SchemaError("must be the name of a file")
    try:
        folder = info.context.folder if info.context else Path()
        path = find_asset(raw, folder)
        # A model that the user named may read its own project, for its textures.
        own = roots.default_roots(path) if roots.is_named(raw, folder_of(raw, folder)) else ()
        with roots.confined_to([*roots.current_roots(), *own]):
            asset = read(raw, path)
    except InputError as error:
        raise SchemaError(str(error)) from error
    if info.context:
        info.context.assets.append(path)
    return asset


def _read_embedded(raw: Embedded, info: ValidationInfo, read: Callable[[str, bytes], Read]) -> Read:
    if info.context:
        info.context.embedded[str(raw)] = raw.data
    return read(str(raw), raw.data)


def _texture(raw: Any, info: ValidationInfo) -> textures.Texture:
    if isinstance(raw, Embedded):
        return _read_embedded(raw, info, textures.from_memory)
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
    from fxreel.effects.assets.models.library import from_memory, open_model

    if isinstance(raw, Embedded):
        return _read_embedded(raw, info, from_memory)
    model, (_, *others) = _read(raw, info, open_model)
    if info.context:
        info.context.assets += others
        info.context.warnings += model.warnings
    return model


def _cameras(raw: Any, info: ValidationInfo) -> Asset:
    from fxreel.effects.assets.cameras.files import open_cameras

    cameras, (_, *others) = _read(raw, info, open_cameras)
    if info.context:
        info.context.assets += others
    return cameras


def _shader(raw: Any, info: ValidationInfo) -> shaders.Shader:
    if isinstance(raw, Embedded):
        path = (info.context.folder if info.context else Path()) / raw
        try:
            shader, included = _read_embedded(raw, info, partial(shaders.from_memory, path=path))
        except InputError as error:
            raise SchemaError(str(error)) from error
    else:
        shader, included = _read(raw, info, shaders.from_file)
    if info.context:
        info.context.assets += included
    return shader


def _font(raw: Any, info: ValidationInfo) -> fonts.Font:
    if isinstance(raw, str) and raw.lower() in fonts.BUILT_IN:
        return fonts.built_in(raw.lower())
    if isinstance(raw, str) and not Path(raw).suffix:
        raise SchemaError(
            f"the system's fonts are not used; name a TTF or OTF file, or one of "
            f"{', '.join(fonts.BUILT_IN)}"
        )
    return _read(raw, info, fonts.from_file)


def _point_cloud(raw: Any, info: ValidationInfo) -> Asset:
    from fxreel.effects.assets import point_clouds

    if isinstance(raw, Embedded):
        return _read_embedded(raw, info, point_clouds.from_memory)
    return _read(raw, info, point_clouds.from_file)


def _rows_of(widths: tuple[int, ...], holds: Literal["positions", "colors"]) -> tuple[Any, ...]:
    """Return the annotations of an array with a row for each point."""

    def validate(raw: Any) -> Asset:
        from fxreel.effects.assets import point_clouds

        read = point_clouds.as_positions if holds == "positions" else point_clouds.as_colors
        try:
            if (table := np.asarray(raw)).ndim != 2 or table.shape[1] not in widths:
                raise ValueError
            return point_clouds.hashed(read(table.T))
        except InputError as error:
            raise SchemaError(str(error)) from error
        except ValueError:
            counts = " or ".join(map(str, widths))
            raise SchemaError(f"must have a row of {counts} numbers for each point") from None

    row = {
        "type": "array",
        "items": {"type": "number"},
        "minItems": widths[0],
        "maxItems": widths[-1],
    }
    return (
        PlainValidator(validate),
        WithJsonSchema({"type": "array", "items": row, "minItems": 1}),
    )


def _clip(raw: Any, info: ValidationInfo) -> Asset:
    from fxreel.effects.assets import recordings

    folder = info.context.folder if info.context else Path()
    if not (isinstance(raw, str) and recordings.is_sequence(raw, folder)):
        return _read(raw, info, recordings.open_clip)
    try:
        clip = recordings.open_sequence(raw, folder)
    except InputError as error:
        raise SchemaError(str(error)) from error
    if info.context:
        info.context.assets += clip.files
    return clip


def _sound(raw: Any, info: ValidationInfo) -> Asset:
    from fxreel.effects.assets import recordings

    return _read(raw, info, recordings.open_sound)


def _named_file(title: str, validate: Callable[..., Any], *known: str) -> tuple[Any, ...]:
    schema = {"title": title, "type": "string"} | ({"examples": list(known)} if known else {})
    return NAMES_A_FILE, PlainValidator(validate, with_info=True), WithJsonSchema(schema)


NAMES_A_FILE = object()  # marks the annotations below
TextureName = Annotated[textures.Texture, *_named_file("texture", _texture, *textures.BUILT_IN)]
TextureAlpha = Literal["auto", "linear", "srgb"]
TEXTURE_ALPHA = Field(
    "auto",
    description="What its images' alpha was made for: blending linear light, or sRGB values "
    "as fxreel's own transparent renders are. `auto` tells by the comment in those.",
)
ImageFile = Annotated[
    textures.Texture,
    *_named_file("image file", lambda raw, info: _read(raw, info, textures.from_file)),
]
ModelFile = Annotated[Model, *_named_file("model file", _model)]
ShaderFile = Annotated[shaders.Shader, *_named_file("shader file", _shader)]
PaletteFile = Annotated[
    palettes.Palette,
    *_named_file("palette file", lambda raw, info: _read(raw, info, palettes.from_file)),
]
FontName = Annotated[fonts.Font, *_named_file("font", _font, *fonts.BUILT_IN)]
if TYPE_CHECKING:  # their modules are imported only by the effects that use them
    from fxreel.effects.assets.cameras.track import CameraFile
    from fxreel.effects.assets.point_clouds import PointCloud, Rows
    from fxreel.effects.assets.recordings import Recording
else:
    CameraFile = PointCloud = Recording = Rows = Asset
TrackFile = Annotated[CameraFile, *_named_file("camera file", _cameras)]
PointsFile = Annotated[PointCloud, *_named_file("point cloud", _point_cloud)]
Positions = Annotated[Rows, *_rows_of((2, 3), "positions")]
Colors = Annotated[Rows, *_rows_of((3, 4), "colors")]
VideoFile = Annotated[Recording, *_named_file("video file", _clip)]
SoundFile = Annotated[Recording, *_named_file("sound file", _sound)]
