"""Renders one effect of a batch."""

import os
from pathlib import Path

from fxreel.batches import receipts
from fxreel.effects.schema.effect import Effect
from fxreel.framing.fitting import resolve_auto
from fxreel.jobs.job import Job, JobResult
from fxreel.media.writing.formats import FORMATS
from fxreel.media.writing.previews import PosterWriter
from fxreel.outputs.executing import execute_plan
from fxreel.outputs.planning import Plan, plan_outputs

SHEET = "sheet"
BATCH_FORMATS = (*FORMATS, SHEET)
_SUFFIXES = {n: f"{os.sep}%04d.{n}" if kind.is_still else f".{n}" for n, kind in FORMATS.items()}


def plan_of(job: Job, effect: Effect, provenance: str | None = None) -> Plan:
    settings = job.settings
    stem, formats = str(Path(settings["folder"], job.name)), settings["formats"]
    return plan_outputs(
        effect,
        [stem + _SUFFIXES[name] for name in formats if name != SHEET],
        settings["storage"],
        settings["frames"] and range(*settings["frames"]),
        f"{stem}.png" if SHEET in formats else None,
        angles=settings["angles"],
        provenance=provenance,
    )


def rendered(job: Job, effect: Effect, plan: Plan) -> JobResult:
    plan.angles[0].append(poster := PosterWriter(plan.clip))
    done = execute_plan(effect, plan)
    facts = done.outputs, done.frames, done.seconds, done.warnings
    sizes = [done.sizes.get(path, 0) for path in done.outputs]
    return JobResult(job.name, job.source, "ok", 0, "", *facts, sizes=sizes, poster=poster.poster)


def work(job: Job) -> JobResult:
    unresolved = job.read()
    key, effect = receipts.key_of(job, unresolved), resolve_auto(unresolved)
    result = rendered(job, effect, plan := plan_of(job, effect))
    receipts.write(job, key, result, plan.files())
    return result
