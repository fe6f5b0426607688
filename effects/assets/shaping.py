"""Shapes one line of text into glyphs: bidirectional order, then HarfBuzz for each run."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import bidi
import uharfbuzz
from msgspec import Struct

from fxreel.effects.assets.fonts import Font, shaper_of

_JOINED_SCRIPTS = {"Arab", "Syrc", "Nkoo", "Mong", "Deva", "Beng", "Guru"}  # spacing would cut them


class Glyph(NamedTuple):
    number: int  # 0 if the font lacks the character
    character: int  # the index of its cluster's first
    x: float
    y: float


class Run(Struct, frozen=True):
    """Glyphs of one script and direction, in the font's units."""

    start: int  # the index of its first character
    is_right_to_left: bool
    left: float
    right: float
    glyphs: list[Glyph]


@cache
def _script_of(character: str) -> str | None:
    buffer = uharfbuzz.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script


def _levels(line: str) -> list[int]:
    """Return each character's embedding level. python-bidi tells them only in its debug text,
    one for each byte of UTF-8."""
    report = str(bidi.get_display(line, debug=True)).rpartition("levels:")[2]
    by_byte = re.findall(r"Level\(\s*(\d+)", report)
    return [int(by_byte[n]) for n, byte in enumerate(line.encode()) if byte & 0xC0 != 0x80]


def _reaches(level: int, run: tuple[int, int, int, str | None]) -> bool:
    return run[0] >= level


def _visual_runs(line: str) -> list[tuple[int, int, int, str | None]]:
    """Return the level, start, length and script of each run, from left to right."""
    scripts, script = [], next(filter(None, map(_script_of, line)), None)
    for character in line:  # spaces, digits and accents belong to the script before them
        scripts.append(script := _script_of(character) or script)
    runs, start = [], 0
    for (level, script), members in groupby(zip(_levels(line), scripts, strict=True)):
        runs.append((level, start, length := len([*members]), script))
        start += length
    for level in range(max(run[0] for run in runs), 0, -1):  # rule L2 of UAX #9
        groups = groupby(runs, partial(_reaches, level))
        runs = [run for turns, group in groups for run in [*group][:: -1 if turns else 1]]
    return runs


def shape_line(line: str, font: Font, spacing: float) -> Iterator[Run]:
    """Yield the runs from left to right. `spacing` is added between letters."""
    pen = 0.0
    for level, start, length, script in _visual_runs(line) if line else ():
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([*map(ord, line)], start, length)
        buffer.direction, buffer.script = "rtl" if level % 2 else "ltr", script or "Latn"
        buffer.language = "und"  # or HarfBuzz would take the machine's
        gap = 0.0 if script in _JOINED_SCRIPTS else spacing
        uharfbuzz.shape(shaper_of(font), buffer, {"liga": False, "clig": False} if gap else {})
        left, glyphs = pen, []
        placed = zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        for character, cluster in groupby(placed, lambda pair: pair[0].cluster):
            for info, place in cluster:
                glyphs.append(
                    Glyph(info.codepoint, character, pen + place.x_offset, place.y_offset)
                )
                pen += place.x_advance
            pen += gap
        yield Run(start, bool(level % 2), left, pen, glyphs)


def missing_characters(line: str, font: Font) -> list[str]:
    """Return those that the font lacks, or has no outline for."""
    shaper, missing = shaper_of(font), []
    for glyph in (glyph for run in shape_line(line, font, 0) for glyph in run.glyphs):
        character = line[glyph.character]
        if not glyph.number:  # it may be an accent further on in the cluster
            rest = line[glyph.character :]
            missing.append(
                next((c for c in rest if not shaper.get_nominal_glyph(ord(c))), character)
            )
        elif glyph.number == shaper.get_nominal_glyph(ord(character)):
            extents = shaper.get_glyph_extents(glyph.number)
            if unicodedata.category(character)[0] in "LN" and not (extents and extents.width):
                missing.append(character)
    return missing
