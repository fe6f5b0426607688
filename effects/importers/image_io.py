"""The images of an imported effect: found beside it or unpacked from it, and held in memory."""

import base64
import io
import re
import zlib
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from fxreel.effects import limits, textures
from fxreel.effects.document import Document
from fxreel.effects.paths import Embedded, OutsideRoot, find_asset
from fxreel.errors import InputError

Image = NDArray[np.uint8]  # (rows, columns, RGBA)

MAX_UNPACKED_BYTES = 100_000_000  # bytes


def _in_8_bits(levels: NDArray[np.uint8 | np.uint16]) -> Image:
    return (levels if levels.dtype == np.uint8 else levels >> 8).astype(np.uint8)


def find_image(document: Document, name: str, folder: Path) -> Image | None:
    """Return the image of that name. Engines look for it in the effect's folder, whatever path
    the editor saved."""
    refusal = None
    for candidate in (name, PureWindowsPath(name).name) if name else ():
        try:
            path = find_asset(candidate, folder)
        except InputError as error:
            refusal = error if isinstance(error, OutsideRoot) else refusal
            continue
        document.files.append(path)
        try:
            return _in_8_bits(textures.decode(path, path))
        except InputError as error:
            raise document.fatal(0, str(error)) from error
    if refusal is not None:
        raise document.fatal(0, str(refusal))
    return None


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
        return _in_8_bits(textures.decode(io.BytesIO(packed), "it"))
    except InputError as error:
        raise InputError(
            "is too large" if "limit" in str(error) else "is damaged or no image"
        ) from error


def embed(name: str, image: Image, remark: str = "") -> Embedded:
    """Return a texture for the effect. Its name is safe to write into any folder."""
    from PIL import Image as Pillow

    stem = re.sub(r"[^\w-]+", "_", PureWindowsPath(name).stem, flags=re.ASCII).strip("_-")[:60]
    texture = Embedded(f"{stem or 'texture'}{remark}.png")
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


class ImageCache:
    """Emitters often share an image, and two images may have one name in different folders."""

    def __init__(self, document: Document, folder: Path) -> None:
        self._document, self._folder = document, folder
        self._found: dict[tuple[str, str], Image] = {}
        self._embedded: dict[str, bytes] = {}

    def found(self, name: str, form: str, line: int) -> Image:
        if (name, form) not in self._found:
            if (image := find_image(self._document, name, self._folder)) is None:
                message = f"there is no image {name}; put it in {self._folder.absolute()}"
                raise self._document.fatal(line, message)
            self._found[name, form] = unpremultiply(image, form == "_straight") if form else image
            if sum(each.size for each in self._found.values()) > 4 * limits.IMAGE_PIXELS:
                message = f"its images pass the limit of {limits.IMAGE_PIXELS:,} pixels; use fewer"
                raise self._document.fatal(line, message)
        return self._found[name, form]

    def embed(self, name: str, form: str, image: Image) -> str:
        texture = embed(name, image, form)
        if self._embedded.setdefault(texture.casefold(), texture.data) != texture.data:
            return self.embed(name, f"{form}_{len(self._embedded)}", image)
        return texture
