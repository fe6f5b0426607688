"""The thread pool. The thread count never changes a result."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    """Return how many cores this process should use."""
    if (given := os.environ.get("FXREEL_THREADS", "")).isdecimal() and len(given) < 5:
        return max(int(given), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(process: int) -> "ThreadPoolExecutor":
    """Keyed by the process, since threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(32, "fxreel")


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if len(items) < 2:
        return [*map(work, items)]
    results: dict[int, Result] = {}
    waiting = iter(range(len(items)))

    def drain() -> None:
        for index in waiting:
            results[index] = work(items[index])

    count = min(cores(), len(items), 16) - 1
    others = [_pool(os.getpid()).submit(drain) for _ in range(count)]
    try:
        drain()
    finally:
        for other in others:
            other.exception()  # which waits, and raises nothing
    for other in others:
        other.result()
    return [results[index] for index in range(len(items))]


@contextmanager
def beside(task: Callable[[], None]) -> Iterator[None]:
    """Run a task while the block runs, or first if there is only one core."""
    if cores() == 1:
        task()
        yield
        return
    running = _pool(os.getpid()).submit(task)
    try:
        yield
    finally:
        running.exception()
    running.result()


def parallel_rows(work: Callable[[tuple[int, int]], object], count: int, step: int = 64) -> None:
    """Split an image's rows among the threads, as pairs of the first and the one after the last."""
    parallel_map(work, [(first, min(first + step, count)) for first in range(0, count, step)])
