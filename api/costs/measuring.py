"""Measures each figure of a budget at its peak."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from fxreel.core.heat_maps import heat_map
from fxreel.costs.instants import samples
from fxreel.costs.texture_memory import texture_megabytes
from fxreel.drawing.frames import frame_numbers
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.lights import AmbientLight
from fxreel.headless_gl.overdraw.counting import fragments_of
from fxreel.headless_gl.overdraw.faces import FaceFinder
from fxreel.media.pixels.png import data_uri, encode_png
from fxreel.sim.simulation import Simulation
from fxreel.sim.snapshot import Snapshot

Figures = dict[str, Mapping[str, float]]  # by the budget's key, and then by the part's key path
_MAP_SIDE = 960  # pixels at most


@dataclass(frozen=True)
class Peak:
    value: float
    time: float  # the effect's, at which it is first reached
    part: str  # the key path of what costs most then
    share: float  # what that costs


def _figures(snapshot: Snapshot, finder: FaceFinder) -> Figures:
    view, triangles, fragments = finder.view_at(snapshot.time), Counter[str](), Counter[str]()
    for part, faces in finder.faces(snapshot, view):
        triangles[part] += faces.triangles
        fragments[part] += fragments_of(faces, view)
    return {
        "particles": {f"emitters.{name}": each.alive for name, each in snapshot.emitters.items()},
        "overdraw": {part: count / math.prod(view.size) for part, count in fragments.items()},
        "triangles": triangles,
        "lights": {
            each.part: int(
                np.count_nonzero(np.broadcast_to(each.strength > 0, each.position.shape[1]))
            )
            for each in snapshot.lights
            if not isinstance(each.description, AmbientLight)
        },
    }


def _peak(parts: Mapping[str, float], time: float) -> Peak:
    part = max(parts, key=parts.__getitem__, default="")
    share = parts.get(part, 0)
    return Peak(
        round(sum(parts.values()), 6), round(time, 6), part if share else "", round(share, 6)
    )


def peaks_of(
    effect: Effect,
    frames: range | None = None,
    on_sample: Callable[[Snapshot, Figures], None] | None = None,
) -> dict[str, Peak]:
    numbers, finder, peaks = frame_numbers(effect, frames), FaceFinder(effect), dict[str, Peak]()
    *times, end = (effect.effect_time(effect.frame_time(n)) for n in (*numbers, numbers.stop))
    for snapshot in samples(effect, times, end):
        for key, parts in (figures := _figures(snapshot, finder)).items():
            if (peak := _peak(parts, snapshot.time)).value > peaks.setdefault(key, peak).value:
                peaks[key] = peak
        if on_sample is not None:
            on_sample(snapshot, figures)
    return peaks | {"texture_mb": _peak(texture_megabytes(effect), 0.0)}


def heat_map_at(effect: Effect, time: float) -> str:
    """Return a picture of the overdraw, as a data URI."""
    zoom = min(_MAP_SIDE / max(effect.output.size), 1)
    size = tuple(max(round(side * zoom), 1) for side in effect.output.size)
    small = effect.model_copy(update={"output": effect.output.model_copy(update={"size": size})})
    counts = FaceFinder(small).counts(Simulation(effect).at(time))
    return data_uri(encode_png(heat_map(counts), False), "png")
