"""The commands that help to write effects and to set up: validate, list, new, pack and so on."""

from dataclasses import asdict
from typing import Any

import click

import fxreel
from fxreel.cli import console, options


@click.command()
@click.argument("effects", nargs=-1, required=True, metavar="EFFECT...")
@options.changes
@options.reporting
def validate(effects: tuple[str, ...], as_json: bool, quiet: bool, **changes: Any) -> int:
    """Check effect files and their assets, and report every problem."""
    reports = []
    for source in effects:
        problems: list[str] = []
        warnings: tuple[str, ...] = ()
        try:
            warnings = fxreel.load(source, **changes).warnings
        except fxreel.InputError as error:
            problems = list(getattr(error, "problems", [str(error)]))
        reports.append(
            {"source": source, "ok": not problems, "problems": problems, "warnings": warnings}
        )
        console.warn(warnings)
        for problem in problems:
            console.tell(problem)
        if not (problems or as_json or quiet):
            console.say(f"{source}: ok")
    ok = all(report["ok"] for report in reports)
    if as_json:
        console.say_json({"ok": ok, "effects": reports})
    return 0 if ok else fxreel.InputError.exit_code


@click.command("list")
@options.as_json
@options.debug
def list_presets(as_json: bool) -> None:
    """List the presets."""
    from fxreel import catalog

    presets = catalog.list_presets()
    if as_json:
        console.say_json(presets)
    else:
        console.say_table(("preset", "description"), [list(preset.values()) for preset in presets])


@click.command()
@click.argument("name")
@click.option(
    "--from", "preset", default="sparks", show_default=True, metavar="PRESET", help="What to copy."
)
@options.debug
def new(name: str, preset: str) -> None:
    """Copy a preset to NAME.yaml, to edit."""
    from fxreel import catalog

    for path in catalog.copy_preset(preset, name):
        console.say(str(path))


@click.command()
@click.argument("effect")
@options.device
@options.debug
def edit(effect: str) -> None:
    """Open an effect in a window, with curves, gradients and a live picture."""
    from fxreel.editor import launch

    launch.edit(effect, console.note)


@click.command("import")
@click.argument("file")
@click.option("-o", "--output", metavar="FILE.yaml", help="By default NAME.yaml in this folder.")
@options.as_json
@options.debug
def import_effect(file: str, output: str | None, as_json: bool) -> None:
    """Write a Cocos2d .plist, Starling .pex or libGDX .p file as an effect to edit."""
    result = fxreel.import_effect(file, output)
    console.warn(result.warnings)
    if as_json:
        console.say_json(asdict(result))
    else:
        for path in (result.output, *result.textures):
            console.say(path)


@click.command()
@click.argument("model")
@click.option("-o", "--output", metavar="FILE.fxm", help="By default beside the model.")
@options.as_json
@options.debug
def pack(model: str, output: str | None, as_json: bool) -> None:
    """Convert a model, with its textures and clips, to one .fxm file."""
    from fxreel.packing import pack_model

    report = pack_model(model, output)
    if as_json:
        console.say_json(report)
    else:
        console.say(report["output"])


@click.command()
@options.as_json
@options.debug
def schema(as_json: bool) -> None:
    """Print the JSON Schema of effect files, for editors."""
    from fxreel import catalog

    console.say_json(catalog.json_schema())


@click.command()
@options.device
@options.as_json
@options.debug
def doctor(as_json: bool) -> int:
    """Report the OpenGL driver and ffmpeg, or what to install."""
    from fxreel.doctor import examine

    report = examine()
    if as_json:
        console.say_json(report)
    else:
        gl, ffmpeg = report["gl"], report["ffmpeg"]
        console.say(f"fxreel {report['fxreel']} on Python {report['python']}")
        console.say("OpenGL: " + (gl.get("error") or f"{gl['renderer']}, {gl['version']}"))
        for each in report["devices"]:
            console.say(
                f"device {each['index']}: {each['name']}, {'GPU' if each['is_gpu'] else 'software'}"
            )
        console.say("ffmpeg: " + (ffmpeg.get("error") or f"{ffmpeg['version']}, {ffmpeg['path']}"))
    return 0 if report["ok"] else fxreel.MachineError.exit_code
