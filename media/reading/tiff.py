"""The samples of a grey, RGB or CMYK TIFF, at any depth and with any number of channels.

Pillow knows few of those layouts. So it is given the same strips as an 8-bit grey image, which it
only has to decompress.
"""

import math
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import accumulate
from typing import Any

import numpy as np
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from fxreel.core.images import Frame

SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
WHITE_IS_ZERO, GREY, RGB, CMYK = 0, 1, 2, 5
COLORS = {WHITE_IS_ZERO: 1, GREY: 1, RGB: 3, CMYK: 4}  # how many channels each has
UNSPECIFIED, PREMULTIPLIED = 0, 1  # of ExtraSamples
_BYTEWISE = 1, 5, 8, 32773, 32946, 34925, 50000  # none, LZW, deflate, PackBits, LZMA and zstd
_DIFFERENCES, _FLOAT_DIFFERENCES = 2, 3  # predictors
_SEPARATE = 2  # planes

Tags = Any  # Pillow's directory of one page


def pages(data: bytes) -> Iterator[Tags]:
    file, seen = BytesIO(data), set()
    header = b"II+\0" + data[4:16] if b"+" in data[2:4] else data[:8]  # Pillow knows one BigTIFF
    offset = TiffImagePlugin.ImageFileDirectory_v2(header, data[:2]).next
    while offset and offset not in seen:
        seen.add(file.seek(offset))
        (tags := TiffImagePlugin.ImageFileDirectory_v2(header, data[:2])).load(file)
        yield tags
        offset = tags.next


def listed(tags: Tags, tag: int, default: Any) -> tuple[int, ...]:
    value = tags.get(tag, default)
    return value if isinstance(value, tuple) else (value,)


def _dtype(tags: Tags) -> np.dtype[Any] | None:
    bits, kinds = {*listed(tags, Tag.BitsPerSample, 1)}, {*listed(tags, Tag.SampleFormat, 1)}
    if len(bits) > 1 or len(kinds) > 1 or not bits <= {8, 16, 32, 64}:
        return None
    kind = {2: "i", 3: "f"}.get(kinds.pop(), "u")
    return np.dtype(f"{'<' if tags.prefix == b'II' else '>'}{kind}{bits.pop() // 8}")


def is_plain(tags: Tags) -> bool:
    """Tell whether `samples` reads a page. Others, such as palettes and JPEG, are for Pillow."""
    is_bytewise = tags.get(Tag.Compression, 1) in _BYTEWISE and tags.get(Tag.FillOrder, 1) == 1
    has_plain_color = tags.get(Tag.PhotometricInterpretation) in COLORS
    return is_bytewise and has_plain_color and _dtype(tags) is not None


def _decompressed(
    data: bytes, tags: Tags, strips: Sequence[tuple[int, int]], rows: int, size: tuple[int, int]
) -> Frame:
    """Return the bytes of strips that have `rows` each, and `size` together."""
    grey = TiffImagePlugin.ImageFileDirectory_v2()
    grey[Tag.ImageWidth], grey[Tag.ImageLength] = size
    grey[Tag.BitsPerSample], grey[Tag.PhotometricInterpretation] = 8, GREY
    grey[Tag.Compression], grey[Tag.RowsPerStrip] = tags.get(Tag.Compression, 1), rows
    lengths = [min(length, max(len(data) - start, 0)) for start, length in strips]
    if sum(lengths) > len(data) + 4 * size[0] * size[1]:
        raise ValueError("its strips overlap")
    grey[Tag.StripOffsets] = tuple(accumulate(lengths[:-1], initial=0))
    grey[Tag.StripByteCounts] = tuple(lengths)
    grey.save(file := BytesIO())  # which counts the offsets from its own end
    file.writelines(data[start : start + length] for start, length in strips)
    with Image.open(file, formats=["TIFF"]) as image:
        return np.asarray(image)


def _without_prediction(rows: Frame, dtype: np.dtype[Any], channels: int, predictor: int) -> Frame:
    if predictor == _FLOAT_DIFFERENCES:  # of bytes, which a row stores by their significance
        planes = rows.reshape(len(rows), -1, channels).cumsum(1, np.uint8)
        rows = planes.reshape(len(rows), dtype.itemsize, -1).swapaxes(1, 2).copy()
        return rows.view(dtype.newbyteorder(">")).reshape(len(rows), -1, channels)
    values = rows.view(dtype).reshape(len(rows), -1, channels)
    if predictor != _DIFFERENCES:
        return values
    native = values.astype(dtype.newbyteorder("="))
    summed: Frame = native.view(whole := f"u{dtype.itemsize}").cumsum(1, whole).view(native.dtype)
    return summed


def samples(data: bytes, tags: Tags, most: int) -> Frame:
    """Return (rows, columns, channels), with no more than the first `most` channels."""
    dtype, width, height = _dtype(tags), tags[Tag.ImageWidth], tags[Tag.ImageLength]
    assert dtype is not None
    count, is_tiled = tags.get(Tag.SamplesPerPixel, 1), Tag.TileWidth in tags
    planes = count if tags.get(Tag.PlanarConfiguration) == _SEPARATE else 1
    wide = tags[Tag.TileWidth] if is_tiled else width
    high = tags[Tag.TileLength] if is_tiled else min(tags.get(Tag.RowsPerStrip, height), height)
    across, down = math.ceil(width / wide), math.ceil(height / high)
    starts = listed(tags, Tag.TileOffsets, tags.get(Tag.StripOffsets))
    lengths = listed(tags, Tag.TileByteCounts, tags.get(Tag.StripByteCounts, len(data)))
    strips = list(zip(starts, lengths, strict=True))
    size = wide * dtype.itemsize * count // planes, across * down * high if is_tiled else height
    found = []
    for plane in range(min(planes, most)):
        own = strips[plane * across * down :][: across * down]
        if len(own) < across * down:
            raise ValueError("it has too few strips")
        if plane and not any(length for _, length in own):  # it was left empty
            break
        rows = _decompressed(data, tags, own, high, size)
        predictor = tags.get(Tag.Predictor, 1) if tags.get(Tag.Compression, 1) != 1 else 1
        values = _without_prediction(rows, dtype, count // planes, predictor)[..., :most]
        if is_tiled:
            tiles = values.reshape(down, across, high, wide, -1).swapaxes(1, 2)
            values = tiles.reshape(down * high, across * wide, -1)[:height, :width]
        found.append(values)
    return np.dstack(found).astype(dtype.newbyteorder("="))
