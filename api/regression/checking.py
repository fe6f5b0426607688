"""Checking effects against stored frames."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Unpack

from fxreel.changes import overrides_of
from fxreel.core.images import pass_requests
from fxreel.core.pass_names import PASS_IMAGES
from fxreel.core.plain import plain
from fxreel.drawing.frames import frame_range
from fxreel.effects.files.roots import confined_to
from fxreel.effects.loading.overrides import Override
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.jobs.finding import Note, find_effects, is_excluded, listed
from fxreel.jobs.job import (
    Job,
    JobResult,
    Loaded,
    check_names_differ,
    inputs_of,
    load_all,
    load_variant,
    select_shard,
)
from fxreel.jobs.pool import OnResult, run_all
from fxreel.jobs.reporting import case_of, reporting
from fxreel.loading import Source
from fxreel.media.comparing.metrics import Tolerance
from fxreel.media.files.ownership import is_inside
from fxreel.media.files.pattern import Pattern
from fxreel.media.files.staging import AnyPath, same_file
from fxreel.media.writing.options import with_defaults
from fxreel.options import Changes
from fxreel.regression import golden_job, goldens


def _with_passes(
    loaded: Loaded, golden: Path, asked: Sequence[str], forget: bool
) -> Iterator[tuple[Job, Effect] | JobResult]:
    """Follow each effect with its passes: those asked for, and those that its golden remembers."""
    for entry in loaded:
        if isinstance(entry, JobResult):
            yield entry
            continue
        (job, effect), record, kept = entry, None, []
        folder = golden / job.name
        with suppress(InputError):  # the job reports it
            record = goldens.read_record(folder)
        if not forget:
            kept = goldens.passes_beside(folder, record, goldens.source_of(effect, folder))
        names = [name for name in PASS_IMAGES if name in (*asked, *kept)]
        yield replace(job, settings={"passes": names}), effect
        for name in names:
            overrides = [*job.overrides, Override("output.show", name, "--pass")]
            yield load_variant(replace(job, overrides=[]), overrides, f"_{name}")


def _orphans(
    golden: Path, loaded: Loaded, given: Iterable[Source], exclude: Sequence[str], prune: bool
) -> Iterator[JobResult]:
    """Find goldens whose effect is gone, or has another name now. That an effect was left out of
    this run does not make its goldens orphans."""
    names = {(entry[0] if isinstance(entry, tuple) else entry).name.casefold() for entry in loaded}
    from_files = (
        entry[1] for entry in loaded if isinstance(entry, tuple) and entry[0].mapping is None
    )
    files = {effect.inputs[0].resolve() for effect in from_files}
    broken = {Path(entry.source).resolve() for entry in loaded if isinstance(entry, JobResult)}
    paths = (Path(path) for path in given if isinstance(path, str | os.PathLike))
    searched = [path.resolve() for path in paths if os.path.isdir(path)]
    for folder in sorted(golden.iterdir()) if os.path.isdir(golden) else ():
        record = None
        with suppress(InputError):
            record = None if folder.name.casefold() in names else goldens.read_record(folder)
        if record is None or record.source == goldens.IN_MEMORY or not is_inside(folder, golden):
            continue
        source = goldens.source_file(record, folder).resolve()
        # If the goldens were moved, their paths are stale: look beside the other effects too.
        candidates = {source, *(file.with_name(source.name) for file in files)}
        if left_out := [candidate for candidate in candidates - files if os.path.exists(candidate)]:
            if (
                source in left_out
                and source not in broken
                and any(
                    source.is_relative_to(top) and not is_excluded(source, top, exclude)
                    for top in searched
                )
            ):
                message = (
                    f"{source}: has goldens in {folder}, but is no effect any more; restore it"
                )
                yield JobResult(folder.name, record.source, "failed", 2, message)
            continue
        if prune:
            goldens.remove(folder, record)
        outcome = "it was removed" if prune else "remove it with --prune"
        message = f"{folder} belongs to no effect; {outcome}"
        yield JobResult(folder.name, record.source, "pruned" if prune else "orphaned", 0, message)


def _protect(inputs: Iterable[Path], folders: list[Path]) -> None:
    frames = Pattern(Path(), "", 4, ".png")
    for path in (path.resolve() for path in inputs):
        is_golden = path.name == goldens.RECORD or frames.number(path.name) is not None
        if is_golden and any(same_file(path.parent, folder) for folder in folders):
            raise InputError(f"{path}: is an input, which a golden would replace; store elsewhere")


def check(
    effects: Source | Iterable[Source],
    golden: AnyPath,
    *,
    presets: bool = False,
    exclude: Sequence[str] = (),
    update: bool = False,
    prune: bool = False,
    forget: bool = False,
    all_frames: bool = False,
    every: int | None = None,
    frames: Sequence[int] | None = None,
    transparent: bool = False,
    passes: Sequence[str] = (),
    tolerance: float | None = None,
    bias: float | None = None,
    exact: bool = False,
    flip: bool = False,
    report: AnyPath | None = None,
    junit: AnyPath | None = None,
    markdown: AnyPath | None = None,
    jobs: int | None = None,
    shard: tuple[int, int] | None = None,
    on_result: OnResult | None = None,
    on_note: Note | None = None,
    **changes: Unpack[Changes],
) -> list[JobResult]:
    """Render effects and compare them with the frames in `golden`/NAME/, or `update` those.

    A check passes if every result's `exit_code` is 0. Orphaned goldens come last.
    """
    if (update or prune) and (changes.get("set") or changes.get("seed") is not None):
        raise InputError(
            f"--{'update' if update else 'prune'} refuses --set and --seed: goldens must show the "
            "file as it is saved; change the file instead"
        )
    if every is not None and every < 1:
        raise InputError(f"--every {every}: give 1 or more")
    allowed = Tolerance(plain(tolerance), plain(bias), exact)
    given, frames = listed(effects), frame_range(frames)
    asked = [each.name for each in pass_requests(with_defaults({"passes": passes})["passes"])]
    sources = find_effects(given, presets, exclude, on_note)
    confined = partial(confined_to, goldens.roots_of(Path(golden)))
    with confined():
        effects_alone = load_all(sources, overrides_of(changes))
        loaded = list(_with_passes(effects_alone, Path(golden), asked, forget))
    check_names_differ(loaded)
    span = None if frames is None else (frames.start, frames.stop - 1)
    options = {**changes, "transparent": transparent, "frames": span, "every": every}
    settings = {
        "golden": os.fspath(golden),
        "options": goldens.Options.of(plain(options)).given(),
        "tolerance": asdict(allowed),
        "update": update,
        "forget": forget,
        "passes": [],
        "all_frames": all_frames,
        "flip": flip,
        "diffs": report is not None,
    }
    entries: list[Job | JobResult] = [
        replace(entry[0], task=golden_job.__name__, settings=settings | entry[0].settings)
        if isinstance(entry, tuple)
        else entry
        for entry in select_shard(loaded, shard)
    ]
    inputs = inputs_of(loaded)
    _protect(inputs, [Path(golden, entry.name) for entry in entries if update])
    stored = [path for entry in entries for path in Path(golden, entry.name).glob("*")]
    with reporting([*inputs, *stored], report, junit, markdown) as write, confined():
        results = [
            *run_all(entries, jobs, on_result),
            *_orphans(Path(golden), loaded, given, exclude, prune),
        ]
        write([*map(case_of, results)])
    return results
