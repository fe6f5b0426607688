"""Runs jobs side by side in worker processes, one line of JSON each way for a job.

Each worker has its own OpenGL context, and one that crashes fails only its own job.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import asdict
from queue import SimpleQueue
from threading import Lock, Thread

from fxreel.core.threads import cores
from fxreel.errors import InputError, MachineError
from fxreel.jobs.job import Job, JobResult, run

OnResult = Callable[[JobResult, int, int], None]  # the result, how many are done, of how many
Runner = Callable[[list[Job], Callable[[int, JobResult], None]], None]  # reports each by its index


class _Worker:
    def __init__(self, threads: int) -> None:
        # Its share of the cores, for llvmpipe and for our own kernels.
        self._environment = {
            "LP_NUM_THREADS": str(threads),
            **os.environ,
            "FXREEL_THREADS": str(threads),
        }
        self._process: subprocess.Popen[str] | None = None
        self._stopped, self._starting = False, Lock()

    def run(self, job: Job) -> JobResult:
        with self._starting:
            if self._stopped:
                return job.failed(MachineError("interrupted"))
            process = self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=self._environment,
                start_new_session=True,  # Ctrl-C reaches the parent alone, which calls `stop`
            )
        assert process.stdin and process.stdout
        with suppress(OSError):
            print(json.dumps(asdict(job)), file=process.stdin, flush=True)
            if answer := process.stdout.readline():
                return JobResult(**json.loads(answer))
        self.close()
        reason = f"exit code {process.returncode}"
        return job.failed(MachineError(f"its worker died ({reason}); render it alone with --debug"))

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
            if (process := self._process) is not None:
                process.terminate()

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError):
                process.communicate()


def _in_parallel(
    jobs: Sequence[Job], count: int, finished: Callable[[int, JobResult], None]
) -> None:
    workers = [_Worker(max(cores() // count, 1)) for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def work(index: int) -> tuple[int, JobResult]:
        worker = idle.get()
        try:
            return index, worker.run(jobs[index])
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        for future in as_completed([threads.submit(work, index) for index in range(len(jobs))]):
            finished(*future.result())
    except BaseException:
        for worker in workers:
            worker.stop()
        raise
    finally:
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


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


def _stop_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)


def _serve() -> None:
    Thread(target=_stop_with, args=[os.getppid()], daemon=True).start()  # as after a SIGKILL
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that outputs are cleaned up
    with open(os.dup(1), "w") as answers, suppress(KeyboardInterrupt, BrokenPipeError):
        os.dup2(2, 1)  # a driver that prints must not garble an answer
        for line in sys.stdin:
            job = Job(**json.loads(line))
            try:
                result = run(job)
            except Exception as error:
                result = job.failed(
                    MachineError(f"internal error: {error!r}; render it with --debug")
                )
            print(json.dumps(asdict(result)), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
