"""Checks raw data against a type. pydantic's core does that, with schemas built on first use."""

from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic_core import SchemaValidator, core_schema
from pydantic_core.core_schema import CoreSchema, ValidationInfo

from fxreel.effects.validation.fields import (
    REQUIRED,
    AfterValidator,
    BeforeValidator,
    FieldInfo,
    Limits,
    OneOf,
    PlainValidator,
    split_annotated,
)
from fxreel.effects.validation.model import Model

_CONFIG = core_schema.CoreConfig(coerce_numbers_to_str=True)
_SCALARS = {Any: "any", bool: "bool", int: "int", float: "float", str: "str"}


def validate(annotation: Any, raw: Any, context: Any = None) -> Any:
    """Raises pydantic's ValidationError, with all that is wrong."""
    return _validator(annotation).validate_python(raw, context=context)


@cache
def _validator(annotation: Any) -> SchemaValidator:
    return SchemaValidator(_schema(annotation), _CONFIG)


def _field_schema(field: FieldInfo) -> core_schema.ModelField:
    schema = _schema(field.type)
    if field.default is not REQUIRED:
        schema = core_schema.with_default_schema(
            schema, default=field.default, validate_default=field.validate_default
        )
    return core_schema.model_field(schema, validation_alias=field.alias)


@cache
def _model_steps(kind: type[Model]) -> tuple[list[Any], SchemaValidator, list[Any]]:
    fields = {name: _field_schema(field) for name, field in kind.model_fields.items()}
    schema = core_schema.model_fields_schema(fields, extra_behavior="forbid")
    before, after = kind.model_validators("before"), kind.model_validators("after")
    return before[::-1], SchemaValidator(schema, _CONFIG), after


def _validated_model(kind: type[Model], raw: Any, info: ValidationInfo) -> Any:
    before, fields, after = _model_steps(kind)  # type: ignore[arg-type]
    if not isinstance(model := raw, kind):
        for step in before:
            raw = step(raw)
        values, _, given = fields.validate_python(raw, context=info.context)
        model = kind.model_of(values, given)
        model.model_post_init(info.context)
    for step in after:
        model = step(model)
    return model


def _validated_option(choice: OneOf, raw: Any, info: ValidationInfo) -> Any:
    return validate(choice.pick(raw), raw, info.context)


def _bare_schema(annotation: Any) -> Any:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return core_schema.literal_schema(list(parts))
    if origin in (Union, UnionType):
        (only,) = (part for part in parts if part is not NoneType)  # for more, there is OneOf
        return core_schema.nullable_schema(_schema(only))
    if origin is dict:
        return core_schema.dict_schema(*map(_schema, parts))
    if origin is tuple and parts[-1] is ...:
        return core_schema.tuple_schema([_schema(parts[0])], variadic_item_index=0)
    if origin is tuple:
        return core_schema.tuple_schema([*map(_schema, parts)])
    if annotation in _SCALARS:
        return {"type": _SCALARS[annotation]}
    assert issubclass(annotation, Model), annotation
    return core_schema.with_info_plain_validator_function(partial(_validated_model, annotation))


def _schema(annotation: Any) -> CoreSchema:
    bare, marks = split_annotated(annotation)
    schema: Any = None
    if not any(isinstance(mark, OneOf | PlainValidator) for mark in marks):
        schema = _bare_schema(bare)
    for mark in marks:
        match mark:
            case Limits(keywords):
                assert schema["type"] in ("int", "float", "tuple"), annotation
                schema |= keywords
            case BeforeValidator(function):
                schema = core_schema.no_info_before_validator_function(function, schema)
            case AfterValidator(function, with_info=False):
                schema = core_schema.no_info_after_validator_function(function, schema)
            case AfterValidator(function):
                schema = core_schema.with_info_after_validator_function(function, schema)
            case PlainValidator(function, with_info=False):
                schema = core_schema.no_info_plain_validator_function(function)
            case PlainValidator(function):
                schema = core_schema.with_info_plain_validator_function(function)
            case OneOf():
                choose = partial(_validated_option, mark)
                schema = core_schema.with_info_plain_validator_function(choose)
    built: CoreSchema = schema
    return built
