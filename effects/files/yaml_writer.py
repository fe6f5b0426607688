"""Plain data as the text of an effect file, laid out as the presets are."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fxreel.effects.files.yaml_reader import parse_scalar

WIDTH = 100

_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z_$][\w./+*-]*( [\w./+*-]+)*")


def inline(value: Any, is_json: bool = False) -> str:
    """Return a value on one line."""
    if isinstance(value, dict):
        entries = (f"{inline(k, is_json)}: {inline(v, is_json)}" for k, v in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(inline(item, is_json) for item in value) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if not isinstance(value, str):
        return json.dumps(value)
    if not is_json and _NEEDS_NO_QUOTES.fullmatch(value) and parse_scalar(value) == value:
        return value
    return json.dumps(value, ensure_ascii=not value.isprintable())


def yaml_entry(key: str | None, value: Any, indent: int, unfold: int = 0) -> Iterator[str]:
    """Yield the lines of a mapping's entry or, without a key, of a list's item.

    A value stands on one line if it fits, except for mappings in the first `unfold` levels.
    """
    head = " " * indent + ("-" if key is None else f"{inline(key)}:")
    line = f"{head} {inline(value)}"
    if isinstance(value, dict) and value and (unfold > 0 or len(line) > WIDTH):
        lines = [
            each for k, v in value.items() for each in yaml_entry(k, v, indent + 2, unfold - 1)
        ]
        yield from [f"{head} {lines[0].lstrip()}", *lines[1:]] if key is None else [head, *lines]
    elif isinstance(value, list) and value and key is not None and len(line) > WIDTH:
        yield head
        for item in value:
            yield from yaml_entry(None, item, indent + 2)
    else:
        yield line


def unfolding(path: tuple[str | int, ...]) -> int:
    """Return `unfold` for the entry at a path: each emitter and mesh is written as a block."""
    return 3 - len(path) if path[0] in ("emitters", "beams", "fluids", "meshes") else 0


def as_yaml(data: dict[str, Any]) -> str:
    entries = (yaml_entry(key, value, 0, unfolding((key,))) for key, value in data.items())
    return "".join(f"{line}\n" for lines in entries for line in lines)
