"""Expands macros and settles conditions, with pcpp. Every token stays on its line."""

import math
import re
from collections.abc import Iterable
from typing import Any, NoReturn

from pcpp import Preprocessor

from fxreel.compiler.sources import Mistake

_COMMENT_OR_INDENT = re.compile(r"//.*|^[ \t]+|(?P<block>(?s:/\*.*?\*/))", re.MULTILINE)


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


def preprocessed(text: str, defines: Iterable[str], most_tokens: float = math.inf) -> str:
    """Each of `defines` is a name, or a name and its text."""
    preprocessor = _Strict(most_tokens)
    for clock in ("__DATE__", "__TIME__"):
        del preprocessor.macros[clock]
    for define in defines:
        preprocessor.define(define)
    # pcpp is slow for each token, even one of white space.
    preprocessor.parse(_COMMENT_OR_INDENT.sub(lambda found: found["block"] or "", text))
    pieces, line = [], 1
    for token in iter(preprocessor.token, None):
        if token.type == "CPP_WS":
            pieces.append(" ")
            continue
        if token.lineno > line:
            pieces.append("\n" * (token.lineno - line))
            line = token.lineno
        pieces.append(token.value)
    return "".join(pieces)
