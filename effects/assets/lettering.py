"""Lays text out, and cuts its letters into small cells that particles can be born on.

Only `+ - * /` touch the outlines, so the cells are the same on every machine.
"""

import math
import re
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import uharfbuzz
from msgspec import Struct

from fxreel.core.exact import Floats, Indices, Mask, expand_counts
from fxreel.effects.assets.fonts import Font, shaper_of
from fxreel.effects.assets.shaping import Run, shape_line

CELLS_PER_HEIGHT = 160  # of a capital letter, in a short text
_MOST_CELLS = 2_000_000  # in the boxes round all lines
_PIECES = 12  # straight ones, in each curve of an outline

_IDEOGRAPH = r"[\u3040-\u30ff\u3400-\u9fff]"
# After a space or a hyphen, and before an ideograph, a line may break.
_BREAK = re.compile(rf"(?<=[ \u200b\u3000])|(?<=\w[-\u2013\u2014])(?=\w)|(?={_IDEOGRAPH})")


class Cells(Struct, frozen=True, eq=False):
    """Squares or short lines, in reading order. A capital letter is 1 high."""

    corner: Floats  # (2, n)
    along: Floats  # from the corner to a line's end, or a square's opposite corner
    cumulative: Floats  # area or length


class _Pen:
    """Flattens a glyph's contours into segments."""

    def __init__(self) -> None:
        self.contours: list[list[Floats]] = []

    def moveTo(self, point: Any) -> None:
        self.contours.append([np.array([point], np.float64)])

    def curveTo(self, *controls: Any) -> None:
        points = [self.contours[-1][-1][-1], *np.array(controls, np.float64)]
        count = 1 if len(controls) == 1 else _PIECES
        t = np.arange(1, count + 1)[:, None] / count
        while len(points) > 1:  # de Casteljau
            points = [a * (1 - t) + b * t for a, b in pairwise(points)]
        self.contours[-1].append(points[0])

    lineTo = qCurveTo = curveTo

    def closePath(self) -> None:
        self.lineTo(self.contours[-1][0][0])


@lru_cache(1024)
def _segments(font: Font, glyph: int) -> Floats:
    """Return (ends, x and y, n)."""
    shaper_of(font).draw_glyph_with_pen(glyph, pen := _Pen())
    paths = [np.vstack(contour).T for contour in pen.contours]
    return np.dstack([np.zeros((2, 2, 0)), *(np.stack([p[:, :-1], p[:, 1:]]) for p in paths)])


def _cap_height(font: Font) -> float:
    shaper = shaper_of(font)
    capital = shaper.get_nominal_glyph(ord("H"))
    top = _segments(font, capital)[:, 1].max(initial=0) if capital else 0
    stated = shaper.get_metric_position(uharfbuzz.OTMetricsTag.CAP_HEIGHT)
    return max(float(top or stated or 0.7 * shaper.face.upem), 1.0)


def _filled(segments: Floats, size: tuple[int, int]) -> Mask:
    """Return which cells, as [column, row], have their centres inside, by the non-zero rule."""
    (x0, y0), (x1, y1) = segments
    first, last = (
        np.ceil(y - 0.5).astype(np.intp) for y in (np.minimum(y0, y1), np.maximum(y0, y1))
    )
    owner, offset = expand_counts(last - first)
    row = first[owner] + offset
    x = x0[owner] + (row + 0.5 - y0[owner]) * (x1 - x0)[owner] / (y1 - y0)[owner]
    windings = np.zeros(size, np.int16)
    np.add.at(windings, (np.ceil(x - 0.5).astype(np.intp), row), np.where(y1 > y0, 1, -1)[owner])
    inside: Mask = windings.cumsum(axis=0, dtype=np.int16) != 0
    return inside


class _Line(Struct, frozen=True):
    segments: Floats
    runs: list[Run]
    unit: float  # of the font, to a height of 1
    shift: Floats  # (2, 1): where its origin lies in the text

    def contours(self) -> list[Floats]:
        """Return each closed outline's points in the text, as (n, 2)."""
        starts, ends = self.segments
        firsts = np.flatnonzero((starts[:, 1:] != ends[:, :-1]).any(axis=0)) + 1
        return np.split((starts + self.shift).T, firsts)

    def reading_order(self, x: Floats) -> Indices:
        starts = np.array([run.start for run in self.runs])
        signs = np.array([-1 if run.is_right_to_left else 1 for run in self.runs])
        run = np.searchsorted([run.left / self.unit for run in self.runs[1:]], x)
        return np.lexsort((x * signs[run], starts[run]))

    def grid(self, cell: float) -> tuple[Floats, Mask]:
        """Return the grid's corner and its filled cells. It has a margin."""
        corner = (np.floor(self.segments.min(axis=(0, 2)) / cell)[:, None] - 3) * cell
        in_cells = (self.segments - corner) / cell
        width, height = in_cells.max(axis=(0, 2)).astype(int) + 4
        return corner, _filled(in_cells, (width, height))

    def squares(self, cell: float) -> tuple[Floats, Floats]:
        corner, inside = self.grid(cell)
        places = corner + np.array(np.nonzero(inside)) * cell
        order = self.reading_order(places[0] + cell / 2)
        return places.take(order, axis=1) + self.shift, np.full(places.shape, cell)

    def edges(self, cell: float) -> tuple[Floats, Floats]:
        """Each has the letter on its right. Where glyphs overlap, what lies inside is left out."""
        corner, inside = self.grid(cell)
        start, whole = self.segments[0], self.segments[1] - self.segments[0]
        lengths = np.sqrt(whole[0] * whole[0] + whole[1] * whole[1])
        counts = np.ceil(lengths / cell).astype(np.intp)
        owner, index = expand_counts(counts)
        along = whole[:, owner] / counts[owner]
        start = start[:, owner] + along * index
        middle = (start + along / 2 - corner) / cell
        aside = np.stack([whole[1], -whole[0]])[:, owner] / lengths[owner] * 1.2
        right, left = (inside[*(middle + side).astype(np.intp)] for side in (aside, -aside))
        start, along = np.where(left, start + along, start), np.where(left, -along, along)
        order = self.reading_order(start[0])
        order = order[~(left & right)[order]]
        return start[:, order] + self.shift, along[:, order]


class Lettering(Struct, frozen=True, eq=False, dict=True):
    """A block of text, centred on the origin."""

    lines: list[_Line]
    width: float

    @cached_property
    def _cell(self) -> float:
        area = math.fsum(np.ptp(line.segments, axis=(0, 2)).prod() for line in self.lines)
        return max(
            1 / CELLS_PER_HEIGHT, math.sqrt(area / _MOST_CELLS), self.width / _MOST_CELLS * 8
        )

    @cached_property
    def surface(self) -> Cells:
        corner, along = np.dstack([line.squares(self._cell) for line in self.lines])
        return Cells(corner, along, np.arange(1.0, corner.shape[1] + 1))

    @cached_property
    def edge(self) -> Cells:
        corner, along = np.dstack([line.edges(self._cell) for line in self.lines])
        return Cells(corner, along, np.cumsum(np.sqrt(along[0] * along[0] + along[1] * along[1])))


@lru_cache(16)
def wrapped(
    lines: tuple[str, ...], font: Font, letter_spacing: float, width: float
) -> tuple[str, ...]:
    """Return the lines, broken greedily. A word that is wider by itself stays whole."""
    broken = []
    for line in lines:
        taken = ""
        for word in _BREAK.split(line):
            longer = (taken + word).rstrip()
            if taken.strip() and lay_out((longer,), font, 0.0, letter_spacing, 0.0).width > width:
                broken.append(taken.rstrip())
                taken = ""
            taken += word
        broken.append(taken)
    return tuple(broken)


@lru_cache(16)
def lay_out(
    lines: tuple[str, ...], font: Font, align: float, letter_spacing: float, line_spacing: float
) -> Lettering:
    """`align` is 0 for left and 1 for right. Lines are measured by their ink."""
    unit, drawn = _cap_height(font), {}
    for number, line in enumerate(lines):
        runs = list(shape_line(line, font, letter_spacing * unit))
        parts = [
            _segments(font, g.number) + np.array([[g.x], [g.y]]) for r in runs for g in r.glyphs
        ]
        if any(part.size for part in parts):
            drawn[number] = np.dstack(parts) / unit, runs
    width = max((float(np.ptp(segments[:, 0])) for segments, _ in drawn.values()), default=0.0)
    placed = []
    for number, (segments, runs) in drawn.items():
        x = (width - np.ptp(segments[:, 0])) * align - width / 2 - segments[:, 0].min()
        y = ((len(lines) - 1) / 2 - number) * line_spacing - 0.5
        placed.append(_Line(segments, runs, unit, np.array([[x], [y]])))
    return Lettering(placed, width)
