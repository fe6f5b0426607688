"""A child process that runs one task at a time, for `batch`, `check` and the editor.

It has its own OpenGL context, and a crash in it fails only its task. It is started afresh rather
than with multiprocessing, since OpenGL does not survive a fork and "spawn" would run the caller's
main script again.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

from msgspec import Struct

from fxreel.core import notes
from fxreel.core.signals import OWN_GROUP, STOP_SIGNALS, interrupt_on, signal_main_thread
from fxreel.errors import OUT_OF_MEMORY, FxreelError, MachineError

_CANCEL = b""  # any other message to the child is a task


class Cancelled(Exception):
    pass


class WorkerDied(MachineError):
    pass


class Outcome(Struct, frozen=True):
    """Both are None for a task that was cancelled."""

    result: Any = None
    error: FxreelError | None = None


class TaskControl:
    """A task's first argument. Through it the task reports progress, and is cancelled."""

    def __init__(self, report: Callable[[float], None] = lambda _: None) -> None:
        self.is_cancelled, self._report = False, report

    def check_cancelled(self) -> None:
        if self.is_cancelled:
            raise Cancelled

    def progress(self, done: int, total: int) -> None:
        self._report(done / total)
        self.check_cancelled()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _messages(pipe: IO[bytes]) -> Iterator[bytes]:
    """Yield each whole message, until the other side closes the pipe."""
    while len(head := pipe.read(8)) == 8:
        if len(message := pipe.read(size := int.from_bytes(head))) == size:
            yield message


class Worker:
    """Its process starts with the first task, and again if it has died."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self.is_busy, self.progress = False, 0.0
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None

    def _launch(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            **OWN_GROUP,
        )
        self._outcomes: SimpleQueue[Outcome | None] = SimpleQueue()  # None once it has ended
        arguments = self._process.stdout, self._outcomes
        self._listener = Thread(target=self._listen, args=arguments, daemon=True)
        self._listener.start()

    def _listen(self, pipe: IO[bytes], outcomes: SimpleQueue[Outcome | None]) -> None:
        try:
            with pipe:
                for message in map(pickle.loads, _messages(pipe)):
                    if isinstance(message, Outcome):
                        outcomes.put(message)
                    elif isinstance(message, tuple):
                        notes.note_once(*message)
                    else:
                        self.progress = message
        finally:
            outcomes.put(None)

    def _send_to_child(self, message: bytes) -> None:
        if self._process is not None and self._process.stdin is not None:
            with suppress(OSError, ValueError):  # `poll` reports a dead process
                _send(self._process.stdin, message)

    def start(self, task: Callable[..., Any], *arguments: Any) -> None:
        """Run `task(control, *arguments)`. All must be picklable."""
        if self._process is None:
            self._launch()
        self.is_busy, self.progress = True, 0.0
        self._send_to_child(pickle.dumps((task, arguments)))

    def cancel(self) -> None:
        """Ask the task to end when it next checks."""
        self._send_to_child(_CANCEL)

    def interrupt(self) -> None:
        """End the process as Ctrl-C would. The task removes its partial files."""
        if (process := self._process) is not None and process.stdin is not None:
            with suppress(OSError):
                process.stdin.close()

    def poll(self, seconds: float | None = 0) -> Outcome | None:
        """Return the task's outcome, or None if it has none in time. None waits for ever."""
        if not self.is_busy or (process := self._process) is None:
            return None
        try:
            outcome = self._outcomes.get(timeout=seconds)
        except Empty:
            return None
        self.is_busy = False
        if outcome is not None:
            return outcome
        self.close(None)
        message = f"its worker died (exit code {process.returncode}); render it alone with --debug"
        return Outcome(error=WorkerDied(message))

    def close(self, seconds: float | None = 0) -> None:
        """End the process. A running task is interrupted, and has this long to clean up."""
        self.interrupt()
        process, self._process, self.is_busy = self._process, None, False
        if process is None:
            return
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
        process.kill()
        process.wait()
        self._listener.join()


def _run(message: bytes, control: TaskControl) -> Outcome:
    try:
        task, arguments = pickle.loads(message)
        return Outcome(task(control, *arguments))
    except Cancelled:
        return Outcome()
    except FxreelError as error:
        return Outcome(error=error)
    except MemoryError:
        return Outcome(error=MachineError(OUT_OF_MEMORY))
    except Exception as error:
        return Outcome(error=MachineError(f"internal error: {error!r}; render it with --debug"))


class _NoteSender(logging.Handler):
    def __init__(self, replies: IO[bytes]) -> None:
        super().__init__()
        self._replies = replies

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage().removeprefix("note: ")
        _send(self._replies, pickle.dumps((text, record.levelno)))


def serve() -> None:
    """The child's main function."""
    tasks: SimpleQueue[tuple[bytes, TaskControl] | None] = SimpleQueue()
    # On Windows, loading numpy hangs while another thread reads the standard input.
    requests = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def listen(replies: IO[bytes]) -> None:
        control = TaskControl()
        with requests:
            for message in _messages(requests):
                if message == _CANCEL:
                    control.is_cancelled = True
                else:
                    control = TaskControl(lambda fraction: _send(replies, pickle.dumps(fraction)))
                    tasks.put((message, control))
        signal_main_thread(signal.SIGTERM)  # the parent has closed the pipe, or was killed
        tasks.put(None)

    with suppress(KeyboardInterrupt, BrokenPipeError), open(os.dup(1), "wb") as replies:
        interrupt_on(STOP_SIGNALS)
        os.dup2(2, 1)  # a driver that prints must not corrupt a reply
        notes.LOGGER.addHandler(_NoteSender(replies))
        notes.LOGGER.setLevel(logging.INFO)
        Thread(target=listen, args=[replies], daemon=True).start()
        for task in iter(tasks.get, None):
            _send(replies, pickle.dumps(_run(*task)))
