"""The options that several commands share."""

import os
import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from fxreel.cli import completion
from fxreel.cli.grouped_help import under
from fxreel.options import OUTPUT_OPTIONS, Changes, flag_of

Command = TypeVar("Command", bound=Callable[..., Any])


def _size(_: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*(\d{1,18})\s*[xX\u00d7]\s*(\d{1,18})\s*", text)):
        form = (
            "COLUMNSxROWS, such as 8x4"
            if option.name == "grid"
            else "WIDTHxHEIGHT, such as 1280x720"
        )
        raise click.BadParameter(f'"{text}" is not {form}')
    return int(found[1]), int(found[2])


def _frames(_: click.Context, __: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", text.strip())
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise click.BadParameter(f'"{text}" is not FIRST-LAST, the lower first, such as 0-29')
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def numbers(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    """Read numbers and ranges, such as 1-4,9."""
    if text is None:
        return None
    ranges = [_frames(context, option, part) or range(0) for part in text.split(",")]
    if sum(each.stop - each.start for each in ranges) > 1_000_000:
        raise click.BadParameter(f'"{text}" is more than a million numbers')
    return [number for each in ranges for number in each]


def _device(_: click.Context, __: click.Parameter, text: str | None) -> None:
    if text is not None:
        os.environ["FXREEL_DEVICE"] = text  # so that worker processes follow


def _roots(_: click.Context, __: click.Parameter, folders: tuple[str, ...]) -> None:
    for folder in folders:
        if not os.path.isdir(folder):
            raise click.BadParameter(f'"{folder}" is no folder')
    if folders:  # so that worker processes follow
        os.environ["FXREEL_ROOT"] = os.pathsep.join(map(os.path.abspath, folders))


def _shard(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())):
        raise click.BadParameter(f'"{text}" is not I/N, such as 1/4')
    return int(found[1]), int(found[2])


def _all(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _group(heading: str, *options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return under(heading, _all(*options))


def _output_option(name: str) -> Callable[[Command], Command]:
    option = OUTPUT_OPTIONS[name]
    settings: dict[str, dict[str, Any]] = {
        "flag": {"is_flag": True},
        "number": {"type": int},
        "word": {"type": click.Choice(option.choices, case_sensitive=False)},
        "words": {"type": click.Choice(option.choices, case_sensitive=False), "multiple": True},
        "bytes": {},
        "pair": {"callback": _size},
    }
    shown = (
        completion.one_of(*map(str, option.choices))
        if option.choices
        else {"metavar": option.metavar or None}
    )
    return click.option(
        flag_of(name),
        name,
        default=option.default,
        help=option.help,
        **settings[option.kind],
        **shown,
    )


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
reporting = _group("Messages", as_json, quiet, debug)
# So that a script can pass it to every command, also to those that show no progress.
always_quiet = click.option("-q", "--quiet", is_flag=True, hidden=True, expose_value=False)
json_output = _all(as_json, always_quiet, debug)

effect = click.argument("effect", shell_complete=completion.effects)


def path(*names: str, metavar: str, help: str, **more: Any) -> Callable[[Command], Command]:
    """Return an option that names a file or a folder."""
    return click.option(*names, metavar=metavar, help=help, shell_complete=completion.files, **more)


device = click.option(
    "--device",
    metavar="auto|gpu|cpu|N",
    shell_complete=completion.words("auto", "gpu", "cpu"),
    callback=_device,
    expose_value=False,
    help="What to draw on. By default auto: a GPU, if there is one.",
)
root = path(
    "--root",
    metavar="DIR",
    multiple=True,
    callback=_roots,
    expose_value=False,
    help="Let effects read in this folder, in place of their own project. Repeatable. "
    "Or set FXREEL_ROOT.",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Draw on this Dask cluster, such as tcp://HOST:8786."
)

animation = click.option(
    "--animation",
    metavar="NAME",
    help="Which of a Godot scene's to play. By default its autoplay, or else the first but RESET.",
)
changes = _group(
    "Changing the effect",
    click.option("--size", metavar="WxH", callback=_size, help="Frame size in pixels."),
    click.option("--fps", metavar="RATE", help="Frames a second, such as 60 or 30000/1001."),
    click.option(
        "--frame-count", type=int, metavar="N", help="N frames over the clip, in place of --fps."
    ),
    click.option(
        "--duration",
        metavar="SECONDS",
        help="The clip's length, or auto: until all particles have died.",
    ),
    click.option("--seed", type=int, metavar="N", help="The random seed."),
    click.option(
        "--move",
        **completion.one_of("circle", "side_to_side"),
        help="Carry the emitters along a path, for an effect that trails behind something.",
    ),
    animation,
    click.option(
        "--set",
        multiple=True,
        metavar="PATH=VALUE",
        help="Change a key, such as emitters.a.forces.0.strength=2. Text stays as typed, any other "
        "VALUE is YAML, and null removes the key. Repeatable.",
    ),
    root,
)
drawing = _group(
    "Drawing",
    click.option(
        "--frames",
        metavar="A-B",
        callback=_frames,
        help="Only these frames, both included. Files keep their numbers.",
    ),
    _output_option("transparent"),
    _output_option("passes"),
    click.option(
        "--only",
        multiple=True,
        metavar="NAME",
        callback=lambda _, __, names: names or None,
        help="Draw just this emitter, mesh, beam, fluid, 2D sprite or water, and simulate "
        "all. Repeatable.",
    ),
    click.option(
        "--quality",
        **completion.one_of("draft", "normal", "high"),
        help="draft has no supersampling, motion blur or depth of field, and coarser fluids; "
        "high means --supersample 2 and --motion-blur 180 unless the file gives its own. "
        "By default normal.",
    ),
    click.option(
        "--supersample", type=int, metavar="N", help="Draw N times as large, and average."
    ),
    click.option(
        "--motion-blur", type=float, metavar="DEGREES", help="The shutter angle, such as 180."
    ),
    click.option(
        "--rasterizer",
        **completion.one_of("auto", "gl", "splat"),
        help="What draws. splat is compiled code, which auto takes for heavy work without a GPU.",
    ),
    device,
)
_FOR_SHEETS = [name for name, option in OUTPUT_OPTIONS.items() if "sheet" in option.needs]
_FOR_ALL = [name for name in OUTPUT_OPTIONS if name not in ("transparent", "passes", *_FOR_SHEETS)]
storing = _all(
    _group(
        "Storing",
        *map(_output_option, _FOR_ALL),
        click.option(
            "--angles", type=int, default=1, metavar="N", help="Render from N camera angles."
        ),
    ),
    _group("Sprite sheets", *map(_output_option, _FOR_SHEETS)),
)
reports = _all(
    path("--report", metavar="DIR", help="Write DIR/index.html, which shows what fails."),
    path("--junit", metavar="FILE.xml", help="Write the verdicts as JUnit XML."),
    path("--markdown", metavar="FILE.md", help="Write a summary for a pull request."),
)
comparing = _group(
    "Comparing",
    click.option(
        "--tolerance",
        type=float,
        metavar="LEVELS",
        help="The mean error allowed in any 3x3 pixels, of 255. By default 2.",
    ),
    click.option(
        "--bias",
        type=float,
        metavar="LEVELS",
        help="The shift allowed over any 16x16 pixels. By default 1.25, scaled with --tolerance.",
    ),
    click.option("--exact", is_flag=True, help="Allow no difference at all."),
    click.option("--flip", is_flag=True, help="Also report NVIDIA's FLIP, which is slow."),
    reports,
)
exclude = click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="In folders, skip what matches, such as '_*' or 'config/*.yaml'. Repeatable.",
)
many = _group(
    "Choosing effects",
    click.argument(
        "effects", nargs=-1, metavar="[EFFECT or DIR]...", shell_complete=completion.effects
    ),
    exclude,
    click.option("--presets", is_flag=True, help="Include every preset."),
    click.option(
        "-j", "--jobs", type=int, metavar="N", help="Effects at a time. By default one a core."
    ),
    click.option(
        "--shard", metavar="I/N", callback=_shard, help="Do only the Ith of N shards, from 1."
    ),
)
varying = _all(
    click.option(
        "--seeds",
        metavar="LIST",
        callback=numbers,
        help="Take each seed, as in 1-8 or 1,5,9.",
    ),
    click.option(
        "--sweep", multiple=True, metavar="PATH=A,B,C", help="Take each value of a key. Repeatable."
    ),
    path(
        "--data",
        metavar="FILE.csv",
        help="Take each row of a table. A column names a parameter, or a key as for --set.",
    ),
    click.option(
        "--name-column",
        metavar="NAME",
        help="The column that names each job. By default the first.",
    ),
)


def changes_in(options: dict[str, Any]) -> dict[str, Any]:
    """Take the options that change the effect out of a command's."""
    return {name: options.pop(name) for name in Changes.__annotations__ if name in options}
