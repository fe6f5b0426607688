"""Runs a batch on a cluster. A worker renders a job into a folder of its own, and the files are
fetched from there piece by piece."""

import pickle
import shutil
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from fxreel.batches import receipts
from fxreel.batches.batch_job import plan_of, rendered
from fxreel.cluster.connection import Cluster, connected
from fxreel.core.signals import uninterrupted
from fxreel.errors import FxreelError
from fxreel.framing.fitting import resolve_auto
from fxreel.jobs.job import Job, JobResult
from fxreel.media.files.staging import StagingDir, writing
from fxreel.media.writing.images import SequenceWriter
from fxreel.media.writing.writer_queue import check_chosen_names
from fxreel.outputs.planning import Plan

CHUNK_BYTES = 16 << 20  # bytes
ATTEMPTS = 3  # a worker may die with the files before they are fetched


def render_on_worker(
    packed: bytes, pickled_job: bytes, provenance: str
) -> tuple[str, str, JobResult]:
    from distributed import get_worker

    job, effect, worker = pickle.loads(pickled_job), pickle.loads(packed), get_worker()
    folder = tempfile.mkdtemp(dir=worker.local_directory)  # which Dask clears after a dead worker
    job = replace(job, settings=job.settings | {"folder": folder})
    try:
        return worker.address, folder, rendered(job, effect, plan_of(job, effect, provenance))
    except FxreelError as error:
        return worker.address, folder, job.failed(error)


def read_chunk(folder: str, name: str, start: int) -> bytes:
    with Path(folder, name).open("rb") as file:
        file.seek(start)
        return file.read(CHUNK_BYTES)


def discard(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)


class _Task(Struct):
    index: int
    job: Job
    attempt: int
    key: str
    plan: Plan


def _fetch(cluster: Cluster, task: _Task, worker: str, remote_folder: str) -> None:
    folder, files = Path(task.job.settings["folder"]), task.plan.files()
    check_chosen_names(task.plan.writers)
    with closing(StagingDir(folder)) as staging, writing(folder):
        for number, path in enumerate(files):
            with (staging.folder / str(number)).open("wb") as file:
                name, size = path.relative_to(folder).as_posix(), CHUNK_BYTES
                while size == CHUNK_BYTES:
                    size = file.write(
                        cluster.run_on_worker(worker, read_chunk, remote_folder, name, file.tell())
                    )
        with uninterrupted():
            for number, path in enumerate(files):
                path.parent.mkdir(parents=True, exist_ok=True)
                staging.publish(str(number), path)
            for writer in task.plan.writers:
                if isinstance(writer, SequenceWriter):
                    writer.remove_stale()


def _collect_result(cluster: Cluster, task: _Task, future: Any) -> JobResult:
    worker, remote_folder, result = cluster.result(future)
    local_folder = task.job.settings["folder"]
    try:
        result = replace(
            result,
            message=result.message.replace(remote_folder, local_folder),
            warnings=[warning.replace(remote_folder, local_folder) for warning in result.warnings],
        )
        if not result.exit_code:
            _fetch(cluster, task, worker, remote_folder)
            result = replace(result, outputs=[str(p) for w in task.plan.writers for p in w.paths])
            receipts.write(task.job, task.key, result, task.plan.files())
    finally:
        with suppress(LookupError):
            cluster.run_on_worker(worker, discard, remote_folder)
    assert isinstance(result, JobResult)
    return result


def _submit(cluster: Cluster, index: int, job: Job, attempt: int) -> tuple[Any, _Task]:
    unresolved = job.read()
    plan = plan_of(job, effect := resolve_auto(unresolved))
    future = cluster.start(
        render_on_worker, cluster.send(effect), pickle.dumps(job), plan.clip.provenance
    )
    return future, _Task(index, job, attempt, receipts.key_of(job, unresolved), plan)


def run_on_cluster(
    address: str, jobs: list[Job], finished: Callable[[int, JobResult], None]
) -> None:
    waiting = deque((index, job, 1) for index, job in enumerate(jobs))
    running: dict[Any, _Task] = {}
    with connected(address) as cluster:
        while waiting or running:
            if waiting and len(running) < 2 * cluster.workers():
                index, job, attempt = waiting.popleft()
                try:
                    running.update([_submit(cluster, index, job, attempt)])
                except FxreelError as error:
                    finished(index, job.failed(error))
                continue
            task = running.pop(future := cluster.first_done(list(running)))
            try:
                finished(task.index, _collect_result(cluster, task, future))
            except FxreelError as error:
                finished(task.index, task.job.failed(error))
            except LookupError:
                if task.attempt < ATTEMPTS:
                    waiting.append((task.index, task.job, task.attempt + 1))
                else:
                    finished(
                        task.index,
                        task.job.failed(cluster.failure("workers keep dying; see their logs")),
                    )
