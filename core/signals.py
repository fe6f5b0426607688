"""Holds back the signals that stop a run, while it does what must not be left half done."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that comes meanwhile is raised at the end. Only the main thread gets any."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [
        number for number in STOP_SIGNALS if is_main and signal.getsignal(number) is not None
    ]
    held: list[int] = []
    handlers = [signal.signal(number, lambda got, _: held.append(got)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
        for got in held[:1]:
            signal.raise_signal(got)
