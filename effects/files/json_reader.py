"""JSON to a Document. Unlike the standard reader it keeps line numbers, and it allows the comments
and trailing commas that editors do."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fxreel.effects.files.document import Builder, Document, KeyPath, Span, spelled
from fxreel.errors import EffectError

_TOKEN = re.compile(
    r"""(?:\s++|//[^\n]*+|/\*.*?\*/)*+
        ( "(?:[^"\\\n]++|\\.)*+" | [-+.\w]+ | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)


class _Reader(Builder):
    def __init__(self, document: Document, text: str) -> None:
        super().__init__(document)
        self._text = text
        self._end = self._last_end = 0
        self._line = 1
        self._token = ""
        self._advance()

    def read(self) -> None:
        if self._token:
            self.document.data = self._value(())
        if self._token:
            raise self._unexpected("the end of the file")

    def _advance(self) -> None:
        found = _TOKEN.match(self._text, self._end)
        assert found is not None
        self._line += self._text.count("\n", self._end, found.start(1))
        self._token, self._end, self._last_end = found[1], found.end(), self._end

    def _unexpected(self, expected: str) -> EffectError:
        found = self._token[:40] or "the end of the file"
        return self.document.fatal(
            self._line, f"is not valid JSON: expected {expected}, found {found}"
        )

    def _entries(self, closer: str) -> Iterator[int]:
        """Count a list's or a mapping's entries, consuming the commas between them."""
        self._advance()
        index = 0
        while self._token != closer:
            yield index
            index += 1
            if self._token == ",":
                self._advance()
            elif self._token != closer:
                raise self._unexpected(f"a comma or {closer}")
        self._advance()

    def _value(self, path: KeyPath) -> Any:
        self.visit(path, self._line)
        start, value = self._end - len(self._token), self._content(path)
        self.document.spans[path] = Span(start, self._last_end)
        return value

    def _content(self, path: KeyPath) -> Any:
        if self._token == "[":
            return [self._value((*path, index)) for index in self._entries("]")]
        if self._token != "{":
            return self._scalar()
        mapping: dict[str, Any] = {}
        for _ in self._entries("}"):
            if not self._token.startswith('"'):
                raise self._unexpected("a key in double quotes")
            line, span = self._line, Span(self._end - len(self._token), self._end)
            key = self._scalar()
            if self._token != ":":
                raise self._unexpected("a colon")
            self._advance()
            mapping[key] = self._value(self.key(mapping, path, key, line, span))
        return mapping

    def _scalar(self) -> Any:
        for parse in (json.loads, float):  # float also takes .5 and +1
            try:
                value = parse(self._token)
            except ValueError:
                continue
            value = spelled(value, self._token) if type(value) in (int, float) else value
            self._advance()
            return value
        raise self._unexpected(
            "a value (text takes double quotes, and a backslash is written \\\\)"
        )


def parse_json(text: str, origin: str) -> Document:
    document = Document(origin)
    if text.lstrip().startswith("```"):
        raise document.fatal(1, "this is a Markdown fence, not JSON; remove the lines of backticks")
    _Reader(document, text).read()
    return document
