"""Writes the reports of `compare`, `check` and `inspect`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations
from pathlib import Path

from fxreel.errors import InputError
from fxreel.jobs.job import JobResult
from fxreel.media.comparing.comparison import Comparison
from fxreel.media.files.staging import (
    AnyPath,
    atomic_write,
    check_not_input,
    is_stream,
    same_file,
    writing,
)
from fxreel.media.reports import summaries
from fxreel.media.reports.html_report import report_page
from fxreel.media.reports.summaries import Case

Report = Callable[[Sequence[Case]], list[str]]  # writes them, and returns their paths


def case_of(result: JobResult) -> Case:
    comparison = None if result.comparison is None else Comparison(**result.comparison)
    outcome = result.status, result.exit_code, result.message, result.seconds
    return Case(result.name, *outcome, comparison, result.diffs, result.poster)


@contextmanager
def reporting(
    inputs: Sequence[Path], page: AnyPath | None, junit: AnyPath | None, markdown: AnyPath | None
) -> Iterator[Report]:
    """Check the reports' paths before the work. The files appear when the `with` ends."""
    wanted = [(None if page is None else Path(page, "index.html"), report_page)]
    given = [*wanted, (junit, summaries.junit), (markdown, summaries.markdown)]
    files = [(Path(path), write) for path, write in given if path is not None]
    for path, _ in files:
        check_not_input(path, inputs)
    for (first, _), (second, _) in combinations(files, 2):
        if same_file(first, second) and not is_stream(first):
            raise InputError(f"{second}: is written twice; give each report its own name")
    with ExitStack() as stack:
        drafts = [
            stack.enter_context(
                atomic_write(path, "report" if write is report_page else "anything")
            )
            for path, write in files
        ]

        def report(cases: Sequence[Case]) -> list[str]:
            for draft, (path, write) in zip(drafts, files, strict=True):
                with writing(path):
                    draft.write_text(write(cases), encoding="utf-8")
            return [str(path) for path, _ in files]

        yield report
