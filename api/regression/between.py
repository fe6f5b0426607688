"""Looks for a change in the frames between the stored ones, by their fingerprints."""

from collections.abc import Iterator
from dataclasses import replace

from fxreel.core.images import Frame
from fxreel.effects.files.roots import check_links
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.media.comparing import fingerprints
from fxreel.media.comparing.comparison import Finding, compare_frames
from fxreel.media.comparing.metrics import Tolerance
from fxreel.media.reading.frames import read_image
from fxreel.regression.goldens import FINGERPRINTS, Record
from fxreel.regression.subject import Subject

_SHARE_OF_BIAS = 0.25  # a cell may shift by this much of the bias limit


def against_fingerprints(
    subject: Subject, effect: Effect, stored: Record, tolerance: Tolerance, with_diffs: bool
) -> Finding | None:
    """Return what differs, if anything does. The stored frames must have passed."""
    assert stored.fingerprinted is not None
    (first, last), path = stored.fingerprinted, subject.folder / FINGERPRINTS
    check_links(path)
    try:
        rows = fingerprints.decode(read_image(path), subject.effect.output.size[::-1])
        prints = dict(zip(range(first, last + 1), rows, strict=True))
    except ValueError as error:
        raise InputError(f"{path}: does not fit; store it again with --update") from error

    def shifted(numbers: list[int]) -> Iterator[tuple[int, Frame, Frame]]:
        for number, frame in subject.drawn(effect, numbers):
            yield number, frame, fingerprints.shifts(prints[number], frame, tolerance.ignore)

    numbers = [number for number in subject.span if number in prints]
    worst = {number: float(abs(shifts).max()) for number, _, shifts in shifted(numbers)}
    # The stored frames passed, so twice their largest shift is allowed.
    forgiven = max((worst.get(number, 0.0) for number in stored.frames), default=0.0)
    limit = max(_SHARE_OF_BIAS * tolerance.limits[1], 2 * forgiven)
    if not (failing := sorted((n for n in worst if worst[n] > limit), key=lambda n: -worst[n])):
        return None
    shown = list(shifted(sorted(failing[:3])))
    verdict, diffs = compare_frames(
        ((number, fingerprints.estimate(frame, shifts)) for number, frame, shifts in shown),
        ((number, frame) for number, frame, _ in shown),
        replace(tolerance, local=0, bias=0),
        with_diffs=with_diffs,
    )
    message = (
        f"{len(failing)} of {len(numbers)} frames differ from their fingerprints; in frame "
        f"{failing[0]}, a region shifts by {worst[failing[0]]:.1f} ({limit:.2g} is allowed); "
        "the expected pictures are estimates"
    )
    return replace(
        verdict,
        same=False,
        identical=False,
        message=message,
        frames=len(numbers),
        differing_frames=len(failing),
    ), diffs
