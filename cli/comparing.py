"""The commands for regression tests: compare and check."""

from dataclasses import asdict
from typing import Any

import click

import fxreel
from fxreel.cli import completion, console, options
from fxreel.cli.grouped_help import GroupedCommand
from fxreel.cli.jobs import job_progress, print_verdicts


@click.command()
@click.argument("expected", metavar="EXPECTED", shell_complete=completion.files)
@click.argument("actual", metavar="ACTUAL", shell_complete=completion.files)
@options.comparing
@options.json_output
def compare(expected: str, actual: str, as_json: bool, **rest: Any) -> int:
    """Compare two images, sequences, animations or videos."""
    verdict = fxreel.compare(expected, actual, **rest)
    if as_json:
        console.print_json(asdict(verdict))
    else:
        console.print_out(f"{'same' if verdict.same else 'different'}: {verdict.message}")
        for line in filter(None, [verdict.figures, *verdict.report]):
            console.print_out(line)
    return 0 if verdict.same else 1


@click.command(cls=GroupedCommand)
@options.many
@options.path("--golden", required=True, metavar="DIR", help="The folder of stored frames.")
@click.option("--update", is_flag=True, help="Store the frames that are missing or differ.")
@click.option("--every", type=int, metavar="N", help="Every Nth frame, in place of five in all.")
@click.option(
    "--all-frames",
    is_flag=True,
    help="Draw every frame even if nothing has changed, and test it against its fingerprint.",
)
@click.option("--forget", is_flag=True, help="Drop the options that the goldens were stored with.")
@click.option("--prune", is_flag=True, help="Remove the goldens of effects that are gone.")
@options.comparing
@options.changes
@options.drawing
@options.reporting
def check(effects: tuple[str, ...], golden: str, as_json: bool, quiet: bool, **rest: Any) -> int:
    """Render effects and compare them with stored frames."""
    with job_progress("check", quiet) as on_result:
        results = fxreel.check(effects, golden, on_result=on_result, on_note=console.note, **rest)
    return print_verdicts(results, as_json, quiet)
