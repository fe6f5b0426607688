"""`params`: named values that others refer to as `$name`: alone, in arithmetic, or in text."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from fxreel.effects.files.document import (
    COMMENT_HINT,
    SECTIONS,
    Builder,
    Document,
    KeyPath,
    Unresolved,
    Verbatim,
    leaves_of,
)
from fxreel.effects.files.paths import Inherited
from fxreel.effects.loading import arithmetic
from fxreel.effects.loading.arithmetic import LINEAR, NAME, REFERENCE, name_in
from fxreel.effects.validation.problems import suggestion

REFERENCE_PATTERN = r"\$\{?[^\s\d{}*/+$-]"  # for JSON Schema, whose \w is ASCII
_IN_TEXT = re.compile(rf"(?P<escape>\$)?{REFERENCE.pattern}")
_FILE = re.compile(r"\.[a-zA-Z]\w*$")
_PLAIN_TEXT = ("name", "description", "$schema")
_LONGEST = 100_000  # characters, since parameters that double each other grow without bound


class _Resolver(Builder):
    def __init__(self, document: Document, takes_text: Callable[[KeyPath], bool]) -> None:
        super().__init__(document)
        self._takes_text = takes_text
        self.values: dict[str, Any] = {}
        self.references: dict[str, tuple[str, ...]] = {}

    def resolved(self, value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            return {key: self.resolved(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.resolved(item, (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or not (names := _names_in(value, path)):
            return value
        is_text = path[-1] != "expr" and not LINEAR.fullmatch(value) and self._is_text(value, path)
        if is_text or not (names & self.values.keys() or path[-1] == "expr" or value[0] == "$"):
            names &= self.values.keys()
            is_text = True
        for name in sorted(names - self.values.keys()):
            hint = suggestion(name, self.values) if self.values else "declare it under params"
            self.document.report(path, f'there is no parameter "{name}"; {hint}')
        if any(isinstance(self.values.get(name), Unresolved | None) for name in names):
            return Unresolved(value)  # the error has been reported
        self.references[".".join(map(str, path))] = tuple(sorted(names))
        try:
            return self._as_text(value, path) if is_text else self._as_value(value, path, names)
        except ArithmeticError as error:
            self.document.report(path, f'cannot evaluate "{value[:200]}" ({error}); correct it')
            return Unresolved(value)

    def _is_text(self, text: str, path: KeyPath) -> bool:
        """Where no key says so, the parameters in it do."""
        has_text = any(isinstance(self.values.get(name), str) for name in _names_in(text, path))
        if is_passed_on(path):
            return has_text or "${" in text
        if path[0] == "params" and len(path) == 2 and not uses_of(str(path[1]), self.document.data):
            return has_text
        return self._takes_text(path)

    def _as_value(self, text: str, path: KeyPath, names: set[str]) -> Any:
        if path[-1] == "expr":
            return _bounded(arithmetic.replaced(text, lambda n: arithmetic.as_code(self.values[n])))
        if not (found := LINEAR.fullmatch(text)):
            return arithmetic.calculated(text, {name: self.values[name] for name in sorted(names)})
        result = self.copy(self.values[name_in(found)], path, 0)
        return arithmetic.linear(result, found) if found["times"] or found["plus"] else result

    def _as_text(self, text: str, path: KeyPath) -> str:
        def spelling(found: re.Match[str]) -> str:
            if (name := name_in(found)) not in self.values:
                if found["braced"] and not found["escape"]:
                    self.document.warn(path, f'there is no parameter "{name}"; declare it')
                return found[0]
            if found["escape"] or (found["name"] and _FILE.search(text)):
                return found[0][bool(found["escape"]) :]
            if isinstance(value := self.values[name], dict | list):
                raise ArithmeticError(f"{name} is neither text nor a number")
            if isinstance(value, bool) or type(value) is float:
                return str(value).lower().removesuffix(".0")
            return str(getattr(value, "spelling", value))

        filled = _bounded(_IN_TEXT.sub(spelling, text))
        if isinstance(text, Inherited):
            filled = Inherited(filled)
            filled.folder = text.folder
        return text if filled == text else filled


def is_passed_on(path: KeyPath) -> bool:
    """Tell whether a key lies in the parameters for an inner effect."""
    return path[0] == "effects" and path[2:3] == ("params",)


def _bounded(text: str) -> str:
    if len(text) > _LONGEST:
        raise ArithmeticError(f"it grows past {_LONGEST:,} characters")
    return text


def _names_in(text: str, path: KeyPath) -> set[str]:
    is_plain = isinstance(text, Verbatim) and path[-1] != "expr"
    return set() if is_plain else {*map(name_in, REFERENCE.finditer(text))}


def refers_to_one(text: str, data: dict[str, Any]) -> bool:
    """Tell whether typed text is a parameter that exists, or holds one in braces."""
    found, known = LINEAR.fullmatch(text), data.get("params")
    names = [name_in(found)] if found else [each["braced"] for each in REFERENCE.finditer(text)]
    return isinstance(known, dict) and any(name in known for name in names)


def _references(data: Any) -> Iterator[tuple[KeyPath, str]]:
    for path, value in leaves_of(data):
        yield from (
            (path, name) for name in (_names_in(value, path) if isinstance(value, str) else ())
        )


def uses_of(name: str, data: dict[str, Any]) -> list[KeyPath]:
    """Return the keys outside `params` that take a parameter's value, also through others."""
    names, references = {name}, [*_references(data)]
    for path, referred in references:  # a parameter refers only to those above it
        if path[0] == "params" and len(path) == 2 and referred in names:
            names.add(str(path[1]))
    used = (path for path, referred in references if referred in names)
    return [
        path for path in used if path[0] not in _PLAIN_TEXT and (path[0] != "params" or path[2:])
    ]


def declared(document: Document) -> set[str]:
    params = document.data.get("params")
    return set(params) if isinstance(params, dict) else set()


def substitute(
    document: Document, in_file: set[str], takes_text: Callable[[KeyPath], bool]
) -> dict[str, tuple[str, ...]]:
    """Replace each reference by its value, and return the parameters at each dotted key.

    A parameter may refer to those above it.
    """
    data, resolver = document.data, _Resolver(document, takes_text)
    if not isinstance(params := data.get("params", {}), dict):
        return {}  # the schema says so
    for name, value in params.items():
        path = "params", name
        if name not in in_file:
            hint = suggestion(name, sorted(in_file)) if in_file else "declare it under params"
            document.report(path, f"there is no such parameter; {hint}")
        elif not re.fullmatch(NAME, str(name)):
            document.report(path, "a parameter's name is letters, digits and _; rename it")
        elif value is None:
            document.report(path, f"has no value; give one{COMMENT_HINT}")
        resolver.values[name] = resolver.resolved(value, path)
    for key in data:
        if key not in ("params", *_PLAIN_TEXT):
            data[key] = resolver.resolved(data[key], (key,))
    # Those of a shared base are there for whichever file wants them.
    is_base = not data.keys() & {*SECTIONS, "water"}
    exempt = set(document.inherited.get("params") or ()).union(*resolver.references.values())
    for name in params:
        if not (is_base or name in exempt):
            document.warn(("params", name), f"is not used; refer to it as ${name}, or remove it")
    return resolver.references
