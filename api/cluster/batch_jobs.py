"""Runs a batch on a cluster. A worker renders a job into a folder of its own, and the files are
fetched from there piece by piece."""

import pickle
import shutil
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fxreel.batches import receipts
from fxreel.batches.batch_job import plan_of, rendered
from fxreel.cluster.connection import Cluster, connected
from fxreel.errors import FxreelError
from fxreel.jobs.job import Job, JobResult
from fxreel.loading import settled
from fxreel.media.images import SequenceWriter
from fxreel.media.staging import Stage, check_replaceable, through_links, writing
from fxreel.outputs import Plan

PIECE = 16 << 20  # bytes
ATTEMPTS = 3  # a worker may die with the files before they are fetched


def render_there(packed: bytes, pickled_job: bytes, provenance: str) -> tuple[str, str, JobResult]:
    from distributed import get_worker

    job, effect, worker = pickle.loads(pickled_job), pickle.loads(packed), get_worker()
    folder = tempfile.mkdtemp(dir=worker.local_directory)  # which Dask clears after a dead worker
    job = replace(job, settings=job.settings | {"folder": folder})
    try:
        return worker.address, folder, rendered(job, effect, plan_of(job, effect, provenance))
    except FxreelError as error:
        return worker.address, folder, job.failed(error)


def read_piece(folder: str, name: str, start: int) -> bytes:
    with Path(folder, name).open("rb") as file:
        file.seek(start)
        return file.read(PIECE)


def discard(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)


@dataclass
class _Task:
    index: int
    job: Job
    attempt: int
    key: str
    plan: Plan


def _fetch(cluster: Cluster, task: _Task, worker: str, there: str) -> None:
    folder, files = Path(task.job.settings["folder"]), task.plan.files()
    with closing(Stage(folder)) as stage, writing(folder):
        for number, path in enumerate(files):
            check_replaceable(path)
            with (stage.folder / str(number)).open("wb") as file:
                name, size = path.relative_to(folder).as_posix(), PIECE
                while size == PIECE:
                    size = file.write(cluster.ask(worker, read_piece, there, name, file.tell()))
        for number, path in enumerate(files):
            path.parent.mkdir(parents=True, exist_ok=True)
            stage.publish(str(number), through_links(path))
    for writer in task.plan.writers:
        if isinstance(writer, SequenceWriter):
            writer.remove_stale()


def _brought_home(cluster: Cluster, task: _Task, future: Any) -> JobResult:
    worker, there, result = cluster.result(future)
    here = task.job.settings["folder"]
    try:
        result = replace(
            result,
            message=result.message.replace(there, here),
            warnings=[warning.replace(there, here) for warning in result.warnings],
        )
        if not result.exit_code:
            _fetch(cluster, task, worker, there)
            result = replace(result, outputs=[str(p) for w in task.plan.writers for p in w.paths])
            receipts.write(task.job, task.key, result, task.plan.files())
    finally:
        with suppress(LookupError):
            cluster.ask(worker, discard, there)
    assert isinstance(result, JobResult)
    return result


def _started(cluster: Cluster, index: int, job: Job, attempt: int) -> tuple[Any, _Task]:
    written = job.read()
    plan = plan_of(job, effect := settled(written))
    future = cluster.start(
        render_there, cluster.send(effect), pickle.dumps(job), plan.clip.provenance
    )
    return future, _Task(index, job, attempt, receipts.key_of(job, written), plan)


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
                    running.update([_started(cluster, index, job, attempt)])
                except FxreelError as error:
                    finished(index, job.failed(error))
                continue
            task = running.pop(future := cluster.first_done(list(running)))
            try:
                finished(task.index, _brought_home(cluster, task, future))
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
