"""Decodes image files to RGBA, with what their values mean."""

import logging
import re
import struct
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.pixels import color_profiles
from fxreel.media.pixels.alpha import full_scale
from fxreel.media.pixels.color_profiles import Profile
from fxreel.media.reading import tiff

# Pillow reads more, but some of its other readers start outside programs.
_PILLOW_FORMATS = "PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "TGA"
_CURE = f"save it again as one of {', '.join(_PILLOW_FORMATS)}, PSD"
_UNREAD = {
    rb"version https://git-lfs": "a Git LFS pointer; run git lfs pull",
    rb"v/1\x01": f"OpenEXR, which is not read here; {_CURE}",
    rb"DDS |\xabKTX": f"a compressed GPU texture, which is not read; {_CURE}",
    rb"....ftyp(avi[fs]|hei[cx]|mif1)": f"AVIF or HEIC, which are not read; {_CURE}",
    rb"gimp xcf": f"GIMP's own format, which is not read; {_CURE}",
    rb"%PDF|%!PS": "PDF, EPS or Illustrator's own format, which are not read; export SVG or PNG",
}
_MALFORMED = (OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, ArithmeticError)
# How each of EXIF's orientations is undone: whether to transpose, and which axes to flip then.
_ORIENTATIONS = {2: (0, [1]), 3: (0, [0, 1]), 4: (0, [0]), 5: (1, []), 6: (1, [1])}
_ORIENTATIONS |= {7: (1, [0, 1]), 8: (1, [0])}


class Still(NamedTuple):
    pixels: Frame  # uint8, uint16, or float32 of linear light
    profile: Profile | None = None
    is_premultiplied: bool = False
    plays: int | None = None  # how often an animation does; 0 is for ever

    def straight(self) -> Frame:
        return _unblended(self.pixels, 0) if self.is_premultiplied else self.pixels


class SizeLimit(NamedTuple):
    pixels: int = 1 << 28
    side: int = 1 << 20

    def check(self, width: int, height: int) -> None:
        if width * height > self.pixels or max(width, height) > self.side:
            raise Image.DecompressionBombError


def _unblended(pixels: Frame, background: float) -> Frame:
    """Return straight colour, from that which was blended onto a grey from 0 to 1."""
    full = full_scale(pixels)
    alpha = pixels[..., 3:] / np.float32(full)
    color = (pixels[..., :3] - (1 - alpha) * background * full) / np.where(alpha > 0, alpha, 1)
    color = color if pixels.dtype.kind == "f" else np.rint(color).clip(0, full)
    return np.dstack([color.astype(pixels.dtype), pixels[..., 3]])


def _as_rgba(samples: Frame, colors: int) -> Frame:
    """A channel after the colours is alpha, as game engines take it."""
    if samples.dtype.kind == "f":
        samples = samples.astype(np.float32)
    elif samples.dtype not in (np.uint8, np.uint16):  # signed, or of more bits
        samples = np.rint(samples.clip(0) / np.iinfo(samples.dtype).max * 65535).astype(np.uint16)
    pixels = np.full((*samples.shape[:2], 4), full_scale(samples), samples.dtype)
    pixels[..., :3] = samples[..., :colors]
    if samples.shape[2] > colors:
        pixels[..., 3] = samples[..., colors]
    return pixels


def _from_pillow(image: Image.Image, cicp: bytes = b"") -> Still:
    profile = color_profiles.of_image(image.info, cicp)
    if image.getexif().get(Tag.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode in ("CMYK", "LAB"):
        image, profile = color_profiles.inks_as_rgb(image), None
    if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip at 255
        grey = np.asarray(image).clip(0, 65535).astype(np.uint16)
        pixels = _as_rgba(grey[..., None], 1)
        pixels[grey == image.info.get("transparency", -1), 3] = 0
        return Still(pixels, profile)
    if image.mode != "RGBA" and (image.mode != "RGB" or "transparency" in image.info):
        image = image.convert("RGBA")
    data = image.tobytes("raw", "RGBA" if image.mode == "RGBA" else "RGBX")
    return Still(np.frombuffer(data, np.uint8).reshape(image.height, image.width, 4), profile)


def _png_cicp(data: bytes) -> bytes:
    start = data.find(b"\0\0\0\4cICP", 0, max(data.find(b"IDAT"), 0))
    return data[start + 8 : start + 12] if start > 0 and data.startswith(b"\x89PNG") else b""


def _by_pillow(data: bytes, limit: SizeLimit) -> Iterator[Still]:
    with Image.open(BytesIO(data), formats=_PILLOW_FORMATS) as file:
        # A phone's JPEG may hold further images, such as a gain map.
        loop = file.info.get("loop")
        plays = 1 if loop is None else loop + (file.format == "GIF" and loop > 0)
        plays = plays if file.format != "MPO" and getattr(file, "is_animated", False) else None
        for image in [file] if file.format == "MPO" else ImageSequence.Iterator(file):
            limit.check(*image.size)
            yield _from_pillow(image, _png_cicp(data))._replace(plays=plays)


def _from_inks(samples: Frame, icc: bytes | None) -> Frame:
    """From CMYK, in which 0 is no ink, and perhaps alpha."""
    levels = np.rint(samples / np.float32(full_scale(samples)) * 255).clip(0, 255).astype(np.uint8)
    image = Image.frombytes("CMYK", levels.shape[1::-1], levels[..., :4].tobytes())
    image.info["icc_profile"] = icc
    return _as_rgba(np.dstack([color_profiles.inks_as_rgb(image), levels[..., 4:]]), 3)


def _from_lab(samples: Frame) -> Frame:
    levels = (samples >> 8 * (samples.itemsize - 1)).astype(np.uint8)
    image = Image.merge("LAB", [Image.fromarray(levels[..., channel]) for channel in range(3)])
    return _as_rgba(np.dstack([color_profiles.inks_as_rgb(image), levels[..., 3:]]), 3)


def _drop_unused_channel(pixels: Frame) -> None:
    """An extra channel that is empty hides nothing: it is a selection that someone saved."""
    if not pixels[..., 3].any():
        pixels[..., 3] = full_scale(pixels)


def _tiff_page(data: bytes, tags: tiff.Tags) -> Still:
    kind, icc = tags[Tag.PhotometricInterpretation], tags.get(Tag.InterColorProfile)
    icc, colors = icc if isinstance(icc, bytes) else None, tiff.COLORS[kind]
    samples, extra = tiff.samples(data, tags, colors + 1), tiff.listed(tags, Tag.ExtraSamples, 2)
    pixels = _from_inks(samples, icc) if kind == tiff.CMYK else _as_rgba(samples, colors)
    if kind == tiff.WHITE_IS_ZERO:
        pixels[..., :3] = full_scale(pixels) - pixels[..., :3]
    if extra[0] == tiff.UNSPECIFIED:
        _drop_unused_channel(pixels)
    transposes, flipped = _ORIENTATIONS.get(tags.get(Tag.Orientation), (0, []))
    pixels = np.flip(pixels.swapaxes(0, 1) if transposes else pixels, tuple(flipped))
    is_premultiplied = extra[0] == tiff.PREMULTIPLIED and kind != tiff.CMYK
    return Still(np.ascontiguousarray(pixels), color_profiles.from_icc(icc), is_premultiplied)


def _other_tiff_page(data: bytes, index: int, tags: tiff.Tags) -> Still:
    with suppress(OSError):
        if max(tiff.listed(tags, Tag.BitsPerSample, 1)) <= 8:
            with Image.open(BytesIO(data), formats=["TIFF"]) as file:
                file.seek(index)
                return _from_pillow(file)
    facts = Tag.PhotometricInterpretation, Tag.BitsPerSample, Tag.Compression
    layout = ", ".join(f"{tag.name} {tags.get(tag)}" for tag in facts)
    raise InputError(f"is a kind of TIFF that is not read ({layout}); save it as RGB, with LZW")


def _tiff(data: bytes, limit: SizeLimit) -> Iterator[Still]:
    for index, tags in enumerate(tiff.pages(data)):
        limit.check(tags[Tag.ImageWidth], tags[Tag.ImageLength])
        if not (index and tags.get(Tag.NewSubfileType, 0) & 1):  # a thumbnail
            yield (
                _tiff_page(data, tags)
                if tiff.is_plain(tags)
                else _other_tiff_page(data, index, tags)
            )


def _may_be_on_white(pixels: Frame) -> bool:
    """ImageMagick blends with nothing, so its colours can be darker than white would leave them."""
    full, seen = full_scale(pixels), pixels[pixels[..., 3] > 0].astype(np.float32)
    too_dark = seen[:, :3].min(axis=1) + seen[:, 3] < 0.9 * full
    return not too_dark.any()


def _psd(data: bytes, limit: SizeLimit) -> Iterator[Still]:
    """Read the merged image, which Photoshop stores beside the layers."""
    from psd_tools import PSDImage
    from psd_tools.constants import ColorMode, Resource
    from psd_tools.constants import Tag as Block
    from psd_tools.psd import PSD

    logging.getLogger("psd_tools").setLevel(logging.CRITICAL)  # it warns of what layers hold
    limit.check(*struct.unpack_from(">II", data, 14))
    record = PSD.read(BytesIO(data))
    header, layers, resources = (
        record.header,
        record.layer_and_mask_information,
        record.image_resources,
    )
    icc, mode = resources.get_data(Resource.ICC_PROFILE), header.color_mode
    if mode == ColorMode.MULTICHANNEL:
        raise InputError("is in Multichannel mode, which has no colours; save it as RGB")
    if mode in (ColorMode.BITMAP, ColorMode.INDEXED):
        image = PSDImage(record).topil(apply_icc=False)
        assert image is not None
        yield Still(_from_pillow(image).pixels, color_profiles.from_icc(icc))
        return
    colors = {ColorMode.RGB: 3, ColorMode.LAB: 3, ColorMode.CMYK: 4}.get(mode, 1)
    dtype = {8: ">u1", 16: ">u2", 32: ">f4"}[header.depth]
    planes: Any = record.image_data.get_data(header)[: colors + 1]
    samples = np.dstack([np.frombuffer(each, dtype).reshape(header.height, -1) for each in planes])
    samples = samples.astype(dtype[1:])
    has_merged = getattr(resources.get_data(Resource.VERSION_INFO), "has_composite", True)
    if not has_merged and (samples == samples[0, 0]).all():
        raise InputError("has layers but no merged image; save it with Maximize Compatibility")
    if mode == ColorMode.CMYK:
        samples[..., :4] = full_scale(samples) - samples[..., :4]
        pixels = _from_inks(samples, icc)
    else:
        pixels = _from_lab(samples) if mode == ColorMode.LAB else _as_rgba(samples, colors)
    # With a transparent background, the merged image is blended onto white. Then the count of
    # layers is negative, or a block says so. Any other channel is an alpha that someone drew.
    marks = (getattr(Block, f"SAVING_MERGED_TRANSPARENCY{bits}") for bits in ("", 16, 32))
    is_marked = any(mark in (layers.tagged_blocks or ()) for mark in marks)
    if is_marked or (layers.layer_info is not None and layers.layer_info.layer_count < 0):
        pixels = _unblended(pixels, 1) if _may_be_on_white(pixels) else pixels
    elif mode == ColorMode.CMYK:  # a further channel is a spot colour
        pixels[..., 3] = full_scale(pixels)
    else:
        _drop_unused_channel(pixels)
    yield Still(pixels, color_profiles.from_icc(icc))


@contextmanager
def _naming_faults(data: bytes, name: object, limit: SizeLimit) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError as error:
        raise InputError(f"{name} {error}") from error
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{name} is larger than the limit of {limit.pixels:,} pixels, {limit.side:,} a side; "
            "scale it down"
        ) from error
    except (*_MALFORMED, AssertionError, struct.error) as error:
        known = (what for sign, what in _UNREAD.items() if re.match(sign, data[:40], re.DOTALL))
        reason = "its format is unknown" if isinstance(error, UnidentifiedImageError) else error
        what = next(known, f"damaged or no image ({reason}); {_CURE}")
        raise InputError(f"{name} is {what}") from error


def stills(data: bytes, name: object, limit: SizeLimit) -> Generator[Still, None, None]:
    """Yield each of a file's frames or pages."""
    is_tiff, is_psd = data.startswith(tiff.SIGNATURES), data.startswith(b"8BPS")
    found = (_tiff if is_tiff else _psd if is_psd else _by_pillow)(data, limit)
    while True:
        with _naming_faults(data, name, limit):
            still = next(found, None)
        if still is None:
            return
        yield still


def first_still(data: bytes, name: object, limit: SizeLimit) -> Still:
    with closing(stills(data, name, limit)) as found:
        if (still := next(found, None)) is None:
            raise InputError(f"{name} is damaged or no image (it has no picture); {_CURE}")
        return still
