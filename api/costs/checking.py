"""Holding many effects to their budgets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Unpack

from fxreel.changes import overrides_of
from fxreel.core.plain import plain
from fxreel.costs import budgets
from fxreel.costs.inspecting import Inspection, inspect
from fxreel.costs.measuring import heat_map_at
from fxreel.drawing.frames import frame_range
from fxreel.effects.schema.effect import Effect
from fxreel.framing.fitting import resolve_auto
from fxreel.jobs.finding import Note, find_effects
from fxreel.jobs.job import Job, JobResult
from fxreel.jobs.pool import OnResult, run_all
from fxreel.jobs.reporting import case_of, reporting
from fxreel.jobs.selecting import load_variations
from fxreel.jobs.variations import Sweeps
from fxreel.loading import Source
from fxreel.media.files.staging import AnyPath
from fxreel.options import Changes


def with_costs(result: JobResult, effect: Effect, found: Inspection, draws: bool) -> JobResult:
    """Add the peaks to a result, and fail it if any is over budget. It `draws` the worst frame."""
    result = replace(result, peak=found.peak, over_budget=found.over_budget)
    if not found.over_budget:
        return result
    lines = [*map(budgets.line_of, found.over_budget)]
    worst = min(found.over_budget, key=lambda each: each["figure"] != "overdraw")
    figure = "overdraw" if worst["figure"] == "texture_mb" else worst["figure"]
    return replace(
        result,
        status=result.status if result.exit_code else "over_budget",
        exit_code=1,
        message="\n".join(
            filter(None, [result.message, *lines] if result.exit_code else [*lines, result.message])
        ),
        poster=heat_map_at(effect, found.costliest[figure]["time"]) if draws else "",
    )


def summary_of(peak: Mapping[str, float]) -> str:
    return ", ".join(f"{key} {budgets.shown(value)}" for key, value in peak.items())


def _result_of(name: str, source: str, effect: Effect, found: Inspection, draws: bool) -> JobResult:
    summary, frames = summary_of(found.peak), len(found.times)
    result = JobResult(name, source, "ok", 0, summary, frames=frames, warnings=found.warnings)
    return with_costs(result, effect, found, draws)


def work(job: Job) -> JobResult:
    started, effect, settings = perf_counter(), resolve_auto(job.read()), job.settings
    found = inspect(effect, frames=settings["frames"], budget=settings["budget"])
    result = _result_of(job.name, job.source, effect, found, settings["draws"])
    return replace(result, seconds=round(perf_counter() - started, 3))


def write_reports(
    effect: Effect,
    found: Inspection,
    report: AnyPath | None,
    junit: AnyPath | None,
    markdown: AnyPath | None,
) -> None:
    """Of one effect that has been inspected already."""
    with reporting(effect.inputs, report, junit, markdown) as write:
        write([case_of(_result_of(effect.name, effect.origin, effect, found, report is not None))])


def check_budgets(
    effects: Source | Iterable[Source],
    *,
    budget: budgets.Limits | None = None,
    presets: bool = False,
    exclude: Sequence[str] = (),
    seeds: Sequence[int] | None = None,
    sweep: Sweeps | None = None,
    data: AnyPath | None = None,
    name_column: str | None = None,
    frames: Sequence[int] | None = None,
    report: AnyPath | None = None,
    junit: AnyPath | None = None,
    markdown: AnyPath | None = None,
    jobs: int | None = None,
    shard: tuple[int, int] | None = None,
    on_result: OnResult | None = None,
    on_note: Note | None = None,
    **changes: Unpack[Changes],
) -> list[JobResult]:
    """Inspect files, folders of them and presets. `budget` gives the limits that an effect does
    not state. All are within budget if every result's `exit_code` is 0."""
    settings = {
        "budget": budgets.parsed(budget),
        "frames": frame_range(frames),
        "draws": report is not None,
    }
    sources = find_effects(effects, presets, exclude, on_note)
    loaded, inputs = load_variations(
        sources, overrides_of(changes), plain(seeds), sweep, data, name_column, on_note, shard
    )
    entries = [
        replace(entry[0], task=__name__, settings=settings) if isinstance(entry, tuple) else entry
        for entry in loaded
    ]
    with reporting([*inputs], report, junit, markdown) as write:
        write([*map(case_of, results := run_all(entries, jobs, on_result))])
    return results
