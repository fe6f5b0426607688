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
    share = str(max(cores() // count, 1))  # of the cores, for llvmpipe and for our own kernels
    environment = {"LP_NUM_THREADS": share, **os.environ, "FXREEL_THREADS": share}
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
    elsewhere: Runner | None = None,
) -> list[JobResult]:
    """Return a result for each entry, in order. Some have one already: those that did not load."""
    if count is not None and count < 1:
        raise InputError(f"--jobs {count}: give 1 or more")
    results: dict[int, JobResult] = {}

    def finished(place: int, result: JobResult) -> None:
        results[place] = result
        if on_result is not None:
            on_result(result, len(results), len(entries))

    jobs = {place: entry for place, entry in enumerate(entries) if isinstance(entry, Job)}
    for place, entry in enumerate(entries):
        if isinstance(entry, JobResult):
            finished(place, entry)
    count, places = min(count or cores(), len(jobs)), list(jobs)
    if elsewhere is not None and jobs:
        elsewhere(list(jobs.values()), lambda i, result: finished(places[i], result))
    elif len(jobs) > 1:  # even one at a time, so that a crash spares the rest
        _in_parallel(list(jobs.values()), count, lambda i, result: finished(places[i], result))
    else:
        for place, job in jobs.items():
            finished(place, run(job))
    return [results[place] for place in range(len(entries))]
