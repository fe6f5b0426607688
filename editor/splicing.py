"""Edits an effect file's data by splicing its text, which preserves comments and layout."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from fxreel.effects.files.document import Document, KeyPath
from fxreel.effects.files.yaml_writer import inline, unfolding, yaml_entry

Parse = Callable[[str], Document]

_ANCHOR_AND_TAG = re.compile(r"(?:\s*[&!][^\s,\]}]*)*")
_GAP = r"(?:\s|(?:#|//)[^\n]*|/\*(?s:.*?)\*/)*+"  # white space and comments
_TO_COMMA, _TO_DASH = re.compile(_GAP + ","), re.compile(_GAP + "-")
_COMMENT = re.compile(r"(?:#|//)[^\n]*|/\*(?s:.*?)\*/")
_REST_OF_LINE = re.compile(r"[ \t]*,?[ \t]*(?:(?:#|//)[^\n]*)?(?=\n|\Z)")


class _Change(NamedTuple):
    verb: str  # the method of _Text that makes it
    path: KeyPath
    value: Any = None


def same(first: Any, second: Any) -> bool:
    """Compare data, in which true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same, first, second))
    return first is second or (first == second and (type(first) is bool) == (type(second) is bool))


def _swapped_at(old: list[Any], new: list[Any]) -> int | None:
    """Return the first of two neighbours that have changed places, if that is all."""
    at = next(index for index, item in enumerate(old) if not same(item, new[index]))
    return at if same([*old[:at], *old[at : at + 2][::-1], *old[at + 2 :]], new) else None


class _Text:
    """Each change returns the new text. `document` describes the old one."""

    def __init__(self, text: str, document: Document, is_json: bool) -> None:
        self.text, self._is_json = text, is_json
        self._spans, self._keys = document.spans, document.key_spans

    def changes(self, old: Any, new: Any, path: KeyPath) -> Iterator[_Change]:
        if same(old, new):
            return
        is_alias = self.text.startswith("*", self._spans[path].start)
        if isinstance(old, dict) and isinstance(new, dict) and not is_alias:
            gone = [(*path, key) for key in old if key not in new]
            if all(each in self._keys for each in gone):  # what << brings cannot be removed
                for key, value in new.items():
                    if (*path, key) in self._keys:
                        yield from self.changes(old[key], value, (*path, key))
                    elif key not in old or not same(old[key], value):
                        yield _Change("insert", (*path, key), value)
                yield from (_Change("remove", each) for each in gone)
                return
        if isinstance(old, list) and isinstance(new, list) and not is_alias:
            if len(old) == len(new):
                if (at := _swapped_at(old, new)) is not None and self._can_swap((*path, at)):
                    yield _Change("swap", (*path, at))
                    return
                for index, pair in enumerate(zip(old, new, strict=True)):
                    yield from self.changes(pair[0], pair[1], (*path, index))
                return
            short, long = sorted((old, new), key=len)
            at = next((i for i, item in enumerate(short) if not same(item, long[i])), len(short))
            if same(short[at:], long[at + 1 :]):
                yield _Change("insert" if long is new else "remove", (*path, at), long[at])
                return
        yield _Change("replace", path, new)

    def _with(self, start: int, end: int, new: str = "") -> str:
        return self.text[:start] + new + self.text[end:]

    def _keeping_comments(self, start: int, end: int, new: str = "") -> str:
        """As `_with`; the comments that were there follow on lines of their own."""
        parents = {path[:-1] for path in self._spans}
        words = [span for path, span in self._spans.items() if path not in parents]
        between = list(self.text[start:end])
        for first, last, _ in (*words, *self._keys.values()):
            if start <= first and last <= end:
                between[first - start : last - start] = " " * (last - first)
        line = self.text[self._line_start(start) : start]
        indent = "\n" + " " * (len(line) - len(line.lstrip()) + 2)
        comments = "".join(indent + each for each in _COMMENT.findall("".join(between)))
        line_end = self._line_end(end)
        return self._with(start, line_end, new + self.text[end:line_end] + comments)

    def _past_anchor(self, position: int) -> int:
        found = _ANCHOR_AND_TAG.match(self.text, position)
        assert found is not None
        return found.end()

    def _end(self, path: KeyPath) -> int:
        return len(self.text[: self._spans[path].end].rstrip())

    def _line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def _line_end(self, position: int) -> int:
        return (self.text + "\n").index("\n", position)

    def _begins_line(self, position: int) -> bool:
        return not self.text[self._line_start(position) : position].strip()

    def _children(self, path: KeyPath) -> list[KeyPath]:
        inside = (each for each in self._spans if each and each[:-1] == path)
        return sorted(inside, key=self._spans.__getitem__)

    def _entry(self, path: KeyPath) -> int:
        """Return where a value's key or dash begins."""
        parent, key = path[:-1], path[-1]
        if path in self._keys:
            return self._keys[path].start
        if isinstance(key, str):
            return self.text.rindex("<<", 0, self._spans[path].start)
        if not self._spans[parent].is_block:
            return self._spans[path].start
        after = (
            self._end((*parent, key - 1)) if key else self._past_anchor(self._spans[parent].start)
        )
        dash = _TO_DASH.match(self.text, after)
        return dash.end() - 1 if dash else self.text.rindex("-", 0, after)

    def replace(self, path: KeyPath, value: Any) -> str:
        span, end, new = self._spans[path], self._end(path), inline(value, self._is_json)
        if span.is_block and path in self._keys:  # it moves up beside its key, before any comment
            start = self._past_anchor(self.text.index(":", self._keys[path].end) + 1)
            line_end = self._line_end(start)
            comment = self.text[start:line_end]
            if not comment.strip():
                return self._keeping_comments(start, end, f" {new}")
            self.text = self._keeping_comments(line_end, self._line_end(end))
            return self._with(start, start, f" {new}")
        start = min(self._past_anchor(span.start), end)
        if start > span.start or start == end:  # after an anchor, or where there was no value
            return self._keeping_comments(start, end, f" {new}")
        if padding := re.match(r"  +(?=#|//)", self.text[end:]):  # a comment keeps its column
            end += padding.end()
            new = f"{new} ".ljust(end - start)
        return self._keeping_comments(start, end, new)

    def _can_swap(self, path: KeyPath) -> bool:
        return not self._spans[path[:-1]].is_block or self._begins_line(self._entry(path))

    def _item(self, path: KeyPath) -> tuple[int, int]:
        """Return where a list's item stands; in a block, with the comments above and beside it."""
        start, end = self._entry(path), self._end(path)
        if not self._spans[path[:-1]].is_block:
            return start, end
        floor = self._end((*path[:-1], int(path[-1]) - 1)) if path[-1] else 0
        start = self._line_start(start)
        while start > floor and (above := self._line_start(start - 1)) >= floor:
            if not self.text[above:start].lstrip().startswith("#"):
                break
            start = above
        return start, self._line_end(end)

    def swap(self, path: KeyPath, _: Any) -> str:
        (a, b), (c, d) = self._item(path), self._item((*path[:-1], int(path[-1]) + 1))
        return self._with(a, d, self.text[c:d] + self.text[b:c] + self.text[a:b])

    def insert(self, path: KeyPath, value: Any) -> str:
        parent, key = path[:-1], path[-1]
        span, siblings = self._spans[parent], self._children(parent)
        name = key if isinstance(key, str) else None
        entry = inline(value, self._is_json)
        entry = entry if name is None else f"{inline(name, self._is_json)}: {entry}"
        if not siblings:
            return self._with(span.end - 1, span.end - 1, entry)
        neighbour = path if path in siblings else siblings[-1]
        start, end = self._entry(neighbour), self._end(neighbour)
        column = start - self._line_start(start)
        newline = "\n" + " " * column
        if span.is_block:
            entry = "\n".join(yaml_entry(name, value, column, unfolding(path)))[column:]
            if neighbour == path:
                return self._with(start, start, entry + newline)
            gap = "\n" if "\n" in entry and len(path) <= 2 else ""
            return self._with(self._line_end(end), self._line_end(end), gap + newline + entry)
        if neighbour == path:
            return self._with(
                start, start, f"{entry},{newline if self._begins_line(start) else ' '}"
            )
        if self._begins_line(start) and (rest := _REST_OF_LINE.match(self.text, end)):
            has_comma = _TO_COMMA.match(self.text, end) is not None
            comma, after = ("", ",") if has_comma else (",", "")
            return self._with(end, rest.end(), comma + rest[0] + newline + entry + after)
        return self._with(end, end, f", {entry}")

    def remove(self, path: KeyPath, _: Any) -> str:
        siblings, start, end = self._children(path[:-1]), self._entry(path), self._end(path)
        if len(siblings) == 1:
            return self.replace(path[:-1], {} if isinstance(path[-1], str) else [])
        index, rest = siblings.index(path), _REST_OF_LINE.match(self.text, end)
        is_last = index + 1 == len(siblings)
        if self._begins_line(start) and rest:
            start = self._line_start(start)
            is_spaced = self.text.endswith("\n\n", 0, start)
            start -= is_spaced and self.text[rest.end() + 1 : rest.end() + 2] in ("", "\n")
            text = self._with(start, rest.end() + 1)
            comma = is_last and _TO_COMMA.match(self.text, self._end(siblings[-2]))
            if comma and not _TO_COMMA.match(self.text, end):
                return text[: comma.end() - 1] + text[comma.end() :]
            return text
        if is_last:
            return self._keeping_comments(self._end(siblings[-2]), end)
        return self._with(start, self._entry(siblings[index + 1]))


def rewritten(text: str, document: Document, data: Any, parse: Parse, is_json: bool) -> str:
    """Return the text with this data. A value that has an anchor takes its aliases along."""
    source = _Text(text, document, is_json)
    changes = list(source.changes(document.data, data, ()))
    replacements = [change for change in changes if change.verb == "replace"]
    # Replacing from the end backwards keeps earlier spans valid, which saves parsing again.
    for change in sorted(replacements, key=lambda each: document.spans[each.path], reverse=True):
        source.text = source.replace(change.path, change.value)
    for change in changes:
        if change.verb != "replace":
            if source.text is not text:
                source = _Text(source.text, parse(source.text), is_json)
            source.text = getattr(source, change.verb)(change.path, change.value)
    return source.text


def renamed(text: str, document: Document, path: KeyPath, name: str, is_json: bool) -> str:
    start, end, _ = document.key_spans[path]
    return text[:start] + inline(name, is_json) + text[end:]
