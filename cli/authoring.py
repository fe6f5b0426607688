"""The commands that help to write effects, and `doctor`."""

from dataclasses import asdict
from typing import Any

import click

import fxreel
from fxreel.cli import completion, console, options


@click.command()
@click.argument(
    "effects",
    nargs=-1,
    required=True,
    metavar="EFFECT or DIR...",
    shell_complete=completion.effects,
)
@options.exclude
@options.changes
@options.reporting
def validate(
    effects: tuple[str, ...], exclude: tuple[str, ...], as_json: bool, quiet: bool, **changes: Any
) -> int:
    """Check effect files and their assets, and report every problem."""
    from fxreel.jobs.finding import find_effects

    reports = []
    for source in map(str, find_effects(effects, False, exclude, console.note)):
        problems: list[str] = []
        said: dict[str, tuple[str, ...]] = dict.fromkeys(
            ("warnings", "dropped", "approximated"), ()
        )
        try:
            effect = fxreel.load(source, **changes)
            said = {kind: getattr(effect, kind) for kind in said}
        except fxreel.InputError as error:
            problems = list(getattr(error, "problems", [str(error)]))
        reports.append({"source": source, "ok": not problems, "problems": problems, **said})
        console.warn(said["warnings"])
        for problem in problems:
            console.print_err(problem)
        if not (problems or as_json or quiet):
            console.print_out(f"{source}: ok")
    ok = all(report["ok"] for report in reports)
    if as_json:
        console.print_json({"ok": ok, "effects": reports})
    return 0 if ok else fxreel.InputError.exit_code


@click.command("list")
@options.json_output
def list_presets(as_json: bool) -> None:
    """List the presets, by kind."""
    from fxreel import catalog

    presets = catalog.list_presets()
    if as_json:
        console.print_json(presets)
        return
    width = max(len(preset["name"]) for preset in presets)
    for kind in catalog.preset_kinds():
        console.print_out(f"{kind}:")
        for preset in (each for each in presets if each["kind"] == kind):
            console.print_out(f"  {preset['name']:{width}}  {preset['description']}")


@click.command()
@click.argument("name")
@click.option(
    "--from",
    "preset",
    default="sparks",
    metavar="PRESET",
    shell_complete=completion.presets,
    help="What to copy. By default sparks.",
)
@options.debug
def new(name: str, preset: str) -> None:
    """Copy a preset to NAME.yaml, to edit."""
    from fxreel import catalog

    for path in catalog.copy_preset(preset, name):
        console.print_out(str(path))


@click.command()
@options.effect
@options.root
@options.device
@options.debug
def edit(effect: str) -> None:
    """Edit an effect in a window, with a live preview."""
    from fxreel.editor import launch

    launch.edit(effect, console.note)


class _ImportCommand(click.Command):
    """Looks the formats up only when the help is shown."""

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from fxreel.catalog import foreign_formats

        super().format_help_text(ctx, formatter)
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(f"FILE is {foreign_formats()}.")


@click.command("import", cls=_ImportCommand)
@click.argument("file", shell_complete=completion.files)
@options.path("-o", "--output", metavar="FILE.yaml", help="By default NAME.yaml in this folder.")
@options.animation
@options.root
@options.json_output
def import_effect(file: str, output: str | None, animation: str | None, as_json: bool) -> None:
    """Write another engine's particle file as an effect file."""
    result = fxreel.import_effect(file, output, animation=animation)
    console.warn(result.warnings)
    if as_json:
        console.print_json(asdict(result))
    else:
        for path in (result.output, *result.textures):
            console.print_out(path)


@click.command()
@click.argument("model", shell_complete=completion.files)
@options.path("-o", "--output", metavar="FILE.fxm", help="By default beside the model.")
@options.root
@options.json_output
def pack(model: str, output: str | None, as_json: bool) -> None:
    """Convert a model, with its textures and clips, to one .fxm file."""
    from fxreel.packing import pack_model

    report = pack_model(model, output)
    if as_json:
        console.print_json(report)
    else:
        console.print_out(report["output"])


@click.command()
@click.option("--json", is_flag=True, hidden=True, expose_value=False)  # as it always is
@options.debug
def schema() -> None:
    """Print the JSON Schema of effect files, for text editors."""
    from fxreel import catalog

    console.print_json(catalog.json_schema())


@click.command()
@options.device
@options.json_output
def doctor(as_json: bool) -> int:
    """Report the OpenGL driver and ffmpeg, or what to install."""
    from fxreel.doctor import examine

    report = examine()
    if as_json:
        console.print_json(report)
    else:
        gl, ffmpeg = report["gl"], report["ffmpeg"]
        console.print_out(f"fxreel {report['fxreel']} on Python {report['python']}")
        console.print_out("OpenGL: " + (gl.get("error") or f"{gl['renderer']}, {gl['version']}"))
        if not gl["ok"]:
            console.print_out("Without it, the CPU draws everything, after compiling its kernels.")
        for each in report["devices"]:
            console.print_out(
                f"device {each['index']}: {each['name']}, {'GPU' if each['is_gpu'] else 'software'}"
            )
        console.print_out(
            "ffmpeg: " + (ffmpeg.get("error") or f"{ffmpeg['version']}, {ffmpeg['path']}")
        )
    return 0 if report["ok"] else fxreel.MachineError.exit_code
