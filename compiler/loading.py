"""Finds a kernel's code in the cache, or has it compiled, and links it."""

import logging
import os
from concurrent.futures import Future, wait
from functools import cache
from threading import Lock
from time import monotonic

from fxreel.compiler import workers
from fxreel.compiler.binding import Loaded
from fxreel.compiler.codegen import machine
from fxreel.compiler.jobs import KIND, Compiled, Job
from fxreel.compiler.recipes import CHECK_BOUNDS, Recipe
from fxreel.compiler.sources import Source, read_source
from fxreel.core.cache import fetch_sealed, folder
from fxreel.core.notes import note_once

_SILENT_SECONDS = 1.0
_SAMPLERS = "compiler/lowering/samplers.glsl"

_lock = Lock()
_linked: dict[str, Loaded] = {}
_waited: list[float] = []


@cache
def _requests(process: int) -> dict[str, Future[Compiled]]:
    """Keyed by the process, since what compiles does not survive a fork."""
    return {}


@cache
def _source(file: str, supplied: tuple[tuple[str, str], ...], text: str | None) -> Source:
    source = read_source(file, dict(supplied)) if text is None else Source.of_text(text, file)
    return read_source(_SAMPLERS).followed_by(source) if "sampler2D" in source.words else source


def job_of(kernel: Recipe) -> Job:
    """Switches that the source never names are left out, or they would compile it again."""
    source = _source(kernel.file, kernel.supplied, kernel.text)
    return Job(
        source,
        kernel.entry,
        tuple(sorted(each for each in kernel.defines if each.split()[0] in source.words)),
        tuple(
            (name, value)
            for name, value in kernel.constants
            if {root := name.partition(".")[0], f"u_{root}"} & source.words
        ),
        kernel.is_relaxed,
        os.environ.get(CHECK_BOUNDS, "") not in ("", "0"),
        machine.target(),
    )


def request(kernel: Recipe) -> tuple[str, Future[Compiled]]:
    job, requests = job_of(kernel), _requests(os.getpid())
    with _lock:
        if job.symbol not in requests:
            if (found := fetch_sealed(KIND, job.symbol)) is None:
                requests[job.symbol] = workers.submit(job)
            else:
                requests[job.symbol] = Future()
                requests[job.symbol].set_result(Compiled.decoded(found))
        return job.symbol, requests[job.symbol]


def load(kernel: Recipe) -> Loaded:
    symbol, future = request(kernel)
    if not future.done():
        started = monotonic()
        if not wait([future], max(_SILENT_SECONDS - sum(_waited), 0)).done:
            text = f"compiling for this CPU; that is done once, and kept in {folder(KIND)}"
            note_once(text, logging.INFO)
        _waited.append(monotonic() - started)
    compiled = future.result()
    with _lock:
        if symbol not in _linked:
            _linked[symbol] = Loaded(compiled, machine.linked(compiled.code, symbol))
        return _linked[symbol]
