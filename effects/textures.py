"""Textures: image files, and the built-in ones by name."""

import struct
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from fxreel.effects import limits, painting
from fxreel.effects.animated_images import AnimatedImage
from fxreel.effects.stamps import Stamp, stamp_of
from fxreel.effects.text import read_bytes
from fxreel.errors import InputError

Pixels = NDArray[np.float32]  # (rows, columns, 4): sRGB and straight alpha in 0..1, top row first

# Pillow reads more, but some of its other readers start outside programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "TGA", "PSD")
MAX_SIDE = 4096
_FXREEL_PNG_COMMENT = b"tEXtComment\0fxreel "


@dataclass(frozen=True, eq=False)
class Texture:
    """An image, or a shape that the shader computes from the texture's name."""

    name: str
    paint: Callable[[], Pixels] | None = None
    is_render: bool = False  # fxreel wrote it, so its alpha is meant for blending sRGB values
    animation: AnimatedImage | None = None  # `paint` gives its first frame

    @property
    def computed(self) -> bool:
        return self.paint is None

    def pixels(self) -> Pixels:
        assert self.paint is not None
        return self.paint()

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """On a cluster's worker too, a built-in texture is the one object of its name."""
        return (
            (_built_in, (self.name,))
            if self is BUILT_IN.get(self.name)
            else super().__reduce_ex__(protocol)
        )


def _built_in(name: str) -> Texture:
    return BUILT_IN[name]


COMPUTED = ("soft_disc", "disc", "square", "glow", "ring", "spark")
BUILT_IN = {name: Texture(name) for name in COMPUTED}
BUILT_IN |= {name: Texture(name, cache(paint)) for name, paint in painting.PAINTERS.items()}


def decode(source: Path | BytesIO, path: object) -> NDArray[np.uint8 | np.uint16]:
    from PIL import Image, ImageOps

    too_large = InputError(
        f"{path} is larger than the limit of {limits.IMAGE_PIXELS:,} pixels, "
        f"{limits.FRAME_SIDE:,} a side; scale it down"
    )
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=_FORMATS) as file:
            if file.width * file.height > limits.IMAGE_PIXELS or max(file.size) > limits.FRAME_SIDE:
                raise too_large
            image = ImageOps.exif_transpose(file)
            if max(image.size) > MAX_SIDE:  # before it becomes floats, four times as large
                size = [max(side * MAX_SIDE // max(image.size), 1) for side in image.size]
                image = image.convert("I" if image.mode.startswith("I") else "RGBA").resize(
                    (size[0], size[1]), Image.Resampling.BOX
                )
            if not image.mode.startswith("I"):
                return np.asarray(image.convert("RGBA"))
            grey = np.asarray(image).clip(0, 65535).astype(np.uint16)  # convert() would clip at 255
            return np.dstack([grey, grey, grey, np.full_like(grey, 65535)])
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (
        OSError,
        SyntaxError,
        ValueError,
        EOFError,
        TypeError,
        OverflowError,
        struct.error,
    ) as error:
        raise InputError(
            f"{path} is damaged or no image ({error}); "
            f"save it again as one of {', '.join(_FORMATS)}"
        ) from error


def _as_floats(levels: NDArray[np.uint8 | np.uint16]) -> Pixels:
    return levels.astype(np.float32) / np.float32(np.iinfo(levels.dtype).max)


@lru_cache(maxsize=32)
def _cached(name: str, path: Path, stamp: Stamp) -> Texture:
    if path.suffix.lower() == ".svg":
        from fxreel.effects.svg import rasterized

        return from_memory(name, rasterized(read_bytes(path, limits.FILE_BYTES), path))
    pixels = decode(path, path)
    with path.open("rb") as file:
        is_render = _FXREEL_PNG_COMMENT in file.read(64)
    return Texture(name, partial(_as_floats, pixels), is_render, _animation(path))


def _animation(path: Path) -> AnimatedImage | None:
    from PIL import Image

    with (
        suppress(OSError, ValueError, IndexError, struct.error),  # then its first frame is all
        warnings.catch_warnings(action="ignore"),
        Image.open(path, formats=("GIF", "PNG", "WEBP")) as file,
    ):
        if getattr(file, "is_animated", False):
            return AnimatedImage(str(path), path.read_bytes())
    return None


def from_memory(name: str, data: bytes) -> Texture:
    return Texture(
        name, partial(_as_floats, decode(BytesIO(data), name)), _FXREEL_PNG_COMMENT in data[:64]
    )


def from_bytes(model: str, data: bytes) -> Texture:
    """Return an image that is part of a model. It is decoded when it is first drawn."""
    return Texture(model, lambda: _as_floats(decode(BytesIO(data), f"an image in {model or 'it'}")))


def from_file(name: str, path: Path) -> Texture:
    """Read an image. A file that has not changed is decoded once."""
    return _cached(name, path, stamp_of(path))
