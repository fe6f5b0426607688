"""What helps to write an effect: the presets and the JSON Schema."""

import shutil
from contextlib import ExitStack
from pathlib import Path

from fxreel.effects import importers, presets
from fxreel.effects.loading import loader
from fxreel.effects.loading.json_schema import json_schema as json_schema
from fxreel.effects.validation.problems import suggestion
from fxreel.errors import InputError
from fxreel.media.files.staging import atomic_write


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
