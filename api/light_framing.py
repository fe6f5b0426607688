"""Finds where an effect's light is, for a camera that must back off too far to hold all of it."""

from dataclasses import dataclass, field

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import Snapshot

# Sizes are in frame heights, so that the frame's size does not matter.
_HARD_TO_SEE, _EASY_TO_SEE = 1 / 150, 1 / 90  # a typical sprite
_ENOUGH_COVERAGE = 0.002  # of the frame, at the fullest moment
_LEAST_KEPT = 0.25  # of the light
_TRIM = 0.05  # of the light that is left, at a time
_SAMPLES = 500  # of an emitter's particles, at one moment


@dataclass
class Light:
    """A sample of the sprites over the clip."""

    _parts: list[Floats] = field(default_factory=list)  # x, y, z, radius, and alpha times area
    _fullest: float = 0.0
    _has_others: bool = False

    def add(self, effect: Effect, snapshot: Snapshot) -> None:
        self._has_others |= bool(snapshot.beams or snapshot.fluids or snapshot.meshes)
        total = 0.0
        for name, particles in snapshot.emitters.items():
            emitter, look = effect.emitters[name], particles.appearance
            self._has_others |= bool(emitter.material.attenuation or emitter.material.pixel_size)
            if particles.alive and (emitter.material.visible or emitter.trail):
                step, (wide, tall) = -(-particles.alive // _SAMPLES), abs(look.stretch) * look.size
                radius, weight = np.maximum(wide, tall) / 2, wide * tall * look.color[3] * step
                rows = np.broadcast_arrays(*particles.position, radius, weight)
                self._parts.append(np.array([row[::step] for row in rows]))
                total += float(self._parts[-1][4].sum())
        self._fullest = max(self._fullest, total)

    def core(self, view: View, frame_height: float) -> Floats | None:
        """Return spheres round most of the light, or None if a frame so high shows it well."""
        if self._has_others or not self._fullest:
            return None
        samples = np.hstack(self._parts)
        samples = samples[:, samples[4] > 0]
        by_size, aspect = (
            samples[:, np.argsort(samples[3], kind="stable")],
            view.size[0] / view.size[1],
        )
        size = 2 * by_size[3, np.searchsorted(by_size[4].cumsum(), by_size[4].sum() / 2)]
        is_covered = self._fullest > _ENOUGH_COVERAGE * aspect * frame_height**2
        if is_covered or size > _HARD_TO_SEE * frame_height:
            return None
        seen, whole = view.directions(samples[:3]) / [[aspect], [1], [2]], samples[4].sum()
        kept = np.arange(samples.shape[1])
        while samples[4, kept].sum() > _LEAST_KEPT * whole:
            spans = np.ptp(seen[:, kept], axis=1)[: 2 + view.perspective]
            inner = _densest(seen[spans.argmax(), kept], samples[4, kept])
            if size > _EASY_TO_SEE * spans.max() or len(inner) == len(kept):
                break
            kept = kept[inner]
        return samples[:4, kept]


def _densest(places: Floats, weights: Floats) -> np.ndarray:
    """Return the rows in the shortest interval that leaves out only a little of the weight."""
    order = np.argsort(places, kind="stable")
    totals = weights[order].cumsum()
    lasts = np.searchsorted(totals, totals - weights[order] + (1 - _TRIM) * totals[-1])
    firsts = np.flatnonzero(lasts < len(order))
    first = firsts[(places[order][lasts[firsts]] - places[order][firsts]).argmin()]
    return order[first : lasts[first] + 1]
