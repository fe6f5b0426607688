"""Reads the vertices of a PLY file. Other elements are stepped over."""

import re
from itertools import islice
from typing import Any

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from fxreel.effects.files.text import decode_text

_C_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_C_TYPES |= {"float": "f4", "double": "f8"}
_SIZED_TYPE = re.compile(r"u?int(8|16|32|64)|float(16|32|64)")
_BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">", "ascii": "="}
_BINARY_HEADER = re.compile(
    rb"ply(?:\s.*?)?[\r\n]format binary.*?end_header[ \t]*(\r\n|\n|\r)", re.DOTALL
)
_HEADER_BYTES = 100_000


class _Element(Struct):
    name: str
    count: int
    # Each one's name, its type, and for a list the type of its length.
    properties: list[tuple[str, np.dtype[Any], np.dtype[Any] | None]] = field(default_factory=list)

    @property
    def has_lists(self) -> bool:
        return any(length is not None for _, _, length in self.properties)

    @property
    def scalars(self) -> np.dtype[Any]:
        return np.dtype([(name, kind) for name, kind, length in self.properties if length is None])


def _elements(header: str) -> list[_Element]:
    elements: list[_Element] = []
    order = "="

    def type_of(word: str) -> np.dtype[Any]:
        if not (word in _C_TYPES or _SIZED_TYPE.fullmatch(word)):
            raise ValueError(f"{word:.20} is no type of PLY")
        return np.dtype(_C_TYPES.get(word, word)).newbyteorder(order)  # type: ignore[arg-type]

    for line in re.split("[\r\n]", header.lower()):
        match line.split():
            case ["format", kind, *_] if kind in _BYTE_ORDERS:
                order = _BYTE_ORDERS[kind]
            case ["element", name, count] if count.isdecimal():
                elements.append(_Element(name, int(count)))
            case ["property", "list", length, kind, name] if elements:
                elements[-1].properties.append((name, type_of(kind), type_of(length)))
            case ["property", kind, name] if elements:
                elements[-1].properties.append((name, type_of(kind), None))
            case ["format" | "element" | "property", *_]:
                raise ValueError(f'its header has the line "{line:.60}"')
    return elements


def _cut_short(element: _Element) -> ValueError:
    return ValueError(f"its header promises {element.count:,} of {element.name}, and it has fewer")


def _binary_rows(data: bytes, start: int, element: _Element) -> tuple[NDArray[Any], int]:
    """Return an element's scalars, and where it ends."""
    if not element.has_lists:
        if (end := start + element.count * element.scalars.itemsize) > len(data):
            raise _cut_short(element)
        return np.frombuffer(data, element.scalars, element.count, start), end
    kept = bytearray()
    for _ in range(element.count):  # each row begins where the last one's lists end
        for _, kind, length in element.properties:
            if (end := start + (kind if length is None else length).itemsize) > len(data):
                raise _cut_short(element)
            if length is None:
                kept += data[start:end]
            else:
                end += max(int(np.frombuffer(data, length, 1, start)[0]), 0) * kind.itemsize
            start = end
    return np.frombuffer(kept, element.scalars) if kept else np.zeros(0), start


def _without_lists(line: str, element: _Element) -> str:
    words, kept = line.split(), []
    for _, _, length in element.properties:
        kept += words[:1] if length is None else []
        words = words[1 if length is None else 1 + int(words[0]) :]
    return " ".join(kept)


def _text_rows(lines: list[str], element: _Element) -> dict[str, NDArray[Any]]:
    if len(lines) < element.count:
        raise _cut_short(element)
    lines = [_without_lists(line, element) for line in lines] if element.has_lists else lines
    names = element.scalars.names or ()
    # Some programs write the decimal mark of their country.
    table = np.loadtxt(
        [line.replace(",", ".") for line in lines], ndmin=2, usecols=range(len(names))
    )
    return {name: table[:, n].astype(element.scalars[name]) for n, name in enumerate(names)}


def _text_vertices(text: str) -> Any:
    header, *body = re.split(r"(?im)^\s*end_header\s*$", text, maxsplit=1)
    if not (body and header.lstrip().lower().startswith("ply")):
        raise ValueError('it has no header from "ply" to "end_header"')
    lines = filter(str.strip, body[0].split("\n"))
    for element in _elements(header):
        own = list(islice(lines, min(element.count, len(text))))
        if element.name == "vertex":
            return _text_rows(own, element)
    raise ValueError("it has no vertices")


def vertices(data: bytes, name: str) -> Any:
    """Return the vertices' columns by name. Raises ValueError for a damaged file."""
    if not (header := _BINARY_HEADER.match(data[:_HEADER_BYTES])):
        return _text_vertices(decode_text(data, name))
    start = header.end()
    for element in _elements(header[0].decode("latin-1")):  # only a comment is ever beyond ASCII
        if element.name == "chunk":
            raise ValueError("it holds compressed Gaussian splats, whose points are not read")
        rows, start = _binary_rows(data, start, element)
        if element.name == "vertex":
            return rows
    raise ValueError("it has no vertices")
