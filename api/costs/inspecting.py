"""How an effect's load and extent change over time. It needs no OpenGL."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fxreel.costs import budgets
from fxreel.costs.measuring import Figures, peaks_of
from fxreel.errors import InputError
from fxreel.loading import Source, effect_of
from fxreel.media.files.staging import AnyPath, atomic_write, check_not_input
from fxreel.media.reports.plot import Panel, encode_plot
from fxreel.sim.snapshot import Snapshot

MAX_TIMES = 600
_OF_AN_EMITTER = "", ".trail", ".links"

Bounds = tuple[list[float], list[float]]  # the least and the greatest x, y and z


@dataclass(frozen=True)
class EmitterHistory:
    """One entry for each of an Inspection's times."""

    alive: list[int]
    bounds: list[Bounds | None]  # of the particles' centres
    overdraw: list[float]  # how many times over its sprites, meshes and ribbons cover the frame


@dataclass(frozen=True)
class Inspection:
    name: str
    duration: float
    times: list[float]  # of the frames, and of any instant between them that may cost more
    emitters: dict[str, EmitterHistory]
    warnings: list[str]
    overdraw: dict[str, list[float]]  # of each part that draws, by its key path
    peak: dict[str, float]  # by the keys of a budget
    costliest: dict[str, dict[str, Any]]  # for each of those: its `time`, `part` and `share`
    over_budget: list[dict[str, Any]]  # each as those, with its `figure`, `value` and `limit`


def _plot(inspection: Inspection) -> bytes:
    emitters = inspection.emitters.items()
    corners = np.full((len(inspection.times), 2, 3), np.nan)
    for _, history in emitters:
        for row, bounds in zip(corners, history.bounds, strict=True):
            if bounds is not None:
                row[:] = np.fmin(row[0], bounds[0]), np.fmax(row[1], bounds[1])
    panels: dict[str, Panel] = {
        "live particles": {name: [history.alive] for name, history in emitters},
        "overdraw, in frames covered": {part: [each] for part, each in inspection.overdraw.items()},
        "bounds": {axis: corners[..., n].T.tolist() for n, axis in enumerate("xyz")},
    }
    return encode_plot(inspection.name, inspection.times, panels)


def inspect(
    effect: Source,
    output: AnyPath | None = None,
    *,
    frames: range | None = None,
    budget: budgets.Limits | None = None,
) -> Inspection:
    """Return the peak costs, and counts, bounds and overdraw at up to 600 times; and plot those
    in `output`. `budget` gives the limits that the effect does not state."""
    effect, limits = effect_of(effect), budgets.parsed(budget)
    if output is not None:
        if Path(output).suffix.lower() != ".png":
            raise InputError(f"{output}: the plot is a PNG; end the name with .png")
        check_not_input(Path(output), effect.inputs)
    sampled: list[tuple[float, Figures, dict[str, Bounds]]] = []

    def note(snapshot: Snapshot, figures: Figures) -> None:
        places = {name: each.position for name, each in snapshot.emitters.items() if each.alive}
        bounds = {n: (p.min(axis=1).tolist(), p.max(axis=1).tolist()) for n, p in places.items()}
        sampled.append((snapshot.time, figures, bounds))

    peaks = peaks_of(effect, frames, note)
    step = -(-len(sampled) // MAX_TIMES)
    stretches = [sampled[first : first + step] for first in range(0, len(sampled), step)]
    kept = [
        max(each, key=lambda sample: sum(sample[1]["particles"].values())) for each in stretches
    ]

    def over_time(key: str, *parts: str) -> list[Any]:
        """Return the most that these have together in each stretch."""
        return [
            max(sum(figures[key].get(part, 0.0) for part in parts) for _, figures, _ in each)
            for each in stretches
        ]

    parts = dict.fromkeys(part for _, figures, _ in sampled for part in figures["overdraw"])
    inspection = Inspection(
        effect.name,
        effect.duration,
        [time for time, _, _ in kept],
        {
            name: EmitterHistory(
                over_time("particles", f"emitters.{name}"),
                [bounds.get(name) for _, _, bounds in kept],
                over_time("overdraw", *(f"emitters.{name}{e}" for e in _OF_AN_EMITTER)),
            )
            for name in effect.emitters
        },
        list(effect.warnings),
        {part: over_time("overdraw", part) for part in parts},
        {key: peak.value for key, peak in peaks.items()},
        {
            key: {"time": each.time, "part": each.part, "share": each.share}
            for key, each in peaks.items()
        },
        budgets.excesses(effect, peaks, limits),
    )
    if output is not None:
        with atomic_write(Path(output), "anything") as file:
            file.write_bytes(_plot(inspection))
    return inspection
