"""The JSON Schema of effect files, for text editors."""

from typing import Any

from fxreel.effects.loading import params
from fxreel.effects.schema.effect import Effect
from fxreel.effects.validation.describing import json_schema_of

_ANNOTATIONS = "title", "description", "default", "examples"


def _or_parameter(node: Any) -> Any:
    """Return the schema of a value that may also refer to a parameter."""
    if not isinstance(node, dict):
        return node
    notes = {key: node[key] for key in node if key in _ANNOTATIONS or key.startswith("x-")}
    rules = _with_parameters_inside({key: node[key] for key in node if key not in notes})
    options = rules["anyOf"] if rules.keys() == {"anyOf"} else [rules]
    return notes | {"anyOf": [*options, {"$ref": "#/$defs/Parameter"}]} if rules else node


def _with_parameters_inside(node: dict[str, Any]) -> dict[str, Any]:
    changed = dict(node)
    for key, inner in node.items():
        if key == "properties":
            changed[key] = {name: _or_parameter(each) for name, each in inner.items()}
        elif key in ("items", "additionalProperties"):
            changed[key] = _or_parameter(inner)
        elif key in ("prefixItems", "anyOf"):
            changed[key] = [
                *map(_or_parameter if key != "anyOf" else _with_parameters_inside, inner)
            ]
    return changed


def json_schema() -> dict[str, Any]:
    """Any value may also be a reference such as `$heat * 2`."""
    schema = json_schema_of(Effect)
    definitions = {name: _with_parameters_inside(each) for name, each in schema["$defs"].items()}
    definitions["Parameter"] = {
        "type": "string",
        "pattern": params.REFERENCE_PATTERN,
        "description": "A parameter under `params`, such as `$heat` or `$heat * 2 + 1`.",
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | _with_parameters_inside(schema) | {"$defs": definitions}
