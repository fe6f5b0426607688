"""The work on one effect of a batch or a check, as plain data that can go to another process."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from fxreel.effects import loader
from fxreel.effects.overrides import Override
from fxreel.effects.schema.effect import Effect
from fxreel.errors import FxreelError, InputError, MachineError
from fxreel.jobs.variations import Variation

Status = Literal["ok", "skipped", "same", "different", "missing", "failed", "orphaned", "pruned"]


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
    poster: str = field(default="", repr=False)  # one small frame, as a data URI
    # The FrameDiffs for a report. Batch receipts store the field under this name.
    exhibits: list[Any] = field(default_factory=list, repr=False)

    def fields(self) -> dict[str, Any]:
        """Return every field except the images."""
        return {key: v for key, v in vars(self).items() if key not in ("poster", "exhibits")}


@dataclass(frozen=True)
class Job:
    name: str
    source: str
    overrides: list[tuple[Any, ...]]
    task: str = ""  # the module whose `work(job)` does it
    settings: dict[str, Any] = field(default_factory=dict)

    def read(self, *first: Override) -> Effect:
        """Load the effect, without resolving its `auto` values."""
        overrides = [*first, *(Override(*override) for override in self.overrides)]
        return loader.load_file(loader.locate(self.source), overrides)

    def failed(self, error: FxreelError) -> JobResult:
        return JobResult(self.name, self.source, "failed", error.exit_code, str(error))


Loaded = list[tuple[Job, Effect] | JobResult]


def _loaded(source: str, overrides: list[Override], suffix: str) -> tuple[Job, Effect] | JobResult:
    try:
        effect = loader.load_file(loader.locate(source), overrides)
        if suffix:
            overrides = [*overrides, Override("name", effect.name + suffix, "--sweep")]
            effect = loader.load_file(loader.locate(source), overrides)
    except InputError as error:
        return Job(Path(source).stem + suffix, source, []).failed(error)
    return Job(effect.name, source, [*map(astuple, overrides)]), effect


def load_all(
    sources: Iterable[str],
    overrides: list[Override],
    variations: Sequence[Variation] = (Variation(),),
) -> Loaded:
    """Load each source, or say why not. Two effects of one name would share their outputs."""
    loaded = [
        _loaded(source, [*overrides, *variation.overrides], variation.suffix)
        for source in sources
        for variation in variations
    ]
    owners: dict[str, Job] = {}
    for job, _ in (entry for entry in loaded if isinstance(entry, tuple)):
        # Some file systems do not tell letter cases apart.
        if (owner := owners.setdefault(job.name.casefold(), job)) is not job:
            raise InputError(
                f'{owner.source} and {job.source} are both named "{job.name}"; rename one, give '
                "it another name: in the file, or --exclude it"
            )
    return loaded


def select_shard(loaded: Loaded, shard: tuple[int, int] | None) -> Loaded:
    index, count = shard or (1, 1)
    if not 1 <= index <= count:
        raise InputError(f"--shard {index}/{count}: count from 1, as in 1/4 to 4/4")
    return loaded[index - 1 :: count]


def inputs_of(loaded: Loaded) -> set[Path]:
    return {
        path
        for entry in loaded
        for path in (entry[1].inputs if isinstance(entry, tuple) else [Path(entry.source)])
    }


def run(job: Job) -> JobResult:
    """Do a job. A failure is a result too, so that the other jobs go on."""
    try:
        result: JobResult = import_module(job.task).work(job)
    except FxreelError as error:
        return job.failed(error)
    except MemoryError:
        return job.failed(MachineError("out of memory; lower --jobs, --size or the particle count"))
    return result
