"""The effect being edited. Its text is the source of truth; undo restores an earlier text."""

import copy
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Any

from fxreel.editor import moving, splicing, storage
from fxreel.editor.fields import Curve, Field, Kind, Text
from fxreel.editor.schema import effect_field
from fxreel.editor.splicing import same
from fxreel.effects import presets
from fxreel.effects.files import roots
from fxreel.effects.files.document import Document, KeyPath, map_leaves
from fxreel.effects.files.paths import Inherited
from fxreel.effects.files.yaml_writer import as_yaml
from fxreel.effects.loading import loader
from fxreel.effects.loading.extending import merges_with
from fxreel.effects.loading.locating import locate
from fxreel.errors import InputError
from fxreel.importing import import_effect
from fxreel.media.files.staging import check_not_input

MAX_UNDO_STEPS = 1000


def _child(value: Any, key: str | int) -> Any:
    if isinstance(value, dict):
        return value.get(key)
    is_listed = isinstance(value, list) and isinstance(key, int) and key < len(value)
    return value[key] if is_listed else None


def _with(node: Any, field: Field, path: KeyPath, value: Any) -> Any:
    """Return a copy with the value at the path, or without one for None."""
    if not path:
        return value
    key, node = path[0], (field.default or {}) if node is None else node
    inside = field.inside(node, key)
    value = _with(_child(node, key), inside, path[1:], value)
    if isinstance(node, list):
        return [*node[: int(key)], *[value] * (value is not None), *node[int(key) + 1 :]]
    dropped = {key} if value is None else inside.excludes
    return {k: item for k, item in (node | {key: value}).items() if k not in dropped}


def _at(value: Any, path: KeyPath) -> Any:
    return reduce(_child, path, value)


def _overlay(wanted: Any, shown: Any, own: Any, base: Any) -> Any:
    """Return what a file must say to show `wanted`, if `own` laid over `base` shows `shown`."""
    if not isinstance(wanted, dict):
        return wanted
    if not (merges_with(wanted, shown) and isinstance(own, dict)):
        shown = own = {}
    base = base if merges_with(wanted, base) else {}
    result: dict[str, Any] = {}
    for key in own | wanted | base:
        if key not in wanted:
            result |= {key: None} if key in base else {}
        elif key in own and key in shown and same(wanted[key], shown[key]):
            result[key] = own[key]
        elif own.get(key) is not None or not same(wanted[key], base.get(key)):
            result[key] = _overlay(wanted[key], shown.get(key), own.get(key), base.get(key))
    return result


class EffectDocument:
    """Edits join one step of undo until `commit` is called.

    A template, which is a preset or an imported file, can only be saved under a new name.
    """

    def __init__(self, path: Path, is_template: bool = False) -> None:
        self.file, self.is_template = storage.StoredFile(path), is_template
        self._undo_stack: list[str] = []
        self._redo_stack: list[str] = []
        self._saved = self._committed = self.file.read()
        self._set_text(self._saved)

    @classmethod
    def open(cls, source: str, scratch: Path) -> "EffectDocument":
        """Another engine's file is imported into the folder `scratch`."""
        path = locate(source)
        if loader.is_foreign(path):
            return cls(Path(import_effect(path, scratch / f"{path.stem}.yaml").output), True)
        return cls(path, path.resolve().parent == presets.FOLDER.resolve())

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def is_dirty(self) -> bool:
        return self.text != self._saved

    @property
    def _is_json(self) -> bool:
        return self.path.suffix.lower() == ".json"

    def _parse(self, text: str) -> Document:
        return loader.parse_text(text, self.path)

    def _set_text(self, text: str, parsed: Document | None = None) -> None:
        self.text, self._own = text, Document(str(self.path))
        self._base: dict[str, Any] = {}
        self._chain = [self.path][: self.path.exists()]  # and the files that it extends
        self.data: dict[str, Any] | None = None  # with what it inherits; None if unreadable
        with suppress(InputError):  # the preview says what is wrong
            self._own = parsed or self._parse(text)
            if isinstance(self._own.data, dict) and not self._own.problems:
                self.data = self._own.data
                whole = Document("", copy.copy(self.data), blank=self._own.blank)
                with roots.confined_to(roots.default_roots(self.path)):
                    loader.complete(whole, self.path.parent, self._chain)
                self.data, self._base = whole.data, whole.inherited

    def refresh(self) -> None:
        """Pick up a change in a file that this one extends."""
        self._set_text(self.text)

    def look_up(self, path: KeyPath) -> tuple[Field, Any]:
        """Return the field at a path and its value, which may be the default."""
        field, value = effect_field(), self.data
        for key in path:
            field, value = field.inside(value, key), _child(value, key)
            value = field.default if value is None else value
        return field, value

    def keys_run_over(self, path: KeyPath) -> str:
        axes = (self.look_up(path[:length])[0].axis for length in range(len(path), 0, -1))
        return next(filter(None, axes), "time")

    def given(self, path: KeyPath) -> Any:
        """Return the value that the file gives or inherits, or None."""
        return _at(self.data, path)

    def walk(self, path: KeyPath) -> Iterator[tuple[KeyPath, Kind | None]]:
        """Yield each given value at or inside a path, with its kind."""
        value = self.given(path)
        yield path, (kind := self.look_up(path)[0].kind_of(value))
        if isinstance(value, dict | list) and not isinstance(kind, Curve):
            for key in value if isinstance(value, dict) else range(len(value)):
                yield from self.walk((*path, key))

    def set(self, path: KeyPath, value: Any) -> None:
        """Set a value, and remove the keys that cannot stand beside it.

        None removes the value, which may uncover one that is inherited.
        """
        if value is None and self.data is not None and _at(self._own.data, path) is not None:
            self._rewrite(_with(self._own.data, effect_field(), path, None))
        else:
            self._force(path, value)

    def _force(self, path: KeyPath, value: Any) -> None:
        """Make the effect show just this value, or none, whatever it inherits."""
        if self.data is None:
            raise InputError(f"{self.path}: cannot be edited until its text is fixed")
        wanted = _with(self.data, effect_field(), path, value)
        own = _overlay(wanted, self.data, self._own.data, self._base)
        self._rewrite(map_leaves(own, self._rebased))

    def _rebased(self, value: Any) -> Any:
        if not isinstance(value, Inherited):
            return value
        file = moving.file_named(value, value.folder) if Path(value).suffix else None
        return str(value) if file is None else moving.relative(file, self.path.parent)

    def _may_name_file(self, path: KeyPath, value: str) -> bool:
        if path[0] == "params":  # their use is unknown
            return bool(Path(value).suffix)
        kind = self.look_up(path)[0].kind_of(value)
        is_asset = isinstance(kind, Text) and kind.is_asset and value.lower() not in kind.known
        return is_asset or path == ("extend",)

    def _rewrite(self, data: Any) -> None:
        try:
            text = splicing.rewritten(self.text, self._own, data, self._parse, self._is_json)
            if (parsed := self._parse(text)).problems:
                raise parsed.error()
            has_aliases = any(text.startswith("*", span.start) for span in parsed.spans.values())
            if not (same(parsed.data, data) or has_aliases):  # they follow their anchors
                raise InputError("its layout is unusual here; use a text editor")
        except InputError as error:
            raise InputError(f"that would break the file, so it was not done: {error}") from error
        self._set_text(text, parsed)

    def delete(self, path: KeyPath) -> None:
        """Remove a value, and the one that it would inherit."""
        if self.given(path) is not None:
            self._force(path, None)

    def add(self, section: str, name: str, value: Any) -> str:
        """Add an emitter, a mesh or the like, and return the free name that it got."""
        stem, taken = name.rstrip("0123456789").removesuffix("_"), self.given((section,)) or {}
        if name in taken:
            name = next(free for n in count(2) if (free := f"{stem}_{n}") not in taken)
        self.set((section, name), value)
        return name

    def rename(self, section: str, old: str, new: str) -> None:
        """Rename an entry of a section, and follow with all that refer to it."""
        if new == old:
            return
        if not new or new in (self.given((section,)) or {}):
            raise InputError(f'{section}: "{new}" is taken or empty; choose another name')
        if new.startswith("$"):
            raise InputError(f'{section}: "{new}" would be read as a parameter; leave out the $')
        value, path = self.given((section, old)), (section, old)
        if (section, new) in self._own.key_spans:  # a null, which hides what is inherited
            self._rewrite(_with(self._own.data, effect_field(), (section, new), None))
        if path in self._own.key_spans:
            self._set_text(splicing.renamed(self.text, self._own, path, new, self._is_json))
        self.set((section, new), value)  # with any part of it that was inherited
        self.delete(path)
        for key_path, kind in list(self.walk(())):
            if isinstance(kind, Text) and kind.holds == section and self.given(key_path) == old:
                self.set(key_path, new)

    def commit(self) -> None:
        if self.text != self._committed:
            self._undo_stack = [*self._undo_stack[-MAX_UNDO_STEPS:], self._committed]
            self._redo_stack, self._committed = [], self.text

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_stack) or self.text != self._committed

    @property
    def can_redo(self) -> bool:
        return bool(self._redo_stack) and self.text == self._committed

    def undo(self) -> None:
        self.commit()
        self._restore(self._undo_stack, self._redo_stack)

    def redo(self) -> None:
        self.commit()
        self._restore(self._redo_stack, self._undo_stack)

    def _restore(self, source: list[str], destination: list[str]) -> None:
        if source:
            destination.append(self.text)
            self._committed = source.pop()
            self._set_text(self._committed)

    def reload(self) -> None:
        """Read the file again. Undo brings back what was there."""
        self._saved = self.file.read()
        self.commit()
        self._set_text(self._saved)
        self.commit()

    def save(self, overwrite: bool = False) -> None:
        """Raises storage.Conflict if the file has changed on disk."""
        if self.is_template:
            raise InputError(
                f"{self.path.stem}: is a preset or an import; save it under a new name"
            )
        self.file.write(self.text, overwrite)
        self._saved = self.text

    def save_as(self, path: Path, overwrite: bool = False) -> None:
        """Raises storage.Conflict if the file exists. A template's assets are copied beside it."""
        if path.suffix.lower() not in loader.PARSERS:
            raise InputError(f"{path}: end the name with .yaml or .json")
        if path.resolve() == self.path.resolve():
            self.save(overwrite)
            return
        check_not_input(path, self._chain)
        is_json = path.suffix.lower() == ".json"
        text, copies = self.text, dict[Path, bytes]() if self.is_template else None
        if self.data is not None:
            move = moving.Move(self.path.parent, path.parent, self._may_name_file, copies)
            data = move.applied(self._own.data)
            if is_json == self._is_json:
                text = splicing.rewritten(text, self._own, data, self._parse, is_json)
            else:
                text = json.dumps(data, indent=2) + "\n" if is_json else as_yaml(data)
        elif is_json != self._is_json:
            raise InputError(f"{path}: the text cannot be read, so keep its {self.path.suffix}")
        (file := storage.StoredFile(path)).write(text, overwrite, copies)
        if text != self.text:  # earlier texts would mean something else in the new place
            self._undo_stack, self._redo_stack, self._committed = [], [], text
        self.file, self.is_template, self._saved = file, False, text
        self._set_text(text)
