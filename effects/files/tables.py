"""Reads a table as spreadsheets save it: with commas, semicolons or tabs, and perhaps a title."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

from msgspec import Struct

from fxreel.effects.files.text import decode, plain_newlines, read_bytes
from fxreel.errors import InputError

Row = tuple[int, list[str]]  # its number, as a spreadsheet shows it, and its cells
_DELIMITERS = ",;\t|"
_SEARCHED = 30  # rows, for the header
_SPACES = " '\u2019\xa0\u202f"  # that group thousands, and never mark decimals


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d*"
    return re.compile(rf"[-+]?(?=[{decimal}]?\d)(?:{whole})(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?")


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # by decimal mark
_PLAIN_DIGITS = {
    ".": str.maketrans("", "", f",{_SPACES}"),
    ",": str.maketrans(",", ".", f".{_SPACES}"),
}
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class AmbiguousNumber(ValueError):
    """Such as 2,000, which is two in some countries and two thousand in others."""


class Table(Struct, frozen=True):
    path: Path
    text: str
    delimiter: str
    header: Row  # number 0 and no cells, if there is none
    encoding: str = "ascii"
    doubt: str = ""  # why letters beyond ASCII may be wrong

    def rows(self) -> Iterator[Row]:
        """Yield those below the header that are not empty."""
        return (
            row for row in _rows(self.text, self.delimiter, self.path) if row[0] > self.header[0]
        )


def _decimal_marks(cell: str) -> list[str]:
    """Return the marks with which a cell is a number."""
    return [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(cell)]


class NumberReader:
    """Reads the cells of some columns. Those that can be read in one way settle the others."""

    def __init__(self, table: Table, columns: Collection[int], is_typed: bool = False) -> None:
        """`is_typed` says that a person wrote them, who would not write two as 2.000."""
        self._table, self._columns, self._is_typed = table, columns, is_typed

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the table is seen to use."""
        seen: set[str] = set()
        for _, cells in self._table.rows():
            for cell in (cells[index] for index in self._columns if index < len(cells)):
                if len(marks := _decimal_marks(cell.replace("\u2212", "-"))) == 1:
                    seen.update(marks)
        return seen

    def _mark_of(self, cell: str) -> str:
        if len(self._marks) == 1:
            return next(iter(self._marks))
        # Where commas separate the cells, a point marks decimals.
        is_round = self._is_typed and cell.endswith("000")
        if not self._marks and self._table.delimiter == "," and "." in cell and not is_round:
            return "."
        whole, decimals = re.split("[.,]", cell)
        small = f"{whole}.{decimals.rstrip('0')}".rstrip(".")
        spelled = small if len(small) < len(cell) else f"{small}0"
        raise AmbiguousNumber(
            f'"{cell}" is ambiguous: its mark may group thousands or begin decimals; '
            f"write {whole}{decimals} or {spelled}"
        )

    def __call__(self, cell: str) -> float:
        """Raises a ValueError for what is no number."""
        cell = cell.replace("\u2212", "-")
        if _AMBIGUOUS.fullmatch(cell):
            mark = self._mark_of(cell)
        elif _NUMBERS["."].fullmatch(cell):
            mark = "."
        elif _NUMBERS[","].fullmatch(cell):
            mark = ","
        else:
            raise ValueError(cell)
        return float(cell.translate(_PLAIN_DIGITS[mark]))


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


def _header_in(top: list[Row], is_known: Callable[[str], bool]) -> Row:
    """Return the first row that names a known column and is no title. A row below it may hold
    more known words, as its values."""
    for row, below in pairwise([*top, (0, list[str]())]):
        is_title = len(row[1]) < len(below[1]) or any(map(_decimal_marks, row[1]))
        if any(map(is_known, row[1])) and not is_title:
            return row
    return max([(0, []), *top], key=lambda row: sum(map(is_known, row[1])))


def read_table(path: Path, limit: int, is_known: Callable[[str], bool]) -> Table:
    data = read_bytes(path, limit)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: is a workbook; export the sheet as CSV")
    text, encoding, doubt = decode(data, path)
    text = re.sub(r'\A"?sep=."?\n', "", plain_newlines(text), flags=re.IGNORECASE)

    def reading(delimiter: str) -> tuple[tuple[float, ...], Table]:
        top = list(islice(_rows(text[:100_000], delimiter, path, False), _SEARCHED))
        header = _header_in(top, is_known)
        widths = [len(cells) for number, cells in top if number > header[0]]
        # Where commas are decimal marks, they make rows that are too long or uneven.
        fits = max(widths, default=0) <= len(header[1]) if header[1] else len(set(widths)) == 1
        is_split = max(widths, default=0) > 1
        # A single column is not taken for comma-separated: nothing shows that it is.
        rank = sum(map(is_known, header[1])), fits, is_split, delimiter != ","
        return rank, Table(path, text, delimiter, header, encoding, doubt)

    return max(map(reading, _DELIMITERS), key=lambda found: found[0])[1]
