"""What a caller says about a kernel."""

from typing import Any

from msgspec import Struct

CPU, CHECK_BOUNDS = "FXREEL_CPU", "FXREEL_CHECK_BOUNDS"  # in the environment


class Recipe(Struct, frozen=True):
    file: str  # within the package; or only a name for messages, if there is `text`
    entry: str
    defines: frozenset[str] = frozenset()  # each a name, or a name and its text
    constants: tuple[tuple[str, Any], ...] = ()  # uniforms whose values are compiled in
    is_relaxed: bool = False  # it may round otherwise than it is written, alike on every CPU
    supplied: tuple[tuple[str, str], ...] = ()  # the text for each `#include <name>`
    text: str | None = None
