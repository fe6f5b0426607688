"""From a file, a preset's name or a mapping to a validated Effect."""

import copy
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fxreel.effects import limits, overrides, presets, workload
from fxreel.effects.document import Document
from fxreel.effects.json_reader import parse_json
from fxreel.effects.messages import report_findings
from fxreel.effects.schema.base import Mistake, suggestion
from fxreel.effects.schema.effect import FORMAT_VERSION, Effect
from fxreel.effects.text import decode_text, read_bytes
from fxreel.effects.yaml_reader import parse_yaml
from fxreel.errors import InputError

PARSERS = {".yaml": parse_yaml, ".yml": parse_yaml, ".json": parse_json}


@dataclass
class _Context:
    """What validators know of the file. They add each asset that they read to `inputs`."""

    origin: str
    folder: Path
    inputs: list[Path] = field(default_factory=list)


def locate(source: str | os.PathLike[str]) -> Path:
    """Return the file that a path or a preset's name stands for. A file wins."""
    path, known = Path(source), presets.files()
    if os.path.exists(path) and not path.is_dir():
        return path
    if str(source).lower() in known:
        return known[str(source).lower()]
    if os.path.isdir(path):
        raise InputError(f"{source}: is a folder; name an effect file in it, or use fxreel batch")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"{source}: there is no such file; check the path")
    raise InputError(f"{source}: is neither a file nor a preset; {suggestion(source, known)}")


def load_file(path: Path, changes: Iterable[overrides.Override] = ()) -> Effect:
    parse = PARSERS.get(path.suffix.lower(), parse_yaml)
    origin = path.name if path.parent == presets.FOLDER else str(path)
    document = parse(decode_text(read_bytes(path, limits.FILE_BYTES), path), origin)
    if isinstance(document.data, dict):
        document.data.setdefault("name", os.fsencode(path.stem).decode(errors="replace"))
    return _validated(document, changes, _Context(origin, path.parent, [path]))


def load_mapping(data: Mapping[str, Any], changes: Iterable[overrides.Override] = ()) -> Effect:
    """Validate data that a program made. Its assets are relative to the working folder."""
    document = Document("effect", copy.deepcopy(dict(data)))
    return _validated(document, changes, _Context(document.origin, Path()))


def _validated(
    document: Document, changes: Iterable[overrides.Override], context: _Context
) -> Effect:
    if not isinstance(document.data, dict):
        fault = "is empty" if document.data is None else "is not a mapping of keys to values"
        raise document.fatal(
            1, f"{fault}; `fxreel new NAME --from torch` writes a file to start from"
        )
    version = document.data.get("version")
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        message = f"is {version}, and this fxreel reads up to {FORMAT_VERSION}; upgrade fxreel"
        document.report(("version",), message)
        raise document.error()
    for change in changes:
        overrides.apply(change, document)
    try:
        effect = Effect.model_validate(document.data, context=context)
        workload.check_clip(effect)
    except ValidationError as error:
        report_findings(error, document)
    except Mistake as mistake:
        document.report(mistake.path, str(mistake))
    if document.problems:
        raise document.error()
    return effect
