"""All printing: results to stdout; progress and messages to stderr."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

LOG_EVERY = 5.0  # seconds between progress lines when stderr is not a terminal

_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Escape control characters, which a terminal would interpret."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def print_out(text: str) -> None:
    click.echo(printable(text))


def print_err(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def note(text: str) -> None:
    print_err(f"note: {text}")


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_err(f"warning: {warning}")


def print_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2))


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
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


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

    def update(done: int, total: int) -> None:
        nonlocal last
        now = time.monotonic()
        if done == total:
            print_err(f"{label}: {done}/{total} {unit} in {now - started:.1f} s")
        elif now - last >= LOG_EVERY:
            last = now
            print_err(
                f"{label}: {done}/{total} {unit}, {(now - started) * (total / done - 1):.0f} s left"
            )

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
