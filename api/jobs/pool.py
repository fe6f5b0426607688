"""Runs jobs side by side in worker processes."""

import os
from collections import deque
from collections.abc import Callable, Sequence

from fxreel.core.threads import cores
from fxreel.core.workers import TaskControl, Worker
from fxreel.errors import InputError
from fxreel.jobs.job import Job, JobResult, run

_POLL_SECONDS = 0.02

OnResult = Callable[[JobResult, int, int], None]  # the result, how many are done, of how many
Runner = Callable[[list[Job], Callable[[int, JobResult], None]], None]  # reports each by its index


def _task(_: TaskControl, job: Job) -> JobResult:
    return run(job)


def _in_parallel(
    jobs: Sequence[Job], count: int, finished: Callable[[int, JobResult], None]
) -> None:
    threads = str(max(cores() // count, 1))  # of the cores, for llvmpipe and for our own kernels
    environment = {"LP_NUM_THREADS": threads, **os.environ, "FXREEL_THREADS": threads}
    workers, waiting = [Worker(environment) for _ in range(count)], deque(range(len(jobs)))
    running: dict[Worker, int] = {}
    try:
        while waiting or running:
            for worker in workers:
                if waiting and worker not in running:
                    running[worker] = waiting.popleft()
                    worker.start(_task, jobs[running[worker]])
                if (outcome := worker.poll(_POLL_SECONDS / count)) is not None:
                    index, error = running.pop(worker), outcome.error
                    finished(index, outcome.result if error is None else jobs[index].failed(error))
    finally:
        for worker in running:
            worker.interrupt()
        for worker in workers:
            worker.close(None)


def run_all(
    entries: Sequence[Job | JobResult],
    count: int | None,
    on_result: OnResult | None,
    remote: Runner | None = None,
) -> list[JobResult]:
    """Return a result for each entry, in order. Some have one already: those that did not load."""
    if count is not None and count < 1:
        raise InputError(f"--jobs {count}: give 1 or more")
    results: dict[int, JobResult] = {}

    def finished(position: int, result: JobResult) -> None:
        results[position] = result
        if on_result is not None:
            on_result(result, len(results), len(entries))

    jobs = {position: entry for position, entry in enumerate(entries) if isinstance(entry, Job)}
    for position, entry in enumerate(entries):
        if isinstance(entry, JobResult):
            finished(position, entry)
    count, positions = min(count or cores(), len(jobs)), list(jobs)
    if remote is not None and jobs:
        remote(list(jobs.values()), lambda i, result: finished(positions[i], result))
    elif len(jobs) > 1:  # even one at a time, so that a crash spares the rest
        _in_parallel(list(jobs.values()), count, lambda i, result: finished(positions[i], result))
    else:
        for position, job in jobs.items():
            finished(position, run(job))
    return [results[position] for position in range(len(entries))]
