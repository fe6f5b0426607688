"""What the compiler raises."""

from collections.abc import Iterable
from difflib import get_close_matches

from fxreel.errors import InputError


class CompileError(InputError):
    """Its message begins with the file and the line."""


class Mistake(Exception):
    """A fault in the code. A stage that does not know the line leaves it out."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return the end of a message, if a known word is near."""
    return "".join(f"; did you mean {each}?" for each in get_close_matches(word, sorted(known), 1))
