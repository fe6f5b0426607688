"""Users' shaders: a .gdshader file with all that it includes, compiled."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fxreel.effects import limits
from fxreel.effects.assets.asset import Asset
from fxreel.effects.files.paths import find_asset
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.errors import InputError

if TYPE_CHECKING:
    from fxreel.compiler.gdshader.programs import Program

_COMMENT = re.compile(r'("[^"\n]{0,1000}")|//.*|(?s:/\*.*?(?:\*/|\Z))')
_INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]*)"\s*')
_ENDINGS, _INCLUDED_ENDING = (".gdshader", ".shader"), ".gdshaderinc"


class Shader(Asset):
    def __init__(self, name: str, program: "Program") -> None:
        self.name, self.program = name, program


def _without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)


def _included(name: str, includer: Path) -> Path:
    if not name.lower().endswith(_INCLUDED_ENDING):
        raise InputError(f"only a {_INCLUDED_ENDING} file can be included; rename it")
    folder = includer.parent
    if name.startswith("res://"):  # from the Godot project's folder
        around = includer.absolute().parents
        folder = next((each for each in around if (each / "project.godot").is_file()), folder)
    return find_asset(name.removeprefix("res://"), folder)


def _lines(
    data: bytes, path: Path, files: list[Path], depth: int
) -> Iterator[tuple[str, int, str]]:
    """As in Godot, a file that has been included already is left out."""
    for number, line in enumerate(_without_comments(decode_text(data, path)).split("\n"), 1):
        if not (include := _INCLUDE.fullmatch(line)):
            yield str(path), number, line.strip()
            continue
        try:
            found = _included(include[1], path)
            if any(map(found.samefile, files)):
                continue
            if depth >= limits.INCLUDE_DEPTH or len(files) >= limits.INCLUDES:
                raise InputError(
                    f"this passes the limit of {limits.INCLUDES} includes, "
                    f"{limits.INCLUDE_DEPTH} deep; merge some"
                )
            inner = read_bytes(found, limits.SHADER_BYTES)
        except InputError as error:
            raise InputError(f"{path}:{number}: {error}") from error
        files.append(found)
        yield from _lines(inner, found, files, depth + 1)


def with_includes(data: bytes, path: Path) -> tuple[str, list[Path]]:
    """Return a shader's text as one file, and the files that it includes."""
    files = list[Path]()
    return "\n".join(line for _, _, line in _lines(data, path, files, 0)), files


def comments_blanked(text: str) -> str:
    """Return a text of the same length, with spaces in place of its comments."""
    return _COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)


def from_memory(name: str, data: bytes, path: Path) -> tuple[Shader, list[Path]]:
    """Also return the files that it includes, which are found as if it lay at `path`."""
    from fxreel.compiler.gdshader.programs import MOST_CHARACTERS, program_of
    from fxreel.compiler.sources import Source

    files, lines, size = list[Path](), [], 0
    for file, number, line in _lines(data, path, files, 0):
        if (size := size + len(line) + 1) > MOST_CHARACTERS:
            limit = f"the limit of {MOST_CHARACTERS:,} characters, without comments"
            raise InputError(f"{file}:{number}: the shader passes {limit}; shorten it")
        lines.append((file, number, line))
    return Shader(name, program_of(Source.of_lines(lines))), files


def from_file(name: str, path: Path) -> tuple[Shader, list[Path]]:
    if path.suffix.lower() not in _ENDINGS:  # a message about another file would quote from it
        raise InputError(f"{path}: is no shader; name a {_ENDINGS[0]} file")
    return from_memory(name, read_bytes(path, limits.SHADER_BYTES), path)
