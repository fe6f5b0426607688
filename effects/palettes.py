"""Palette files, as Lospec, GIMP and Aseprite write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fxreel.effects import limits, textures
from fxreel.effects.asset import Asset
from fxreel.effects.text import decode_text, read_bytes
from fxreel.errors import InputError

_HEX = re.compile(r"(?:#|0x)?([0-9a-f]{6})(?:ff)?", re.IGNORECASE)
_GIMP_ROW = re.compile(r"([0-9]{1,3})\s+([0-9]{1,3})\s+([0-9]{1,3})(?:\s+(.*))?")


@dataclass(frozen=True, eq=False)
class Palette(Asset):
    name: str
    colors: bytes  # red, green and blue


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    text = decode_text(read_bytes(path, limits.FILE_BYTES), path)
    return ((n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip())


def _hex(path: Path) -> Iterator[bytes]:
    for number, line in _lines(path):
        if found := _HEX.fullmatch(line):
            yield bytes.fromhex(found[1])
        elif not line.startswith((";", "# ", "//")):
            raise InputError(
                f"{path}:{number} is no colour; write one on each line, such as ff0044"
            )


def _gimp(path: Path) -> Iterator[bytes]:
    has_alpha = False
    for number, line in _lines(path):
        has_alpha |= line.lower().replace(" ", "") == "channels:rgba"
        if re.match(r"#|gimp palette|\w+:", line, re.IGNORECASE):
            continue
        if (
            not (found := _GIMP_ROW.fullmatch(line))
            or max(levels := [*map(int, found.groups()[:3])]) > 255
        ):
            raise InputError(f"{path}:{number} is no colour; write red, green and blue, 0 to 255")
        if not (has_alpha and (found[4] or "").split()[:1] == ["0"]):
            yield bytes(levels)


def _swatch(path: Path) -> Iterator[bytes]:
    pixels = textures.decode(path, path)
    pixels = np.ascontiguousarray(pixels >> 8 * (pixels.itemsize - 1), np.uint8).reshape(-1, 4)
    visible = pixels[pixels[:, 3] > 0]
    firsts = np.sort(np.unique(visible.view("<u4") & 0xFFFFFF, return_index=True)[1])
    return (color.tobytes() for color in visible[firsts[: limits.PALETTE_COLORS + 1], :3])


def from_file(name: str, path: Path) -> Palette:
    read = {".hex": _hex, ".gpl": _gimp}.get(path.suffix.lower(), _swatch)
    if not 0 < len(colors := dict.fromkeys(read(path))) <= limits.PALETTE_COLORS:
        raise InputError(
            f"{path} has {'too many' if colors else 'no'} colours; "
            f"give 1 to {limits.PALETTE_COLORS}"
        )
    return Palette(name, b"".join(colors))
