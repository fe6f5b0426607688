"""The commands that render."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import click

import fxreel
from fxreel.cli import completion, console, options
from fxreel.cli.grouped_help import GroupedCommand
from fxreel.cli.jobs import job_progress, print_results
from fxreel.startup import preload_driver


class _OutputOption(click.Option):
    """Looks the formats up only when the help is shown, since the writers are slow to import."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from fxreel.outputs.planning import described_outputs

        usage, text = super().get_help_record(ctx) or ("", "")
        return usage, f"{described_outputs()}. {text}"


@click.command(cls=GroupedCommand)
@options.effect
@options.path(
    "-o",
    "--output",
    "outputs",
    cls=_OutputOption,
    multiple=True,
    metavar="PATH",
    help="Repeatable. By default out/NAME.mp4.",
)
@click.option("--time", type=float, metavar="SECONDS", help="A still's time. By default half way.")
@options.path(
    "--sheet", metavar="FILE.png", help="Pack a sprite sheet, PNG or EXR, and write FILE.json."
)
@options.path("--contact-sheet", metavar="FILE.png", help="Show the clip in one labelled image.")
@click.option(
    "--watch", is_flag=True, help="Render again whenever one of its files is saved, until Ctrl-C."
)
@options.changes
@options.drawing
@options.storing
@options.scheduler
@options.reporting
def render(
    effect: str, outputs: tuple[str, ...], watch: bool, as_json: bool, quiet: bool, **rest: Any
) -> None:
    """Render an effect file or a preset to video or images."""
    preload_driver()
    changes = options.changes_in(rest)

    def once(after_frame: Callable[[], None] = lambda: None) -> None:
        loaded = fxreel.load(effect, **changes)
        with console.progress(loaded.name, "frames", quiet) as show:

            def progress(done: int, total: int) -> None:
                after_frame()
                show(done, total)

            result = fxreel.render(loaded, outputs or None, progress=progress, **rest)
        console.warn(result.warnings)
        if as_json:
            console.print_json(asdict(result))
        else:
            for path in result.outputs:
                console.print_out(path)
                if path in result.sizes and (rest["max_size"] or sys.stderr.isatty()) and not quiet:
                    quality = f", with {result.qualities[path]}" if path in result.qualities else ""
                    console.print_err(f"  {result.sizes[path]:,} bytes{quality}")
            for path, scales in result.scales.items():
                console.print_err(
                    f"{path}: {', '.join(f'{key} {value}' for key, value in scales.items())}"
                )

    def ended(error: fxreel.FxreelError | None) -> None:
        if error is not None:
            console.print_error(str(error))
        if not quiet:
            console.print_err(f"watching {effect}; Ctrl-C ends it")

    if not watch:
        once()
        return
    if as_json:
        raise click.UsageError("--json prints one document, and --watch never ends; leave one out")
    from fxreel.watching import on_every_save

    on_every_save(once, ended)


@click.command(cls=GroupedCommand)
@options.many
@options.path("-o", "--output", required=True, metavar="DIR", help="The folder to write to.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    default=["mp4"],
    metavar="FORMAT",
    shell_complete=completion.formats,
    help="An extension that render takes, such as webm or gif; png or exr for a folder of frames; "
    "or sheet. Repeatable. By default mp4.",
)
@options.varying
@options.changes
@options.drawing
@options.storing
@options.scheduler
@click.option("--force", is_flag=True, help="Render also what is up to date.")
@options.reporting
def batch(effects: tuple[str, ...], output: str, as_json: bool, quiet: bool, **rest: Any) -> int:
    """Render many effects into a folder.

    It also gets a manifest.json and a gallery, index.html.
    """
    from fxreel.batches.batching import manifest_of

    with job_progress("batch", quiet) as on_result:
        results = fxreel.batch(effects, output, on_result=on_result, on_note=console.note, **rest)
    if as_json:
        console.print_json(manifest_of(results, output))
    else:
        print_results(results, quiet)
    codes = {result.exit_code for result in results}
    machine_failed = codes == {fxreel.MachineError.exit_code}
    return max(codes) if machine_failed else min(max(codes, default=0), 1)
