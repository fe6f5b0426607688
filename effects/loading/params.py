"""`params`: named values that others refer to as `$name`, `$name * 2` or `$name * 2 + 1`."""

import re
from collections.abc import Iterator
from typing import Any

from fxreel.effects.files.document import (
    COMMENT_HINT,
    SECTIONS,
    Builder,
    Document,
    KeyPath,
    Unresolved,
    Verbatim,
)
from fxreel.effects.values.sections import suggestion

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NAME = r"[^\W\d]\w*"
_REFERENCE = re.compile(
    rf"\$(?:(?P<name>{_NAME})|\{{(?P<braced>{_NAME})\}})"
    rf"(?: *(?P<times>[*/]) *(?P<factor>{_NUMBER}))?(?: *(?P<plus>[-+]) *(?P<term>{_NUMBER}))?"
)
# The same, for JSON Schema, whose patterns have no named groups and whose \w is ASCII.
REFERENCE_PATTERN = (
    rf"^\$\{{?[^\s\d{{}}*/+-][^\s{{}}*/+-]*\}}?( *[*/] *{_NUMBER})?( *[-+] *{_NUMBER})?$"
)
_FILE = re.compile(r"\.[a-zA-Z]\w*$")
_PLAIN_TEXT = ("name", "description", "$schema")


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
                return self._refused(path, value, "write the parameter first, as in $name * -2 + 1")
            return value
        name = found["name"] or found["braced"]
        if name not in self.values:
            hint = suggestion(name, self.values) if self.values else "declare it under params"
            return self._refused(path, value, f'there is no parameter "{name}"; {hint}')
        if self.values[name] is None or isinstance(self.values[name], Unresolved):
            return Unresolved(value)  # the parameter's own error has been reported
        self.references[".".join(map(str, path))] = name
        result = self.copy(self.values[name], path, 0)
        try:
            return _calculated(result, found) if found["times"] or found["plus"] else result
        except ArithmeticError as error:
            return self._refused(path, value, f'cannot evaluate "{value}" ({error}); correct it')

    def _refused(self, path: KeyPath, value: str, message: str) -> Unresolved:
        self.document.report(path, message)
        return Unresolved(value)


def refers_to_one(text: str, data: dict[str, Any]) -> bool:
    """Tell whether a text is a reference to a parameter that exists."""
    found, known = _REFERENCE.fullmatch(text), data.get("params")
    return bool(found and isinstance(known, dict) and (found["name"] or found["braced"]) in known)


def _references(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _references(item, (*path, key))
    elif isinstance(value, str) and (found := _REFERENCE.fullmatch(value)):
        yield path, found["name"] or found["braced"]


def uses_of(name: str, data: dict[str, Any]) -> list[KeyPath]:
    """Return the keys outside `params` that take a parameter's value, also through others."""
    names, references = {name}, [*_references(data)]
    for path, referred in references:  # a parameter refers only to those above it
        if path[0] == "params" and len(path) == 2 and referred in names:
            names.add(str(path[1]))
    return [path for path, referred in references if referred in names and path[0] != "params"]


def declared(document: Document) -> set[str]:
    params = document.data.get("params")
    return set(params) if isinstance(params, dict) else set()


def substitute(document: Document, in_file: set[str]) -> dict[str, str]:
    """Replace each reference by its value, and return the parameter at each dotted key.

    A parameter may refer to those above it.
    """
    data, resolver = document.data, _Resolver(document)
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
    # Those of a shared base are there for whichever file wants them.
    is_base = not data.keys() & {*SECTIONS, "water"}
    exempt = {*resolver.references.values(), *(document.inherited.get("params") or ())}
    for name in params:
        if not (is_base or name in exempt):
            document.warn(("params", name), f"is not used; refer to it as ${name}, or remove it")
    return resolver.references
