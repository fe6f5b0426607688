"""Turns pydantic's validation errors into messages that say what is wrong and how to fix it."""

import re
from typing import Any

from pydantic_core import ErrorDetails, ValidationError

from fxreel.effects.files.document import Document, KeyPath, Unresolved, leaves_of
from fxreel.effects.values.sections import InvalidKey, SchemaError, suggestion

_TEMPLATES = {
    "missing": "is missing; add it",
    "finite_number": "must be a finite number, not {found}",
    "float_type": "must be a number, not {found}",
    "float_parsing": "must be a number, not {found}",
    "int_type": "must be a whole number, not {found}",
    "int_parsing": "must be a whole number, not {found}",
    "int_from_float": "must be a whole number, not {found}",
    "bool_type": "must be true or false, not {found}",
    "bool_parsing": "must be true or false, not {found}",
    "string_type": "must be text, not {found}",
    "tuple_type": "must be a list, in [ ], not {found}",
    "dict_type": "must be a mapping of names to settings, not {found}",
    "model_type": "must be a mapping of keys to values, not {found}",
    "greater_than": "must be above {gt}, not {found}",
    "greater_than_equal": "must be at least {ge}, not {found}",
    "less_than": "must be below {lt}, not {found}",
    "less_than_equal": "must be at most {le} (the limit), not {found}",
    "too_short": "needs at least {min_length} in the list",
    "too_long": "takes at most {max_length} in the list",
}


def _format_value(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    if isinstance(value, str):
        return f'"{value[:60]}"'
    if isinstance(value, dict):
        return "a mapping"
    return "nothing" if value is None else "a list"


def _message(details: ErrorDetails) -> tuple[KeyPath, str]:
    path, found, context = details["loc"], details["input"], details.get("ctx", {})
    if isinstance(found, InvalidKey):
        return path, found.message
    if isinstance(error := context.get("error"), SchemaError):
        return (*path, *error.path), str(error)
    if details["type"] == "literal_error":
        hint = suggestion(found, re.findall("'(.*?)'", context["expected"]))
        return path, f"{_format_value(found)} is not allowed; {hint}"
    if template := _TEMPLATES.get(details["type"]):
        bounds = {name: _format_value(bound) for name, bound in context.items()}
        return path, template.format(found=_format_value(found), **bounds)
    return path, details["msg"]


def _is_unresolved(value: Any) -> bool:
    return any(isinstance(each, Unresolved) for _, each in leaves_of(value))


def report_validation_errors(error: ValidationError, document: Document) -> None:
    """Record each validation error in the document, with its location."""

    for details in error.errors():
        # A list whose entries all failed is also called too short, which would only mislead.
        is_misleading = details["type"] == "too_short" and details["input"]
        is_repeated = details["type"] != "missing" and _is_unresolved(details["input"])
        if not (is_misleading or is_repeated):
            document.report(*_message(details))
