"""Turns the signals that stop a run into KeyboardInterrupt, or holds them back for a while."""

import _thread
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_NAMES = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"
STOP_SIGNALS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
# For `Popen`. Ctrl-C then reaches only the parent, which ends the child in good order.
OWN_GROUP: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def signal_main_thread(number: signal.Signals) -> None:
    if sys.platform == "win32":  # where a real signal would end the process at once
        _thread.interrupt_main(number)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, number)


def interrupt_on(numbers: Sequence[signal.Signals]) -> None:
    """The first raises KeyboardInterrupt. A second must not cut the clean-up short."""

    def handle_with(handler: Any) -> None:
        for number in numbers:
            signal.signal(number, handler)

    def interrupt(*_: object) -> None:
        handle_with(signal.SIG_IGN)
        raise KeyboardInterrupt

    def unraisable(lost: Any) -> None:
        """Python drops an exception that is raised inside a finaliser, so it is raised again."""
        if lost.exc_type is not KeyboardInterrupt:
            sys.__unraisablehook__(lost)
            return
        handle_with(interrupt)
        threading.Timer(0.02, signal_main_thread, numbers[:1]).start()

    handle_with(interrupt)
    sys.unraisablehook = unraisable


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
