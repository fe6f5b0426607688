"""Reads a table as spreadsheets save it: with commas, semicolons or tabs, and perhaps a title."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fxreel.effects.text import decode_text, read_bytes
from fxreel.errors import InputError

Row = tuple[int, list[str]]  # its number, as a spreadsheet shows it, and its cells
_DELIMITERS = ",;\t|"
_SEARCHED = 30  # rows, for the header
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class Table:
    path: Path
    text: str
    delimiter: str
    header: Row  # number 0 and no cells, if there is none

    def rows(self) -> Iterator[Row]:
        """Yield those below the header that are not empty."""
        return (
            row for row in _rows(self.text, self.delimiter, self.path) if row[0] > self.header[0]
        )

    def number(self, cell: str) -> float:
        """Read a cell with a decimal point or comma, or raise a ValueError."""
        if self.delimiter == "," and _GROUPED.fullmatch(cell):
            raise ValueError(cell)  # thousands in one country, and decimals in another
        return float(cell.replace(",", ".").replace("\u2212", "-"))


def _rows(text: str, delimiter: str, path: Path, is_strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=is_strict
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{path}: row {number + 1}: cannot be read ({error}); check its quotes"
        ) from error


def read_table(path: Path, limit: int, is_known: Callable[[str], bool]) -> Table:
    """The header is the first of the rows with the most known column names."""
    data = read_bytes(path, limit)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: is a workbook; export the sheet as CSV")
    text = re.sub(r'\A"?sep=."?\n', "", decode_text(data, path), flags=re.IGNORECASE)

    def reading(delimiter: str) -> tuple[tuple[float, ...], Table]:
        top = list(islice(_rows(text[:100_000], delimiter, path, False), _SEARCHED))
        header = max([(0, []), *top], key=lambda row: sum(map(is_known, row[1])))
        widths = [len(cells) for number, cells in top if number > header[0]]
        # Where commas are decimal marks, they make rows that are too long or uneven.
        fits = max(widths, default=0) <= len(header[1]) if header[1] else len(set(widths)) == 1
        is_split = max(widths, default=0) > 1
        rank = sum(map(is_known, header[1])), fits, is_split, delimiter != "," and is_split
        return rank, Table(path, text, delimiter, header)

    return max(map(reading, _DELIMITERS), key=lambda found: found[0])[1]
