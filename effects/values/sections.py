"""The base class of every section, and helpers for fields that accept several forms."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, ClassVar, Literal, Self, TypeVar, cast, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike

from fxreel.effects.files.document import COMMENT_HINT
from fxreel.effects.validation.fields import FieldInfo, JsonSchema, OneOf
from fxreel.effects.validation.model import Model, model_validator
from fxreel.effects.validation.problems import InvalidKey, SchemaError, suggestion
from fxreel.effects.validation.validating import validate

Times = TypeVar("Times", bound=ArrayLike)
_PLAIN = {type(None), bool, int, float, str}


def naming(section: str) -> dict[str, Any]:
    """Mark, in the JSON Schema, a field that holds the name of an entry of this section."""
    return {"x-names": section}


def named_section(field: FieldInfo) -> str | None:
    extra = field.json_schema_extra
    return cast(str | None, extra.get("x-names")) if isinstance(extra, dict) else None


Axis = Literal["time", "life", "speed", "trail", "beam", "heat", "brightness", "frame", "way"]
KEYS_OVER = "x-keys-over"


def keys_over(axis: Axis) -> dict[str, Any]:
    """Declare what the keys in a field run over, unless one inside it says otherwise. That is
    time by default. All but time, speed and heat run from 0 to 1."""
    return {KEYS_OVER: axis}


def axis_of(field: FieldInfo, outer: Axis) -> Axis:
    extra = field.json_schema_extra
    return cast(Axis, extra.get(KEYS_OVER, outer)) if isinstance(extra, dict) else outer


class Section(Model):
    """A frozen, validated part of an effect."""

    # Keys that cannot stand beside certain others, and keys that mean nothing without another.
    excludes: ClassVar[dict[str, tuple[str, ...]]] = {}
    requires: ClassVar[dict[str, str]] = {}
    example: ClassVar[dict[str, Any]] = {}  # what a new one starts as, if defaults will not do

    @classmethod
    def model_validate(cls, raw: Any, context: Any = None) -> Self:
        section: Self = validate(cls, raw, context)
        return section

    @classmethod
    def extend_json_schema(cls, schema: JsonSchema) -> None:
        if cls.excludes:
            schema["dependentSchemas"] = {
                key: {"properties": dict.fromkeys(others, False)}
                for key, others in cls.excludes.items()
            }
        if cls.example:
            kind = schema["properties"].get("type")
            schema["examples"] = [({"type": kind["const"]} if kind else {}) | cls.example]

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: cls._checked_value(key, data) for key in data}

    @classmethod
    def _checked_value(cls, key: str, data: dict[str, Any]) -> Any:
        fields, names, value = cls.model_fields, cls.model_names, data[key]
        if key not in names:
            parents = [
                outer
                for outer, name in names.items()
                if key in getattr(fields[name].annotation, "model_fields", ())
            ]
            hint = f'move it under "{parents[0]}"' if len(parents) == 1 else suggestion(key, names)
            return InvalidKey(f"unknown key; {hint}")
        if value is None:
            return InvalidKey(f"has no value; give one or remove the key{COMMENT_HINT}")
        for other in cls.excludes.get(key, ()):
            if other in data:
                return InvalidKey(f'cannot be given together with "{other}"; remove one of them')
        if key in cls.requires and cls.requires[key] not in data:
            return InvalidKey(
                f'does nothing without "{cls.requires[key]}"; add that or remove this'
            )
        return value.lower() if isinstance(value, str) and words_of(fields[names[key]]) else value


class Delayed(Section):
    """A part that reads the effect's time itself. In an inner effect, that starts later."""

    _delay: float | None = None

    @property
    def delay(self) -> float:
        return self._delay or 0.0

    def delayed(self, seconds: float) -> Self:
        copy = self.model_copy()
        copy._delay = self.delay + seconds
        return copy

    def own_time(self, time: Times) -> Times:
        """Before its start, its time stands at 0."""
        return (
            time
            if self._delay is None
            else cast(Times, np.maximum(np.subtract(time, self._delay), 0))
        )


def parts_of(
    value: Any, path: tuple[str | int, ...] = ()
) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """Yield a value and all that is inside it but numbers and words, each with its key path."""
    yield path, value
    inside: Iterable[tuple[str | int, Any]] = ()
    if isinstance(value, Section):
        fields = vars(value)
        inside = [(k, fields[n]) for k, n in value.model_names.items() if fields[n] is not None]
    elif isinstance(value, dict | tuple):
        inside = value.items() if isinstance(value, dict) else enumerate(value)
    for key, part in inside:
        if type(part) is tuple and _PLAIN.issuperset(map(type, part)):
            yield (*path, key), part
        elif type(part) not in _PLAIN:
            yield from parts_of(part, (*path, key))


def fields_along(section: Section, path: Sequence[str | int]) -> Iterator[FieldInfo]:
    """Yield the fields on a path that `parts_of` gave for this section."""
    value: Any = section
    for key in path:
        if not isinstance(value, Section):
            value = value[key]
            continue
        name = value.model_names[str(key)]
        yield value.model_fields[name]
        value = getattr(value, name)


def keys_run_over(section: Section, path: Sequence[str | int]) -> Axis:
    """Return the axis of the keys at such a path."""
    axis: Axis = "time"
    for field in fields_along(section, path):
        axis = axis_of(field, axis)
    return axis


@cache
def words_of(field: FieldInfo) -> tuple[str, ...]:
    """Return the words that a field is limited to, if it is."""
    options = field.annotation, *get_args(field.annotation)
    return next((get_args(option) for option in options if get_origin(option) is Literal), ())


def kinds(family: type[Section]) -> dict[str, type[Section]]:
    """Return the descendants of `family` by the name in their `type` field."""
    found: dict[str, type[Section]] = {}
    for member in family.__subclasses__():
        field = member.model_fields.get("type")
        if field is not None and get_args(field.annotation):
            found[get_args(field.annotation)[0]] = member
        found |= kinds(member)
    return found


def by_type(family: type[Section]) -> OneOf:
    """Choose among the descendants of `family` by the `type` key."""

    def pick(raw: Any) -> type[Section]:
        known = kinds(family)
        if not isinstance(raw, dict) or "type" not in raw:
            raise SchemaError(f"must be a mapping with a type, one of: {', '.join(known)}")
        name = str(raw["type"]).lower()
        if name not in known:
            raise SchemaError(f'unknown type "{raw["type"]}"; {suggestion(name, known)}', "type")
        return known[name]

    return OneOf(pick, lambda: list(kinds(family).values()))
