"""Lists all that scripts and stored files may rely on, and adds what is new to the promised list.

Nothing is ever taken off that list, and a test fails when something on it is gone.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import tempfile
import typing
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

import fxreel
from fxreel.batches.batch_job import BATCH_FORMATS
from fxreel.cli.commands import command_group, run
from fxreel.editor import fields
from fxreel.editor.schema import effect_field
from fxreel.effects import importers, presets
from fxreel.effects.assets import textures
from fxreel.effects.assets.models import library
from fxreel.effects.files.yaml_writer import inline

PROMISED = Path(__file__).resolve().parent.parent / "tests/compatibility/surface.json"

Facts = Iterator[tuple[str, str]]  # a thing's name, and one fact about it

# Of a loaded effect. The rest of it follows the file's keys, and may be reshaped with the schema.
EFFECT_ATTRIBUTES = "name", "description", "duration", "seed", "frame_count", "warnings", "inputs"

_EFFECT = "duration: 0.1\noutput: {size: [16, 16]}\nemitters: {NAME: {size: 1, emit: {pool: 9}}}"
_PEX = '<a><maxParticles value="9"/><particleLifeSpan value="1"/><texture name="a.png"/></a>'
_RUNS = (
    "render a.yaml -o a.png --sheet sheet.png",
    "render b.yaml",
    "batch a.yaml -o reel --format png",
    "check a.yaml --golden golden --update",
    "check a.yaml --golden golden --seed 1",
    "compare a.png a.png",
    "simulate a.yaml --time 0 -o a.npz",
    "validate a.yaml",
    "inspect a.yaml",
    "import a.pex -o c.yaml",
    "pack a.fxm -o b.fxm",
    "list",
    "doctor",
)


def _commands() -> Facts:
    for name, command in command_group().commands.items():
        yield f"command {name}", "exists"
        for index, option in enumerate(p for p in command.params if isinstance(p, click.Argument)):
            yield f"command {name}", f"argument {index}"
            if option.nargs < 0:
                yield f"command {name}", f"argument {index}..."
        for flag in (p for p in command.params if isinstance(p, click.Option)):
            for spelling in flag.opts:
                yield f"command {name}", spelling + " VALUE" * (not flag.is_flag)
                if flag.multiple:
                    yield f"command {name}", f"{spelling} VALUE..."


def _json_fields(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield path + key
            yield from _json_fields(item, f"{path}{key}.")
    for item in value if isinstance(value, list) else ():
        yield from _json_fields(item, path)


def _reports() -> Facts:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("a.yaml").write_text(_EFFECT)
        Path("a.pex").write_text(_PEX)
        Path("a.fxm").write_bytes((presets.FOLDER / "assets/figure.fxm").read_bytes())
        for line in _RUNS:
            out, messages = io.StringIO(), io.StringIO()
            with contextlib.redirect_stdout(out), contextlib.redirect_stderr(messages):
                code = run([*line.split(), "--json"])
            yield f"fxreel {line} --json", f"exit {code}"
            for field in _json_fields(json.loads(out.getvalue())):
                yield f"fxreel {line} --json", field
        yield from (
            ("sheet.json", f) for f in _json_fields(json.loads(Path("sheet.json").read_text()))
        )
        with np.load("a.npz") as arrays:
            yield from ((".npz", name) for name in arrays)


def _parameters(function: Any) -> Iterator[str]:
    for index, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.VAR_KEYWORD:
            yield from (f"{key}=" for key in typing.get_args(each.annotation)[0].__annotations__)
        else:
            optional = "=" * (each.default is not each.empty)
            yield f"{index}: " * (each.kind is not each.KEYWORD_ONLY) + each.name + optional


def _python() -> Facts:
    for name in fxreel.__all__:
        thing = getattr(fxreel, name)
        if dataclasses.is_dataclass(thing):
            facts = [field.name for field in dataclasses.fields(thing) if field.repr]
        elif thing is fxreel.Effect:
            facts = [key for key in EFFECT_ATTRIBUTES if hasattr(fxreel.load({}), key)]
        elif inspect.isclass(thing):
            facts = [f"is a {base.__name__}" for base in thing.__mro__[:-1]]
        else:
            facts = list(_parameters(thing))
        yield from ((f"fxreel.{name}", fact) for fact in facts)


def _keys(field: fields.Field, path: str) -> Facts:
    if field.default is not None:
        yield f"key {path}", f"default {inline(field.default)}"
    for kind in field.kinds:
        words = kind.words if isinstance(kind, fields.Words) else [kind.label]
        yield from ((f"key {path}", word) for word in words)
        if isinstance(kind, fields.Group) and not kind.form:
            for key, inner in kind.fields.items():
                yield from _keys(
                    inner, f"{path}{f'({kind.tag})' if kind.tag else ''}.{key}".lstrip(".")
                )
        elif isinstance(kind, fields.Items | fields.Named):
            yield from _keys(kind.item, f"{path}.*")


def _names() -> Facts:
    lists: dict[str, Iterable[str]] = {}
    lists |= {"presets": presets.files(), "textures": textures.BUILT_IN, "outputs": BATCH_FORMATS}
    lists |= {"particle files": importers.BY_ENDING, "models": [*library.IMPORTERS, library.PACKED]}
    for name, known in lists.items():
        yield from ((name, each) for each in known)


def surface() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for facts in (_commands(), _reports(), _python(), _names(), _keys(effect_field(), "")):
        for name, fact in facts:
            found.setdefault(name, set()).add(fact)
    return found


def promised() -> dict[str, set[str]]:
    return {name: set(facts) for name, facts in json.loads(PROMISED.read_text()).items()}


if __name__ == "__main__":
    old, new = promised(), surface()
    both = {name: sorted(old.get(name, set()) | new.get(name, set())) for name in old | new}
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in both.items())
    PROMISED.write_text(f"{{\n{lines}\n}}\n")
