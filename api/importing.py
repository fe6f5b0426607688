"""Turns another engine's particle file into an effect file, with its textures beside it."""

import io
import json
import os
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from fxreel.effects import importers, loader
from fxreel.effects.paths import Embedded
from fxreel.errors import InputError
from fxreel.frames.staging import replacing
from fxreel.frames.writer import same_file
from fxreel.loading import AnyPath


@dataclass(frozen=True)
class Imported:
    """What `import_effect` did."""

    output: str
    textures: list[str]
    warnings: list[str]


def _place_for(texture: Embedded, folder: Path, claimed: dict[Path, bytes]) -> Path:
    """Return a file that is free, or that holds this very image."""

    def serves(path: Path) -> bool:
        if path in claimed:
            return claimed[path] == texture.data
        return not os.path.lexists(path) or (path.is_file() and path.read_bytes() == texture.data)

    stem = Path(texture).stem
    return next(filter(serves, (folder / f"{stem}{f'_{n}' * (n > 1)}.png" for n in count(1))))


def _with_files(value: Any, folder: Path, files: dict[Path, bytes]) -> Any:
    if isinstance(value, dict):
        return {key: _with_files(item, folder, files) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_files(item, folder, files) for item in value]
    if not isinstance(value, Embedded):
        return value
    files[path := _place_for(value, folder, files)] = value.data
    return path.name


def _styled(value: Any) -> Any:
    """Put on one line whatever is short."""
    from ruamel.yaml.comments import CommentedMap, CommentedSeq

    if not isinstance(value, dict | list):
        return value
    styled: Any = (
        CommentedMap({k: _styled(v) for k, v in value.items()})
        if isinstance(value, dict)
        else CommentedSeq(map(_styled, value))
    )
    if len(json.dumps(value)) <= 80:
        styled.fa.set_flow_style()
    return styled


def _as_yaml(data: dict[str, Any], remarks: list[str]) -> str:
    from ruamel.yaml import YAML

    writer, stream = YAML(), io.StringIO()
    writer.width = 120
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.dump(_styled(data), stream)
    notes = "".join(f"# {''.join(filter(str.isprintable, remark))}\n" for remark in remarks)
    return notes + stream.getvalue()


def import_effect(source: AnyPath, output: AnyPath | None = None) -> Imported:
    """Write a .plist, .pex or .p file as an effect file, by default NAME.yaml in this folder."""
    path = loader.locate(source)
    if path.suffix.lower() not in importers.FORMATS:
        raise InputError(f"{source}: only {', '.join(importers.FORMATS)} files need importing")
    target = Path(f"{path.stem}.yaml" if output is None else output)
    if target.suffix.lower() not in loader.PARSERS:
        raise InputError(f"{target}: end the name with .yaml or .json")
    if output is None and os.path.lexists(target):
        raise InputError(f"{target}: already exists; to replace it, name it with -o")
    effect, files = loader.load_file(path), dict[Path, bytes]()
    if any(same_file(target, each) for each in effect.inputs):
        raise InputError(f"{target}: is an input; choose another name")

    data = _with_files(loader.read(path).data, target.parent, files)
    remarks = [f"Imported from {path.name}. One unit is one of its pixels."]
    remarks += [warning.removeprefix(f"{effect.origin}: ") for warning in effect.warnings]
    is_json = target.suffix.lower() == ".json"
    text = json.dumps(data, indent=2) + "\n" if is_json else _as_yaml(data, remarks)
    with ExitStack() as stack:
        stack.enter_context(replacing(target)).write_text(text, encoding="utf-8")
        for place, image in files.items():
            if not place.exists():
                stack.enter_context(replacing(place)).write_bytes(image)
    return Imported(str(target), [*map(str, files)], list(effect.warnings))
