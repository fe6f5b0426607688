"""Expands macros and settles conditions, with pcpp. Every token stays on its line."""

import hashlib
import math
import re
from collections.abc import Iterable
from typing import Any, NoReturn

from pcpp import Preprocessor

from fxreel.compiler.errors import Mistake

_COMMENT_OR_INDENT = re.compile(r"//.*|^[ \t]+|(?P<block>(?s:/\*.*?\*/))", re.MULTILINE)
_DEFINED = re.compile(r"#\s*define\s+(\w+)")
_WORD = re.compile(r"[A-Za-z_]\w*")


class _Strict(Preprocessor):  # type: ignore[misc]
    def __init__(self, most_tokens: float) -> None:
        super().__init__()
        self._tokens_left = 4 * most_tokens  # each is counted at every level of its macros

    def expand_macros(self, tokens: list[Any], *rest: Any, **named: Any) -> Any:
        expanded = super().expand_macros(tokens, *rest, **named)
        self._tokens_left -= 1 + len(expanded)
        if self._tokens_left < 0:
            raise Mistake("the macros pass the limit of its size; simplify them", self.linemacro)
        return expanded

    def evalexpr(self, tokens: list[Any]) -> Any:
        if any(token.value == "<<" for token in self.expand_macros([*tokens])):  # it has no bound
            raise Mistake("<< is not supported in a condition; multiply", tokens[0].lineno)
        return super().evalexpr(tokens)

    def on_error(self, file: str, line: int, message: str) -> NoReturn:
        raise Mistake(message[0].lower() + message[1:], line)

    def on_directive_handle(self, directive: Any, *rest: Any) -> Any:
        if directive.value == "include":  # pcpp would open any file
            raise Mistake("nothing can be included here", directive.lineno)
        return super().on_directive_handle(directive, *rest)

    def on_directive_unknown(self, directive: Any, tokens: list[Any], *_: Any) -> bool:
        if directive.value == "error":
            raise Mistake("".join(token.value for token in tokens), directive.lineno)
        if directive.value not in ("version", "extension", "pragma"):
            raise Mistake(f"#{directive.value} is no directive", directive.lineno)
        return True


def _abridged(text: str, defines: list[str]) -> tuple[str, dict[str, str]]:
    """pcpp is slow for each token, so each run of lines that it has nothing to do with becomes one
    name. Return the text, and what each name stands for. No text can hold those names."""
    if "/*" in text:
        return text, {}
    macros = {*_DEFINED.findall("\n".join([text, *(f"#define {each}" for each in defines)]))}
    prefix, runs = f"run_{hashlib.sha256(text.encode()).hexdigest()[:16]}_", dict[str, str]()
    lines, name, depth, goes_on = [], "", 0, False
    for line in text.split("\n"):
        words = _WORD.findall(line)
        if goes_on or "#" in line or "__" in line or "\\" in line or not macros.isdisjoint(words):
            depth = max(depth + line.count("(") - line.count(")"), 0)
            goes_on = bool(depth) or line.endswith(("\\", *macros)) or (goes_on and not line)
            lines.append(line)
            name = ""
        elif name:
            runs[name] += f"\n{line}"
            lines.append("")
        else:
            lines.append(name := f"{prefix}{len(runs)}")
            runs[name] = line
    return "\n".join(lines), runs


def preprocessed(text: str, defines: Iterable[str], most_tokens: float = math.inf) -> str:
    """Each of `defines` is a name, or a name and its text."""
    preprocessor = _Strict(most_tokens)
    for clock in ("__DATE__", "__TIME__"):
        del preprocessor.macros[clock]
    for define in (defines := [*defines]):
        preprocessor.define(define)
    text, runs = _abridged(
        _COMMENT_OR_INDENT.sub(lambda found: found["block"] or "", text), defines
    )
    preprocessor.parse(text)
    pieces, line = [], 1
    for token in iter(preprocessor.token, None):
        if token.type == "CPP_WS":
            pieces.append(" ")
            continue
        if token.lineno > line:
            pieces.append("\n" * (token.lineno - line))
            line = token.lineno
        pieces.append(runs.get(token.value, token.value))
        line += pieces[-1].count("\n")
    return "".join(pieces)
