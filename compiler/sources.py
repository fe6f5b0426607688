"""Joins a GLSL file with all that it includes, and remembers where each line came from."""

import hashlib
import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from msgspec import Struct

from fxreel.core.cache import kept

_ROOT = Path(__file__).parent.parent
_INCLUDE = re.compile(r'^#include (?:"(.+)"|<(.+)>)\n', re.MULTILINE)


class Source(Struct, frozen=True, dict=True):
    text: str
    # For each run of lines: the first one's number in `text`, and its file and number there.
    origins: tuple[tuple[int, str, int], ...]

    @classmethod
    def of_text(cls, text: str, name: str) -> "Source":
        return cls(text, ((1, name, 1),))

    @classmethod
    def of_lines(cls, lines: Sequence[tuple[str, int, str]]) -> "Source":
        """Each is its file, its number there, and its text."""
        origins = tuple(
            (index + 1, file, number)
            for index, (file, number, _) in enumerate(lines)
            if not index or lines[index - 1][:2] != (file, number - 1)
        )
        return cls("".join(f"{line}\n" for _, _, line in lines), origins)

    def followed_by(self, other: "Source") -> "Source":
        lines = self.text.count("\n")
        moved = ((first + lines, name, number) for first, name, number in other.origins)
        return Source(self.text + other.text, (*self.origins, *moved))

    def place(self, line: int) -> str:
        first, name, number = max(origin for origin in self.origins if origin[0] <= max(line, 1))
        return f"{name}:{number + line - first}"

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.text))


@cache
def own_digest() -> bytes:
    """Of the compiler itself, on which all that it keeps in the cache depends."""
    kinds = ".py", ".lark", ".glsl"
    files = sorted(file for file in Path(__file__).parent.rglob("*") if file.suffix in kinds)
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()


def cached_json(kind: str, text: str, make: Callable[[], object]) -> Any:
    """Return what the compiler makes of a text, from the cache if it is there."""
    entry = hashlib.sha256(own_digest() + text.encode(errors="replace")).hexdigest()[:32]
    return json.loads(kept(kind, entry, lambda: json.dumps(make()).encode()))


@cache
def _packaged(name: str) -> str:
    return (_ROOT / name).read_text(encoding="utf-8")


def _runs(name: str, text: str, supplied: Mapping[str, str]) -> Iterator[tuple[str, int, str]]:
    """Yield each run of lines between includes, after its file and its first line's number."""
    text = text.removesuffix("\n") + "\n" if text else ""
    number, start = 1, 0
    for include in _INCLUDE.finditer(text):
        yield name, number, text[start : include.start()]
        if path := include[1]:
            path = path if "/" in path else posixpath.join(posixpath.dirname(name), path)
            yield from _runs(path, _packaged(path), supplied)
        else:
            yield from _runs(f"<{include[2]}>", supplied[include[2]], supplied)
        number += text.count("\n", start, include.end())
        start = include.end()
    yield name, number, text[start:]


def read_source(name: str, supplied: Mapping[str, str] | None = None) -> Source:
    """Read one of the package's files.

    `#include "a.glsl"` stands for a file beside the includer, `#include "core/a.glsl"` for one of
    the package, and `#include <a>` for the text `supplied["a"]`.
    """
    runs = [run for run in _runs(name, _packaged(name), supplied or {}) if run[2]]
    starts = accumulate((text.count("\n") for _, _, text in runs), initial=1)
    origins = tuple((start, *run[:2]) for start, run in zip(starts, runs, strict=False))
    return Source("".join(text for _, _, text in runs), origins)
