"""Writes the reference pages, from the schema and the commands, into docs/ or the given folder."""

import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click
from pydantic.fields import FieldInfo

from fxreel.cli.main import cli
from fxreel.effects.schema.audio import Audio
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.emitter import Multipliers
from fxreel.effects.schema.fluid import Fluid
from fxreel.effects.schema.looks.beam import LengthMultipliers
from fxreel.effects.schema.looks.lights import Light
from fxreel.effects.schema.motion.colliders import Collider
from fxreel.effects.schema.motion.forces import Force
from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.schema.shot.background import GradientBackground
from fxreel.effects.values.forms import Form
from fxreel.effects.values.sections import OneOf, Section, words_of

FAMILIES = Shape, Force, Collider, Light, Form  # what they say holds for each of their kinds
NOT_OVER_TIME = GradientBackground, LengthMultipliers, Multipliers  # so they follow no sound
NOTICE = "<!-- Written by `make docs`. Change the source, not this page. -->\n"


def sections_in(annotation: Any) -> Iterator[type[Section]]:
    """Yield the sections that a field may hold."""
    if isinstance(annotation, OneOf):
        for option in annotation.options():
            yield from sections_in(option)
    elif inspect.isclass(annotation) and issubclass(annotation, Section):
        yield annotation
    else:
        parts = get_args(annotation)
        for part in [p for p in parts if isinstance(p, OneOf)] or parts:
            yield from sections_in(part)


def held_by(field: FieldInfo) -> list[type[Section]]:
    choices = [item for item in field.metadata if isinstance(item, OneOf)]
    return list(dict.fromkeys(sections_in(choices[0] if choices else field.annotation)))


def is_form(section: type[Section]) -> bool:
    return issubclass(section, Form)


def link(section: type[Section]) -> str:
    return f"[{section.__name__}](#{section.__name__.lower()})"


def row(section: type[Section], name: str, field: FieldInfo) -> str:
    held = held_by(field)
    if name in ("ramp", "along", "over_life") or issubclass(section, NOT_OVER_TIME):
        held = [each for each in held if each is not Audio]
    if section is Fluid:
        held = [each for each in held if not getattr(each, "needs_particles", False)]
    takes = [link(each) for each in held if not is_form(each)]
    if forms := [each.markers[0] for each in held if issubclass(each, Form)]:
        takes.append("also " + ", ".join("min/max" if form == "min" else form for form in forms))
    takes += [f"`{word}`" for word in words_of(field)]
    default = "required" if field.is_required() else ""
    if isinstance(field.default, str | float | int | tuple | list) and field.default not in (
        "",
        (),
    ):
        default = f"`{json.dumps(field.default)}`".replace(".0,", ",").replace(".0]", "]")
        default = "" if name == "name" else default.replace(".0`", "`").replace('"', "")
    return (
        f"| `{field.alias or name}` | {default} | {', '.join(takes)} | {field.description or ''} |"
    )


def heading(section: type[Section]) -> Iterator[str]:
    yield f"\n## {section.__name__}\n"
    yield " ".join((section.__doc__ or "").split())


def section_page(section: type[Section], seen: set[type[Section]]) -> Iterator[str]:
    seen.add(section)
    fields = dict(sorted(section.model_fields.items(), key=lambda item: item[0] != "type"))
    for family in [base for base in section.__mro__ if base in FAMILIES and base not in seen]:
        seen.add(family)
        yield from heading(family)
    yield from heading(section)
    yield "\n| key | default | takes | meaning |\n|---|---|---|---|"
    yield from (row(section, name, field) for name, field in fields.items())
    for field in fields.values():
        for inner in held_by(field):
            if inner not in seen and not is_form(inner):
                yield from section_page(inner, seen)


def effect_reference() -> Iterator[str]:
    yield "# Effect reference\n"
    yield "Every key of an effect file. [Writing effects](effects.md) explains their forms."
    seen: set[type[Section]] = set()
    yield from section_page(Effect, seen)
    for form in Form.kinds():
        yield from section_page(form, seen)


def commands() -> Iterator[str]:
    yield "# Commands\n"
    yield "EFFECT is a file or a preset's name. Results go to stdout, and messages to stderr."
    yield "Every command accepts `--quiet`."
    yield "The exit codes and JSON fields are in [Batches and scripts](ci.md)."
    for name, command in sorted(cli.commands.items()):
        context = click.Context(command, info_name=f"fxreel {name}", terminal_width=100)
        yield f"\n## {name}\n\n```text\n{command.get_help(context)}\n```"


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent / "docs"
    folder.mkdir(exist_ok=True)
    for page, lines in (("effect-reference.md", effect_reference()), ("commands.md", commands())):
        (folder / page).write_text("\n".join([NOTICE, *lines, ""]), encoding="utf-8")
