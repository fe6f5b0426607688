"""`extend`: merges a file's keys over those of a base file."""

from pathlib import Path
from typing import Any

from fxreel.effects.files.document import Document, KeyPath, map_leaves
from fxreel.effects.files.paths import Inherited
from fxreel.effects.values.forms import Form, form_written


def _with_base_folder(value: Any, folder: Path) -> Any:
    if type(value) is str:
        value = Inherited(value)
        value.folder = folder
    return value


def merges_with(own: Any, inherited: Any) -> bool:
    """Mappings merge, unless they are of different types or different forms of a value."""
    if not (isinstance(own, dict) and isinstance(inherited, dict)):
        return False
    kind = str(inherited.get("type")).lower()
    old, new = (form_written(each, Form.kinds()) for each in (inherited, own))
    is_same_form = new in (None, old) or (old is not None and own.keys() <= old.model_fields.keys())
    return str(own.get("type", kind)).lower() == kind and is_same_form


def inherit(document: Document, base: Document, folder: Path) -> None:
    """Merge into the document every key that it lacks from `base`, a file in `folder`."""
    taken: set[KeyPath] = set()

    def merged(own: dict[str, Any], inherited: dict[str, Any], path: KeyPath) -> dict[str, Any]:
        result = inherited | own
        for key, value in inherited.items():
            inner = (*path, key)
            if key not in own:
                taken.add(inner)
            elif own[key] is None and inner not in document.blank:
                del result[key]
            elif merges_with(own[key], value):
                result[key] = merged(own[key], value, inner)
        return result

    base.data.pop("name", None)
    document.inherited = map_leaves(base.data, lambda value: _with_base_folder(value, folder))
    document.data = merged(document.data, document.inherited, ())
    document.warnings += base.warnings
    document.files += base.files
    for path, location in base.locations().items():
        if any(path[:length] in taken for length in range(1, len(path) + 1)):
            document.options[path] = location
