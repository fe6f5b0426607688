"""What can be wrong with a value, and hints for its cure."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct


class SchemaError(ValueError):
    """A validation error about the key at `path`, relative to the value being validated."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


class Problem(Struct, frozen=True):
    path: tuple[str | int, ...]
    message: str
    found: Any = None  # the value that it is about


class ValidationError(Exception):
    """All that is wrong with a value."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems


class InvalidKey(Struct, frozen=True):
    """Stands in for a value whose key is wrong, so that its message is reported together with those
    of the keys around it."""

    message: str


# Synonyms, which matching by spelling would miss.
_SYNONYMS = {"box": "cube", "circle": "disc", "face": "surface", "scroll": "drift"}
_SYNONYMS |= {second: first for first, second in _SYNONYMS.items()}


def suggestion(word: object, known: Iterable[str]) -> str:
    """Return the hint for an unknown word: the nearest known one, or all of them."""
    import difflib

    spelled, written = {name.lower(): name for name in known}, str(word).lower()
    choices = "use one of: " + ", ".join(spelled.values())
    if (synonym := _SYNONYMS.get(written)) in spelled:
        return f'did you mean "{synonym}"?'
    if near := difflib.get_close_matches(written, spelled, n=1, cutoff=0.65):
        guess = f'did you mean "{spelled[near[0]]}"?'
        is_close = difflib.SequenceMatcher(None, near[0], written).ratio() >= 0.75
        is_close |= sorted(near[0]) == sorted(written)
        return guess if is_close else f"{guess} If not, {choices}"
    return choices


def shown(value: Any) -> str:
    """Return a value as a message names it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    if isinstance(value, str):
        return f'"{value[:60]}"'
    if isinstance(value, dict):
        return "a mapping"
    return "nothing" if value is None else "a list"
