"""Textures: image files, and the built-in ones by name."""

import hashlib
import io
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fxreel.core import exact
from fxreel.core.cache import kept
from fxreel.effects import limits
from fxreel.effects.assets import noise, painting
from fxreel.effects.assets.animated_images import AnimatedImage
from fxreel.effects.files.stamps import Stamp, stamp_of
from fxreel.effects.files.text import read_bytes
from fxreel.errors import InputError

if TYPE_CHECKING:
    from fxreel.media.pixels.color_profiles import Profile
    from fxreel.media.reading.stills import Still

Levels = NDArray[np.uint8 | np.uint16]
Pixels = NDArray[np.float32]  # (rows, columns, 4): sRGB and straight alpha in 0..1, top row first

MAX_SIDE = 4096
_FXREEL_PNG_COMMENT = b"tEXtComment\0fxreel "
_decodes_on_use = ContextVar("decodes_on_use", default=False)


class Texture(Struct, frozen=True, eq=False):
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


@cache
def _painted(name: str) -> Pixels:
    """Painting takes up to half a second, so the cache keeps the result."""
    code = b"".join(Path(str(each.__file__)).read_bytes() for each in (painting, noise, exact))
    entry = f"{name}-{hashlib.sha256(code).hexdigest()[:16]}.npy"

    def make() -> bytes:
        np.save(file := io.BytesIO(), painting.PAINTERS[name]())
        return file.getvalue()

    pixels: Pixels = np.load(io.BytesIO(kept("textures", entry, make)))
    return pixels


COMPUTED = ("soft_disc", "disc", "square", "glow", "ring", "spark")
BUILT_IN = {name: Texture(name) for name in COMPUTED}
BUILT_IN |= {name: Texture(name, partial(_painted, name)) for name in painting.PAINTERS}


def _scaled_down(pixels: Levels) -> Levels:
    from PIL import Image

    height, width = pixels.shape[:2]
    if (side := max(width, height)) <= MAX_SIDE:
        return pixels
    size = max(width * MAX_SIDE // side, 1), max(height * MAX_SIDE // side, 1)
    if pixels.dtype == np.uint8:
        return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BOX))
    planes = (Image.fromarray(pixels[..., channel].astype(np.int32)) for channel in range(4))
    scaled = [np.asarray(each.resize(size, Image.Resampling.BOX)) for each in planes]
    return np.dstack(scaled).astype(np.uint16)


def _first_still(data: bytes, name: object) -> "Still":
    from fxreel.media.reading.stills import SizeLimit, first_still

    return first_still(data, name, SizeLimit(limits.IMAGE_PIXELS, limits.FRAME_SIDE))


def profile_of(path: Path) -> "Profile | None":
    return _first_still(read_bytes(path, limits.IMAGE_BYTES), path).profile


def decode(source: Path | bytes, name: object, uses_profile: bool = True) -> Levels:
    """Return sRGB. Game engines and glTF ignore a colour profile, and so do their readers here."""
    from fxreel.media.pixels.color_profiles import to_srgb

    data = read_bytes(source, limits.IMAGE_BYTES) if isinstance(source, Path) else source
    still = _first_still(data, name)
    profile = still.profile if uses_profile else None
    if profile is not None and profile.is_hdr:
        raise InputError(f"{name} is {profile.name}, which is not read; export it in sRGB")
    return _scaled_down(to_srgb(still.straight(), profile))


def without_profile(data: bytes, name: object) -> bytes:
    """Return an image file that looks right to a reader that ignores colour profiles."""
    from fxreel.media.pixels.png import encode_png

    if _first_still(data, name).profile is None:
        return data
    return encode_png(decode(data, name), with_alpha=True)


def _as_floats(levels: Levels) -> Pixels:
    return levels.astype(np.float32) / np.float32(np.iinfo(levels.dtype).max)


@lru_cache(maxsize=32)
def _cached(name: str, path: Path, stamp: Stamp) -> Texture:
    if path.suffix.lower() in (".svg", ".svgz"):
        from fxreel.effects.assets.svg import rasterized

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


@lru_cache(64)  # an imported effect may use an image many times
def from_memory(name: str, data: bytes) -> Texture:
    return Texture(name, partial(_as_floats, decode(data, name)), _FXREEL_PNG_COMMENT in data[:64])


def from_bytes(model: str, data: bytes) -> Texture:
    """Return an image that is part of a model. It is decoded when it is first drawn."""
    name = f"an image in {model or 'it'}"
    return Texture(model, lambda: _as_floats(decode(data, name, uses_profile=False)))


@contextmanager
def decoding_on_use() -> Iterator[None]:
    """Within this, only the header of a still image is checked when it is loaded."""
    token = _decodes_on_use.set(True)
    try:
        yield
    finally:
        _decodes_on_use.reset(token)


def _is_plain_still(path: Path) -> bool:
    from PIL import Image

    with (
        suppress(OSError, ValueError, Image.DecompressionBombError),
        warnings.catch_warnings(action="ignore"),
        Image.open(path, formats=("PNG", "JPEG")) as file,
    ):
        return not getattr(file, "is_animated", False)
    return False


def from_file(name: str, path: Path) -> Texture:
    """Read an image. A file that has not changed is decoded once."""
    if _decodes_on_use.get() and _is_plain_still(path):
        return Texture(name, lambda: _cached(name, path, stamp_of(path)).pixels())
    return _cached(name, path, stamp_of(path))
