"""Checking effects against stored frames."""

from collections.abc import Iterable
from dataclasses import astuple, replace
from pathlib import Path
from typing import Unpack

from fxreel.batching import inputs_of, plan_renders
from fxreel.comparing import protect_from_report, tolerance_of
from fxreel.errors import InputError
from fxreel.jobs import Job, JobResult, find_effects, load_all
from fxreel.loading import AnyPath, Changes, overrides_of
from fxreel.workers import OnResult, run_all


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
    span = None if frames is None else (frames.start, frames.stop)
    template = Job("", "", list(map(astuple, overrides)), span, transparent, tolerance=tolerance)
    if update:
        return run_all(plan_renders(loaded, template, Path(golden), ["png"]), jobs, on_result)

    entries: list[Job | JobResult] = []
    inputs = inputs_of(loaded)
    for source, effect in loaded.items():
        if isinstance(effect, JobResult):
            entries.append(effect)
            continue
        job = replace(
            template, name=effect.name, source=source, golden=str(Path(golden, effect.name))
        )
        if report is not None:
            protect_from_report(inputs, Path(report, effect.name))
            job = replace(job, report=str(Path(report, effect.name)))
        entries.append(job)
    return run_all(entries, jobs, on_result)
