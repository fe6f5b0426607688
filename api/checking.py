"""Checking effects against stored frames."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from time import perf_counter
from typing import Unpack

from fxreel.comparing import protect_from_report, tolerance_of
from fxreel.drawing import draw, frame_numbers
from fxreel.errors import InputError
from fxreel.finding import find_effects
from fxreel.frames.comparison import compare_frames
from fxreel.frames.pattern import DEFAULT_NAME, Pattern
from fxreel.frames.readers import read_image
from fxreel.frames.writer import Storage
from fxreel.jobs import Job, JobResult, inputs_of, load_all
from fxreel.loading import AnyPath, Changes, overrides_of
from fxreel.outputs import plan_outputs, protect
from fxreel.rendering import render
from fxreel.workers import OnResult, run_all


def work(job: Job) -> JobResult:
    settings, effect = job.settings, job.load()
    frames = settings["frames"] and range(*settings["frames"])
    pattern, transparent = Path(settings["golden"], job.name, DEFAULT_NAME), settings["transparent"]
    if settings["update"]:
        done = render(effect, pattern, frames=frames, transparent=transparent)
        facts = done.outputs, done.frames, done.seconds, done.warnings
        return JobResult(job.name, job.source, "ok", 0, "", *facts)
    started, numbers = perf_counter(), frame_numbers(effect, frames)
    golden = Pattern.parse(pattern)
    assert golden is not None
    stored = [number for number in golden.existing() if frames is None or number in frames]
    if missing := sorted(set(numbers) - set(stored)):
        what = f"{len(missing)} of {len(numbers)} golden frames" if stored else "the golden frames"
        message = f"{what} are missing, from {golden.path(missing[0])}; store them with --update"
        return JobResult(job.name, job.source, "missing", 1, message)

    warnings: list[str] = []
    expected = ((number, read_image(golden.path(number))) for number in stored)
    report = settings["report"] and Path(settings["report"], job.name)
    with closing(draw(effect, map(effect.frame_time, numbers), transparent, warnings)) as drawn:
        verdict = compare_frames(
            expected,
            enumerate((p["uint8"] for p in drawn), numbers.start),
            settings["tolerance"],
            report,
        )
    return JobResult(
        job.name,
        job.source,
        "same" if verdict.same else "different",
        0 if verdict.same else 1,
        verdict.message,
        verdict.report,
        verdict.frames,
        round(perf_counter() - started, 3),
        warnings,
        asdict(verdict),
    )


def check(
    effects: Iterable[AnyPath],
    golden: AnyPath,
    *,
    presets: bool = False,
    update: bool = False,
    tolerance: int | None = None,
    exact: bool = False,
    report: AnyPath | None = None,
    jobs: int | None = None,
    frames: range | None = None,
    transparent: bool = False,
    on_result: OnResult | None = None,
    **changes: Unpack[Changes],
) -> list[JobResult]:
    """Render effects and compare them with the frames in `golden`/NAME/, or `update` those.

    A check passes if every result's `exit_code` is 0.
    """
    if update and (changes.get("set") or changes.get("seed") is not None):
        raise InputError(
            "--update refuses --set and --seed: goldens must show the file as it is saved; "
            "change the file instead"
        )
    tolerance, overrides = tolerance_of(tolerance, exact), overrides_of(changes)
    loaded = load_all(find_effects(effects, presets), overrides)
    settings = {
        "golden": str(golden),
        "update": update,
        "tolerance": tolerance,
        "transparent": transparent,
    }
    settings |= {"frames": frames and (frames.start, frames.stop), "report": report and str(report)}
    for job, effect in (entry for entry in loaded if isinstance(entry, tuple)):
        if update:
            plan = plan_outputs(effect, [Path(golden, job.name, DEFAULT_NAME)], Storage())
            protect(inputs_of(loaded), plan.writers)
        elif report is not None:
            protect_from_report(inputs_of(loaded), Path(report, job.name))
    entries = [
        replace(entry[0], task="checking", settings=settings) if isinstance(entry, tuple) else entry
        for entry in loaded
    ]
    return run_all(entries, jobs, on_result)
