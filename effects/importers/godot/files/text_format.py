"""Parses Godot's text format: `[tag key=value]` headings, each followed by `key = value` lines."""

import base64
import re
from typing import Any

import numpy as np
from msgspec import Struct, field

from fxreel.core.exact import Floats
from fxreel.effects import limits

_BLANK = r"(?:\s++|;[^\n]*+)*+"
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SKIP = re.compile(_BLANK)
_TOKEN = re.compile(rf"{_BLANK}(?:[&^@]?({_STRING})|([-+]?[\w.][\w.+/-]*+)|(.))", re.DOTALL)
_KEY = re.compile(rf'({_STRING}|[^\s="\[][^=\n]*+)[ \t]*=', re.DOTALL)
_PACKED = re.compile(r"(?:Pool|Packed)(?!String)\w+Array|(?:Byte|Int|Float|Color|Vector[23])Array")
_WORDS = {"true": True, "false": False, "null": None, "nil": None, "inf_neg": -np.inf}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class FormatError(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Call(Struct, frozen=True):
    """A value such as `Vector2(1, 2)` or `ExtResource("1")`."""

    name: str
    arguments: list[Any]


class Packed(Struct, frozen=True, eq=False):
    """An array of numbers. It may be huge and is seldom needed, so it stays text until then."""

    stored: str | np.ndarray  # a binary file's is no text

    def numbers(self) -> Floats:
        is_text = isinstance(self.stored, str)
        return np.array(
            str(self.stored).replace(",", " ").split() if is_text else self.stored, float
        )

    def as_bytes(self) -> bytes:
        if not isinstance(self.stored, str):
            return self.stored.tobytes()
        if (text := self.stored.strip()).startswith('"'):
            return base64.b64decode(text[1:-1])
        return self.numbers().astype(np.uint8).tobytes()


class Section(Struct):
    tag: str
    line: int
    heading: dict[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)


def _unquoted(string: str) -> str:
    return re.sub(
        r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), string[1:-1], flags=re.S
    )


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self._counted, self._line = 0, 1

    def _current_line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _error(self, problem: str) -> FormatError:
        is_conflict = self._text.startswith(("<<<<<<", "======", ">>>>>>"), max(self._at - 1, 0))
        if is_conflict:
            return FormatError(self._current_line(), "holds a merge conflict; resolve it")
        return FormatError(
            self._current_line(), f"{problem}; correct it, or save it again in Godot"
        )

    def _peek(self) -> str:
        found = _SKIP.match(self._text, self._at)
        assert found is not None
        self._at = found.end()
        return self._text[self._at : self._at + 1]

    def _takes(self, sign: str) -> bool:
        is_next = self._peek() == sign
        self._at += is_next
        return is_next

    def _items(self, closing: str, depth: int) -> list[Any]:
        """A dictionary's keys and values alternate."""
        items = []
        while not self._takes(closing):
            items.append(self._value(depth + 1))
            if not (self._takes(",") or self._takes(":") or self._peek() == closing):
                raise self._error(
                    f'expected "," or "{closing}"' if self._peek() else "is cut short"
                )
        return items

    def _call(self, name: str, depth: int) -> Any:
        if _PACKED.fullmatch(name):
            if (end := self._text.find(")", self._at)) < 0:
                raise self._error("is cut short")
            text, self._at = self._text[self._at : end], end + 1
            return Packed(text)
        return Call(name, self._items(")", depth))

    def _value(self, depth: int = 0) -> Any:
        if depth > limits.NESTING:
            raise self._error(f"is nested deeper than the limit of {limits.NESTING} levels")
        if not (found := _TOKEN.match(self._text, self._at)):
            raise self._error("is cut short")
        self._at, (string, word, sign) = found.end(), found.groups()
        if string:
            return _unquoted(string)
        if sign == "[":
            return self._items("]", depth)
        if sign == "{":
            items = self._items("}", depth)
            return dict(zip(map(str, items[::2]), items[1::2], strict=False))
        if sign:
            raise self._error(f'expected a value, found "{sign}"')
        if self._text.startswith("[", self._at):  # the types of an Array or a Dictionary
            self._value(depth + 1)
        if self._text.startswith("(", self._at):
            self._at += 1
            return self._call(word, depth)
        try:
            return _WORDS[word] if word in _WORDS else float(word)
        except ValueError:
            return word

    def _key(self) -> str:
        if not (found := _KEY.match(self._text, self._at)):
            self._at += 1
            raise self._error('expected "key = value"')
        self._at = found.end()
        return _unquoted(found[1]) if found[1].startswith('"') else found[1].strip()

    def sections(self) -> list[Section]:
        sections = [Section("", 1)]
        while self._peek():
            if self._takes("["):
                sections.append(section := Section(str(self._value()), self._current_line()))
                while not self._takes("]"):
                    key = self._key()
                    section.heading[key] = self._value()
            else:
                key = self._key()
                sections[-1].values[key] = self._value()
        return sections


def parse(text: str) -> list[Section]:
    """The first section has no tag, and holds what stands before any heading."""
    return _Parser(text).sections()
