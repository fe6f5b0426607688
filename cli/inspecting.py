"""The commands that report on the simulation, and draw nothing."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import click

import fxreel
from fxreel.cli import console, options

_BARS = " .:-=+*#"  # ASCII, which every terminal and log shows
_WIDTH = 24


def _sparkline(values: Sequence[float]) -> str:
    ends = [len(values) * n // _WIDTH for n in range(_WIDTH + 1)]
    peaks = [max(values[start : max(end, start + 1)]) for start, end in pairwise(ends)]
    top = max(peaks) or 1
    return "|" + "".join(_BARS[math.ceil(peak / top * (len(_BARS) - 1))] for peak in peaks) + "|"


@click.command()
@options.effect
@options.path("-o", "--output", metavar="FILE.png", help="Plot the curves in this image.")
@options.changes
@options.json_output
def inspect(effect: str, output: str | None, as_json: bool, **changes: Any) -> None:
    """Report live counts, bounds and overdraw over time."""
    found = fxreel.inspect(fxreel.load(effect, **changes), output)
    console.warn(found.warnings)
    if as_json:
        console.print_json(asdict(found))
        return
    rows = []
    for name, history in found.emitters.items():
        corners = [corner for bounds in history.bounds if bounds for corner in bounds]
        spans = [f"{min(axis):.3g} to {max(axis):.3g}" for axis in zip(*corners, strict=True)]
        alive = f"{max(history.alive):,}", _sparkline(history.alive)
        overdraw = f"{max(history.overdraw):.2f}", _sparkline(history.overdraw)
        rows.append((name, *alive, *overdraw, *spans))
    span = f"0 to {found.duration:g} s"
    console.print_table(("emitter", "most alive", span, "most overdraw", span, "x", "y", "z"), rows)
    if output is not None:
        console.print_out(output)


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
