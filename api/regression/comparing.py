"""Comparing frames that are already on disk."""

from dataclasses import replace
from pathlib import Path

from fxreel.core.plain import plain
from fxreel.jobs.reporting import reporting
from fxreel.media.comparing.comparison import Comparison
from fxreel.media.comparing.file_comparison import FileComparer, files_in
from fxreel.media.comparing.metrics import Tolerance
from fxreel.media.files.staging import AnyPath
from fxreel.media.reports.summaries import Case


def compare(
    expected: AnyPath,
    actual: AnyPath,
    *,
    tolerance: float | None = None,
    bias: float | None = None,
    exact: bool = False,
    flip: bool = False,
    report: AnyPath | None = None,
    junit: AnyPath | None = None,
    markdown: AnyPath | None = None,
) -> Comparison:
    """Compare two images, sequences, animations or videos: all that they hold.

    `tolerance` is the mean error allowed in a small window, and `bias` the shift of colour allowed
    over a region, in levels of 255. `report` is a folder for an HTML page.
    """
    comparer = FileComparer(
        Tolerance(plain(tolerance), plain(bias), exact), flip, report is not None
    )
    pair = Path(expected), Path(actual)
    with reporting([*files_in(pair[0]), *files_in(pair[1])], report, junit, markdown) as write:
        verdict, diffs = comparer.compare(*pair)
        outcome = ("same", 0) if verdict.same else ("different", 1)
        case = Case(f"{expected} and {actual}", *outcome, verdict.message, 0.0, verdict, diffs)
        return replace(verdict, report=write([case]))
