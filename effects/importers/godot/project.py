"""A Godot project's files, and the resources and nodes in them."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.files.document import Document
from fxreel.effects.files.paths import find_asset
from fxreel.effects.files.roots import OutsideRoot
from fxreel.effects.files.stamps import Stamp, note, stamp_of
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.effects.importers import project_files
from fxreel.effects.importers.godot.text_format import Call, FormatError, Packed, Section, parse
from fxreel.effects.importers.translation import Notes, expected
from fxreel.errors import EffectError, InputError

TEXT_ENDINGS = ".tscn", ".tres", ".escn"
_NOT_RUN = "Shader", "Script", "VisualShader", "Animation", "AnimationLibrary"


def parsed(data: bytes, path: Path) -> list[Section]:
    if data.startswith((b"RSRC", b"RSCC")):
        raise EffectError(f"{path}: is in Godot's binary form; save it there as .tscn or .tres")
    try:
        return parse(decode_text(data, path))
    except FormatError as error:
        raise EffectError(f"{path}:{error.line}: {error}") from error


def components(value: object, key: str) -> list[float]:
    """Return the numbers of a value such as `Vector2(1, 2)`."""
    return [expected(each, float, key) for each in expected(value, Call, key).arguments]


@lru_cache(256)
def _sections(path: Path, stamp: Stamp) -> list[Section]:
    return parsed(read_bytes(path, limits.SCENE_BYTES), path)


@dataclass(eq=False)
class Resource:
    """A resource or a node. It notes which properties were read, so that the rest can be named."""

    type: str
    version: int = 4  # of Godot
    values: dict[str, tuple[Any, "File | None"]] = field(default_factory=dict)
    path: Path | None = None  # if it is a file that is not text
    read: set[str] = field(default_factory=set)

    def raw(self, *keys: str) -> Any:
        """Return the first that it has of a property's names."""
        self.read.update(keys)
        value, file = next((self.values[key] for key in keys if key in self.values), (None, None))
        return value if file is None else file.resolved(value)

    def number(self, key: str, default: float = 0.0, *other_keys: str) -> float:
        value = self.raw(key, *other_keys)
        if value is None:
            return default
        number = float(value) if isinstance(value, int) else expected(value, float, key)
        return float(np.clip(number, -limits.NUMBER, limits.NUMBER))

    def flag(self, *keys: str, default: bool = False) -> bool:
        return default if (value := self.raw(*keys)) is None else bool(value)

    def vector(self, key: str, default: tuple[float, ...], *other_keys: str) -> Floats:
        """What it lacks of the default's components comes from that."""
        value = self.raw(key, *other_keys)
        given = [] if value is None else components(value, key)[: len(default)]
        return np.array([*given, *default[len(given) :]], float)

    def rows(self, key: str, width: int) -> Floats | None:
        value = self.raw(key)
        return value.numbers().reshape(-1, width) if isinstance(value, Packed) else None

    def resource(self, *keys: str) -> "Resource | None":
        value = self.raw(*keys)
        return value if isinstance(value, Resource) else None

    def unread(self, ignored: re.Pattern[str]) -> list[str]:
        given = (key for key, (value, _) in self.values.items() if value is not None)
        return [key for key in given if key not in self.read and not ignored.match(key)]


class File:
    def __init__(self, project: "Project", path: Path, sections: list[Section]) -> None:
        self.project, self.path, self.sections = project, path, sections
        header = sections[1].heading if len(sections) > 1 else {}
        self.version = {"1.0": 2, "2.0": 3}.get(str(header.get("format")), 4)
        self._main_type = str(header.get("type", ""))
        self._by_id = {(each.tag, str(each.heading.get("id"))): each for each in sections}
        self._resources: dict[int, Resource | None] = {}
        for section in sections:
            if section.tag == "ext_resource" and section.heading.get("type") in _NOT_RUN:
                project.depend_on(str(section.heading.get("path")), path.parent)

    def _section_of(self, value: Any) -> Section | None:
        if not (isinstance(value, Call) and value.name in ("SubResource", "ExtResource")):
            return None
        number, tag = value.arguments[0], f"{value.name[:3].lower()}_resource"
        other = f"{number:.0f}" if isinstance(number, float) else f"{number}.0"
        return self._by_id.get((tag, str(number))) or self._by_id.get((tag, other))

    def name_of(self, value: Any) -> str:
        """Return the path of an external resource, as it is written."""
        section = self._section_of(value)
        return "" if section is None else str(section.heading.get("path", ""))

    def _resource(self, section: Section, kind: str) -> Resource:
        return Resource(kind, self.version, {k: (v, self) for k, v in section.values.items()})

    def resolved(self, value: Any) -> Any:
        if (section := self._section_of(value)) is None:
            return None if isinstance(value, Call) and value.name.endswith("Resource") else value
        if id(section) not in self._resources:
            kind = str(section.heading.get("type"))
            self._resources[id(section)] = (
                self._resource(section, kind)
                if section.tag == "sub_resource"
                else self.project.resource(self.name_of(value), kind, self.path.parent)
            )
        return self._resources[id(section)]

    @cached_property
    def main(self) -> Resource:
        """The resource that a .tres file stands for."""
        own = next((each for each in self.sections if each.tag == "resource"), Section("", 0))
        return self._resource(own, self._main_type)


class Project:
    def __init__(self, document: Document, folder: Path) -> None:
        self.document, self.notes, self._folder = document, Notes(), folder
        self._files: dict[Path, File] = {}
        self._tops = list(project_files.enclosing(folder, limits.NESTING)) or [folder]
        marked = [top for top in self._tops if os.path.isfile(top / "project.godot")]
        self._tops = marked[:1] or self._tops[: project_files.MAX_CLIMB]

    def _find(self, name: str, folder: Path) -> Path | None:
        inside = name.removeprefix("res://")
        for top in self._tops if inside != name else [folder]:
            try:
                return find_asset(inside, top)
            except OutsideRoot as error:
                raise self.document.fatal(0, str(error)) from error
            except InputError:
                continue
        return None

    def depend_on(self, name: str, folder: Path) -> None:
        """Count a file that is not run as the effect's, so that `check` sees it change."""
        with suppress(InputError):
            path = find_asset(
                name.removeprefix("res://"), self._tops[0] if "://" in name else folder
            )
            self.document.files.append(path)

    def locate(self, name: str, folder: Path) -> Path | None:
        """Godot 4 finds a file that has moved by its uid. Here its name must do."""
        if (path := self._find(name, folder)) is not None:
            return path
        written, top = PurePosixPath(name.removeprefix("res://")), self._tops[0]
        alike = project_files.files_in(top, lambda other: other == written.name.lower())
        for path in project_files.nearest_first(alike, self._folder, written.parts):
            self.notes.add("", f"there is no {name}, so {path} is taken")
            return path
        return None

    def _read(self, path: Path) -> list[Section]:
        note(path)
        self.document.files.append(path)
        return _sections(path, stamp_of(path))

    def file(self, path: Path) -> File:
        if path not in self._files:
            self._files[path] = File(self, path, self._read(path))
        return self._files[path]

    def resource(self, name: str, kind: str, folder: Path) -> Resource:
        if (path := self.locate(name, folder)) is None:
            self.notes.add("", f"there is no {name}, so a default stands in")
            return Resource("Missing")
        if path.suffix.lower() in TEXT_ENDINGS:
            return self.file(path).main
        if path.suffix.lower() in (".res", ".material", ".mesh"):
            self.notes.add("", f"{name} is binary, so a default stands in; save it as .tres")
            return Resource("Missing")
        return Resource(kind, path=path)

    def settings_in(self, path: Path) -> dict[str, Any]:
        """Return the values of a project.godot or an .import file, without their sections."""
        with suppress(InputError):  # without it, Godot's defaults hold
            sections = self._read(find_asset(path.name, path.parent))
            return {key: value for each in sections for key, value in each.values.items()}
        return {}

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.settings_in(self._tops[0] / "project.godot")
