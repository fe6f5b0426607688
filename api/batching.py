"""Rendering many effects into one folder."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any, Unpack

from fxreel import __version__
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.frames.formats import FORMATS
from fxreel.frames.staging import replacing
from fxreel.frames.writer import DEFAULT_CRF, Writer, same_file
from fxreel.jobs import MANIFEST, Job, JobResult, find_effects, load_all
from fxreel.loading import AnyPath, Changes, overrides_of
from fxreel.rendering import protect, writers_for
from fxreel.workers import OnResult, run_all

MANIFEST_VERSION = 1


def plan_renders(
    loaded: dict[str, Effect | JobResult], template: Job, folder: Path, formats: list[str]
) -> list[Job | JobResult]:
    """Return a job for each effect that loaded, having checked that none replaces an input."""
    entries: list[Job | JobResult] = []
    writers: list[Writer] = []
    for source, effect in loaded.items():
        if isinstance(effect, JobResult):
            entries.append(effect)
            continue
        stem = str(folder / effect.name)
        outputs = [stem + (os.sep if ending == "png" else f".{ending}") for ending in formats]
        job = replace(template, name=effect.name, source=source, outputs=outputs)
        writers += writers_for(effect, outputs, None, job.transparent, job.crf)
        entries.append(job)
    protect(inputs_of(loaded), writers)
    return entries


def inputs_of(loaded: dict[str, Effect | JobResult]) -> set[Path]:
    effects = (effect for effect in loaded.values() if isinstance(effect, Effect))
    return {*map(Path, loaded), *(path for effect in effects for path in effect.inputs)}


def manifest_of(results: list[JobResult], folder: AnyPath) -> dict[str, Any]:
    """Describe a batch. Outputs are relative to its folder, so that the folder can be moved."""
    jobs = [asdict(result) for result in results]
    for job in jobs:
        del job["comparison"]
        job["outputs"] = [Path(path).relative_to(folder).as_posix() for path in job["outputs"]]
    return {"fxreel": __version__, "version": MANIFEST_VERSION, "jobs": jobs}


def batch(
    effects: Iterable[AnyPath],
    output: AnyPath,
    *,
    presets: bool = False,
    formats: Iterable[str] = ("mp4",),
    jobs: int | None = None,
    frames: range | None = None,
    transparent: bool = False,
    crf: int = DEFAULT_CRF,
    on_result: OnResult | None = None,
    **changes: Unpack[Changes],
) -> list[JobResult]:
    """Render files, folders of them and presets into the folder `output`, with a manifest.json.

    An effect that fails gets a result that says so, and the rest go on.
    """
    folder, overrides = Path(output), overrides_of(changes)
    endings = list(dict.fromkeys(ending.lower().lstrip(".") for ending in formats))
    for ending in endings:
        if ending not in FORMATS:
            raise InputError(f"--format {ending}: use one of {', '.join(FORMATS)}")
    loaded = load_all(find_effects(effects, presets), overrides)
    if any(same_file(path, folder / MANIFEST) for path in inputs_of(loaded)):
        raise InputError(f"{folder / MANIFEST}: is an input, not a manifest; write elsewhere")

    span = None if frames is None else (frames.start, frames.stop)
    template = Job("", "", list(map(astuple, overrides)), span, transparent, crf=crf)
    entries = plan_renders(loaded, template, folder, endings)
    with replacing(folder / MANIFEST) as manifest:  # entered first: it proves the folder writable
        results = run_all(entries, jobs, on_result)
        manifest.write_text(json.dumps(manifest_of(results, folder), indent=2) + "\n")
    return results
