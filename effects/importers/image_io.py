"""The images of an imported effect: found beside it or unpacked from it, and held in memory."""

import base64
import hashlib
import io
import re
import zlib
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import Floats
from fxreel.effects.assets import textures
from fxreel.effects.files.document import Document
from fxreel.effects.files.paths import Embedded, find_asset
from fxreel.effects.files.roots import OutsideRoot
from fxreel.effects.files.stamps import note
from fxreel.errors import InputError

Image = NDArray[np.uint8]  # (rows, columns, RGBA)

MAX_UNPACKED_BYTES = 100_000_000  # bytes


def _in_8_bits(levels: NDArray[np.uint8 | np.uint16]) -> Image:
    return (levels if levels.dtype == np.uint8 else levels >> 8).astype(np.uint8)


def decode(source: Path | bytes, name: object) -> Image:
    return _in_8_bits(textures.decode(source, name, uses_profile=False))


def read_image(document: Document, path: Path) -> Image:
    note(path)
    document.files.append(path)
    return decode(path, path)


def opaque(image: Image) -> Image:
    return image | np.array([0, 0, 0, 255], np.uint8)


def from_floats(pixels: Floats) -> Image:
    return np.rint(np.clip(pixels, 0, 1) * 255).astype(np.uint8)


def soft_disc(is_premultiplied: bool = False) -> Image:
    """Stands in for an engine's own round particle, where that must be an image."""
    side = np.linspace(-1, 1, 32)
    alpha = np.maximum(1 - side * side - (side * side)[:, None], 0) ** 2
    return from_floats(np.dstack([alpha if is_premultiplied else alpha**0] * 3 + [alpha]))


def find_image(document: Document, name: str, folder: Path) -> Image | None:
    """Return the image of that name. Engines look for it in the effect's folder, whatever path
    the editor saved."""
    for candidate in (name, PureWindowsPath(name).name) if name else ():
        try:
            path = find_asset(candidate, folder)
        except InputError:
            continue
        try:
            return read_image(document, path)
        except InputError as error:
            raise document.fatal(0, str(error)) from error
    return None


def refuse_outside(document: Document, name: str, folder: Path) -> None:
    """Call this if nothing stands in for an image that was not found: it may only be hidden."""
    try:
        find_asset(name, folder)
    except OutsideRoot as error:
        raise document.fatal(0, str(error)) from error
    except InputError:
        return


def decode_embedded(data: str | bytes) -> Image:
    """Decode base64 of an image that may be gzipped. Raises InputError with the reason."""
    try:
        packed = base64.b64decode(data + "==") if isinstance(data, str) else data
        if packed[:1] in (b"\x1f", b"\x78"):
            stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
            packed = stream.decompress(packed, MAX_UNPACKED_BYTES)
            if len(packed) == MAX_UNPACKED_BYTES:
                raise InputError(
                    f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB"
                )
            if not stream.eof:
                raise InputError("is damaged (it is cut short)")
    except (ValueError, zlib.error) as error:
        raise InputError(f"is damaged ({error})") from error
    try:
        return decode(packed, "it")
    except InputError as error:
        raise InputError(
            "is too large" if "limit" in str(error) else "is damaged or no image"
        ) from error


def _safe_stem(name: str) -> str:
    stem = re.sub(r"[^\w-]+", "_", PureWindowsPath(name).stem, flags=re.ASCII).strip("_-")[:60]
    return stem or "texture"


def embed(name: str, image: Image, remark: str = "") -> Embedded:
    """Return a texture for the effect. Its name is safe to write into any folder."""
    from PIL import Image as Pillow

    texture = Embedded(f"{_safe_stem(name)}{remark}.png")
    Pillow.fromarray(image).save(stream := io.BytesIO(), "png", compress_level=3)
    texture.data = stream.getvalue()
    return texture


def premultiply(image: Image) -> Image:
    result = image.copy()
    result[..., :3] = (image[..., :3] * image[..., 3:].astype(np.uint16) + 127) // 255
    return result


def unpremultiply(image: Image, covers: bool) -> Image:
    """Unpremultiply alpha. With additive blending, any alpha that preserves the colour will do."""
    alpha = image[..., 3:] if covers else image[..., :3].max(axis=2, keepdims=True)
    color = (image[..., :3].astype(np.uint16) * 255 + alpha // 2) // np.maximum(alpha, 1)
    return np.dstack([np.minimum(color, 255).astype(np.uint8), alpha])


def as_flipbook(images: list[Image]) -> tuple[Image, list[int]]:
    """Pack the images into a sprite sheet, each at the first one's size. Return it and its grid."""
    from PIL import Image as Pillow

    columns = int(np.ceil(np.sqrt(len(images))))
    rows, most = -(-len(images) // columns), textures.MAX_SIDE // columns
    height, width = (min(side, most) for side in images[0].shape[:2])
    sheet = Pillow.new("RGBA", (columns * width, rows * height))
    for index, image in enumerate(images):
        corner = index % columns * width, index // columns * height
        sheet.paste(Pillow.fromarray(image).resize((width, height)), corner)
    return np.asarray(sheet), [columns, rows]


def turned_cells(image: Image, grid: tuple[int, int]) -> Image:
    """Turn each cell clockwise, so that its left side is at the top."""
    (columns, rows), (height, width) = grid, image.shape[:2]
    tall, wide = height // rows, width // columns
    cells = image[: tall * rows, : wide * columns].reshape(rows, tall, columns, wide, 4)
    return np.rot90(cells, -1, (1, 3)).reshape(rows * wide, columns * tall, 4)


class Assets:
    """Emitters often share an image, and two may have one name in different folders."""

    def __init__(self) -> None:
        self._by_content: dict[tuple[str, tuple[int, ...], bytes], Embedded] = {}
        self._names: set[str] = set()

    def _unused(self, name: str) -> str:
        stem, dot, ending = name.rpartition(".")
        if name.casefold() in self._names:
            return self._unused(f"{stem}_{len(self._names)}{dot}{ending}")
        self._names.add(name.casefold())
        return name

    def file(self, name: str, ending: str, data: bytes) -> Embedded:
        key = name, (), hashlib.sha256(data).digest()
        if key not in self._by_content:
            self._by_content[key] = Embedded(self._unused(_safe_stem(name) + ending))
            self._by_content[key].data = data
        return self._by_content[key]

    def image(self, name: str, image: Image, remark: str = "") -> Embedded:
        key = name + remark, image.shape, hashlib.sha256(image.tobytes()).digest()
        if key not in self._by_content:
            made = embed(name, image, remark)
            self._by_content[key] = Embedded(self._unused(made))
            self._by_content[key].data = made.data
        return self._by_content[key]
