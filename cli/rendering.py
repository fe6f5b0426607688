"""The commands that run effects: render, simulate and batch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import fxreel
from fxreel.cli import console, options

if TYPE_CHECKING:
    from fxreel import JobResult


@click.command()
@click.argument("effect")
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="PATH",
    help="NAME.mp4, .webm, .mov, .gif, .webp or .apng; NAME.png or .exr for a still; DIR/, "
    "DIR/%04d.png or DIR/%04d.exr for a sequence; or null. Repeatable. By default out/NAME.mp4.",
)
@click.option(
    "--time", type=float, metavar="SECONDS", help="A still's moment. By default half way."
)
@click.option("--sheet", metavar="FILE.png", help="Pack a sprite sheet, and write FILE.json.")
@click.option("--contact-sheet", metavar="FILE.png", help="Show the clip in one labelled picture.")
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
            console.say_json(asdict(result))
        else:
            for path in result.outputs:
                console.say(path)

    def ended(error: fxreel.FxreelError | None) -> None:
        if error is not None:
            console.tell(str(error))
        if not quiet:
            console.tell(f"watching {effect}; Ctrl-C ends it")

    if not watch:
        once()
        return
    if as_json:
        raise click.UsageError("--json prints one document, and --watch never ends; leave one out")
    from fxreel.watching import on_every_save

    on_every_save(once, ended)


@click.command()
@click.argument("effect")
@click.option("--time", type=float, required=True, metavar="SECONDS", help="Any time from 0.")
@click.option("-o", "--output", metavar="FILE.npz", help="Save the live particles as NumPy arrays.")
@options.changes
@options.reporting
def simulate(
    effect: str, time: float, output: str | None, as_json: bool, quiet: bool, **changes: Any
) -> None:
    """Report the particles alive at a moment, without drawing."""
    loaded = fxreel.load(effect, **changes)
    console.warn(loaded.warnings)
    state = fxreel.simulate(loaded, time, output)
    emitters = {
        name: {"alive": emitter.alive, "born": emitter.born, "hash": emitter.hash}
        for name, emitter in state.emitters.items()
    }
    if as_json:
        console.say_json({"time": state.time, "hash": state.hash, "emitters": emitters})
        return
    console.say(f"time {state.time:g}, hash {state.hash}")
    for name, counts in emitters.items():
        console.say(f"{name}: {counts['alive']} alive, {counts['born']} born")


@contextmanager
def job_progress(label: str, quiet: bool) -> Iterator[Callable[["JobResult", int, int], None]]:
    """Show progress over jobs, and each one's errors and warnings as they come."""
    with console.progress(label, "effects", quiet) as progress:

        def on_result(result: "JobResult", done: int, total: int) -> None:
            if result.status == "failed":
                console.tell(result.message)
            console.warn(result.warnings)
            progress(done, total)

        yield on_result


def say_results(results: list["JobResult"]) -> None:
    rows = [
        (
            result.name,
            result.status,
            str(result.frames),
            f"{result.seconds:.1f}",
            result.message.partition("\n")[0] or ", ".join(result.outputs),
        )
        for result in results
    ]
    console.say_table(("effect", "status", "frames", "seconds", "result"), rows)


@click.command()
@options.many
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write to.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    default=["mp4"],
    metavar="EXT",
    help="mp4 (the default), webm, mov, gif, webp, apng, sheet, or png or exr for a folder of "
    "frames. Repeatable.",
)
@click.option(
    "--seeds", metavar="LIST", callback=options.numbers, help="Render each, as in 1-8 or 1,5,9."
)
@click.option(
    "--sweep", multiple=True, metavar="PATH=A,B,C", help="Render each value of a key. Repeatable."
)
@options.changes
@options.drawing
@options.storing
@options.scheduler
@click.option("--force", is_flag=True, help="Render also what is up to date.")
@options.reporting
def batch(effects: tuple[str, ...], output: str, as_json: bool, quiet: bool, **rest: Any) -> int:
    """Render many effects into a folder, with a manifest.json and an index.html."""
    from fxreel.batching import manifest_of

    with job_progress("batch", quiet) as on_result:
        results = fxreel.batch(effects, output, on_result=on_result, on_note=console.note, **rest)
    if as_json:
        console.say_json(manifest_of(results, output))
    else:
        say_results(results)
    codes = {result.exit_code for result in results}
    machine_failed = codes == {fxreel.MachineError.exit_code}
    return max(codes) if machine_failed else min(max(codes, default=0), 1)
