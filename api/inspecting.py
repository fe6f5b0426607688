"""How an effect's load and extent change over time. It needs no OpenGL."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fxreel.drawing.frames import frame_numbers
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.headless_gl.draw_list.billboards import billboard_axes, sprite_width
from fxreel.headless_gl.draw_list.view import View
from fxreel.loading import Source, effect_of
from fxreel.media.files.staging import AnyPath, atomic_write, check_not_input
from fxreel.media.reports.plot import Panel, encode_plot
from fxreel.sim.simulation import Simulation
from fxreel.sim.snapshot import EmitterSnapshot

MAX_TIMES = 600

Bounds = tuple[list[float], list[float]]  # the least and the greatest x, y and z


@dataclass(frozen=True)
class EmitterHistory:
    """One entry for each of an Inspection's times."""

    alive: list[int]
    bounds: list[Bounds | None]  # of the particles' centres
    overdraw: list[float]  # how many times over the sprites' rectangles cover the frame


@dataclass(frozen=True)
class Inspection:
    name: str
    duration: float
    times: list[float]
    emitters: dict[str, EmitterHistory]
    warnings: list[str]


def _overdraw(effect: Effect, name: str, particles: EmitterSnapshot, view: View) -> float:
    emitter, center = effect.emitters[name], view.points(particles.position)
    if not (emitter.has_sprites and particles.alive):
        return 0.0
    scale = view.pixels_per_unit(center[2])
    width = sprite_width(emitter.material, particles.appearance.size, center, view)
    across, up = (
        axis[:2] * width * scale
        for axis in billboard_axes(emitter.material, particles, view, center, width)
    )
    place = view.projected(center)
    reach, size = (abs(across) + abs(up)) / 2 + 1e-9, np.array(view.size)[:, None]
    inside = (np.clip(place + reach, 0, size) - np.clip(place - reach, 0, size)) / (2 * reach)
    area = abs(across[0] * up[1] - across[1] * up[0]) * inside.prod(axis=0)
    return float((area * ((center[2] >= view.near) & (center[2] <= view.far))).sum() / size.prod())


def _plot(inspection: Inspection) -> bytes:
    emitters = inspection.emitters.items()
    corners = np.full((len(inspection.times), 2, 3), np.nan)
    for _, history in emitters:
        for row, bounds in zip(corners, history.bounds, strict=True):
            if bounds is not None:
                row[:] = np.fmin(row[0], bounds[0]), np.fmax(row[1], bounds[1])
    panels: dict[str, Panel] = {
        "live particles": {name: [history.alive] for name, history in emitters},
        "overdraw, in frames covered": {name: [history.overdraw] for name, history in emitters},
        "bounds": {axis: corners[..., n].T.tolist() for n, axis in enumerate("xyz")},
    }
    return encode_plot(inspection.name, inspection.times, panels)


def inspect(
    effect: Source, output: AnyPath | None = None, *, frames: range | None = None
) -> Inspection:
    """Return counts, bounds and overdraw at up to 600 frames, and plot them in `output`."""
    effect = effect_of(effect)
    if output is not None:
        if Path(output).suffix.lower() != ".png":
            raise InputError(f"{output}: the plot is a PNG; end the name with .png")
        check_not_input(Path(output), effect.inputs)
    numbers, simulation = frame_numbers(effect, frames), Simulation(effect)
    times = [*map(effect.frame_time, numbers[:: -(-len(numbers) // MAX_TIMES)])]
    emitters = {name: EmitterHistory([], [], []) for name in effect.emitters}
    for time in times:
        snapshot = simulation.at(time)
        view = View.of(effect, snapshot.time)
        for name, particles in snapshot.emitters.items():
            history, places = emitters[name], particles.position
            history.alive.append(particles.alive)
            history.bounds.append(
                (places.min(axis=1).tolist(), places.max(axis=1).tolist())
                if particles.alive
                else None
            )
            history.overdraw.append(_overdraw(effect, name, particles, view))
    inspection = Inspection(effect.name, effect.duration, times, emitters, list(effect.warnings))
    if output is not None:
        with atomic_write(Path(output), "anything") as file:
            file.write_bytes(_plot(inspection))
    return inspection
