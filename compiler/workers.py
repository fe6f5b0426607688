"""Compiles on all cores. Python and LLVM each run one thread at a time, so the first job is done
in this process, and those that come meanwhile in helpers: this module, run as a program."""

import atexit
import os
import subprocess
import sys
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from threading import Event, Lock, Semaphore, Thread

from fxreel.compiler.jobs import KIND, Compiled, Job
from fxreel.core.cache import store_sealed
from fxreel.core.threads import cores

_MOST_HELPERS = 7
_IDLE_SECONDS = 2.0  # after which a helper ends

Order = tuple[Job, Future[Compiled]]


def _compile_here(job: Job) -> Compiled:
    from fxreel.compiler.stages import compiled

    store_sealed(KIND, job.symbol, (result := compiled(job)).encoded())
    return result


def _ask(helper: "subprocess.Popen[bytes]", job: Job) -> Compiled | None:
    assert helper.stdin and helper.stdout
    with suppress(OSError, ValueError):
        helper.stdin.write(job.encoded() + b"\n")
        helper.stdin.flush()
        return Compiled.decoded(bytes.fromhex(helper.stdout.readline().decode()))
    return None


class _Pool:
    def __init__(self) -> None:
        self._orders: SimpleQueue[Order] = SimpleQueue()
        self._vacancies = Semaphore(min(cores() - 1, _MOST_HELPERS))
        self._busy, self._is_closed = Lock(), Event()
        Thread(target=self._serve, daemon=True).start()
        atexit.register(self._close, os.getpid())

    def _close(self, owner: int) -> None:
        """LLVM would crash if the process ended under it."""
        if owner == os.getpid():
            self._is_closed.set()
            self._busy.acquire()

    def _serve(self) -> None:
        while not self._is_closed.is_set():
            job, future = self._orders.get()
            with self._busy:
                try:
                    future.set_result(_compile_here(job))
                except Exception as error:
                    future.set_exception(error)

    def _help(self) -> None:
        """A helper that fails is not replaced, and its job is done here, with any message."""
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        with (
            suppress(OSError, Empty),
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as helper,
        ):
            while helper.stdout and helper.stdout.readline():  # it is ready
                job, future = order = self._orders.get(timeout=_IDLE_SECONDS)
                if (result := _ask(helper, job)) is None:
                    self._orders.put(order)
                    return
                future.set_result(result)
            return
        self._vacancies.release()

    def submit(self, job: Job) -> Future[Compiled]:
        self._orders.put((job, future := Future[Compiled]()))
        if self._orders.qsize() > 1 and self._vacancies.acquire(blocking=False):
            Thread(target=self._help, daemon=True).start()
        return future


@cache
def _pool(process: int) -> _Pool:
    return _Pool()


def submit(job: Job) -> Future[Compiled]:
    return _pool(os.getpid()).submit(job)


def _be_a_helper() -> None:
    from fxreel.compiler.parsing.parser import parse

    parse("", ())
    print(flush=True)
    for line in sys.stdin.buffer:
        print(_compile_here(Job.decoded(line)).encoded().hex(), end="\n\n", flush=True)


if __name__ == "__main__":
    _be_a_helper()
