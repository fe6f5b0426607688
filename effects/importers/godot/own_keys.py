"""A Godot file's nodes and resources, with their values as it writes them."""

from pathlib import Path
from typing import Any

from fxreel.effects.importers import OwnValues
from fxreel.effects.importers.godot.files.project import parsed
from fxreel.effects.importers.godot.files.text_format import Call, Packed, Section
from fxreel.effects.importers.translation import brief

_BOOKKEEPING = "name", "parent", "id", "uid", "unique_id", "load_steps"


def _written(value: Any) -> str:
    match value:
        case Call(name, arguments):
            return f"{name}({', '.join(map(_written, arguments))})"
        case Packed(str(text)):
            return f"({' '.join(text.split())})"
        case list():
            return f"[{', '.join(map(_written, value))}]"
        case dict():
            return f"{{{', '.join(f'{key}: {_written(item)}' for key, item in value.items())}}}"
        case bool() | None:
            return "null" if value is None else str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else f'"{value}"'


def _name_of(section: Section) -> str:
    heading = section.heading
    if section.tag == "node":
        return f"{heading.get('parent', '.')}/{heading.get('name')}".removeprefix("./")
    if "id" in heading:
        return f"{heading.get('type')} {_written(heading['id']).strip(chr(34))}"
    return " ".join([section.tag, *map(_written, heading.values())] if heading else [])


def own_values(data: bytes, path: Path) -> OwnValues:
    return {
        _name_of(section): {
            key: brief(_written(value))
            for key, value in [*section.heading.items(), *section.values.items()]
            if key not in _BOOKKEEPING or key in section.values
        }
        for section in parsed(data, path)[2:]  # after the file's own heading
    }
