"""Palette files, as Lospec, GIMP, Aseprite, Paint.NET and Paint Shop Pro write them."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import Struct

from fxreel.effects import limits
from fxreel.effects.assets import textures
from fxreel.effects.assets.asset import Asset
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.errors import InputError

_HEX = re.compile(r"(?:#|0x)?([0-9a-f]{6})(?:ff)?", re.IGNORECASE)
_ALPHA_FIRST = re.compile(r"([0-9a-f]{2})?#?([0-9a-f]{6})", re.IGNORECASE)
_COMMENTS = ";", "# ", "//"
_GIMP_ROW = re.compile(r"([0-9]{1,3})\s+([0-9]{1,3})\s+([0-9]{1,3})(?:\s+(.*))?")


class Palette(Asset, Struct, frozen=True, eq=False):
    name: str
    colors: bytes  # red, green and blue


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    text = decode_text(read_bytes(path, limits.FILE_BYTES), path)
    return ((n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip())


def _hex(path: Path) -> Iterator[bytes]:
    for number, line in _lines(path):
        if found := _HEX.fullmatch(line):
            yield bytes.fromhex(found[1])
        elif not line.startswith(_COMMENTS):
            raise InputError(
                f"{path}:{number} is no colour; write one on each line, such as ff0044"
            )


def _levels(path: Path, number: int, line: str, has_alpha: bool) -> Iterator[bytes]:
    """Yield the colour of a line such as `255 0 68`, unless it is transparent."""
    found = _GIMP_ROW.fullmatch(line)
    if not found or max(levels := [*map(int, found.groups()[:3])]) > 255:
        raise InputError(f"{path}:{number} is no colour; write red, green and blue, 0 to 255")
    if not (has_alpha and (found[4] or "").split()[:1] == ["0"]):
        yield bytes(levels)


def _gimp(path: Path) -> Iterator[bytes]:
    has_alpha = False
    for number, line in _lines(path):
        has_alpha |= line.lower().replace(" ", "") == "channels:rgba"
        if not re.match(r"#|gimp palette|\w+:", line, re.IGNORECASE):
            yield from _levels(path, number, line, has_alpha)


def _paint_net(path: Path) -> Iterator[bytes]:
    """Its colours begin with their alpha. A plain list of colours is saved as .txt too."""
    for number, line in _lines(path):
        if found := _ALPHA_FIRST.fullmatch(line):
            yield from [bytes.fromhex(found[2])] if found[1] != "00" else []
        elif not line.startswith(_COMMENTS):
            raise InputError(
                f"{path}:{number} is no colour; write one on each line, such as FFff0044"
            )


def _riff(path: Path, data: bytes) -> Iterator[bytes]:
    start = data.find(b"data", 12) + 12  # past the chunk's name, size, version and count
    entries = data[start:][: 4 * int.from_bytes(data[start - 2 : start], "little")]
    if start < 24 or len(entries) != 4 * int.from_bytes(data[start - 2 : start], "little"):
        raise InputError(f"{path} is cut short; export it again")
    return (entries[at : at + 3] for at in range(0, len(entries), 4))


def _pal(path: Path) -> Iterator[bytes]:
    """Paint Shop Pro's text, or Microsoft's binary form."""
    if (data := read_bytes(path, limits.FILE_BYTES)).startswith(b"RIFF"):
        return _riff(path, data)
    lines = list(_lines(path))
    if len(lines) < 3 or lines[0][1].upper() != "JASC-PAL":
        raise InputError(f"{path} does not begin with JASC-PAL; export it as that, or as .gpl")
    if lines[2][1] != str(len(rows := lines[3:])):
        raise InputError(
            f"{path}:{lines[2][0]} promises {lines[2][1]:.10} colours, and {len(rows)} follow; "
            "correct it"
        )
    return (color for row in rows for color in _levels(path, *row, has_alpha=True))


def _swatch(path: Path) -> Iterator[bytes]:
    pixels = textures.decode(path, path)
    pixels = np.ascontiguousarray(pixels >> 8 * (pixels.itemsize - 1), np.uint8).reshape(-1, 4)
    visible = pixels[pixels[:, 3] > 0]
    firsts = np.sort(np.unique(visible.view("<u4") & 0xFFFFFF, return_index=True)[1])
    return (color.tobytes() for color in visible[firsts[: limits.PALETTE_COLORS + 1], :3])


_READERS = {".hex": _hex, ".gpl": _gimp, ".pal": _pal, ".txt": _paint_net}


def from_file(name: str, path: Path) -> Palette:
    read = _READERS.get(path.suffix.lower(), _swatch)
    if not 0 < len(colors := dict.fromkeys(read(path))) <= limits.PALETTE_COLORS:
        raise InputError(
            f"{path} has {'too many' if colors else 'no'} colours; "
            f"give 1 to {limits.PALETTE_COLORS}"
        )
    return Palette(name, b"".join(colors))
