"""Changes to an effect from outside its file: `--set PATH=VALUE` and the options like it."""

import copy
from dataclasses import dataclass
from typing import Any

from fxreel.effects.document import SECTIONS, Document, KeyPath
from fxreel.effects.schema.base import suggestion
from fxreel.effects.yaml_reader import parse_yaml
from fxreel.errors import InputError

_NAMED = {(section,) for section in SECTIONS}  # the paths whose keys are names, even "0"


@dataclass(frozen=True)
class Override:
    """A value for a dotted path; None removes the key. Messages call it `label`."""

    path: str
    value: Any
    label: str
    is_default: bool = False  # then a value that the file gives wins


def parse_assignment(assignment: str, label: str = "") -> Override:
    """Read `PATH=VALUE`, where VALUE is YAML."""
    path, equals, text = (part.strip() for part in assignment.partition("="))
    label = label or f"--set {assignment}"
    if not (path and equals and text):
        raise InputError(f"{label}: write PATH=VALUE, such as emitters.flame.size=0.2")
    if text.startswith("#"):  # here it can only mean a colour
        return Override(path, text, label)
    document = parse_yaml(text, label)
    if document.problems:
        raise document.error()
    return Override(path, document.data, label)


def _next_key(parts: list[str], inside: Any) -> tuple[str | int, list[str]]:
    """Split the next key off a path. A name that exists may itself hold dots."""
    if isinstance(inside, list):
        if not parts[0].isdecimal() or len(parts[0]) > 9 or int(parts[0]) > len(inside):
            raise LookupError(f"is a list of {len(inside)}; index it from 0, or set it whole")
        return int(parts[0]), parts[1:]
    if not isinstance(inside, dict):
        raise LookupError(f'is a single value with no "{parts[0]}" inside; set it whole')
    length = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in inside), 1)
    return ".".join(parts[:length]), parts[length:]


def apply(override: Override, document: Document) -> None:
    """Make the change, creating absent keys on the way, or note in the document why not."""
    if (
        override.is_default
        and override.path.startswith("output.fluid")
        and not document.data.get("fluids")
    ):
        return  # or the effect's hash would change for nothing
    inside, parts = document.data, override.path.split(".")
    path: KeyPath = ()
    while True:
        try:
            key, parts = _next_key(parts, inside)
        except LookupError as error:
            document.options[path] = override.label
            document.report(path, str(error))
            return
        path = (*path, key)
        absent = key == len(inside) if isinstance(inside, list) else inside.get(key) is None
        if override.is_default and not (absent or parts):
            return
        if override.value is None and (absent or not parts):
            if not absent:
                del inside[key]
            return
        if absent and isinstance(inside, list):
            inside.append(None)
        if absent or not parts:
            document.options[path] = override.label
        if not parts:
            inside[key] = copy.deepcopy(override.value)
            return
        if absent and path[:-1] in _NAMED and isinstance(inside, dict) and inside:
            document.warn(path, f"is not in the file, so it is added; {suggestion(key, inside)}")
        if absent:
            inside[key] = [] if parts[0].isdecimal() and path not in _NAMED else {}
        inside = inside[key]
