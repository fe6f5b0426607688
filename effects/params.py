"""`params`: named values that others refer to as `$name`, `$name * 2` or `$name * 2 + 1`."""

import re
from typing import Any

from fxreel.effects.document import COMMENT_HINT, SECTIONS, Builder, Document, KeyPath
from fxreel.effects.schema.base import suggestion

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NAME = r"[^\W\d]\w*"
_REFERENCE = re.compile(
    rf"\$(?:(?P<name>{_NAME})|\{{(?P<braced>{_NAME})\}})"
    rf"(?: *(?P<times>[*/]) *(?P<factor>{_NUMBER}))?(?: *(?P<plus>[-+]) *(?P<term>{_NUMBER}))?"
)
_FILE = re.compile(r"\.[a-zA-Z]\w*$")
_PLAIN_TEXT = ("name", "description", "$schema")


class Verbatim(str):
    """Text that refers to no parameter, whatever it looks like."""


def _calculated(value: Any, found: re.Match[str]) -> Any:
    if isinstance(value, list):
        return [_calculated(item, found) for item in value]
    if isinstance(value, dict) and value.keys() == {"min", "max"}:
        ends = ("max", "min") if float(found["factor"] or 1) < 0 else ("min", "max")
        return {
            "min": _calculated(value[ends[0]], found),
            "max": _calculated(value[ends[1]], found),
        }
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ArithmeticError("only numbers, vectors and ranges can be calculated with")
    factor, term = float(found["factor"] or 1), float(found["term"] or 0)
    value = value / factor if found["times"] == "/" else value * factor
    value = value - term if found["plus"] == "-" else value + term
    return float(f"{value:.15g}")  # so that 0.07 * 100 can be a count


class _Resolver(Builder):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.values: dict[str, Any] = {}
        self.references: dict[str, str] = {}

    def resolved(self, value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            return {key: self.resolved(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.resolved(item, (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or isinstance(value, Verbatim):
            return value
        if not (found := _REFERENCE.fullmatch(value)):
            if not _FILE.search(value) and self.values.keys() & re.findall(rf"\$({_NAME})", value):
                self.document.report(path, "write the parameter first, as in $name * -2 + 1")
            return value
        name = found["name"] or found["braced"]
        if name not in self.values:
            hint = suggestion(name, self.values) if self.values else "declare it under params"
            self.document.report(path, f'there is no parameter "{name}"; {hint}')
            return value
        self.references[".".join(map(str, path))] = name
        result = self.copy(self.values[name], path, 0)
        try:
            return _calculated(result, found) if found["times"] or found["plus"] else result
        except ArithmeticError as error:
            self.document.report(path, f'cannot evaluate "{value}" ({error}); correct it')
            return value


def declared(document: Document) -> set[str]:
    params = document.data.get("params")
    return set(params) if isinstance(params, dict) else set()


def substitute(document: Document, in_file: set[str]) -> dict[str, str]:
    """Replace each reference by its value, and return the parameter at each dotted key.

    A parameter may refer to those above it.
    """
    data, resolver, known = document.data, _Resolver(document), len(document.problems)
    if not isinstance(params := data.get("params", {}), dict):
        return {}  # the schema says so
    for name, value in params.items():
        path = "params", name
        if name not in in_file:
            hint = suggestion(name, sorted(in_file)) if in_file else "declare it under params"
            document.report(path, f"there is no such parameter; {hint}")
        elif not re.fullmatch(_NAME, str(name)):
            document.report(path, "a parameter's name is letters, digits and _; rename it")
        elif value is None:
            document.report(path, f"has no value; give one{COMMENT_HINT}")
        resolver.values[name] = resolver.resolved(value, path)
    for key in data:
        if key not in ("params", *_PLAIN_TEXT):
            data[key] = resolver.resolved(data[key], (key,))
    if len(document.problems) > known:  # the schema would only repeat them
        raise document.error()
    # Those of a shared base are there for whichever file wants them.
    is_base = not data.keys() & {*SECTIONS, "water"}
    exempt = {*resolver.references.values(), *(document.inherited.get("params") or ())}
    for name in params:
        if not (is_base or name in exempt):
            document.warn(("params", name), f"is not used; refer to it as ${name}, or remove it")
    return resolver.references
