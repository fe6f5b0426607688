"""Takes out of a shader's text what GLSL has not: its type, its modes and its uniforms' hints."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fxreel.compiler.errors import Mistake, did_you_mean
from fxreel.compiler.gdshader.programs import MOST_CHARACTERS
from fxreel.compiler.gdshader.vocabulary import MODES, refusal
from fxreel.compiler.parsing import tree
from fxreel.compiler.parsing.parser import parse_plain
from fxreel.compiler.parsing.preprocessor import preprocessed

_DEFINES = (
    *("RENDERER_COMPATIBILITY 0", "RENDERER_MOBILE 1", "RENDERER_FORWARD_PLUS 2"),
    "CURRENT_RENDERER 2",
)
_STATEMENT = re.compile(r"\b(shader_type|render_mode|group_uniforms)\b([\w\s,.]{0,1000});")
_HINTED = re.compile(
    r"\b(?:(?:instance|global)\s+)?(?P<head>uniform\b[^;:=]{0,200})"
    r'(?::(?P<hints>(?:[^=;"]|"[^"\n]{0,200}"){0,2000}))?'
)
_HINT = re.compile(r'(\w+)\s*(?:\(((?:[^()"]|"[^"]*")*)\))?\s*(?:,\s*|$)')
_RESERVED = re.compile(r"\b(?:u_)?fxr_\w*|\b(?:buffer|shared|layout|precise)\b")


class Declared(NamedTuple):
    shader_type: str
    modes: dict[str, int]  # with their lines
    hints: dict[str, dict[str, str]]  # of each uniform
    unit: tree.Unit  # in which a varying is `in`


def unknown_word(word: str, what: str, known: Iterable[str], line: int | None = None) -> Mistake:
    return Mistake(refusal(word) or f"{word[:80]} {what}{did_you_mean(word, known)}", line)


def _line(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1


def _blank(text: str) -> str:
    return " " + "\n" * text.count("\n")


def _shader_type(statements: list[re.Match[str]]) -> str:
    found = [each for each in statements if each[1] == "shader_type"]
    if len(found) != 1:
        line = _line(found[1]) if found else 1
        raise Mistake('begin with one "shader_type spatial;" or "shader_type canvas_item;"', line)
    if (name := found[0][2].strip()) not in MODES:
        raise unknown_word(name, "is no shader_type", MODES, _line(found[0]))
    return name


def _modes(statements: list[re.Match[str]], shader_type: str) -> dict[str, int]:
    modes: dict[str, int] = {}
    for found in (each for each in statements if each[1] == "render_mode"):
        for word in re.finditer(r"[^,\s]+", found[2]):
            mode, line = word[0], _line(found) + found[2].count("\n", 0, word.start())
            if (group := next((g for g in MODES[shader_type] if mode in g), None)) is None:
                known = frozenset[str]().union(*MODES[shader_type])
                raise unknown_word(mode, f"is no render_mode of {shader_type}", known, line)
            if others := sorted(group & modes.keys() - {mode}):
                raise Mistake(f"{mode} and {others[0]} exclude each other; keep one", line)
            modes[mode] = line
    return modes


def _hints(found: re.Match[str]) -> dict[str, str]:
    text, hints = found["hints"].strip(), {}
    while text:
        if not (hint := _HINT.match(text)):
            raise Mistake(f"{text[:40]!r} is no hint; a ; may be missing", _line(found))
        hints[hint[1]], text = hint[2] or "", text[hint.end() :]
    return hints


def declared(text: str) -> Declared:
    text, hints = preprocessed(text, _DEFINES, MOST_CHARACTERS), {}
    if reserved := _RESERVED.search(text):
        raise Mistake(f"{reserved[0]} is a reserved word; choose another", _line(reserved))
    statements = list(_STATEMENT.finditer(text))
    shader_type = _shader_type(statements)

    def without_hints(found: re.Match[str]) -> str:
        if found["hints"] is not None:
            hints[re.findall(r"\w+", re.sub(r"\[.*?\]", " ", found["head"]))[-1]] = _hints(found)
        return _blank(found[0][: found.start("head") - found.start()]) + (
            found["head"] + _blank(found["hints"] or "")
        )

    modes = _modes(statements, shader_type)
    text = _HINTED.sub(without_hints, _STATEMENT.sub(lambda found: _blank(found[0]), text))
    text = re.sub(r"\bvarying\b", "in", text)
    # All lanes go on to the end, since their neighbours may need them for derivatives.
    text = re.sub(r"\bdiscard(?=\s*;)", "fxr_discards = true", text)
    return Declared(shader_type, modes, hints, parse_plain(text))
