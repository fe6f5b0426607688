"""Keeps text as it was typed, where YAML would take it for a number, a list or a comment."""

from collections.abc import Iterator
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from fxreel.effects.files.document import KeyPath, Spelled
from fxreel.effects.loading import params
from fxreel.effects.schema.assets import NAMES_A_FILE
from fxreel.effects.schema.effect import Effect
from fxreel.effects.validation.fields import OneOf
from fxreel.effects.values.sections import Section


def _types_at(kind: Any, path: KeyPath) -> Iterator[Any]:
    """Yield each type that the schema allows at a path inside a value of this type."""
    origin, arguments = get_origin(kind), get_args(kind)
    options: Any = ()
    if origin is Annotated:
        one_of = next((each for each in arguments if isinstance(each, OneOf)), None)
        is_file = any(each is NAMES_A_FILE for each in arguments)
        options = one_of.options() if one_of else [str if is_file else arguments[0]]
    elif origin in (Union, UnionType):
        options = arguments
    elif not path:
        yield kind
    elif origin in (dict, tuple):
        options, path = [arguments[origin is dict]], path[1:]
    elif isinstance(kind, type) and issubclass(kind, Section):
        name = kind.model_names.get(str(path[0]))
        options = [kind.model_fields[name].type] if name else []
        path = path[1:]
    for option in options:
        yield from _types_at(option, path)


@lru_cache(1024)
def _is_text_key(path: KeyPath) -> bool:
    types = [each for each in _types_at(Effect, path) if each is not NoneType]
    return bool(types) and all(each is str for each in types)


def takes_text(path: KeyPath, data: dict[str, Any]) -> bool:
    """Tell whether only text can stand at a key of an effect, or wherever a parameter is used."""
    if path[0] == "params" and len(path) > 2:
        return False
    if path[0] != "params" or len(path) != 2:
        return _is_text_key(tuple(key if isinstance(key, str) else 0 for key in path))
    uses = params.uses_of(str(path[1]), data)
    return bool(uses) and all(use[-1] != "expr" and takes_text(use, data) for use in uses)


def restored(value: Any, path: KeyPath = ()) -> Any:
    """Return data in which each `Spelled` number is its spelling, or else a plain number."""
    if isinstance(value, dict):
        return {key: restored(item, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [restored(item, (*path, index)) for index, item in enumerate(value)]
    if not isinstance(value, Spelled) or params.is_passed_on(path):
        return value
    if path[0] != "params" and takes_text(path, {}):
        return value.spelling
    return int(value) if isinstance(value, int) else float(value)  # type: ignore[arg-type]
