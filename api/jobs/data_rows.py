"""`batch --data`: a table whose rows each vary an effect."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from fxreel.effects import limits
from fxreel.effects.files.document import SECTIONS, Verbatim
from fxreel.effects.files.tables import AmbiguousNumber, NumberReader, read_table
from fxreel.effects.loading.overrides import Override, parse_value, sets_text
from fxreel.effects.schema.effect import Effect
from fxreel.effects.validation.problems import suggestion
from fxreel.errors import EffectError, InputError
from fxreel.jobs.variations import MAX_COMBINATIONS, Variation, file_word

_KEYS = Effect.model_fields.keys() - {"schema_url", "version", "name", "extend", "params"}
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NAME_BYTES = 100


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.casefold())


def _look_up(written: Any, path: str) -> tuple[str, Any]:
    """Return a path in the file's own letter case, and the value that stands there."""
    keys: list[str] = []
    for part in path.split("."):
        inside = dict(enumerate(written)) if isinstance(written, list) else written
        inside = inside if isinstance(inside, dict) else {}
        alike = (key for key in inside if _folded(str(key)) == _folded(part))
        key = part if part in inside else next(alike, part.lower())
        keys, written = [*keys, str(key)], inside.get(key)
    return ".".join(keys), written


def _path_of(column: str, written: dict[str, Any]) -> str | None:
    """Return the key that a column sets, if it names one."""
    column = column.removeprefix("$")
    for candidate in (f"params.{column}", column):
        path, value = _look_up(written, candidate)
        if path.startswith("params.") and value is not None:
            return path
    top, *rest = path.split(".")
    is_named = top not in SECTIONS or _look_up(written, ".".join([top, *rest[:1]]))[1] is not None
    return path if top in _KEYS and is_named else None


def _typed(cell: str, like: Any, read_number: NumberReader, label: str) -> Any:
    """Read a cell as the kind of value that it replaces, which is no text."""
    if isinstance(like, bool):
        if cell.lower() not in _SWITCHES:
            raise InputError(f'{label}: must be true or false, not "{cell[:60]}"')
        return _SWITCHES[cell.lower()]
    try:
        number = read_number(cell)
    except AmbiguousNumber as error:
        raise InputError(f"{label}: {error}") from None
    except ValueError:
        if isinstance(like, int | float) and cell[0] not in "[{":
            raise InputError(
                f'{label}: must be a number such as 1000.5, not "{cell[:60]}"'
            ) from None
        value = parse_value(cell, label)
        return Verbatim(value) if isinstance(value, str) else value
    return parse_value(cell, label) if re.fullmatch(r"-?[0-9]{1,20}", cell) else number


class _Columns:
    def __init__(self, path: Path, effect: Effect, name_column: str | None) -> None:
        written = self._written = effect.loading.written

        def is_known(cell: str) -> bool:
            return bool(cell and _path_of(cell, written)) or _folded(cell) == _folded(
                name_column or "?"
            )

        table = self.table = read_table(path, limits.FILE_BYTES, is_known)
        (number, self._header), params = table.header, list(written.get("params", {}))
        self._paths = [_path_of(cell, written) if cell else None for cell in self._header]
        if not any(self._paths):
            known = f" ({', '.join(params)})" if params else ""
            raise InputError(
                f"{path}: no column names a parameter of {effect.origin}{known} or a key such as "
                "seed; put their names in the first row"
            )
        if table.doubt:
            raise InputError(f"{path}: {table.doubt}; save it as CSV UTF-8")
        keys = {index: key for index, key in enumerate(self._paths) if key}
        self._texts = {index for index, key in keys.items() if sets_text(key, effect)}
        self._read_number = NumberReader(table, keys.keys() - self._texts, is_typed=True)
        names = [*map(_folded, self._header)]
        if name_column is not None and _folded(name_column) not in names:
            raise InputError(
                f"--name-column {name_column}: {suggestion(name_column, self._header)}"
            )
        first = next(index for index, cell in enumerate(self._header) if cell and cell[0] != "#")
        self._naming = first if name_column is None else names.index(_folded(name_column))
        for index, (cell, key) in enumerate(zip(self._header, self._paths, strict=True)):
            place = f'{path}: row {number}: the column "{cell}"'
            if key is not None and self._paths.index(key) < index:
                raise InputError(f"{place} is given twice; keep one")
            if key is None and index != self._naming and cell[:1] not in ("", "#"):
                hint = suggestion(cell, params) if params else "name a key, as for --set"
                raise InputError(
                    f"{place} is no parameter or key; {hint} "
                    "(a column that begins with # is skipped)"
                )

    def _overrides(self, place: str, cells: list[str]) -> Iterator[Override]:
        for index, cell in enumerate(cells):
            column = self._header[index] if index < len(self._header) else ""
            if cell and not column:
                raise InputError(
                    f'{place}: "{cell[:60]}" has no column; name one, or put a cell that holds '
                    f'"{self.table.delimiter}" in quotes'
                )
            if cell and (key := self._paths[index]):
                like, label = _look_up(self._written, key)[1], f"{place}: {column}"
                is_text = index in self._texts
                value = Verbatim(cell) if is_text else _typed(cell, like, self._read_number, label)
                yield Override(key, value, column)

    def variation(self, number: int, cells: list[str]) -> Variation:
        place = f"{self.table.path}: row {number}"
        overrides = tuple(self._overrides(place, cells))
        if not (name := "".join(cells[self._naming :][:1])):
            raise InputError(f'{place}: "{self._header[self._naming]}" is empty; it names the job')
        word = file_word(name).encode()[:_NAME_BYTES].decode(errors="ignore").strip(".")
        return Variation(f"_{word or f'row{number}'}", overrides, place)


def row_variations(
    path: Path, effect: Effect, name_column: str | None, note: Callable[[str], None] | None = None
) -> list[Variation]:
    """Return one for each row, or raise an error that lists all rows that are wrong."""
    columns, problems = _Columns(path, effect, name_column), []
    if note is not None and columns.table.encoding == "cp1252":
        note(f"{path}: is not Unicode, so it is read as Windows-1252; for others, save CSV UTF-8")
    found: dict[str, tuple[int, Variation]] = {}
    for count, (number, cells) in enumerate(columns.table.rows()):
        if count >= MAX_COMBINATIONS:
            raise InputError(f"{path}: passes the limit of {MAX_COMBINATIONS:,} rows; split it")
        try:
            row = columns.variation(number, cells)
        except InputError as error:
            problems.append(str(error))
            continue
        # Some file systems do not tell letter cases apart.
        if (earlier := found.setdefault(row.suffix.casefold(), (number, row))[0]) != number:
            problems.append(
                f'{row.place}: is named "{row.suffix[1:]}", as row {earlier} is; change one, or '
                "choose another --name-column"
            )
    if problems:
        raise EffectError(*problems)
    if not found:
        raise InputError(f"{path}: has no rows below its header; add some")
    return [row for _, row in found.values()]
