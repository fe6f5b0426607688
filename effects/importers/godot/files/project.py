"""A Godot project's files, and the resources and nodes in them."""

import os
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from msgspec import Struct, field

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.files.document import Approximated, Document, Dropped
from fxreel.effects.files.paths import find_asset
from fxreel.effects.files.roots import OutsideRoot
from fxreel.effects.files.stamps import Stamp, note, stamp_of
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.effects.importers import project_files
from fxreel.effects.importers.godot.files import binary_format
from fxreel.effects.importers.godot.files.text_format import (
    Call,
    FormatError,
    Packed,
    Section,
    parse,
)
from fxreel.effects.importers.godot.files.timeline import Timeline, Track
from fxreel.effects.importers.image_io import Assets
from fxreel.effects.importers.translation import Notes, expected
from fxreel.errors import EffectError, InputError

SCENE_ENDINGS = ".tscn", ".escn", ".scn"
_RESOURCE_ENDINGS = *SCENE_ENDINGS, ".tres", ".res", ".material", ".mesh", ".anim"
_MAY_NOT_BE_READ = "Shader", "Script", "VisualShader", "Animation", "AnimationLibrary"


def parsed(data: bytes, path: Path) -> list[Section]:
    try:
        if data.startswith(binary_format.MAGICS):
            return binary_format.parse(data)
        return parse(decode_text(data, path))
    except FormatError as error:
        raise EffectError(f"{path}{f':{error.line}' * bool(error.line)}: {error}") from error


def components(value: object, key: str) -> list[float]:
    """Return the numbers of a value such as `Vector2(1, 2)`."""
    return [expected(each, float, key) for each in expected(value, Call, key).arguments]


@lru_cache(256)
def _sections(path: Path, stamp: Stamp) -> list[Section]:
    return parsed(read_bytes(path, limits.SCENE_BYTES), path)


class Resource(Struct, eq=False):
    """A resource or a node. It notes which properties were read, so that the rest can be named."""

    type: str
    version: int = 4  # of Godot
    values: dict[str, tuple[Any, "File | None"]] = field(default_factory=dict)
    path: Path | None = None  # if it is a file that is not text
    read: set[str] = field(default_factory=set)
    # What animates a property, or with a name such as `position:0` one of its components.
    tracks: dict[str, Track] = field(default_factory=dict)
    file: "File | None" = None  # that holds it

    @classmethod
    def of(cls, type: str, /, **values: Any) -> "Resource":
        """Make one that no file has. A tuple or an array stands for a vector or a colour."""

        def variant(value: Any) -> Any:
            is_vector = isinstance(value, tuple | np.ndarray)
            return Call("Vector", [*map(float, value)]) if is_vector else value

        return cls(type, 4, {key: (variant(value), None) for key, value in values.items()})

    def raw(self, *keys: str) -> Any:
        """Return the first that it has of a property's names."""
        self.read.update(keys)
        value, file = next((self.values[key] for key in keys if key in self.values), (None, None))
        value = value if file is None else file.resolved(value)
        track = next((self.tracks[key] for key in keys if key in self.tracks), None)
        return value if track is None else track.now(value)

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
        numbers = [*given, *default[len(given) :]]
        for n, name in product(range(len(numbers)), (key, *other_keys)) if self.tracks else ():
            if track := self.tracks.get(f"{name}:{n}"):
                numbers[n] = expected(track.now(float(numbers[n])), float, key)
        return np.array(numbers, float)

    def is_animated(self, *keys: str) -> bool:
        return any(name.partition(":")[0] in keys for name in self.tracks)

    def node_path(self, key: str) -> str:
        value = self.raw(key)
        return "" if value is None else str(expected(value, Call, key).arguments[0])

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
            if section.tag == "ext_resource" and section.heading.get("type") in _MAY_NOT_BE_READ:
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
        return Resource(
            kind, self.version, {k: (v, self) for k, v in section.values.items()}, file=self
        )

    def resolved(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(self.resolved, value)]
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
        self.document, self.notes, self.folder = document, Notes(), folder
        self.assets, self.timeline = (
            Assets(),
            Timeline(lambda text: self.notes.add("", Approximated(text))),
        )
        self.screen: Floats | None = None  # from the viewport to the canvas, if a camera moves it
        self.made: dict[object, Any] = {}  # what has been made of each resource
        self._files: dict[Path, File] = {}
        self._tops = list(project_files.enclosing(folder, limits.NESTING)) or [folder]
        marked = [top for top in self._tops if os.path.isfile(top / "project.godot")]
        self._tops = marked[:1] or self._tops[: project_files.MAX_CLIMB]

    def _find(self, name: str, folder: Path, is_needed: bool = True) -> Path | None:
        inside = name.removeprefix("res://")
        for top in self._tops if inside != name else [folder]:
            try:
                return find_asset(inside, top)
            except OutsideRoot as error:
                if is_needed:
                    raise self.document.fatal(0, str(error)) from error
            except InputError:
                continue
        return None

    def depend_on(self, name: str, folder: Path) -> None:
        """Count a file that is not run as the effect's, so that `check` sees it change."""
        if path := self._find(name, folder, is_needed=False):
            self.document.files.append(path)

    @cached_property
    def _all_files(self) -> list[Path]:
        return project_files.files_in(self._tops[0], lambda name: not name.endswith(".import"))

    def locate(self, name: str, folder: Path) -> Path | None:
        """Godot 4 finds a file that has moved by its uid. Here its name must do."""
        if (path := self._find(name, folder)) is not None:
            return path
        written = PurePosixPath(name.removeprefix("res://"))
        alike = [path for path in self._all_files if path.name.lower() == written.name.lower()]
        for path in project_files.nearest_first(alike, self.folder, written.parts):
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
            self.notes.add("", Dropped(f"there is no {name}, so a default stands in"))
            return Resource("Missing")
        if path.suffix.lower() not in _RESOURCE_ENDINGS:
            return Resource(kind, 3 if path.suffix.lower() == ".shader" else 4, path=path)
        try:
            return self.file(path).main
        except EffectError as error:
            if path.suffix.lower() in (".tres", ".tscn"):  # which its user can mend
                raise
            self.notes.add("", Dropped(f"{error}; a default stands in"))
            return Resource("Missing")

    def settings_in(self, path: Path) -> dict[str, Any]:
        """Return the values of a project.godot or an .import file, without their sections."""
        with suppress(InputError):  # without it, Godot's defaults hold
            sections = self._read(find_asset(path.name, path.parent))
            return {key: value for each in sections for key, value in each.values.items()}
        return {}

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.settings_in(self._tops[0] / "project.godot")

    @cached_property
    def options(self) -> Resource:
        """The same, with their types checked as they are read."""
        return Resource.of(
            "ProjectSettings", **{k: v for k, v in self.settings.items() if "/" in k}
        )

    @cached_property
    def viewport(self) -> Floats:
        """The game's window, in pixels."""
        is_old = self.settings.get("config_version", 5) in (3, 4)
        defaults = {"width": 1024 if is_old else 1152, "height": 600 if is_old else 648}
        size = [
            self.options.number(f"window/size/viewport_{side}", default, f"window/size/{side}")
            for side, default in defaults.items()
        ]
        return np.clip(size, 16, limits.FRAME_SIDE)

    @property
    def has_linear_canvas(self) -> bool:
        return self.options.flag("viewport/hdr_2d")
