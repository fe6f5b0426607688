"""A Unity file's objects, with their values under its own keys."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fxreel.effects.importers import OwnValues
from fxreel.effects.importers.translation import brief, unused_name
from fxreel.effects.importers.unity.serialized import Record, records_in

_ALWAYS_ON = "InitialModule", "m_SavedProperties"
_MOST_OBJECTS = 500  # in a larger file, only the particles are looked into


def _text(value: Any) -> str:
    return brief(value if isinstance(value, str) else json.dumps(value).replace('"', ""))


def _entries(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Go into modules that are on, and into a material's properties. A curve is one value."""
    for key, value in fields.items():
        if isinstance(value, list) and prefix == "m_SavedProperties.":
            value = {
                name: item
                for each in value
                if isinstance(each, dict)
                for name, item in each.items()
            }
            yield from ((name, _text(item)) for name, item in value.items())
        elif isinstance(value, dict) and "scalar" in value:
            yield f"{prefix}{key}.scalar", _text(value["scalar"])
            yield f"{prefix}{key}", _text({k: v for k, v in value.items() if k != "scalar"})[-9:]
        elif isinstance(value, dict) and (value.get("enabled") == "1" or key in _ALWAYS_ON):
            yield from _entries(value, f"{prefix}{key}.")
        else:
            is_off = isinstance(value, dict) and "enabled" in value
            yield f"{prefix}{key}", f"off {_text(value)[-9:]}" if is_off else _text(value)


def _owner(record: Record, records: dict[int, Record]) -> str:
    """Return the name of the game object that a component is on, or the object's own."""
    link = record.fields.get("m_GameObject")
    file_id = str(link.get("fileID")) if isinstance(link, dict) else ""
    owner = records.get(int(file_id), record) if file_id.lstrip("-").isdecimal() else record
    return str(owner.fields.get("m_Name", ""))


def own_values(data: bytes, path: Path) -> OwnValues:
    records, found = records_in(data, path), OwnValues()
    for record in records.values():
        if len(records) <= _MOST_OBJECTS or record.kind.startswith("Particle"):
            name = unused_name(f"{_owner(record, records)} {record.kind}", found)
            found[name] = dict(_entries(record.fields))
    return found
