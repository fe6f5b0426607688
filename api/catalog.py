"""What helps to write an effect: the presets and the JSON Schema."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from fxreel.effects import importers, presets
from fxreel.effects.loading import loader, params
from fxreel.effects.schema.effect import Effect
from fxreel.effects.values.sections import suggestion
from fxreel.errors import InputError
from fxreel.media.files.staging import atomic_write

_ANNOTATIONS = "title", "description", "default", "examples"


def preset_names() -> list[str]:
    return list(presets.files())


def list_presets() -> list[dict[str, str]]:
    effects = map(loader.load_file, presets.files().values())
    kinds = {name: kind for kind, names in presets.by_kind().items() for name in names}
    return [
        {"name": effect.name, "description": effect.description, "kind": kinds[effect.name]}
        for effect in effects
    ]


def preset_kinds() -> list[str]:
    return list(presets.by_kind())


def foreign_formats() -> str:
    return importers.described()


def copy_preset(preset: str, name: str) -> list[Path]:
    """Copy a preset and its assets, for editing. Return the new files; none is overwritten."""
    known = presets.files()
    if preset.lower() not in known:
        raise InputError(f"--from {preset}: there is no such preset; {suggestion(preset, known)}")
    if Path(name).suffix.lower() == ".json":
        raise InputError(f"{name}: presets are commented YAML; end the name with .yaml")
    target = Path(name if Path(name).suffix.lower() in loader.PARSERS else f"{name}.yaml")
    source, *assets = loader.load_file(known[preset.lower()]).inputs
    copies = {target: source}
    for asset in assets:
        destination = target.parent / asset.relative_to(presets.FOLDER)
        if not (destination.is_file() and destination.read_bytes() == asset.read_bytes()):
            copies[destination] = asset
    with ExitStack() as stack:
        for destination, original in copies.items():
            shutil.copyfile(original, stack.enter_context(atomic_write(destination, "nothing")))
    return list(copies)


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
    """It is for text editors, so any value may also be a reference such as `$heat * 2`."""
    schema = Effect.model_json_schema()
    definitions = {name: _with_parameters_inside(each) for name, each in schema["$defs"].items()}
    definitions["Parameter"] = {
        "type": "string",
        "pattern": params.REFERENCE_PATTERN,
        "description": "A parameter under `params`, such as `$heat` or `$heat * 2 + 1`.",
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | _with_parameters_inside(schema) | {"$defs": definitions}
