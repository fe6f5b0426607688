"""Point clouds: from PLY, NumPy and CSV files, or from arrays."""

import hashlib
import io
import re
import warnings
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.assets import ply
from fxreel.effects.assets.asset import Asset
from fxreel.effects.files.stamps import Stamp, stamp_of
from fxreel.effects.files.tables import AmbiguousNumber, NumberReader, Table, read_table
from fxreel.effects.files.text import read_bytes
from fxreel.errors import InputError

Columns = dict[str, NDArray[Any]]
_NAMES = "x", "y", "z", "r", "g", "b", "a"
_NORMAL = "nx", "ny", "nz"
_ALIASES = {name: name for name in (*_NAMES, *_NORMAL)}
_ALIASES |= {
    f"{prefix}{word}": word[0]
    for word in ("red", "green", "blue", "alpha")
    for prefix in ("", "diffuse_", "color_")
}
_ALIASES |= {f"{prefix}_{channel}": channel for channel in "rgba" for prefix in ("color", "cd")}
_ALIASES |= {f"{channel}f": channel for channel in "rgb"}  # CloudCompare's, from 0 to 1
_ALIASES |= {f"normal_{axis}": f"n{axis}" for axis in "xyz"}
_COORDINATE = re.compile(
    r"(?:p|pos|position|points?|location)[\s._:]*([xyz])|points:([012])|([xyz])[\s._]*(?:pos|coord)\w*"
)
_NO_COORDINATE = re.compile(
    r"|#.*|(.*[\s_])?(id|index)|idx|n|no\.?|nr|row|point|name|label|frame|time|size|radius", re.I
)
_SPLAT_COLOR = "f_dc_0", "f_dc_1", "f_dc_2"  # Gaussian splats keep it as spherical harmonics
_CONSTANT_HARMONIC = 0.28209479177387814


class PointCloud(Asset, Struct, frozen=True, eq=False):
    name: str
    positions: Floats  # (3, n)
    colors: Floats | None  # (4, n): sRGB and alpha
    normals: Floats | None


class Rows(Asset, Struct, frozen=True, eq=False):
    """An array that stands in an effect. Its name is its hash."""

    name: str
    values: Floats  # (columns, n)


def _checked(columns: NDArray[Any]) -> Floats:
    if columns.dtype.kind not in "fiu":
        raise InputError("holds more than numbers; give only those")
    if not 0 < columns.shape[1] <= limits.POINTS:
        raise InputError(f"has {columns.shape[1]:,} points; give 1 to {limits.POINTS:,}")
    with np.errstate(invalid="ignore"):
        values = np.ascontiguousarray(columns, np.float64)
        is_usable = (abs(values) <= limits.NUMBER).all(axis=0)
    if not is_usable.all():
        raise InputError(f"point {is_usable.argmin()} is not a finite number; remove it")
    return values


def as_positions(columns: NDArray[Any]) -> Floats:
    return np.pad(_checked(columns), ((0, 3 - len(columns)), (0, 0)))


def as_colors(columns: NDArray[Any]) -> Floats:
    """Channels run to 1, to 255 or to 65535: bytes by their type, the rest by their largest."""
    values = _checked(columns)
    if values.min() < 0 or values.max() > 65535:
        raise InputError("has a colour outside 0 to 1, 255 or 65535; scale them to one of those")
    full = (
        255 if columns.dtype == np.uint8 else next(n for n in (1, 255, 65535) if values.max() <= n)
    )
    return np.pad(values / full, ((0, 4 - len(values)), (0, 0)), constant_values=1)


def hashed(values: Floats) -> Rows:
    digest = hashlib.sha256(values.astype("<f8").data).hexdigest()[:32]
    return Rows(f"{values.shape[1]} points, {digest}", values)


def _by_position(table: NDArray[Any]) -> Columns:
    if table.ndim != 2 or table.shape[1] not in (2, 3, 6, 7):
        raise InputError(
            f"has the shape {table.shape}; give each point a row of x, y, z and perhaps r, g, b"
        )
    return dict(zip(_NAMES, table.T, strict=False))


def _column_named(heading: str) -> str | None:
    """Read a heading as programs write it, such as `//X`, `Z (m)`, `pos_x` or `Points:0`."""
    heading = re.sub(r"(?i)^\s*P\[([012])\]", r"points:\1", heading)  # Houdini's
    word = re.sub(r"^(//|#)\s*(?=x\b)|\s*[(\[].*[)\]]$", "", heading.strip().lower())
    if found := _COORDINATE.fullmatch(word):
        return found[1] or found[3] or "xyz"[int(found[2])]
    return _ALIASES.get(re.sub(r"[\s.:]+", "_", word))


def _names_of(records: Any) -> Sequence[str]:
    return (records.dtype.names or ()) if isinstance(records, np.ndarray) else list(records)


def _by_name(records: Any) -> Columns:
    named = {name: _column_named(name) for name in _names_of(records)}
    return {column: np.ravel(records[name]) for name, column in named.items() if column}


def _npy(path: Path) -> Columns:
    read_bytes(path, limits.MODEL_BYTES)
    table = np.lib.format.open_memmap(path, "r")  # which unpickles nothing, and checks the size
    return _by_name(table) if table.dtype.names else _by_position(table)


def _ply(path: Path) -> Columns:
    records = ply.vertices(read_bytes(path, limits.MODEL_BYTES), path.name)
    columns, names = _by_name(records), _names_of(records)
    if "r" not in columns and {*_SPLAT_COLOR} <= {*names}:
        for channel, name in zip("rgb", _SPLAT_COLOR, strict=True):
            columns[channel] = np.clip(0.5 + _CONSTANT_HARMONIC * records[name].astype(float), 0, 1)
    return columns


def _holds_numbers(table: Table, column: int) -> bool:
    cells = (cells[column] for _, cells in islice(table.rows(), 20) if column < len(cells))
    return any(re.match(r"[-+\u2212]?[.,]?\d", cell) for cell in cells)


def _header_of(table: Table) -> list[str | None]:
    """Return what each column holds. One that may be z under another name is not dropped."""
    header = [*map(_column_named, table.header[1])]
    for index, (cell, name) in enumerate(zip(table.header[1], header, strict=True)):
        place = f'{table.path}: row {table.header[0]}: the column "{cell}"'
        if name is not None and header.index(name) < index:
            raise InputError(f"{place} gives {name} again; remove one of them")
        may_be_z = name is None and "z" not in header and not _NO_COORDINATE.fullmatch(cell)
        if may_be_z and {"x", "y"} <= {*header} and _holds_numbers(table, index):
            raise InputError(
                f"{place} is unknown, and there is no z; name it z, or begin it with # to skip it"
            )
    return header


def _csv(path: Path) -> Columns:
    table = read_table(path, limits.MODEL_BYTES, lambda cell: _column_named(cell) is not None)
    header, numbers = _header_of(table), array("d")
    width = len(header) or next((len(cells) for _, cells in table.rows()), 3)
    wanted = [index for index in range(width) if not header or header[index]]
    read_number = NumberReader(table, wanted)
    for number, cells in table.rows():
        try:
            if len(cells) > width:
                raise IndexError
            numbers.extend([read_number(cells[index]) for index in wanted])
        except AmbiguousNumber as error:
            raise InputError(f"{path}: row {number}: {error}") from None
        except ValueError as error:
            raise InputError(
                f'{path}: row {number}: "{error!s:.40}" is no number; it needs {len(wanted)} '
                "numbers, under a header such as x,y,z"
            ) from None
        except IndexError:
            raise InputError(
                f"{path}: row {number}: needs {len(wanted)} numbers, under a header such as x,y,z"
            ) from None
    values = np.array(numbers).reshape(-1, len(wanted))
    return (
        dict(zip(filter(None, header), values.T, strict=True)) if header else _by_position(values)
    )


READERS = {".ply": _ply, ".npy": _npy, ".csv": _csv, ".tsv": _csv}


def _cloud(name: str, columns: Columns) -> PointCloud:
    if not {"x", "y"} <= columns.keys():
        raise InputError("has no x and y; name its columns x, y, z, and perhaps r, g, b, a")
    if 0 < len(given := columns.keys() & {*"rgb"}) < 3 and given != {"r"}:  # r may be a radius
        raise InputError(f"has only {' and '.join(sorted(given))} of r, g and b; give all or none")
    place, color = ([columns[c] for c in group if c in columns] for group in ("xyz", "rgba"))
    has_color = {*"rgb"} <= columns.keys()
    colors = as_colors(np.array(color[:3])) if has_color else None
    if colors is not None and "a" in columns:  # CSS and others give it on a scale of its own
        colors[3] = as_colors(columns["a"][None])[0]
    normals = None
    if {*_NORMAL} <= columns.keys():  # scanners write NaN where they found none
        normals = np.nan_to_num(np.array([columns[c] for c in _NORMAL], float), posinf=0, neginf=0)
    return PointCloud(name, as_positions(np.array(place)), colors, normals)


@lru_cache(4)
def _cached(name: str, path: Path, stamp: Stamp) -> PointCloud:
    if (read := READERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path} is no point cloud; give one of {', '.join(READERS)}")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _cloud(name, read(path))
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise InputError(f"{path} {error}") from error
    except MemoryError:
        raise
    except Exception as error:  # the libraries raise many kinds
        raise InputError(f"{path} is damaged ({error}); export it again") from error


def from_memory(name: str, data: bytes) -> PointCloud:
    """Read the .npy file that an importer made."""
    return _cloud(name, _by_name(np.load(io.BytesIO(data), allow_pickle=False)))


def from_file(name: str, path: Path) -> PointCloud:
    return _cached(name, path, stamp_of(path))
