"""A process that does slow work for the window, one task at a time.

The window never waits for it, and its OpenGL context never meets the window's.
"""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from fxreel.errors import FxreelError

_SPAWN = multiprocessing.get_context("spawn")  # OpenGL does not survive a fork


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Outcome:
    """Both are empty for a task that was cancelled."""

    result: Any = None
    error: str = ""


class Link:
    """A task's line to the window. It is the task's first argument."""

    def __init__(self) -> None:
        self.is_cancelled, self.share_done = _SPAWN.RawValue("b"), _SPAWN.RawValue("d")

    def pause(self) -> None:
        parent = multiprocessing.parent_process()
        if self.is_cancelled.value or (parent is not None and not parent.is_alive()):
            raise Cancelled

    def progress(self, done: int, total: int) -> None:
        self.share_done.value = done / total
        self.pause()


def _outcome(task: Callable[..., Any], *arguments: Any) -> Outcome:
    try:
        return Outcome(task(*arguments))
    except Cancelled:
        return Outcome()
    except FxreelError as error:
        return Outcome(error=str(error))
    except MemoryError:
        return Outcome(error="out of memory; lower the size or the number of particles")
    except Exception as error:
        return Outcome(error=f"internal error: {error!r}; render the file with --debug")


def _serve(connection: Connection, link: Link) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the window, which calls `close`
    with suppress(EOFError, OSError):
        while True:
            task, arguments = connection.recv()
            connection.send(_outcome(task, link, *arguments))


class Worker:
    """Its process starts with the first task, and again if it has died."""

    def __init__(self) -> None:
        self.is_busy = False
        self._link = Link()
        self._process: multiprocessing.process.BaseProcess | None = None

    @property
    def share_done(self) -> float:
        return float(self._link.share_done.value)

    def start(self, task: Callable[..., Any], *arguments: Any) -> None:
        if self._process is None:
            self._connection, theirs = _SPAWN.Pipe()
            self._process = _SPAWN.Process(target=_serve, args=(theirs, self._link), daemon=True)
            self._process.start()
            theirs.close()
        self._link.is_cancelled.value = self._link.share_done.value = 0
        self.is_busy = True
        with suppress(OSError):  # `poll` reports a dead process
            self._connection.send((task, arguments))

    def cancel(self) -> None:
        """Ask the task to end at its next pause."""
        self._link.is_cancelled.value = 1

    def poll(self, seconds: float = 0) -> Outcome | None:
        if not (self.is_busy and self._connection.poll(seconds)):
            return None
        self.is_busy = False
        try:
            outcome: Outcome = self._connection.recv()
        except (EOFError, OSError):
            self.close()
            return Outcome(error="the renderer's process died; undo, or lower the particle count")
        return outcome

    def close(self, seconds: float = 0) -> None:
        """Give the task so long to clean up."""
        process, self._process, self.is_busy = self._process, None, False
        if process is not None:
            self.cancel()
            self._connection.close()
            process.join(seconds)
            process.kill()
            process.join()
