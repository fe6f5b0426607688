"""How `batch` and `check` show their jobs."""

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
