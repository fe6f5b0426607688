"""YAML 1.2 to a Document. It works from the parser's events, so no tag constructs an object, and
the limits stop an alias bomb early."""

import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from fxreel.effects.files.document import Builder, Document, KeyPath, Span, spelled

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_FLOAT = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|\.inf)|\.nan")
_COLON = re.compile(r"\s*:")
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "map", "seq")}


def parse_scalar(text: str) -> Any:
    lower = text.lower()
    if lower in _WORDS:
        return _WORDS[lower]
    if _INTEGER.fullmatch(text):
        return spelled(int(text), text)
    if _FLOAT.fullmatch(lower):
        return spelled(float(lower.replace(".inf", "inf").replace(".nan", "nan")), text)
    return text


def _parsed(text: str) -> Iterator[Any]:
    yield from YAML(typ="safe", pure=True).parse(text)


@lru_cache(64)
def _remembered(text: str) -> list[Any]:
    """Parsing is most of a load, and a batch loads one text for each row, seed and sweep."""
    return []  # _events fills it once the whole text has been read


def _events(text: str) -> Iterator[Any]:
    """A new text is parsed only as far as it is read, so that a limit stops the parser too."""
    if len(text) >= 20_000:
        yield from _parsed(text)
    elif known := _remembered(text):
        yield from known
    else:
        seen = []
        for event in _parsed(text):
            seen.append(event)
            yield event
        known[:] = seen


class _Reader(Builder):
    def __init__(self, document: Document, text: str) -> None:
        super().__init__(document)
        self._text, self._stream = text, _events(text)
        self._anchors: dict[str, Any] = {}
        self._end = 0  # of the last value

    def read(self) -> None:
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                data = self._value(next(self._stream), ())
                if data is not None and self.document.data is not None:
                    line = event.start_mark.line + 1
                    raise self.document.fatal(line, "a second document begins; keep one to a file")
                self.document.data = self.document.data if data is None else data

    def _value(self, event: Any, path: KeyPath) -> Any:
        self._end = event.end_mark.index
        value, is_block = self._content(event, path), getattr(event, "flow_style", None) is False
        self.document.spans[path] = Span(event.start_mark.index, self._end, is_block)
        return value

    def _content(self, event: Any, path: KeyPath) -> Any:
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"*{event.anchor} is unknown here; complete &{event.anchor} before it"
                raise self.document.fatal(line, message)
            return self.copy(self._anchors[str(event.anchor)], path, line)
        self.visit(path, line)
        if event.tag is not None and str(event.tag) not in _PLAIN_TAGS:
            raise self.document.fatal(line, f"an effect is plain data; remove the tag {event.tag}")
        if isinstance(event, events.MappingStartEvent):
            value: Any = self._mapping(path)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*path, i)) for i, item in enumerate(self._children())]
        else:
            is_text = event.style or str(event.tag).endswith(":str")
            value = event.value if is_text else parse_scalar(event.value)
            if value is None and not event.value:
                self.document.blank.add(path)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event
        if event.end_mark.index > event.start_mark.index:  # a bracket
            self._end = event.end_mark.index

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._children():
            line = event.start_mark.line + 1
            if not isinstance(event, events.ScalarEvent):
                raise self.document.fatal(line, "a key must be a word; check the brackets")
            if event.value == "<<" and not event.style:
                bases = self._value(next(self._stream), (*path, "<<"))
                for base in bases if isinstance(bases, list) else [bases]:
                    if not isinstance(base, dict):
                        raise self.document.fatal(
                            line, "<< merges mappings; give it an alias of one"
                        )
                    merged = base | merged
            else:
                span = Span(event.start_mark.index, event.end_mark.index)
                child = self.key(own, path, event.value, line, span)
                own[event.value] = self._value(next(self._stream), child)
                if child in self.document.blank and (colon := _COLON.match(self._text, span.end)):
                    self._end = colon.end()  # the parser puts a missing value at the next token
                    self.document.spans[child] = Span(self._end, self._end)
        return merged | own


def _diagnosis(error: MarkedYAMLError, text: str) -> tuple[int, str]:
    mark = error.problem_mark or error.context_mark
    line = mark.line + 1 if mark else 1
    first = error.context_mark.line if error.context_mark else line - 1
    lines = text.split("\n")
    if "\t" in "".join(lines[line - 1 : line]):
        return line, "YAML does not allow a tab here; indent and separate with spaces"
    for number, source in enumerate(lines[:line], 1):
        if source.startswith("```"):
            return number, "this is a Markdown fence, not YAML; remove the lines of backticks"
        if re.search("(^|[:-]) *\xa0", source):
            return number, "there is a no-break space here; type a plain space"
        if found := re.search(r"[\[{,:]\s*(#[0-9a-fA-F]{3,8})\s*[,\]}]", source):
            return number, f'an unquoted # starts a comment; write "{found[1]}" in quotes'
    context = f" ({error.context}, from line {first + 1})" if error.context else ""
    return line, f"is not valid YAML: {error.problem}{context}; check indentation and brackets"


def parse_yaml(text: str, origin: str) -> Document:
    document = Document(origin)
    try:
        with warnings.catch_warnings(action="ignore"):
            _Reader(document, text).read()
    except MarkedYAMLError as error:
        raise document.fatal(*_diagnosis(error, text)) from error
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        # ruamel.yaml asserts on an unknown %YAML version, and chr() fails on a wild escape.
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        reason = str(error).partition("\n")[0]
        raise document.fatal(line, f"is not valid YAML: {reason}; remove it") from error
    return document
