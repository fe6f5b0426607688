"""Writes the reference pages, from the schema and the commands, into docs/ or the given folder."""

import inspect
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click

from fxreel.cli.commands import command_group
from fxreel.editor import fields
from fxreel.editor.schema import read_schema
from fxreel.effects.schema.audio import Audio
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.fluid import Fluid
from fxreel.effects.schema.looks.lights import Light
from fxreel.effects.schema.motion.colliders import Collider
from fxreel.effects.schema.motion.forces import Force
from fxreel.effects.schema.motion.shapes import Shape
from fxreel.effects.validation.describing import json_schema_of
from fxreel.effects.validation.fields import REQUIRED, FieldInfo, OneOf
from fxreel.effects.values.forms import Form
from fxreel.effects.values.sections import Axis, Section, axis_of, kinds, words_of

FAMILIES = Shape, Force, Collider, Light, Form  # what they say holds for each of their kinds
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


def limits_of(number: fields.Number) -> str:
    low, high = (
        f"{end:g}" if 1e-6 < abs(end) < 1e6 or end == 0 else "" for end in (number.low, number.high)
    )
    if low and low == high:
        return f": {low}"
    if low and high:
        return f" from {low} to {high}"
    if number.low > 0:
        return f" ≥ {low}" if low else " > 0"
    return f" ≥ {low}" if low else f" ≤ {high}" if high else ""


def in_words(kind: fields.Kind) -> str:
    """Return the name of a plain type, or nothing for a form or a section."""
    match kind:
        case fields.Number():
            return ("whole number" if kind.is_whole else "number") + limits_of(kind)
        case fields.Vector():
            numbers = f"{kind.count} {'whole ' * kind.item.is_whole}numbers"
            return f"1 or {numbers}" if kind.allows_scalar else numbers
        case fields.Color():
            return "colour"
        case fields.Switch():
            return "true or false"
        case fields.Words():
            return ", ".join(f"`{str(word).lower()}`" for word in kind.words)
        case fields.Text():
            return kind.holds if kind.is_asset else "name" if kind.holds else "text"
        case fields.Items():
            inner = " or ".join(dict.fromkeys(filter(None, map(in_words, kind.item.kinds))))
            return f"list of {inner}".strip()
        case fields.Named():
            return "names, each with " + ("a value" if kind.item is fields.ANYTHING else "")
    return ""


def kinds_of(field: FieldInfo) -> tuple[fields.Kind, ...]:
    """Return the ways to write a field, as the editor reads them from the JSON Schema."""
    alone = type("Alone", (Section,), {"value": field, "__annotations__": {"value": field.type}})
    [group] = read_schema(json_schema_of(alone)).kinds
    assert isinstance(group, fields.Group)
    return group.fields[field.alias or "value"].kinds


def type_of(section: type[Section], name: str, field: FieldInfo, axis: Axis) -> str:
    if name == "type":
        return f"`{words_of(field)[0]}`"
    if issubclass(section, Form) and name in section.field_types("Number", False):
        return "as the key that holds it"
    held = held_by(field)
    if axis != "time":  # a sound runs over time alone
        held = [each for each in held if each is not Audio]
    if section is Fluid:
        held = [each for each in held if not getattr(each, "needs_particles", False)]
    plain = [*dict.fromkeys(map(in_words, kinds_of(field)))]
    links = ", ".join(link(each) for each in held if not is_form(each))
    holders = [text for text in plain if text.endswith(("list of", "each with "))]
    choices = [text for text in plain if text and text not in holders]
    choices += [f"{holders[0].strip()} {links}" if holders else links] if links else []
    text = ", or ".join(choices)
    if forms := [each.markers[0] for each in held if issubclass(each, Form)]:
        text += "; also " + ", ".join("min/max" if form == "min" else form for form in forms)
    return text


def default_of(name: str, field: FieldInfo) -> str:
    if field.default is REQUIRED:
        return "required"
    if name == "name" or not isinstance(field.default, str | float | int | tuple | list):
        return ""
    text = f"`{json.dumps(field.default)}`".replace('"', "")
    return "" if field.default in ("", ()) else re.sub(r"\.0(?=[],`])", "", text)


def heading(section: type[Section]) -> Iterator[str]:
    yield f"\n## {section.__name__}\n"
    yield " ".join((section.__doc__ or "").split())


def table(section: type[Section], names: list[str], axis: Axis) -> Iterator[str]:
    yield "\n| key | type | default | meaning |\n|---|---|---|---|"
    for name in sorted(names, key=lambda name: name != "type"):
        field = section.model_fields[name]
        cells = type_of(section, name, field, axis_of(field, axis)), default_of(name, field)
        yield f"| `{field.alias or name}` | {' | '.join(cells)} | {field.description or ''} |"


def shared_keys(family: type[Section]) -> list[str]:
    """Return the keys that every kind of a family has, with one meaning."""
    members = kinds(family).values()
    return [
        name
        for name, field in family.model_fields.items()
        if members and all(each.model_fields[name] is field for each in members)
    ]


def section_page(section: type[Section], axis: Axis, seen: set[type[Section]]) -> Iterator[str]:
    seen.add(section)
    family = next((base for base in section.__mro__ if base in FAMILIES), None)
    shared = [] if family is None else shared_keys(family)
    if family is not None and family not in seen:
        seen.add(family)
        yield from heading(family)
        if shared:
            yield "\nEach kind has these keys, beside its own."
            yield from table(section, shared, axis)
    yield from heading(section)
    if family is not None and shared:
        yield f"It also has the keys of every {link(family)}."
    yield from table(section, [name for name in section.model_fields if name not in shared], axis)
    for field in section.model_fields.values():
        for inner in held_by(field):
            if inner not in seen and not is_form(inner):
                yield from section_page(inner, axis_of(field, axis), seen)


def effect_reference() -> Iterator[str]:
    yield "# Effect reference\n"
    yield "Every key of an effect file. See also [Writing effects](reference/effects.md)."
    seen: set[type[Section]] = set()
    yield from section_page(Effect, "time", seen)
    for form in Form.kinds():
        yield from section_page(form, "time", seen)


def commands() -> Iterator[str]:
    yield "# Commands\n"
    yield "EFFECT is a file or a preset's name. Results go to stdout, and messages to stderr."
    yield "Every command accepts `--quiet`."
    yield "The exit codes and JSON fields are in [Batches and scripts](reference/batches.md)."
    for name, command in sorted(command_group().commands.items()):
        context = click.Context(command, info_name=f"fxreel {name}", terminal_width=100)
        yield f"\n## {name}\n\n```text\n{command.get_help(context)}\n```"


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent / "docs"
    folder.mkdir(exist_ok=True)
    for page, lines in (("effect-reference.md", effect_reference()), ("commands.md", commands())):
        (folder / page).write_text("\n".join([NOTICE, *lines, ""]), encoding="utf-8")
