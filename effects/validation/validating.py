"""Checks raw data against a type, and finds all that is wrong with it."""

import operator
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from functools import cache, partial, reduce
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from msgspec import Struct

from fxreel.effects.validation.conversions import CONVERSIONS
from fxreel.effects.validation.fields import (
    REQUIRED,
    AfterValidator,
    BeforeValidator,
    Limits,
    OneOf,
    PlainValidator,
    split_annotated,
)
from fxreel.effects.validation.model import Model
from fxreel.effects.validation.problems import (
    InvalidKey,
    Problem,
    SchemaError,
    ValidationError,
    shown,
    suggestion,
)

_MISSING = InvalidKey("is missing; add it")
_UNKNOWN = InvalidKey("unknown key; remove it")
_LIMITS: dict[str, tuple[Callable[[Any, Any], bool], str]] = {
    "ge": (operator.ge, "must be at least {limit}, not {found}"),
    "gt": (operator.gt, "must be above {limit}, not {found}"),
    "le": (operator.le, "must be at most {limit} (the limit), not {found}"),
    "lt": (operator.lt, "must be below {limit}, not {found}"),
    "min_length": (lambda items, n: len(items) >= n, "needs at least {limit} in the list"),
    "max_length": (lambda items, n: len(items) <= n, "takes at most {limit} in the list"),
}


class ValidationInfo(Struct, frozen=True):
    context: Any
    data: Mapping[str, Any] = {}  # the valid fields before this one


Validator = Callable[[Any, ValidationInfo], Any]


def validate(annotation: Any, raw: Any, context: Any = None) -> Any:
    """Raises a ValidationError."""
    return _run(_validator(annotation), raw, ValidationInfo(context))


def _run(validator: Validator, raw: Any, info: ValidationInfo) -> Any:
    if isinstance(raw, InvalidKey):
        raise ValidationError([Problem((), raw.message)])
    try:
        return validator(raw, info)
    except ValueError as error:
        path = error.path if isinstance(error, SchemaError) else ()
        raise ValidationError([Problem(path, str(error), raw)]) from error


def _each(
    entries: Iterable[tuple[Any, Validator, Any]], info: ValidationInfo, valid: dict[Any, Any]
) -> dict[Any, Any]:
    """Fill `valid` from keys, each with its validator and its raw value."""
    problems: list[Problem] = []
    for key, validator, raw in entries:
        try:
            valid[key] = _run(validator, raw, info)
        except ValidationError as error:
            problems += (Problem((key, *p.path), p.message, p.found) for p in error.problems)
    if problems:
        raise ValidationError(problems)
    return valid


def _model(kind: type[Model], raw: Any, info: ValidationInfo) -> Any:
    if not isinstance(model := raw, kind):
        for step in reversed(kind.model_validators("before")):
            raw = step(raw)
        if not isinstance(raw, dict):
            raise SchemaError(f"must be a mapping of keys to values, not {shown(raw)}")
        valid: dict[str, Any] = {}
        _each(_entries(kind, raw, valid), ValidationInfo(info.context, valid), valid)
        values = {name: valid[key] for key, name in kind.model_names.items()}
        model = kind.model_of(values, {kind.model_names[key] for key in raw})
        model.model_post_init(info.context)
    for step in kind.model_validators("after"):
        model = step(model)
    return model


def _entries(
    kind: type[Model], raw: dict[Any, Any], valid: dict[str, Any]
) -> Iterable[tuple[Any, Validator, Any]]:
    """Yield what a model must check. Other defaults go straight into `valid`."""
    for key, name in kind.model_names.items():
        field = kind.model_fields[name]
        if key in raw or field.validate_default or field.default is REQUIRED:
            default = _MISSING if field.default is REQUIRED else field.default
            yield key, _field_validator(field), raw.get(key, default)
        else:
            valid[key] = copy(field.default) if type(field.default) is dict else field.default
    for key, value in raw.items():
        if key not in kind.model_names:  # a model's own validator may have a better message
            yield key, _validator(Any), value if isinstance(value, InvalidKey) else _UNKNOWN


@cache
def _field_validator(field: Any) -> Validator:
    """A field is far quicker to hash than its type."""
    return _validator(field.type)


def _tuple(items: list[Validator], is_open: bool, raw: Any, info: ValidationInfo) -> Any:
    """If it `is_open`, its one kind of item repeats."""
    if isinstance(raw, str | bytes | Mapping) or not isinstance(raw, Iterable):
        raise SchemaError(f"must be a list, in [ ], not {shown(raw)}")
    given = [*raw]
    items = items * len(given) if is_open else items
    if len(given) > len(items):
        raise SchemaError(f"takes at most {len(items)} in the list")
    given += [_MISSING] * (len(items) - len(given))
    return (*_each(zip(range(len(items)), items, given, strict=True), info, {}).values(),)


def _named(item: Validator, raw: Any, info: ValidationInfo) -> dict[str, Any]:
    if not isinstance(raw, Mapping):
        raise SchemaError(f"must be a mapping of names to settings, not {shown(raw)}")
    return _each(((CONVERSIONS[str](key), item, each) for key, each in raw.items()), info, {})


def _word(words: tuple[str, ...], raw: Any, _: ValidationInfo) -> str:
    if not isinstance(raw, str) or raw not in words:
        raise SchemaError(f"{shown(raw)} is not allowed; {suggestion(raw, words)}")
    return words[words.index(raw)]


def _limited(limits: Limits, inner: Validator, raw: Any, info: ValidationInfo) -> Any:
    # The items of a list that is too long are not read: each may name a file.
    is_too_long = isinstance(raw, list | tuple) and len(raw) > limits.keywords.get(
        "max_length", len(raw)
    )
    value = raw if is_too_long else inner(raw, info)
    for keyword, limit in limits.keywords.items():
        holds, message = _LIMITS[keyword]
        if not holds(value, limit):
            raise SchemaError(message.format(limit=shown(limit), found=shown(raw)))
    return value


def _bare_validator(annotation: Any) -> Validator:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return partial(_word, parts)
    if origin in (Union, UnionType):
        (only,) = (_validator(part) for part in parts if part is not NoneType)  # else use OneOf
        return lambda raw, info: None if raw is None else only(raw, info)
    if origin is dict:
        return partial(_named, _validator(parts[1]))
    if origin is tuple:
        return partial(
            _tuple, [_validator(part) for part in parts if part is not ...], ... in parts
        )
    if convert := CONVERSIONS.get(annotation):
        return lambda raw, _: convert(raw)
    return partial(_model, annotation)


def _marked(inner: Validator, mark: object) -> Validator:
    match mark:
        case Limits():
            return partial(_limited, mark, inner)
        case BeforeValidator(before):
            return lambda raw, info: inner(before(raw), info)
        case AfterValidator(after, with_info):
            return lambda raw, info: after(inner(raw, info), *[info] * with_info)
        case PlainValidator(plain, with_info):
            return lambda raw, info: plain(raw, *[info] * with_info)
        case OneOf(pick):
            return lambda raw, info: _validator(pick(raw))(raw, info)
    return inner


@cache
def _validator(annotation: Any) -> Validator:
    bare, marks = split_annotated(annotation)
    is_replaced = any(isinstance(mark, OneOf | PlainValidator) for mark in marks)
    return reduce(_marked, marks, _bare_validator(Any if is_replaced else bare))
