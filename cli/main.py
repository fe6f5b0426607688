"""The `fxreel` process: it sets the interpreter up, runs one command line and exits."""

import atexit
import gc
import io
import os
import signal
import sys
from contextlib import suppress


def _exit_without_teardown(codes: list[int]) -> None:
    """Freeing every module one by one would take 20 ms."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    if codes:  # otherwise the command did not return
        os._exit(codes[0])


def main() -> None:
    gc.set_threshold(500_000)  # the imports make many objects and no garbage
    from fxreel.cli.commands import run
    from fxreel.startup import STOP_SIGNALS, interrupt_on

    ignored = {n for n in STOP_SIGNALS if signal.getsignal(n) == signal.SIG_IGN}  # as by nohup
    interrupt_on([n for n in STOP_SIGNALS if n == signal.SIGINT or n not in ignored])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, and its threads slow the start
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows has a code page with few letters
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    codes: list[int] = []
    atexit.register(_exit_without_teardown, codes)  # after all later handlers
    codes.append(run(sys.argv[1:]))
    sys.exit(*codes)
