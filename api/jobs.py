"""What `batch` and `check` share: finding effects, and the work on one of them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

from fxreel.drawing import draw, frame_numbers
from fxreel.effects import loader, presets
from fxreel.effects.overrides import Override
from fxreel.effects.schema.effect import Effect
from fxreel.errors import FxreelError, InputError, MachineError
from fxreel.frames.comparison import compare_frames
from fxreel.frames.pattern import DEFAULT_NAME, Pattern
from fxreel.frames.readers import read_image
from fxreel.frames.writer import DEFAULT_CRF
from fxreel.loading import AnyPath
from fxreel.rendering import render

MANIFEST = "manifest.json"

Status = Literal["ok", "same", "different", "missing", "failed"]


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


@dataclass(frozen=True)
class Job:
    """The work on one effect, as plain data that can be sent to another process."""

    name: str
    source: str
    overrides: list[tuple[str, Any, str]]
    frames: tuple[int, int] | None = None
    transparent: bool = False
    outputs: list[str] = field(default_factory=list)
    crf: int = DEFAULT_CRF
    golden: str | None = None  # compare with the frames in this folder, rather than write
    tolerance: int = 0
    report: str | None = None

    def failed(self, error: FxreelError) -> JobResult:
        return JobResult(self.name, self.source, "failed", error.exit_code, str(error))


def _is_manifest(path: Path) -> bool:
    if path.name != MANIFEST or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return b'"fxreel":' in file.read(64)


def _effects_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() in loader.PARSERS and not _is_manifest(path):
                yield path


def find_effects(sources: Iterable[AnyPath], with_presets: bool) -> list[str]:
    """Return each effect once. A folder stands for the effect files in it and below it."""
    found: list[str] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        inside = [str(path) for path in _effects_in(Path(source))]
        if os.path.isdir(source) and not inside and str(source) not in presets.files():
            raise InputError(
                f"{source}: holds no {', '.join(loader.PARSERS)} files; check the path"
            )
        found += inside or [os.fspath(source)]
    if with_presets:  # by name, unless a file in the working folder has that name
        found += [
            str(path) if os.path.isfile(name) else name for name, path in presets.files().items()
        ]
    if not found:
        raise InputError("no effects were given; name files or folders, or add --presets")
    distinct: dict[str, str] = {}
    for source in found:
        distinct.setdefault(os.path.realpath(source), source)
    return list(distinct.values())


def load_all(sources: list[str], overrides: list[Override]) -> dict[str, Effect | JobResult]:
    """Load each source, or say why not. Two effects of one name would share their outputs."""
    loaded: dict[str, Effect | JobResult] = {}
    owners: dict[str, str] = {}
    for source in sources:
        try:
            effect = loaded[source] = loader.load_file(loader.locate(source), overrides)
        except InputError as error:
            loaded[source] = Job(Path(source).stem, source, []).failed(error)
            continue
        # Some file systems do not tell letter cases apart.
        if (owner := owners.setdefault(effect.name.casefold(), source)) != source:
            raise InputError(f'{owner} and {source} are both named "{effect.name}"; rename one')
    return loaded


def run(job: Job) -> JobResult:
    """Do a job. A failure is a result too, so that the other jobs go on."""
    try:
        overrides = [Override(*override) for override in job.overrides]
        effect = loader.load_file(loader.locate(job.source), overrides)
        frames = None if job.frames is None else range(*job.frames)
        if job.golden is not None:
            return _check(job, effect, frames, Path(job.golden))
        done = render(effect, job.outputs, frames=frames, transparent=job.transparent, crf=job.crf)
    except FxreelError as error:
        return job.failed(error)
    except MemoryError:
        return job.failed(MachineError("out of memory; lower --jobs, --size or the particle count"))
    return JobResult(
        job.name, job.source, "ok", 0, "", done.outputs, done.frames, done.seconds, done.warnings
    )


def _check(job: Job, effect: Effect, frames: range | None, folder: Path) -> JobResult:
    started, numbers = perf_counter(), frame_numbers(effect, frames)
    golden = Pattern.parse(folder / DEFAULT_NAME)
    assert golden is not None
    stored = [number for number in golden.existing() if frames is None or number in frames]
    if missing := sorted(set(numbers) - set(stored)):
        what = f"{len(missing)} of {len(numbers)} golden frames" if stored else "the golden frames"
        message = f"{what} are missing, from {golden.path(missing[0])}; store them with --update"
        return JobResult(job.name, job.source, "missing", 1, message)

    warnings: list[str] = []
    expected = ((number, read_image(golden.path(number))) for number in stored)
    report = None if job.report is None else Path(job.report)
    with closing(draw(effect, map(effect.frame_time, numbers), job.transparent, warnings)) as drawn:
        verdict = compare_frames(expected, enumerate(drawn, numbers.start), job.tolerance, report)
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
