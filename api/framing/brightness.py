"""Finds where an effect's light is, for a camera that must back off too far to hold all of it."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct, field

from fxreel.core.exact import Floats
from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import Snapshot

# Sizes are in frame heights, so that the frame's size does not matter.
_HARD_TO_SEE, _EASY_TO_SEE = 1 / 150, 1 / 90  # a typical sprite's side, if it were square
_HAIRLINE, _CLEAR_LINE = 1 / 1500, 1 / 300  # a streak's width; below the first, none shows
_STREAK = 4  # times as long as it is wide
_ENOUGH_COVERAGE = 0.002  # of the frame, at the fullest moment
_STRAGGLERS = 0.1  # of the light; they are left out if they widen the frame so many times:
_WIDENING = 4
_LEAST_KEPT, _LEAST_KEPT_OF_STREAKS = 0.25, 0.05  # of the light
_TRIM = 0.05  # of the light that is left, at a time
_SAMPLES = 500  # of an emitter's particles, at one moment


class Brightness(Struct):
    """A sample of the sprites over the clip."""

    # Rows of x, y, z, radius, alpha times area, side, and the shorter side.
    _parts: list[Floats] = field(default_factory=list)
    _fullest: float = 0.0
    _has_others: bool = False

    def add(self, effect: Effect, snapshot: Snapshot) -> None:
        is_plain = (effect.meshes[name].shader is None for name in snapshot.meshes)
        self._has_others |= bool(snapshot.beams or snapshot.fluids or any(is_plain))
        total = 0.0
        for name, particles in snapshot.emitters.items():
            emitter, look = effect.emitters[name], particles.appearance
            self._has_others |= bool(emitter.material.attenuation or emitter.material.pixel_size)
            if particles.alive and (emitter.material.visible or emitter.trail):
                step, (wide, tall) = -(-particles.alive // _SAMPLES), abs(look.stretch) * look.size
                if emitter.mesh and emitter.mesh.shader:
                    side = np.ptp(emitter.mesh.model.vertices, axis=1).max()
                    wide, tall = wide * side, tall * side
                radius, weight = np.maximum(wide, tall) / 2, wide * tall * look.color[3] * step
                sides = np.sqrt(wide * tall), np.minimum(wide, tall)
                rows = np.broadcast_arrays(*particles.position, radius, weight, *sides)
                self._parts.append(np.array([row[::step] for row in rows]))
                total += float(self._parts[-1][4].sum())
        self._fullest = max(self._fullest, total)

    def core(self, view: View, frame_height: float) -> Floats | None:
        """Return spheres round most of the light, or None if a frame so high shows it well."""
        if self._has_others or not self._fullest:
            return None
        samples = np.hstack(self._parts)
        samples = samples[:, samples[4] > 0]
        size, width = (_median(samples[row], samples[4]) for row in (5, 6))
        aspect = view.size[0] / view.size[1]
        is_covered = self._fullest > _ENOUGH_COVERAGE * aspect * frame_height**2
        seen: Floats = view.directions(samples[:3]) / np.array([[aspect], [1.0], [2.0]])
        places = seen[: 2 + view.perspective]
        if width <= _HAIRLINE * frame_height and size**2 > _STREAK * width**2:  # such as rain
            every = list(_trimmings(places, samples[4], _LEAST_KEPT_OF_STREAKS))
            shown = (kept for kept, _, span in every if width > _CLEAR_LINE * span)
            return samples[:4, next(shown, every[-1][0])]
        trimmings = _trimmings(places, samples[4], _LEAST_KEPT)
        if not is_covered and size <= _HARD_TO_SEE * frame_height:
            every = list(trimmings)
            shown = (kept for kept, _, span in every if size > _EASY_TO_SEE * span)
            return samples[:4, next(shown, every[-1][0])]
        *_, whole_span = next(trimmings)
        for kept, share, span in trimmings:
            if share < 1 - _STRAGGLERS:
                break
            if _WIDENING * (span + size) < whole_span:
                return samples[:4, kept]
        return None


def _median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values, kind="stable")
    return float(values[order][np.searchsorted(weights[order].cumsum(), weights[order].sum() / 2)])


def _trimmings(
    places: Floats, weights: Floats, least: float
) -> Iterator[tuple[np.ndarray, float, float]]:
    """Yield ever fewer rows, at first all, with their share of the weight and their widest span."""
    kept, whole = np.arange(len(weights)), weights.sum()
    while True:
        spans, share = np.ptp(places[:, kept], axis=1), weights[kept].sum() / whole
        yield kept, float(share), float(spans.max())
        inner = _densest(places[spans.argmax(), kept], weights[kept])
        if share <= least or len(inner) == len(kept):
            return
        kept = kept[inner]


def _densest(places: Floats, weights: Floats) -> np.ndarray:
    """Return the rows in the shortest interval that leaves out only a little of the weight."""
    order = np.argsort(places, kind="stable")
    totals = weights[order].cumsum()
    lasts = np.searchsorted(totals, totals - weights[order] + (1 - _TRIM) * totals[-1])
    firsts = np.flatnonzero(lasts < len(order))
    first = firsts[(places[order][lasts[firsts]] - places[order][firsts]).argmin()]
    return order[first : lasts[first] + 1]
