"""Rendering many effects into one folder."""

import json
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack, cast

from fxreel import __version__
from fxreel.batches import batch_job, receipts
from fxreel.batches.batch_job import BATCH_FORMATS, plan_of
from fxreel.batches.gallery import gallery_of
from fxreel.changes import overrides_of
from fxreel.core.plain import plain
from fxreel.core.signals import uninterrupted
from fxreel.drawing.frames import frame_range
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.jobs.finding import Note, find_effects
from fxreel.jobs.job import Job, JobResult
from fxreel.jobs.pool import OnResult, run_all
from fxreel.jobs.selecting import load_variations
from fxreel.jobs.variations import Sweeps
from fxreel.loading import Source
from fxreel.media.files.ownership import check_inside, check_outputs_ours
from fxreel.media.files.staging import AnyPath, atomic_write, check_not_input
from fxreel.media.writing.options import OUTPUT_OPTIONS, OutputOptions, with_defaults
from fxreel.media.writing.writer import Writer
from fxreel.options import Changes
from fxreel.outputs.planning import check_inputs_safe

MANIFEST, GALLERY = "manifest.json", "index.html"
MANIFEST_VERSION = 1


class BatchOptions(Changes, OutputOptions):
    pass


def manifest_of(results: list[JobResult], folder: AnyPath) -> dict[str, Any]:
    """Describe a batch. Outputs are relative to its folder, so that the folder can be moved."""
    jobs = [result.fields() for result in results]
    for job in jobs:
        del job["comparison"], job["causes"], job["peak"], job["over_budget"]
        job["outputs"] = [Path(path).relative_to(folder).as_posix() for path in job["outputs"]]
    return {"fxreel": __version__, "version": MANIFEST_VERSION, "jobs": jobs}


def batch(
    effects: Source | Iterable[Source],
    output: AnyPath,
    *,
    presets: bool = False,
    exclude: Sequence[str] = (),
    formats: Iterable[str] = ("mp4",),
    seeds: Sequence[int] | None = None,
    sweep: Sweeps | None = None,
    data: AnyPath | None = None,
    name_column: str | None = None,
    jobs: int | None = None,
    shard: tuple[int, int] | None = None,
    force: bool = False,
    scheduler: str | None = None,
    frames: Sequence[int] | None = None,
    angles: int = 1,
    on_result: OnResult | None = None,
    on_note: Note | None = None,
    **options: Unpack[BatchOptions],
) -> list[JobResult]:
    """Render files, folders of them and presets into the folder `output`, with a manifest.json
    and an index.html. An effect that fails gets a result that says so, and the rest go on."""
    folder, given = Path(output), cast(dict[str, Any], options)
    stored = with_defaults({name: given.pop(name) for name in OUTPUT_OPTIONS if name in given})
    formats = [formats] if isinstance(formats, str) else formats
    names = list(dict.fromkeys(name.lower().lstrip(".") for name in formats))
    for name in names:
        if name not in BATCH_FORMATS:
            raise InputError(f"--format {name}: use one of {', '.join(BATCH_FORMATS)}")
    frames = frame_range(frames)
    sources = find_effects(effects, presets, exclude, on_note)
    loaded, inputs = load_variations(
        sources,
        overrides_of(cast(Changes, given)),
        plain(seeds),
        sweep,
        data,
        name_column,
        on_note,
        shard,
    )

    settings: dict[str, Any] = {"folder": str(folder), "formats": names, "storage": stored}
    settings |= {"frames": frames and (frames.start, frames.stop), "angles": plain(angles)}
    entries: list[Job | JobResult] = []
    writers: list[Writer] = []
    for entry in loaded:
        if isinstance(entry, JobResult):
            entries.append(entry)
            continue
        job = replace(entry[0], task=batch_job.__name__, settings=settings)
        writers += _planned_writers(job, entry[1])
        check_inside(receipts.path_of(job), folder)
        entries.append(
            job if force else receipts.skipped(job, receipts.key_of(job, entry[1])) or job
        )
    _check_no_overwrites(inputs, writers, folder)

    remote = None
    if scheduler is not None:
        from fxreel.batches.on_cluster import run_on_cluster

        remote = partial(run_on_cluster, scheduler)
    with (
        ExitStack() as publishing,
        atomic_write(folder / MANIFEST, "manifest") as manifest,
        atomic_write(folder / GALLERY, "gallery") as gallery,
    ):
        results = run_all(entries, jobs, on_result, remote)  # by now the folder has proved writable
        manifest.write_text(json.dumps(manifest_of(results, folder), indent=2) + "\n")
        gallery.write_text(gallery_of(results, folder), encoding="utf-8")
        publishing.enter_context(uninterrupted())
    return results


def _planned_writers(job: Job, effect: Effect) -> list[Writer]:
    """Return the job's writers, for checking paths. Errors about length or size come later."""
    output = effect.output.model_copy(update={"size": (2, 2)})
    brief = effect.model_copy(update={"duration": effect.frame_time(1), "output": output})
    return plan_of(replace(job, settings=job.settings | {"frames": None}), brief, "none").writers


def _check_no_overwrites(inputs: set[Path], writers: list[Writer], folder: Path) -> None:
    check_inputs_safe(inputs, writers)
    check_not_input(folder / MANIFEST, inputs)
    taken = {str(folder / MANIFEST).casefold(), str(folder / GALLERY).casefold()}
    for path in (path for writer in writers for path in writer.paths):
        if str(path).casefold() in taken:
            raise InputError(f"{path}: would be written twice; rename an effect")
        taken.add(str(path).casefold())
    paths = [path for writer in writers for path in writer.paths]
    for path in paths:
        check_inside(path, folder)
    check_outputs_ours(paths)
