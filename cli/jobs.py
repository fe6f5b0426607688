"""How `batch`, `check` and `inspect` show their jobs."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fxreel.cli import console

if TYPE_CHECKING:
    from fxreel import JobResult


@contextmanager
def job_progress(label: str, quiet: bool) -> Iterator[Callable[["JobResult", int, int], None]]:
    """Show progress over jobs, and each one's errors and warnings as they come."""
    with console.progress(label, "effects", quiet) as progress:

        def on_result(result: "JobResult", done: int, total: int) -> None:
            if result.status == "failed":
                console.print_error(result.message)
            console.warn(result.warnings)
            progress(done, total)

        yield on_result


def _summary(result: "JobResult") -> str:
    if result.status == "failed":  # the whole message has gone to stderr
        return textwrap.shorten(result.message.partition("\n")[0], 120, placeholder=" ...")
    return result.message.partition("\n")[0] or ", ".join(result.outputs)


def print_results(results: list["JobResult"], quiet: bool) -> None:
    rows = [
        (result.name, result.status, str(result.frames), f"{result.seconds:.1f}", _summary(result))
        for result in results
    ]
    console.print_table(("effect", "status", "frames", "seconds", "result"), rows)
    for result in (each for each in results if each.status != "failed"):
        for line in result.message.splitlines()[1:]:
            console.print_out(f"{result.name}: {line}")
    if len(results) > 1 and not quiet:
        counts = Counter(result.status for result in results)
        console.print_err(", ".join(f"{count} {status}" for status, count in counts.items()))


def print_verdicts(results: list["JobResult"], as_json: bool, quiet: bool) -> int:
    """Return the exit code."""
    code = max((result.exit_code for result in results), default=0)
    if as_json:
        console.print_json({"ok": code == 0, "jobs": [result.fields() for result in results]})
    else:
        print_results(results, quiet)
    return code
