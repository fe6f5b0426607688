"""The commands that report on the simulation and on what it costs."""

import math
import os
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import click

import fxreel
from fxreel.cli import console, options
from fxreel.cli.grouped_help import GroupedCommand
from fxreel.cli.jobs import job_progress, print_verdicts

_BARS = " .:-=+*#"  # ASCII, which every terminal and log shows
_WIDTH = 24
_FOR_MANY = "presets", "shard", "seeds", "sweep", "data", "name_column"


def _sparkline(values: Sequence[float]) -> str:
    ends = [len(values) * n // _WIDTH for n in range(_WIDTH + 1)]
    peaks = [max(values[start : max(end, start + 1)]) for start, end in pairwise(ends)]
    top = max(peaks) or 1
    return "|" + "".join(_BARS[math.ceil(peak / top * (len(_BARS) - 1))] for peak in peaks) + "|"


def _print_inspection(found: "fxreel.Inspection") -> None:
    from fxreel.costs.budgets import line_of, shown

    rows = []
    for name, history in found.emitters.items():
        corners = [corner for bounds in history.bounds if bounds for corner in bounds]
        spans = [f"{min(axis):.3g} to {max(axis):.3g}" for axis in zip(*corners, strict=True)]
        alive = f"{max(history.alive):,}", _sparkline(history.alive)
        rows.append(
            (name, *alive, f"{max(history.overdraw):.2f}", _sparkline(history.overdraw), *spans)
        )
    for part, overdraw in found.overdraw.items():
        if not part.startswith("emitters."):
            rows.append((part, "", "", f"{max(overdraw):.2f}", _sparkline(overdraw)))
    span = f"0 to {found.duration:g} s"
    console.print_table(("part", "most alive", span, "most overdraw", span, "x", "y", "z"), rows)
    peaks = [
        (key, shown(found.peak[key]), f"{each['time']:g}", each["part"])
        for key, each in found.costliest.items()
    ]
    console.print_table(("figure", "peak", "seconds", "mostly from"), peaks)
    for excess in found.over_budget:
        console.print_out(f"{found.name}: {line_of(excess)}")


def _inspect_one(effect: str, output: str | None, as_json: bool, rest: dict[str, Any]) -> int:
    from fxreel.costs.checking import write_reports

    loaded = fxreel.load(effect, **options.changes_in(rest))
    found = fxreel.inspect(loaded, output, budget=rest["budget"])
    write_reports(loaded, found, rest["report"], rest["junit"], rest["markdown"])
    console.warn(found.warnings)
    if as_json:
        console.print_json({"ok": not found.over_budget} | asdict(found))
    else:
        _print_inspection(found)
        if output is not None:
            console.print_out(output)
    return int(bool(found.over_budget))


@click.command(cls=GroupedCommand)
@options.many
@click.option(
    "--budget",
    multiple=True,
    metavar="KEY=N",
    help="Fail above so many particles, overdraw, triangles, lights or texture_mb, unless the "
    "effect has its own limit. Repeatable.",
)
@options.path("-o", "--output", metavar="FILE.png", help="Plot one effect's curves in this image.")
@options.reports
@options.varying
@options.changes
@options.reporting
def inspect(
    effects: tuple[str, ...], output: str | None, as_json: bool, quiet: bool, **rest: Any
) -> int:
    """Report what effects cost, and hold them to budgets."""
    is_one = (
        len(effects) == 1 and not os.path.isdir(effects[0]) and not any(map(rest.get, _FOR_MANY))
    )
    if is_one:
        return _inspect_one(effects[0], output, as_json, rest)
    if output is not None:
        raise click.UsageError("-o plots one effect; name one, or use --report")
    with job_progress("inspect", quiet) as on_result:
        results = fxreel.check_budgets(effects, on_result=on_result, on_note=console.note, **rest)
    return print_verdicts(results, as_json, quiet)


@click.command()
@options.effect
@click.option("--time", type=float, required=True, metavar="SECONDS", help="Any time from 0.")
@options.path("-o", "--output", metavar="FILE.npz", help="Save the live particles as NumPy arrays.")
@options.changes
@options.json_output
def simulate(effect: str, time: float, output: str | None, as_json: bool, **changes: Any) -> None:
    """Report the particles alive at a moment, without drawing."""
    loaded = fxreel.load(effect, **changes)
    console.warn(loaded.warnings)
    state = fxreel.simulate(loaded, time, output)
    emitters = {
        name: {"alive": emitter.alive, "born": emitter.born, "hash": emitter.hash}
        for name, emitter in state.emitters.items()
    }
    fluids = {
        name: {"cells": list(fluid.smoke.shape), "hash": fluid.hash}
        for name, fluid in state.fluids.items()
    }
    if as_json:
        console.print_json(
            {"time": state.time, "hash": state.hash, "emitters": emitters, "fluids": fluids}
        )
        return
    console.print_out(f"time {state.time:g}, hash {state.hash}")
    for name, counts in emitters.items():
        console.print_out(f"{name}: {counts['alive']} alive, {counts['born']} born")
    for name, fluid in state.fluids.items():
        console.print_out(f"{name}: {' x '.join(map(str, fluid.smoke.shape))} cells")
