"""All printing: results to stdout; progress and messages to stderr."""

import errno
import json
import logging
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

import click

from fxreel.errors import MachineError

LOG_EVERY = 5.0  # seconds between progress lines when stderr is not a terminal

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    "|(?:^|(?<=^ )):(?=:)|#(?=#(?:vso)?\\[)"
)


def printable(text: str) -> str:
    """Escape what a terminal or a CI runner would take for a command."""

    def escaped(found: re.Match[str]) -> str:
        return f"\\x{ord(found[0]):x}" if found[0] in ":#" else ascii(found[0])[1:-1]

    return _UNPRINTABLE.sub(escaped, text)


def _write(text: str, stream: TextIO | None) -> None:
    """A stream that fails is given up. That is an error only for results that were wanted."""
    if stream is None:
        return
    try:
        click.echo(text, stream)
    except OSError as error:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        is_closed = error.errno in (errno.EPIPE, errno.EINVAL)  # Windows says the latter
        if stream is sys.stdout and not is_closed:
            message = f"stdout cannot be written ({error.strerror}); the files were written"
            raise MachineError(message) from error


def print_out(text: str) -> None:
    _write(printable(text), sys.stdout)


def print_err(text: str) -> None:
    _write(printable(text), sys.stderr)


def print_error(message: str) -> None:
    """An error's message has one line for each problem."""
    for line in message.split("\n"):
        print_err(line)


def note(text: str) -> None:
    print_err(f"note: {text}")


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_err(f"warning: {warning}")


def print_json(document: Any) -> None:
    _write(json.dumps(document, indent=2), sys.stdout)


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for head in heads:
        table.add_column(head, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    # In a log, one row stays one line.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(table)
    _write("\n".join(line.rstrip() for line in captured.get().splitlines()), sys.stdout)


class _StatusLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_err(record.getMessage())


def show_status() -> None:
    """Print how far slow preparations have come."""
    logger = logging.getLogger("fxreel")
    logger.handlers, logger.propagate = [_StatusLines()], False
    logger.setLevel(logging.INFO)


@contextmanager
def progress(label: str, unit: str, quiet: bool) -> Iterator[Callable[[int, int], None]]:
    """Give a function to call with how many are done, of how many."""
    if quiet:
        yield lambda done, total: None
    elif sys.stderr.isatty():
        with _bar(label, unit) as update:
            yield update
    else:
        yield _log(label, unit)


def _log(label: str, unit: str) -> Callable[[int, int], None]:
    started = last = time.monotonic()

    first: tuple[float, int] | None = None

    def update(done: int, total: int) -> None:
        nonlocal last, first
        now = time.monotonic()
        first = first or (now, done)  # which may have waited for compiling or a run-in
        if done == total:
            print_err(f"{label}: {done}/{total} {unit} in {now - started:.1f} s")
        elif now - last >= LOG_EVERY:
            last, since = now, done - first[1]
            left = f", {(now - first[0]) / since * (total - done):.0f} s left" if since else ""
            print_err(f"{label}: {done}/{total} {unit}{left}")

    return update


@contextmanager
def _bar(label: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        unit,
        bars.TimeRemainingColumn(),
        "left",
    )
    console = Console(stderr=True, highlight=False)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
