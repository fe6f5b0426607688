"""The options that several commands share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def _size(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*(\d{1,18})\s*[xX\u00d7]\s*(\d{1,18})\s*", text)):
        raise click.BadParameter(f'"{text}" is not WIDTHxHEIGHT, such as 1280x720')
    return int(found[1]), int(found[2])


def _frames(_: click.Context, __: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", text.strip())
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise click.BadParameter(f'"{text}" is not FIRST-LAST, such as 0-29')
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _all(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


debug = click.option(
    "--debug",
    is_flag=True,
    expose_value=False,
    help="Show the traceback of an error.",
)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as one JSON document."
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
reporting = _all(as_json, quiet, debug)

changes = _all(
    click.option("--size", metavar="WxH", callback=_size, help="Frame size in pixels."),
    click.option("--fps", metavar="RATE", help="Frames a second, such as 60 or 30000/1001."),
    click.option("--duration", type=float, metavar="SECONDS", help="Length of the output."),
    click.option("--seed", type=int, metavar="N", help="Picks the random numbers."),
    click.option(
        "--set",
        multiple=True,
        metavar="PATH=VALUE",
        help="Change a key, such as emitters.a.forces.0.strength=2. VALUE is YAML, and null "
        "removes the key. Repeatable.",
    ),
)
drawing = _all(
    click.option(
        "--frames",
        metavar="A-B",
        callback=_frames,
        help="Only these frames, both included. Files keep their numbers.",
    ),
    click.option("--transparent", is_flag=True, help="Drop the background and write alpha."),
)
crf = click.option(
    "--crf", type=int, default=18, show_default=True, help="MP4 quality: 0 (best) to 51."
)
comparing = _all(
    click.option(
        "--tolerance",
        type=int,
        metavar="LEVELS",
        help="How far a pixel's channel may differ, of 255. By default 4.",
    ),
    click.option("--exact", is_flag=True, help="Allow no difference at all."),
    click.option(
        "--report", metavar="DIR", help="Picture the worst frame and its difference here."
    ),
)
many = _all(
    click.argument("effects", nargs=-1, metavar="[EFFECT or DIR]..."),
    click.option("--presets", is_flag=True, help="Include every preset."),
    click.option(
        "-j", "--jobs", type=int, metavar="N", help="Effects at a time. By default one a core."
    ),
)
