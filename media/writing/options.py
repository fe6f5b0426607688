"""The options that say how frames are stored.

This is their one declaration: the API's keyword arguments, the command-line flags, the defaults
and the checks all come from it.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, cast

from msgspec import Struct

from fxreel.core.pass_names import PASSES
from fxreel.errors import InputError

DEFAULT_CRF = 18


class Option(Struct, frozen=True):
    help: str
    kind: Literal["flag", "number", "word", "words", "pair", "bytes"] = "flag"
    metavar: str = ""
    default: Any = False
    choices: tuple[Any, ...] = ()
    within: tuple[int, int | None] | None = None  # of a number, or of both in a pair
    hint: str = ""  # for a value that is not allowed
    needs: tuple[Literal["sheet", "transparent"], ...] = ()
    flag: str = ""  # if it is not the option's name

    def allows(self, value: Any) -> bool:
        if self.kind == "words":
            return all(word in self.choices for word in value)
        if self.within is None:
            return not self.choices or value in self.choices
        low, high = self.within
        numbers = value if isinstance(value, tuple | list) else [value]
        if len(numbers) != 1 + (self.kind == "pair"):
            return False
        return all(
            isinstance(number, int | float) and low <= number and (high is None or number <= high)
            for number in numbers
        )


class OutputOptions(TypedDict, total=False):
    """How frames are stored. Each is the command-line option of the same name."""

    transparent: Annotated[bool, Option("Drop the background and write alpha.")]
    alpha: Annotated[
        str | None,
        Option(
            "The form of --transparent, which it implies. coverage is premultiplied, and gives "
            "added light no alpha. matte adds a second, grey output.",
            "word",
            default=None,
            choices=("straight", "premultiplied", "coverage", "matte"),
        ),
    ]
    crf: Annotated[
        int | None,
        Option(
            f"Quality of MP4, WebM and WebP: 0 (best) to 51. By default {DEFAULT_CRF}.",
            "number",
            "N",
            default=None,
            within=(0, 51),
            hint="give 0 (best) to 51 (smallest)",
        ),
    ]
    max_size: Annotated[
        int | str | None,
        Option(
            "Take the best quality at which each MP4, WebM, WebP or GIF fits, such as 800KB or "
            "1.5MB. --crf is then the best that is tried.",
            "bytes",
            "SIZE",
            default=None,
            within=(1, None),
            hint="give a size such as 800KB, 1.5MB or 2MiB",
        ),
    ]
    bit_depth: Annotated[
        int,
        Option(
            "Of PNG, APNG and sheets. By default 8.",
            "number",
            default=8,
            choices=(8, 16),
            hint="give 8 or 16",
        ),
    ]
    enlarge: Annotated[
        int,
        Option(
            "Show each pixel as N by N, to preview pixel art.",
            "number",
            "N",
            default=1,
            within=(1, 64),
            hint="give 1 to 64",
        ),
    ]
    grid: Annotated[
        tuple[int, int] | None,
        Option(
            "A sheet's columns and rows.",
            "pair",
            "CxR",
            default=None,
            within=(1, None),
            hint="give at least one column and row",
            needs=("sheet",),
        ),
    ]
    padding: Annotated[
        int,
        Option(
            "The space round each of a sheet's frames.",
            "number",
            "PIXELS",
            default=0,
            within=(0, 1024),
            hint="give 0 to 1024 pixels",
            needs=("sheet",),
        ),
    ]
    trim: Annotated[
        bool,
        Option(
            "Cut the border that is empty in all of a sheet's frames.",
            needs=("sheet", "transparent"),
        ),
    ]
    power_of_two: Annotated[
        bool, Option("Round a sheet's sides up to powers of two.", needs=("sheet",))
    ]
    bleed: Annotated[
        bool,
        Option("Spread colour into a sheet's transparent texels.", needs=("sheet", "transparent")),
    ]
    fade_edges: Annotated[
        int,
        Option(
            "Fade transparent frames out over this width at their edges.",
            "number",
            "PIXELS",
            default=0,
            within=(0, 8192),
            hint="give 0 to 8192 pixels",
            needs=("transparent",),
        ),
    ]
    sheet_formats: Annotated[
        Sequence[str],
        Option(
            "The files beside a sheet. Repeatable. By default texturepacker.",
            "words",
            default=(),
            choices=("texturepacker", "aseprite", "godot"),
            needs=("sheet",),
            flag="--sheet-format",
        ),
    ]
    passes: Annotated[
        Sequence[str],
        Option(
            "Also draw this pass, as NAME_PASS. Repeatable.",
            "words",
            default=(),
            choices=tuple(PASSES),
            flag="--pass",
        ),
    ]
    multilayer: Annotated[bool, Option("Put the passes inside OpenEXR frames, as layers.")]
    directx: Annotated[bool, Option("Make green point down in motion vectors and normals.")]


OUTPUT_OPTIONS: dict[str, Option] = {
    name: annotation.__metadata__[0] for name, annotation in OutputOptions.__annotations__.items()
}


def flag_of(name: str) -> str:
    return getattr(OUTPUT_OPTIONS.get(name), "flag", "") or "--" + name.replace("_", "-")


def _bytes(text: str) -> int:
    """Return 0 for what is no size."""
    if not (
        found := re.fullmatch(r"(\d{0,12}\.?\d{1,12}) *(?:([kmg])(i?))?b?", text.strip().lower())
    ):
        return 0
    return int(float(found[1]) * (1024 if found[3] else 1000) ** " kmg".index(found[2] or " "))


def with_defaults(given: Mapping[str, Any]) -> OutputOptions:
    """Check the options, and return all of them."""
    from fxreel.core.plain import plain  # the command line reads this module before numpy may load

    for name in given.keys() - OUTPUT_OPTIONS.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    options = {
        name: plain(given.get(name, option.default)) for name, option in OUTPUT_OPTIONS.items()
    }
    options["transparent"] = options["transparent"] or options["alpha"] is not None
    for name, option in OUTPUT_OPTIONS.items():
        value = options[name]
        if option.kind == "words":
            value = options[name] = tuple(
                dict.fromkeys([value] if isinstance(value, str) else value or ())
            )
        if option.kind == "bytes" and isinstance(value, str):
            value = options[name] = _bytes(value) or value
        if value != option.default and not option.allows(value):
            shown = " ".join(map(str, value)) if option.kind == "words" else value
            hint = option.hint or f"use one of {', '.join(option.choices)}"
            raise InputError(f"{flag_of(name)} {shown}: {hint}")
        if value and "transparent" in option.needs and not options["transparent"]:
            raise InputError(f"{flag_of(name)} works on transparent pixels; add --transparent")
    if options["multilayer"] and not options["passes"]:
        raise InputError("--multilayer stores passes; add one, such as --pass depth")
    if options["directx"] and not {"motion", "normal"} & {*options["passes"]}:
        raise InputError("--directx flips vectors; add --pass motion or --pass normal")
    return cast(OutputOptions, options)
