"""Describes a model as JSON Schema."""

import inspect
import json
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from fxreel.effects.validation.fields import (
    REQUIRED,
    BeforeValidator,
    FieldInfo,
    JsonSchema,
    Limits,
    OneOf,
    WithJsonSchema,
    split_annotated,
)
from fxreel.effects.validation.model import Model

_TYPES = {NoneType: "null", bool: "boolean", int: "integer", float: "number", str: "string"}
_KEYWORDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "min_length": "minItems",
    "max_length": "maxItems",
}


class _Describer:
    def __init__(self) -> None:
        self.definitions: dict[str, JsonSchema] = {}

    def model(self, kind: type[Model]) -> JsonSchema:
        fields = {key: kind.model_fields[name] for key, name in kind.model_names.items()}
        schema: JsonSchema = {"title": kind.__name__, "type": "object"}
        if kind.__doc__:
            schema["description"] = inspect.cleandoc(kind.__doc__)
        schema["properties"] = {key: self._field(key, field) for key, field in fields.items()}
        schema["additionalProperties"] = False
        if required := [key for key, field in fields.items() if field.default is REQUIRED]:
            schema["required"] = required
        kind.extend_json_schema(schema)
        return schema

    def _field(self, key: str, field: FieldInfo) -> JsonSchema:
        schema = {"title": key.replace("_", " ").title()} | self._type(field.type)
        notes = {"description": field.description, "examples": field.examples}
        schema |= {name: note for name, note in notes.items() if note is not None}
        if field.default is not REQUIRED:
            schema["default"] = field.default
        if callable(field.json_schema_extra):
            field.json_schema_extra(schema)
            return schema
        return schema | (field.json_schema_extra or {})

    def _type(self, annotation: Any) -> JsonSchema:
        bare, marks = split_annotated(annotation)
        limits: JsonSchema = {}
        for mark in reversed(marks):
            match mark:
                case WithJsonSchema(schema):
                    return schema
                case OneOf():
                    return self._any_of(*mark.options())
                case BeforeValidator(json_schema_input_type=written) if written is not None:
                    return self._type(written)
                case Limits(keywords):
                    limits |= {_KEYWORDS[k]: v for k, v in keywords.items()}
        return self._bare_type(bare) | limits

    def _any_of(self, *options: Any) -> JsonSchema:
        flat: list[JsonSchema] = []
        for each in map(self._type, options):
            flat += each["anyOf"] if each.keys() == {"anyOf"} else [each]
        unique = [*{json.dumps(each, sort_keys=True): each for each in flat}.values()]
        return {"anyOf": unique} if unique[1:] else unique[0]

    def _bare_type(self, annotation: Any) -> JsonSchema:
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Literal:
            words = {"enum": list(parts)} if parts[1:] else {"const": parts[0]}
            return words | {"type": _TYPES[type(parts[0])]}
        if origin in (Union, UnionType):
            return self._any_of(*parts)
        if origin is dict:
            return {"type": "object", "additionalProperties": self._type(parts[1]) or True}
        if origin is tuple and parts[-1] is ...:
            return {"type": "array", "items": self._type(parts[0])}
        if origin is tuple:
            count = {"minItems": len(parts), "maxItems": len(parts)}
            return {"type": "array", "prefixItems": [*map(self._type, parts)]} | count
        if annotation is Any:
            return {}
        if annotation in _TYPES:
            return {"type": _TYPES[annotation]}
        if (name := annotation.__name__) not in self.definitions:
            self.definitions[name] = {}  # it may hold itself
            self.definitions[name] = self.model(annotation)
        return {"$ref": f"#/$defs/{name}"}


def json_schema_of(kind: type[Model]) -> JsonSchema:
    """The models inside it stand under `$defs`."""
    describer = _Describer()
    schema = describer.model(kind) | {"$defs": dict(sorted(describer.definitions.items()))}
    plain: JsonSchema = json.loads(json.dumps(schema))  # with lists for tuples, and nothing shared
    return plain
