"""Beams. Any point of one follows from the seed and the time, so they have no state."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column, dot, length, normalize
from fxreel.core.rng import Key, Rng, derive, key_of
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.beam import Beam
from fxreel.effects.schema.placed import Anchor, Place
from fxreel.effects.values.forms import Form, Value, evaluate, varies
from fxreel.sim.hashing import digest
from fxreel.sim.scene.spaces import Frame

_STRIKES_AHEAD = 8


class BeamSnapshot(Struct, frozen=True, dict=True):
    """The trunk, and then each branch, as strips. There are none while it does not show."""

    points: Floats  # (3, nodes, strips)
    tangents: Floats  # of the path without its jitter
    along: Floats  # (nodes, strips): 0 at `from`, 1 at `to`
    taper: Floats  # (nodes, strips): of the width and the alpha
    now: Callable[[Value, str], Floats]  # evaluates one of its values

    @cached_property
    def hash(self) -> str:
        return digest("beam", [self.points, self.taper])


def _square_to(vectors: Floats, axis: Floats) -> Floats:
    return vectors - axis * dot(vectors, axis)


class BeamPath:
    def __init__(
        self,
        effect: Effect,
        name: str,
        locate: Callable[[Place, ArrayLike], Floats],
        frame: Frame | None,
    ) -> None:
        """`frame` places it, if it is in an instance."""
        self.beam: Beam = effect.beams[name]
        self._find, self._period, self._frame = locate, effect.period, frame
        self.scale = 1.0 if frame is None else frame.at(0.0).size
        label = f"beams.{name}" if self.beam.seed is None else f"beam {self.beam.seed}"
        self._rng = Rng(effect.seed, label, derive(key_of("beam"), 0))
        beam = self.beam
        is_anchored = isinstance(beam.source, Anchor) or isinstance(beam.to, Anchor)
        self._is_still = not (is_anchored or (frame and frame.moves)) and not varies(
            (beam.source, beam.to, beam.reach, beam.bend, beam.jitter)
        )
        self._shapes: dict[float, list[Floats]] = {}  # by the strike

    def value(self, value: Value, name: str, times: ArrayLike) -> Floats:
        if not isinstance(value, Form) and self._frame is None:
            return column(value)

        def life() -> Floats:
            start = self.beam.start or 0.0
            fraction: Floats = (np.atleast_1d(times) - start) / ((self.beam.end or 0.0) - start)
            return fraction.clip(0, 1)

        found = evaluate(value, times, self._rng, name, life)
        if self._frame is not None and name == "bend":
            return self._frame.at(times).vector_to_world(found)
        return found * self.scale if name in ("width", "jitter.strength") else found

    def _locate(self, place: Place, times: ArrayLike) -> Floats:
        found = self._find(place, times)
        if self._frame is None or isinstance(place, Anchor):
            return found
        return self._frame.at(times).to_world(found)

    def _turned(self, directions: Floats, times: ArrayLike) -> Floats:
        frame = self._frame
        return directions if frame is None else frame.at(times).direction_to_world(directions)

    def _strikes(self, times: ArrayLike) -> Key:
        return derive(key_of("strike"), self._strike_number(np.atleast_1d(times)).astype(np.int64))

    def _strike_number(self, times: Any) -> Any:
        frequency = self.beam.jitter.frequency if self.beam.jitter else 0.0
        number = ((times - (self.beam.start or 0.0)) * frequency + 1e-6) // 1
        if self._period and frequency:
            number %= max(round(self._period * frequency), 1)
        return number

    def _jitter(self, strikes: Key, along: Floats, axis: Floats, times: ArrayLike) -> Floats:
        """Midpoint displacement, as a sum of tents. It is 0 at both ends."""
        total = np.zeros((3, len(along)))
        if (jitter := self.beam.jitter) is None:
            return total
        strength = np.maximum(self.value(jitter.strength, "jitter.strength", times)[0], 0)
        cells = 1 << np.arange(jitter.octaves)[:, None]
        cell = np.minimum(np.floor(place := along * cells), cells - 1)
        directions = self._rng.of(derive(strikes, cell + cells)).direction("jitter")
        for octave, tent in enumerate(1 - abs(2 * (place - cell) - 1)):
            total += self._turned(directions[:, octave], times) * (strength * tent)
            strength = strength * jitter.gain
        return _square_to(total, axis)

    def trunk(self, share: Floats, times: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Return points, tangents and `along`, at shares of the part that has shot out."""
        beam = self.beam
        along = share * self.value(beam.reach, "reach", times)[0].clip(0, 1)
        source, end = self._locate(beam.source, times), self._locate(beam.to, times)
        bend, chord = self.value(beam.bend, "bend", times), end - source
        points = source * (1 - along) + end * along + bend * (4 * along * (1 - along))
        points += self._jitter(self._strikes(times), along, normalize(chord), times)
        return points, chord + bend * (4 - 8 * along), along

    def _branches(self, share: Floats, time: float) -> tuple[Floats, Floats, Floats, Floats]:
        beam, count, nodes = self.beam, self.beam.branches, len(share)
        rng = self._rng.of(derive(self._strikes(time), np.arange(count) + (1 << 32)))
        # Each has its own part of the trunk, so that they do not bunch.
        wanted = 0.1 + 0.7 * (np.arange(count) + rng.uniform("root")) / count
        reach = self.value(beam.reach, "reach", time)[0].clip(0, 1)
        grown = ((reach - wanted) / (1 - wanted)).clip(0, 1)
        root, tangent, along = self.trunk(np.minimum(wanted / np.maximum(reach, 1e-9), 1), time)
        ahead, size = (
            normalize(tangent, column((1, 0, 0))),
            beam.branch_length * (0.4 + 0.6 * rng.uniform("length")),
        )
        aside = normalize(_square_to(self._turned(rng.direction("side"), time), ahead)) * (
            0.5 + 0.5 * rng.uniform("angle")
        )
        axis, out = normalize(ahead + aside), share[:, None] * grown
        axes = np.repeat(axis[:, None], nodes, axis=1)
        jitter = self._jitter(np.tile(rng.keys, nodes), out.ravel(), axes.reshape(3, -1), time)
        span = length(self._locate(beam.to, time) - self._locate(beam.source, time))
        points = root[:, None] + (axes * out * span + 1.5 * jitter.reshape(axes.shape)) * size
        taper = beam.branch_width * np.sqrt(1 - share)[:, None] * (grown > 0)
        return points, axes, np.minimum(along + out * size, 1), taper

    def _coming_shapes(self, time: float) -> dict[float, list[Floats]]:
        """Return this strike's and, where that costs little more, those of the next ones."""
        beam, times = self.beam, np.array([time])
        if self._is_still and beam.jitter and beam.jitter.frequency and not beam.branches:
            times = time + np.arange(_STRIKES_AHEAD) / beam.jitter.frequency
        share = np.arange(nodes := beam.pieces + 1) / beam.pieces
        trunks = self.trunk(
            np.tile(share, len(times)), times.repeat(nodes) if times[1:].size else time
        )
        shapes = {}
        for first, strike in enumerate(self._strike_number(times).tolist()):
            parts = [each[..., first * nodes : (first + 1) * nodes, None] for each in trunks]
            shapes[strike] = parts = [*parts, np.ones((nodes, 1))]
            if beam.branches:
                pairs = zip(parts, self._branches(share, time), strict=True)
                shapes[strike] = [np.concatenate(pair, axis=-1) for pair in pairs]
        return shapes

    def at(self, time: float) -> BeamSnapshot:
        def now(value: Value, name: str) -> Floats:
            return self.value(value, name, time)

        if not self.beam.is_visible_at(time):
            none = np.zeros((3, self.beam.pieces + 1, 0))
            return BeamSnapshot(none, none, none[0], none[0], now)
        shapes, strike = self._shapes, self._strike_number(time)
        if not (self._is_still and strike in shapes):
            shapes = self._shapes = self._coming_shapes(time)
        points, tangents, along, taper = shapes[strike]
        return BeamSnapshot(points, tangents, along, taper, now)
