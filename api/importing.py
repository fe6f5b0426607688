"""Turns another engine's particle file into an effect file, with its assets beside it."""

import json
import os
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fxreel.effects import importers
from fxreel.effects.files.document import map_leaves
from fxreel.effects.files.paths import Embedded
from fxreel.effects.files.yaml_writer import as_yaml
from fxreel.effects.loading import loader
from fxreel.effects.loading.locating import locate
from fxreel.errors import InputError
from fxreel.media.files.staging import AnyPath, atomic_write, check_not_input, unused_path


@dataclass(frozen=True)
class Imported:
    """What `import_effect` did."""

    output: str
    textures: list[str]
    warnings: list[str]


def import_effect(
    source: AnyPath, output: AnyPath | None = None, *, animation: str | None = None
) -> Imported:
    """Write another engine's file as an effect file, by default NAME.yaml in this folder."""
    path = locate(source)
    if not loader.is_foreign(path):
        raise InputError(f"{source}: only {', '.join(importers.BY_ENDING)} files need importing")
    target = Path(f"{path.stem}.yaml" if output is None else output)
    if target.suffix.lower() not in loader.PARSERS:
        raise InputError(f"{target}: end the name with .yaml or .json")
    if output is None and os.path.lexists(target):
        raise InputError(f"{target}: already exists; to replace it, name it with -o")
    document, files = loader.read(path, animation), dict[Path, bytes]()

    prefix = re.sub(r"[^\w-]+", "_", target.stem)[:60]

    def with_file(value: Any) -> Any:
        if not isinstance(value, Embedded):
            return value
        # Under its plain name, another engine's file in this folder might pick it up.
        asset = unused_path(target.parent / f"{prefix}.{value}", value.data, files)
        files[asset] = value.data
        return asset.name

    data = map_leaves(document.data, with_file)
    effect = loader.load_document(document, path)
    check_not_input(target, effect.inputs)
    comments = [f"Imported from {path.name}. Its units are kept."]
    comments += [warning.removeprefix(f"{effect.origin}: ") for warning in effect.warnings]
    notes = "".join(f"# {''.join(filter(str.isprintable, comment))}\n" for comment in comments)
    is_json = target.suffix.lower() == ".json"
    text = json.dumps(data, indent=2) + "\n" if is_json else notes + as_yaml(data)
    with ExitStack() as stack:
        stack.enter_context(
            atomic_write(target, "nothing" if output is None else "anything")
        ).write_text(text, encoding="utf-8")
        for asset, content in files.items():
            if not asset.exists():
                stack.enter_context(atomic_write(asset, "nothing")).write_bytes(content)
    return Imported(str(target), [*map(str, files)], list(effect.warnings))
