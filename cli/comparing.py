"""The commands for regression tests: compare and check."""

from dataclasses import asdict
from typing import Any

import click

import fxreel
from fxreel.cli import console, options
from fxreel.cli.rendering import job_progress, say_results


@click.command()
@click.argument("expected", metavar="A")
@click.argument("actual", metavar="B")
@options.comparing
@options.reporting
def compare(expected: str, actual: str, as_json: bool, quiet: bool, **rest: Any) -> int:
    """Compare two images, PNG sequences, GIFs or videos."""
    verdict = fxreel.compare(expected, actual, **rest)
    if as_json:
        console.say_json(asdict(verdict))
    else:
        console.say(f"{'same' if verdict.same else 'different'}: {verdict.message}")
        for path in verdict.report:
            console.say(path)
    return 0 if verdict.same else 1


@click.command()
@options.many
@click.option("--golden", required=True, metavar="DIR", help="The folder of stored frames.")
@click.option("--update", is_flag=True, help="Store the frames rather than compare them.")
@options.comparing
@options.changes
@options.drawing
@options.reporting
def check(effects: tuple[str, ...], golden: str, as_json: bool, quiet: bool, **rest: Any) -> int:
    """Render effects and compare them with stored frames."""
    with job_progress("check", quiet) as on_result:
        results = fxreel.check(effects, golden, on_result=on_result, **rest)
    code = max(result.exit_code for result in results)
    if as_json:
        console.say_json(
            {
                "ok": code == 0,
                "jobs": [
                    {k: v for k, v in asdict(result).items() if k != "poster"} for result in results
                ],
            }
        )
    else:
        say_results(results)
    return code
