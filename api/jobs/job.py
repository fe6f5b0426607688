"""The work on one effect of a batch or a check, as plain data that can go to another process."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from fxreel.core.plain import plain
from fxreel.effects.analysis.identity import effect_hash
from fxreel.effects.assets.textures import decoding_on_use
from fxreel.effects.files.document import Verbatim
from fxreel.effects.loading import loader
from fxreel.effects.loading.locating import locate
from fxreel.effects.loading.overrides import Override, sets_text
from fxreel.effects.schema.effect import Effect
from fxreel.errors import OUT_OF_MEMORY, EffectError, FxreelError, InputError, MachineError
from fxreel.framing.fitting import resolve_auto
from fxreel.jobs.unique_names import distinct_names
from fxreel.jobs.variations import Variation

Status = Literal[
    "ok", "skipped", "same", "different", "missing", "failed", "orphaned", "pruned", "over_budget"
]


@dataclass(frozen=True)
class JobResult:
    """What became of one effect in a batch or a check."""

    name: str
    source: str
    status: Status
    exit_code: int = 0  # what the command would have given for this effect alone
    message: str = ""
    outputs: list[str] = field(default_factory=list)
    frames: int = 0
    seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)
    comparison: dict[str, Any] | None = None  # the fields of a Comparison
    causes: list[dict[str, str]] = field(default_factory=list)  # each: kind, name and detail
    sizes: list[int] = field(default_factory=list)  # bytes, of each output
    peak: dict[str, float] | None = None  # by the keys of a budget, if they were measured
    over_budget: list[dict[str, Any]] = field(default_factory=list)  # as an Inspection's
    # As a data URI: one small frame of a batch, or the heat map of an effect that is over budget.
    poster: str = field(default="", repr=False)
    diffs: list[Any] = field(default_factory=list, repr=False)  # the FrameDiffs for a report

    def fields(self) -> dict[str, Any]:
        """Return every field except the images."""
        return {key: v for key, v in vars(self).items() if key not in ("poster", "diffs")}


@dataclass(frozen=True)
class Job:
    name: str
    source: str
    overrides: list[Override]
    task: str = ""  # the module whose `work(job)` does it
    settings: dict[str, Any] = field(default_factory=dict)
    mapping: dict[str, Any] | None = None  # the effect, if it has no file
    own_overrides: Sequence[Override] = ()  # those that an Effect was loaded with

    def read(self, *first: Override) -> Effect:
        """Load the effect, without resolving its `auto` values."""
        changes = [*self.own_overrides, *first, *self.overrides]
        if self.mapping is not None:
            return loader.load_mapping(self.mapping, changes)
        return loader.load_file(locate(self.source), changes)

    def takes_text(self, path: str) -> bool:
        with suppress(InputError):
            return sets_text(path, self.read())
        return False

    def failed(self, error: FxreelError) -> JobResult:
        return JobResult(self.name, self.source, "failed", error.exit_code, str(error))


Loaded = list[tuple[Job, Effect] | JobResult]


def _job_of(source: str | Mapping[str, Any] | Effect) -> Job:
    if isinstance(source, str):
        return Job(Path(source).stem, source, [])
    if not isinstance(source, Effect):
        return Job(str(source.get("name", "effect")), "effect", [], mapping=plain(source))
    if source.loading.recipe is not None:
        origin, overrides = source.loading.recipe
        job = _job_of(str(origin) if isinstance(origin, Path) else origin)
        job = replace(job, own_overrides=overrides)
        if effect_hash(resolve_auto(job.read())) == effect_hash(source):
            return job
    raise InputError(f"{source.origin}: has changed since it was loaded; load it again")


def load_variant(
    job: Job, overrides: list[Override], suffix: str, name: str | None = None
) -> tuple[Job, Effect] | JobResult:
    """`name` is the effect's before the suffix, if that is known."""
    try:
        if suffix:
            name = name or job.read(*overrides).name
            overrides = [*overrides, Override("name", Verbatim(name + suffix), "--sweep")]
        effect = job.read(*overrides)
    except InputError as error:
        return replace(job, name=job.name + suffix).failed(error)
    return replace(job, name=effect.name, overrides=overrides), effect


def _names_itself(job: Job) -> bool:
    try:
        return "name" in job.read().loading.locations
    except InputError:
        return False


def _with_twins_renamed(jobs: list[Job]) -> Iterator[Job]:
    files = [job for job in jobs if job.mapping is None and os.path.isfile(job.source)]
    clashing = distinct_names(job.source for job in files)
    names = distinct_names(j.source for j in files if j.source in clashing and not _names_itself(j))
    for job in jobs:
        if name := names.get(job.source):
            renaming = Override("name", Verbatim(name), "its path")
            job = replace(job, name=name, own_overrides=[*job.own_overrides, renaming])
        yield job


@loader.reading_once()
def load_all(
    sources: Iterable[str | Mapping[str, Any] | Effect],
    overrides: list[Override],
    variations_of: Callable[[Job], Sequence[Variation]] = lambda _: [Variation()],
    rows_of: Callable[[Effect], list[Variation]] | None = None,
    shard: tuple[int, int] | None = None,
) -> Loaded:
    """Load each source, or say why not. Two effects of one name would share their outputs.

    A row of a table that does not load is an error, and not a result. The rows of other
    shards are only named.
    """
    loaded: Loaded = []
    bad_rows: list[str] = []
    for job in _with_twins_renamed([*map(_job_of, sources)]):
        rows, base, name = [Variation()], None, None
        if rows_of is not None:
            rows = rows_of(base := job.read(*overrides))
            name = None if "$" in str(base.loading.with_references.get("name")) else base.name
        variations = variations_of(job)
        for each in (row + variation for row in rows for variation in variations):
            known = None if any(change.path == "name" for change in each.overrides) else name
            if base and known and not _is_in_shard(len(loaded), shard):
                named = replace(job, name=known + each.suffix, overrides=[*each.overrides])
                loaded.append((named, base))
                continue
            with decoding_on_use() if base else nullcontext():  # each job loads its own again
                entry = load_variant(job, [*overrides, *each.overrides], each.suffix, known)
            loaded.append(entry)
            if each.place and isinstance(entry, JobResult):
                bad_rows += (f"{each.place}: {line}" for line in entry.message.split("\n"))
    if bad_rows:
        raise EffectError(*dict.fromkeys(bad_rows))
    check_names_differ(loaded)
    return loaded


def check_names_differ(loaded: Loaded) -> None:
    owners: dict[str, Job] = {}
    for job, _ in (entry for entry in loaded if isinstance(entry, tuple)):
        # Some file systems do not tell letter cases apart.
        if (owner := owners.setdefault(job.name.casefold(), job)) is not job:
            raise InputError(
                f'{owner.source} and {job.source} are both named "{job.name}"; rename one, give '
                "it another name: in the file, or --exclude it"
            )


def _is_in_shard(position: int, shard: tuple[int, int] | None) -> bool:
    index, count = shard or (1, 1)
    if not 1 <= index <= count:
        raise InputError(f"--shard {index}/{count}: count from 1, as in 1/4 to 4/4")
    return position % count == index - 1


def select_shard(loaded: Loaded, shard: tuple[int, int] | None) -> Loaded:
    return [entry for position, entry in enumerate(loaded) if _is_in_shard(position, shard)]


def inputs_of(loaded: Loaded) -> set[Path]:
    """Of a row that was only named, each cell that names a file counts."""
    found = {Path(entry.source) for entry in loaded if isinstance(entry, JobResult)}
    for job, effect in (entry for entry in loaded if isinstance(entry, tuple)):
        texts = (each.value for each in job.overrides if isinstance(each.value, str))
        named = (effect.loading.folder / text.replace("\\", "/") for text in texts)
        found |= {*effect.inputs, *filter(os.path.isfile, named)}
    return found


def run(job: Job) -> JobResult:
    """Do a job. A failure is a result too, so that the other jobs go on."""
    try:
        result: JobResult = import_module(job.task).work(job)
    except FxreelError as error:
        return job.failed(error)
    except MemoryError:
        return job.failed(MachineError(OUT_OF_MEMORY))
    return result
