"""Changes to an effect from outside its file: `--set PATH=VALUE` and the options like it."""

import copy
import re
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from fxreel.effects.files.document import SECTIONS, Document, KeyPath, Verbatim
from fxreel.effects.files.yaml_reader import parse_yaml
from fxreel.effects.loading import params
from fxreel.effects.loading.typed_text import takes_text
from fxreel.effects.schema.effect import Effect
from fxreel.effects.validation.problems import suggestion
from fxreel.errors import EffectError, InputError

ANIMATION = "--animation"  # the path of an override that an importer takes, since it is no key
_NAMED = {(section,) for section in SECTIONS}  # the paths whose keys are names, even "0"
_FILE_NAME = re.compile(r"\w[\w/.-]*\.[a-df-zA-DF-Z]\w*")
_QUOTED = re.compile(r"""'([^']|'')*'|"([^"\\]|\\.)*"|!!str .*""", re.DOTALL)


class Typed(str):
    """A value as it was typed. Whether it is text or YAML depends on the key that gets it."""


class Override(Struct, frozen=True):
    """A value for a dotted path; None removes the key. Messages call it `label`."""

    path: str
    value: Any
    label: str
    is_default: bool = False  # then a value that the file gives wins
    is_direct: bool = False  # the user gave it, and no file did, so it may name any file
    needs: str = ""  # a section, without which it is left out


def parse_assignment(assignment: str) -> Override:
    """Read `PATH=VALUE`."""
    path, equals, text = (part.strip() for part in assignment.partition("="))
    label = f"--set {assignment}"
    if not (path and equals and text):
        raise InputError(f"{label}: write PATH=VALUE, such as emitters.flame.size=0.2")
    return Override(path, Typed(text), label, is_direct=True)


def parse_value(text: str, label: str) -> Any:
    """Read YAML, in which a # begins a colour or is text, but begins no comment."""
    if text.startswith("#") or _FILE_NAME.fullmatch(text):  # a table may hold thousands
        return str(text)
    document = parse_yaml(text, label)
    if document.problems:
        raise document.error()
    is_plain_text = isinstance(document.data, str) and not _QUOTED.match(text)
    return str(text) if is_plain_text else document.data


def _meant(typed: Typed, path: KeyPath, data: dict[str, Any], label: str) -> Any:
    removes = typed == "null" and path[0] != "params"
    if removes or not takes_text(path, data):
        return parse_value(typed, label)
    text = str(typed)
    if _QUOTED.fullmatch(text):
        with suppress(EffectError):  # as in "C:\Users"
            text = parse_value(text, label)
    return text if params.refers_to_one(text, data) else Verbatim(text)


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


def _key_path(dotted: str, data: Any) -> KeyPath:
    """Split a dotted path into keys, which need not exist."""
    path: KeyPath = ()
    parts = dotted.split(".")
    while parts:
        mapping = dict(enumerate(data)) if isinstance(data, list) else data
        mapping = mapping if isinstance(mapping, dict) else {}
        key, parts = _next_key(parts, mapping)
        is_index = str(key).isdecimal() and len(str(key)) < 10 and isinstance(data, list)
        path = (*path, key := int(key) if is_index else key)
        data = mapping.get(key)
    return path


def sets_text(dotted: str, effect: Effect) -> bool:
    """Tell whether a key or a parameter of an effect takes only text."""
    data = effect.loading.with_references
    return takes_text(_key_path(dotted, data), data)


def apply(override: Override, document: Document) -> Any:
    """Make the change, or note in the document why not. Return the value that it means."""
    if isinstance(override.value, Typed):
        path = _key_path(override.path, document.data)
        value = _meant(override.value, path, document.data, override.label)
        override = replace(override, value=value)
    _store(override, document)
    return override.value


def _store(override: Override, document: Document) -> None:
    """Absent keys are created on the way."""
    if override.needs and not document.data.get(override.needs):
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
