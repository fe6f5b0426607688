"""The base of frozen classes whose annotations are their fields."""

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from functools import cache
from typing import Any, ClassVar, Literal, Self, TypeVar, get_origin

from msgspec.structs import replace

from fxreel.effects.validation.fields import REQUIRED, FieldInfo, JsonSchema

Method = TypeVar("Method")
Mode = Literal["before", "after"]


def model_validator(*, mode: Mode) -> Callable[[Method], Method]:
    """Mark a class method that takes the raw data before the fields do, or a method that takes
    the finished model. Either returns what is to be used."""

    def mark(method: Method) -> Method:
        vars(getattr(method, "__func__", method))["validates"] = mode
        return method

    return mark


class Model:
    """Attributes whose names start with `_` are no fields, and may be set."""

    __slots__ = "__dict__", "__weakref__", "model_fields_set"

    model_fields: ClassVar[dict[str, FieldInfo]] = {}
    model_names: ClassVar[dict[str, str]] = {}  # of the fields, by their keys in a file
    _private_names: ClassVar[tuple[str, ...]] = ()
    model_fields_set: set[str]  # those that were given

    def __init_subclass__(cls) -> None:
        fields: dict[str, FieldInfo] = {}
        private: list[str] = []
        for base in reversed(cls.__bases__):
            if issubclass(base, Model):
                fields |= base.model_fields
                private += base._private_names
        for name, annotation in inspect.get_annotations(cls).items():
            if ClassVar in (annotation, get_origin(annotation)):
                continue
            if name.startswith("_"):
                private.append(name)
                continue
            given = vars(cls).get(name, REQUIRED)
            if given is not REQUIRED:
                delattr(cls, name)
            field = given if isinstance(given, FieldInfo) else FieldInfo(given)
            fields[name] = replace(field, type=annotation)
        cls.model_fields = fields
        cls.model_names = {field.alias or name: name for name, field in fields.items()}
        cls._private_names = (*dict.fromkeys(private),)

    @classmethod
    @cache
    def model_validators(cls, mode: Mode) -> list[Callable[[Any], Any]]:
        """Those of the bases come first."""
        names = (
            name
            for base in reversed(cls.__mro__)
            for name, member in vars(base).items()
            if getattr(getattr(member, "__func__", member), "validates", None) == mode
        )
        return [getattr(cls, name) for name in dict.fromkeys(names)]

    @classmethod
    def extend_json_schema(cls, schema: JsonSchema) -> None:
        """Add what the fields do not say."""

    @classmethod
    def model_of(cls, values: dict[str, Any], given: set[str]) -> Self:
        """Wrap the values, as they are."""
        model = object.__new__(cls)
        object.__setattr__(model, "__dict__", values)
        object.__setattr__(model, "model_fields_set", given)
        return model

    @classmethod
    def model_construct(cls, **given: Any) -> Self:
        """Make one without validation. Names that are no fields are ignored."""
        values = {
            name: given[name] if name in given else copy(field.default)
            for name, field in cls.model_fields.items()
            if name in given or field.default is not REQUIRED
        }
        return cls.model_of(values, given.keys() & values)

    def model_post_init(self, context: Any) -> None:
        """Called between the fields' validation and the model's."""

    def model_copy(self, *, update: Mapping[str, Any] = {}) -> Self:
        """The new values are not validated."""
        return self.model_of({**vars(self), **update}, {*self.model_fields_set, *update})

    def model_values(self) -> dict[str, Any]:
        return {name: vars(self).get(name) for name in self.model_fields}

    def private_values(self) -> list[Any]:
        return [getattr(self, name, None) for name in self._private_names]

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and name not in Model.__slots__:
            raise AttributeError(f"{type(self).__name__} is frozen, so {name} cannot be set")
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen, so {name} cannot be deleted")

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is type(self)
            and self.private_values() == other.private_values()
            and self.model_values() == other.model_values()
        )

    def __hash__(self) -> int:
        return hash((*map(vars(self).get, self.model_fields),))

    def __repr__(self) -> str:
        values = (f"{name}={value!r}" for name, value in self.model_values().items())
        return f"{type(self).__name__}({', '.join(values)})"
