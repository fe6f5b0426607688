"""Unity's text serialisation: YAML documents, each headed by a class and a file ID."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from fxreel.effects import limits
from fxreel.effects.files.text import decode_text
from fxreel.effects.importers.translation import expected
from fxreel.errors import EffectError, InputError

_HEADING = re.compile(r"^--- !u!\d+ &(-?\d{1,30})( stripped)?[ \t]*\n(\w+):", re.MULTILINE)
_CONFLICT = re.compile(r"^<<<<<<< ", re.MULTILINE)


def parse_yaml(text: str, path: Path, first_line: int = 1) -> Any:
    """Return plain data whose scalars are all text. It works from the parser's events, so no tag
    constructs an object. A key that comes again, as `data` does in old files, gets a number."""
    stack: list[tuple[bool, list[Any]]] = [(False, [])]  # whether it is a mapping, and its items
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            kind = type(event)
            if kind is yaml.ScalarEvent:
                stack[-1][1].append(event.value)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                stack.append((kind is yaml.MappingStartEvent, []))
                if len(stack) > limits.NESTING:
                    raise EffectError(
                        f"{path}: is nested deeper than the limit of {limits.NESTING}"
                    )
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                is_mapping, items = stack.pop()
                stack[-1][1].append(_mapping(items) if is_mapping else items)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "")
        line = first_line + (mark.line if mark else 0)
        raise EffectError(
            f"{path}:{line}: is damaged ({problem}); save it again in Unity"
        ) from error
    return next(iter(stack[0][1]), {})


def _mapping(items: list[Any]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in zip(map(str, items[::2]), items[1::2], strict=False):
        mapping[f"{key} {len(mapping)}" if key in mapping else key] = value
    return mapping


class Record(Struct, frozen=True, eq=False, dict=True):
    """One object. Most of a scene's are never needed, so each is parsed when it first is."""

    kind: str
    is_stripped: bool  # it only stands for an object of a prefab
    text: str
    path: Path
    line: int

    @cached_property
    def fields(self) -> dict[str, Any]:
        fields = expected(parse_yaml(self.text, self.path, self.line), dict, self.kind)[self.kind]
        return fields if isinstance(fields, dict) else {}


def records_in(data: bytes, path: Path) -> dict[int, Record]:
    if data.startswith(b"version https://git-lfs"):
        raise EffectError(f"{path}: is a Git LFS pointer; run git lfs pull")
    try:
        text = decode_text(data, path)
    except InputError as error:
        raise EffectError(
            f"{path}: is in Unity's binary form; in Project Settings > Editor, set Asset "
            "Serialization to Force Text"
        ) from error
    if conflict := _CONFLICT.search(text):
        line = text.count("\n", 0, conflict.start()) + 1
        raise EffectError(f"{path}:{line}: holds a merge conflict; resolve it")
    headings, records, line, counted = list(_HEADING.finditer(text)), {}, 1, 0
    for heading, end in zip(
        headings, [*(h.start() for h in headings[1:]), len(text)], strict=False
    ):
        line, counted = line + text.count("\n", counted, heading.start(3)), heading.start(3)
        body = text[counted:end]
        records[int(heading[1])] = Record(heading[3], bool(heading[2]), body, path, line)
    return records
