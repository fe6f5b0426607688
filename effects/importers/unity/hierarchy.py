"""The objects of a prefab or a scene, with its nested prefabs expanded."""

import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct, field

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.assets.models import poses
from fxreel.effects.files.document import Document, Dropped
from fxreel.effects.files.paths import find_asset
from fxreel.effects.files.stamps import Stamp, note, stamp_of
from fxreel.effects.files.text import read_bytes
from fxreel.effects.importers.placement import Placement, affine
from fxreel.effects.importers.translation import Notes, expected
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.guids import Guids
from fxreel.effects.importers.unity.serialized import Record, records_in
from fxreel.errors import InputError

_ID_MASK = 2**63 - 1
_LONGEST_ARRAY = 1000  # that an override may make

Scope = dict[int, "Object"]


@lru_cache(512)
def _records(path: Path, stamp: Stamp) -> dict[int, Record]:
    return records_in(read_bytes(path, limits.SCENE_BYTES), path)


def _assign(holder: Any, path: str, value: Any) -> None:
    """Set a property such as `m_Bursts.Array.data[0].time`, and make what leads to it."""
    steps: list[Any] = re.sub(r"Array\.data\[(\d{1,3})\]", r"\1", path).split(".")
    for step, following in zip(steps, [*steps[1:], ""], strict=True):
        if isinstance(holder, list):
            if not (step.isdecimal() or following == "size"):
                return
            size = (
                min(int(expected(value, str, path)), _LONGEST_ARRAY)
                if step == "Array"
                else max(len(holder), int(step) + 1)
            )
            holder[:] = holder[:size] + [
                copy.deepcopy(holder[-1:] or [{}])[0] for _ in range(size - len(holder))
            ]
            if step == "Array":
                return
            step = int(step)
        if not following:
            holder[step] = value
            return
        inner = holder.get(step) if isinstance(holder, dict) else holder[step]
        if not isinstance(inner, dict | list):
            inner = holder[step] = [] if following == "Array" or following.isdecimal() else {}
        holder = inner


class Object(Struct, eq=False, dict=True):
    """A GameObject or a component."""

    record: Record
    scope: Scope  # in which its references are looked up
    overrides: list[tuple[str, Any]] = field(default_factory=list)
    is_removed: bool = False
    components: list["Object"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.record.kind

    @cached_property
    def fields(self) -> Fields:
        values = copy.deepcopy(self.record.fields) if self.overrides else self.record.fields
        for path, value in self.overrides:
            _assign(values, path, value)
        return Fields(values)

    def referred(self, reference: Fields) -> "Object | None":
        if reference.text("guid"):
            return None
        scope: Scope = reference.values.get("scope") or self.scope
        return scope.get(reference.file_id)

    @cached_property
    def owner(self) -> "Object | None":
        return self.referred(self.fields["m_GameObject"])

    def sibling(self, *kinds: str) -> "Object | None":
        siblings = self.owner.components if self.owner else ()
        return next((each for each in siblings if each.kind in kinds and not each.is_removed), None)

    def lineage(self) -> Iterator["Object"]:
        """Yield its transform, and then those above."""
        transform = self.sibling("Transform", "RectTransform")
        for _ in range(1000):  # a damaged file may hold a cycle
            if transform is None:
                return
            yield transform
            transform = transform.referred(transform.fields["m_Father"])

    @property
    def name(self) -> str:
        return self.owner.fields.text("m_Name") if self.owner else ""

    @property
    def is_active(self) -> bool:
        owners = filter(None, (each.owner for each in self.lineage()))
        return all(owner.fields.number("m_IsActive", 1) for owner in owners)

    @property
    def is_gone(self) -> bool:
        owners = filter(None, (each.owner for each in self.lineage()))
        return self.is_removed or any(owner.is_removed for owner in owners)

    def local_scale(self) -> Floats:
        """One of 0 is waiting for a script, and would show nothing."""
        scale = self.fields.vector("m_LocalScale", (1, 1, 1))
        return scale if scale.any() else np.ones(3)

    @cached_property
    def placement(self) -> Placement:
        """In the world, and in our axes: Unity's z points the other way."""
        matrix = np.eye(4)
        for each in self.lineage():
            position = each.fields.vector("m_LocalPosition", (0, 0, 0))
            if each.kind == "RectTransform":
                position[:2] = each.fields.vector("m_AnchoredPosition", (0, 0))
            rotation = poses.normalised(each.fields.vector("m_LocalRotation", (0, 0, 0, 1)))
            local = poses.matrices(np.concatenate([position, rotation, each.local_scale()]))
            matrix = affine(local[:, :3], local[:, 3]) @ matrix
        return Placement.mirrored(matrix, (1, 1, -1))


class Project:
    def __init__(self, document: Document, folder: Path) -> None:
        self.document, self.notes, self.guids = document, Notes(), Guids(document, folder)
        self._count = 0
        self.models: dict[tuple[str, int], bytes | None] = {}  # packed, by their references
        self._read: dict[Path, dict[int, Record]] = {}

    @cached_property
    def blends_linearly(self) -> bool:
        with suppress(InputError):
            if top := self.guids.project:
                path = find_asset("ProjectSettings/ProjectSettings.asset", top)
                self.document.files.append(path)
                return b"m_ActiveColorSpace: 1" in read_bytes(path, limits.FILE_BYTES)
        return False

    def records(self, path: Path) -> dict[int, Record]:
        if path not in self._read:
            note(path)
            self.document.files.append(path)
            self._read[path] = _records(path, stamp_of(path))
        return self._read[path]

    def _nested(self, instance: Object, chain: list[Path]) -> Scope:
        fields = instance.fields
        guid = fields["m_SourcePrefab"].text("guid") or fields["m_ParentPrefab"].text("guid")
        if (path := self.guids.path_of(guid) if guid else None) is None:
            if guid:
                self.notes.add(guid, Dropped("no prefab has this GUID, so its instance is dropped"))
            return {}
        if path.suffix.lower() != ".prefab":  # a model
            return {}
        if len(chain) > limits.NESTING or any(map(path.samefile, chain)):
            raise self.document.fatal(0, f"{path} holds an instance of itself; remove that")
        inner, changes = self.objects(self.records(path), [*chain, path]), fields["m_Modification"]
        for change in changes.items("m_Modifications"):
            if target := inner.get(change["target"].file_id):
                reference = change["objectReference"]
                is_reference = reference.file_id or not change.text("value")
                bound = _Bound(reference.values, scope=instance.scope)
                value = bound if is_reference else change.text("value")
                target.overrides.append((change.text("propertyPath"), value))
        for removed in (
            *changes.items("m_RemovedComponents"),
            *changes.items("m_RemovedGameObjects"),
        ):
            if target := inner.get(removed.file_id):
                target.is_removed = True
        father = _Bound(changes["m_TransformParent"].values, scope=instance.scope)
        for each in inner.values() if changes["m_TransformParent"].file_id else ():
            if each.kind.endswith("Transform") and _is_root(each):
                each.overrides.append(("m_Father", father))
        return inner

    def objects(self, records: dict[int, Record], chain: list[Path]) -> Scope:
        self._count += len(records)
        if self._count > limits.SCENE_OBJECTS:
            message = f"has more objects than the limit of {limits.SCENE_OBJECTS:,}; use fewer"
            raise self.document.fatal(0, message)
        scope: Scope = {}
        scope |= {number: Object(record, scope) for number, record in records.items()}
        own = dict(scope)
        nested = {
            number: self._nested(each, chain)
            for number, each in own.items()
            if each.kind in ("PrefabInstance", "Prefab")
        }
        for number, inner in nested.items():
            scope |= {(number ^ other) & _ID_MASK: each for other, each in inner.items()}
        for number, each in own.items():
            if each.record.is_stripped:
                fields = each.fields
                instance = fields["m_PrefabInstance"].file_id or fields["m_PrefabInternal"].file_id
                source = (
                    fields["m_CorrespondingSourceObject"].file_id
                    or fields["m_PrefabParentObject"].file_id
                )
                scope[number] = nested.get(instance, {}).get(source, each)
        return scope


class _Bound(dict[str, Any]):
    """A reference that an override gives, with the scope that it belongs to."""

    def __deepcopy__(self, _: object) -> "_Bound":
        return self


def _is_root(transform: Object) -> bool:
    has_father = any(path == "m_Father" for path, _ in transform.overrides)
    return not has_father and "m_Father: {fileID: 0}" in transform.record.text


def with_components(scope: Scope) -> list[Object]:
    """Return each object once, with the components that particles need linked to their owners."""
    every = list(dict.fromkeys(scope.values()))
    for each in every:
        if each.kind.startswith(("Transform", "RectTransform", "ParticleSystem")) and each.owner:
            each.owner.components.append(each)
    return every
