"""The job that checks one effect against its golden folder, or brings that folder up to date."""

from dataclasses import replace
from pathlib import Path
from time import perf_counter

from fxreel.costs import budgets
from fxreel.costs.checking import with_costs
from fxreel.effects.files.roots import confined_to
from fxreel.effects.schema.shot.check import Check
from fxreel.errors import InputError, one_line
from fxreel.jobs.job import Job, JobResult
from fxreel.media.comparing.metrics import Tolerance
from fxreel.regression import goldens
from fxreel.regression.subject import Subject
from fxreel.regression.updating import Update
from fxreel.regression.verifying import Incomplete, Verification


def _tolerance(job: Job, subject: Subject) -> Tolerance:
    own = subject.effect.check or Check.model_validate({})
    asked = Tolerance(**job.settings["tolerance"])
    if not asked.exact:
        local = own.tolerance if asked.local is None else asked.local
        asked = replace(asked, local=local, bias=own.bias if asked.bias is None else asked.bias)
    return replace(asked, ignore=own.ignore)


def _stored(folder: Path, updates: bool) -> goldens.Record | None:
    try:
        return goldens.read_record(folder)
    except InputError as error:
        if not updates or isinstance(error, goldens.NotReplaceable):
            raise
        return None


def _result(job: Job, subject: Subject) -> JobResult:
    if job.settings["update"]:
        return Update(job, subject, _tolerance(job, subject)).result()
    try:
        if subject.stored is None:
            raise Incomplete(f"{subject.folder} holds no golden frames; store them with --update")
        return Verification(job, subject, subject.stored, _tolerance(job, subject)).result()
    except Incomplete as error:
        return JobResult(job.name, job.source, "missing", 1, one_line(str(error)))


def _with_cost(result: JobResult, job: Job, subject: Subject) -> JobResult:
    """It is measured only if it has a budget, or may have moved."""
    was = subject.stored and subject.stored.cost
    has_changed = bool(was) and (result.status == "different" or subject.is_edited)
    if not (subject.effect.budget or has_changed) or (cost := subject.cost) is None:
        return result
    if moved := budgets.movement(was or {}, cost.peak):
        result = replace(result, message=f"{result.message}\n{moved}")
    return with_costs(result, subject.fitted, cost, job.settings["diffs"])


def work(job: Job) -> JobResult:
    started, folder = perf_counter(), Path(job.settings["golden"], job.name)
    with confined_to(goldens.roots_of(folder.parent)):
        subject = Subject(job, folder, _stored(folder, job.settings["update"]))
        result = _with_cost(_result(job, subject), job, subject)
    return replace(result, seconds=round(perf_counter() - started, 3), warnings=subject.warnings)
