"""An effect file as plain data that remembers where each value was written."""

import re
from collections.abc import Callable, Iterator
from copy import copy, deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, field
from msgspec.structs import asdict

from fxreel.effects import limits
from fxreel.errors import EffectError

KeyPath = tuple[str | int, ...]
Warn = Callable[[KeyPath, str], None]
# Those whose entries have names.
SECTIONS = "emitters", "beams", "fluids", "meshes", "lights", "sprites", "effects"
COMMENT_HINT = ' (in YAML an unquoted # starts a comment: write a colour as "#ff0000")'
_YAML_LOCATION = re.compile(r"(?<!\.json):\d+$", re.IGNORECASE)


class Span(NamedTuple):
    """The position of a value or a key in the text, in characters."""

    start: int
    end: int
    is_block: bool = False  # a YAML mapping or list without brackets


class Document(Struct):
    """`lines` maps key paths to line numbers. `options` maps them to the command-line option, or
    the location in another file, that gave their values."""

    origin: str
    data: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    options: dict[KeyPath, str] = field(default_factory=dict)
    spans: dict[KeyPath, Span] = field(default_factory=dict)  # nothing inside an alias has one
    key_spans: dict[KeyPath, Span] = field(default_factory=dict)
    blank: set[KeyPath] = field(default_factory=set)  # keys with nothing after them, not even null
    inherited: dict[str, Any] = field(default_factory=dict)  # all that the extended file has
    problems: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # the others that an importer read
    animations: tuple[str, ...] = ()  # of a scene, which an importer can play
    is_incidental: bool = False  # a menu or a level, which is an effect only if it is named

    def copy(self) -> "Document":
        """Return one that can be changed and validated by itself."""
        fields = {name: copy(value) for name, value in asdict(self).items()}
        return Document(**fields | {"data": deepcopy(self.data)})

    def report(self, path: KeyPath, message: str, line: int | None = None) -> None:
        """Record an error about the value at `path`."""
        self.problems.append(self._with_location(path, message, line))

    def warn(self, path: KeyPath, message: str) -> None:
        self.warnings.append(worded_as(message, self._with_location(path, message, None)[1]))

    def place_of(self, path: KeyPath) -> str:
        """Return the file, the line and the key, as a message begins."""
        return self._with_location(path, "", None)[1].removesuffix(": ")

    def location_of(self, path: KeyPath) -> str:
        """Return the file and the line, or the option, that gave a value or what holds it."""
        return self.place_of(path).removesuffix(f": {'.'.join(map(str, path))}")

    def _with_location(self, path: KeyPath, message: str, line: int | None) -> tuple[int, str]:
        ancestors = [path[:length] for length in range(len(path), -1, -1)]
        option = next((self.options[outer] for outer in ancestors if outer in self.options), None)
        line = line or next((self.lines[outer] for outer in ancestors if outer in self.lines), 0)
        location = f"{self.origin}:{line}" if line else self.origin
        if option is not None:
            location, line = f"{self.origin}: {option}", 0
        if not _YAML_LOCATION.search(option or location):
            message = message.removesuffix(COMMENT_HINT)
        key = [".".join(map(str, path))] if path else []
        return line, ": ".join([location, *key, message])

    def locations(self) -> dict[KeyPath, str]:
        """Return where each value came from."""
        return {path: f"{self.origin}:{line}" for path, line in self.lines.items()} | self.options

    def error(self) -> EffectError:
        """Return the problems as one error, in the file's order."""
        ordered = sorted(dict.fromkeys(self.problems), key=lambda problem: problem[0])
        return EffectError(*(text for _, text in ordered))

    def fatal(self, line: int, message: str) -> EffectError:
        """Return the error for a problem that ends parsing."""
        self.report((), message, line)
        return self.error()


def map_leaves(data: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy of nested data with `change` applied to each leaf."""
    if isinstance(data, dict):
        return {key: map_leaves(item, change) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [map_leaves(item, change) for item in data]
    return change(data)


def leaves_of(data: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    if not isinstance(data, dict | list | tuple):
        yield path, data
        return
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        yield from leaves_of(item, (*path, key))


def texts_in(data: Any) -> set[str]:
    """Return every text among the values of nested data."""
    return {value for _, value in leaves_of(data) if isinstance(value, str)}


class Verbatim(str):
    """Text that refers to no parameter, whatever it looks like."""


class Dropped(str):
    """A warning of something in another engine's file that is not drawn."""


class Approximated(str):
    """A warning of something that is drawn, but not as its own engine would."""


def worded_as(warning: str, text: str) -> str:
    """Return a warning of the same kind with another text."""
    return type(warning)(text) if isinstance(warning, Dropped | Approximated) else text


class Unresolved(str):
    """A reference to a parameter that has been reported as wrong."""


class Spelled:
    """A number such as 007 or 1.10, which keeps its spelling in case it stands for text."""

    spelling: str


class _SpelledInt(Spelled, int):
    pass


class _SpelledFloat(Spelled, float):
    pass


def spelled(number: float, spelling: str) -> float:
    if str(number) == spelling:
        return number
    marked = _SpelledInt(number) if isinstance(number, int) else _SpelledFloat(number)
    marked.spelling = spelling
    return marked


class Builder:
    """Base of the parsers: records each value's line, and enforces the size and depth limits."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._nodes = 0

    def visit(self, path: KeyPath, line: int) -> None:
        """Count one more value against the limits."""
        self._nodes += 1
        if self._nodes > limits.NODES:
            raise self.document.fatal(
                line,
                f"has more values than the limit of {limits.NODES:,}, with aliases expanded; "
                "use fewer",
            )
        if len(path) > limits.NESTING:
            raise self.document.fatal(
                line, f"is nested deeper than the limit of {limits.NESTING} levels; flatten it"
            )
        if line:
            self.document.lines.setdefault(path, line)

    def copy(self, value: Any, path: KeyPath, line: int) -> Any:
        """Deep-copy an aliased value, counting each part against the limits."""
        self.visit(path, line)
        if isinstance(value, dict):
            return {key: self.copy(item, (*path, key), line) for key, item in value.items()}
        if isinstance(value, list):
            return [self.copy(item, (*path, index), line) for index, item in enumerate(value)]
        return value

    def key(
        self, mapping: dict[str, Any], path: KeyPath, key: str, line: int, span: Span
    ) -> KeyPath:
        """Register a key that is about to be set in `mapping`, and return its path."""
        path = (*path, key)
        if key in mapping:
            first = self.document.lines[path]
            self.document.report(path, f"is given twice, first on line {first}; keep one", line)
        self.document.lines[path], self.document.key_spans[path] = line, span
        return path
