"""Comparing frames that are already on disk."""

from contextlib import closing
from dataclasses import replace

from fxreel.core.plain import plain
from fxreel.media.comparison import Comparison, compare_frames
from fxreel.media.metrics import Tolerance
from fxreel.media.readers import files_of, gif_palette, is_lossy, read_frames
from fxreel.media.reports import Case
from fxreel.media.staging import AnyPath
from fxreel.media.timing import held, pairing
from fxreel.regression.reporting import reporting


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
    """Compare two images, sequences, animations or videos, frame by frame.

    `tolerance` is the mean error allowed in a small window, and `bias` the shift of colour allowed
    over a region, in levels of 255. `report` is a folder for an HTML page.
    """
    lossy = not exact and (is_lossy(expected) or is_lossy(actual))
    palette = b"" if exact else gif_palette(actual) or gif_palette(expected)
    allowed = Tolerance(plain(tolerance), plain(bias), exact, lossy, palette=palette)
    with (
        reporting([*files_of(expected), *files_of(actual)], report, junit, markdown) as write,
        closing(read_frames(expected)) as first,
        closing(read_frames(actual)) as second,
    ):
        holds, problem = pairing(expected, actual)
        streams = held(first, holds[0]), held(second, holds[1])
        verdict, diffs = compare_frames(*streams, allowed, flip, report is not None)
        verdict = verdict.failing(problem) if problem else verdict
        outcome = ("same", 0) if verdict.same else ("different", 1)
        case = Case(f"{expected} and {actual}", *outcome, verdict.message, 0.0, verdict, diffs)
        return replace(verdict, report=write([case]))
