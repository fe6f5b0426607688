"""Receipts: the record of each finished job, so that a later batch can skip it."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from fxreel.core.toolchain import toolchain
from fxreel.effects.analysis.identity import effect_hash, file_hash
from fxreel.effects.schema.effect import Effect
from fxreel.jobs.job import Job, JobResult
from fxreel.media.files.staging import atomic_write


def key_of(job: Job, effect: Effect) -> str:
    """Hash all that affects the job's files. Their folder is left out, so it can be moved."""
    settings = {key: value for key, value in job.settings.items() if key != "folder"}
    text = json.dumps([toolchain(), effect_hash(effect), job.name, settings], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def path_of(job: Job) -> Path:
    return Path(job.settings["folder"], ".fxreel", f"{job.name}.json")


def write(job: Job, key: str, result: JobResult, files: list[Path]) -> None:
    folder = job.settings["folder"]
    outputs = [Path(path).relative_to(folder).as_posix() for path in result.outputs]
    with atomic_write(path_of(job), "anything") as draft:  # the hidden folder is fxreel's own
        digests = {path.relative_to(folder).as_posix(): file_hash(path) for path in files}
        receipt = {"key": key, "files": digests, "result": asdict(replace(result, outputs=outputs))}
        draft.write_text(json.dumps(receipt))


def skipped(job: Job, key: str) -> JobResult | None:
    """Return the job's earlier result, if nothing has changed and its files are intact."""
    folder = Path(job.settings["folder"])
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        receipt = json.loads(path_of(job).read_text())
        files = receipt["files"].items()
        if receipt["key"] == key and all(file_hash(folder / name) == was for name, was in files):
            result = JobResult(**receipt["result"])
            outputs = [str(folder / name) for name in result.outputs]
            return replace(
                result, source=job.source, status="skipped", outputs=outputs, seconds=0.0
            )
    return None
