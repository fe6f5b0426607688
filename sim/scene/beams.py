"""Beams. Any point of one follows from the seed and the time, so they have no state."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column, dot, length, normalize
from fxreel.core.rng import Key, Rng, derive, key_of
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.beam import Beam
from fxreel.effects.schema.placed import Anchor, Place
from fxreel.effects.values.forms import Value, evaluate
from fxreel.sim.hashing import digest
from fxreel.sim.scene.spaces import Frame

_SMOOTH_OCTAVES = 6  # a beam has at least two to this power of pieces


@dataclass(frozen=True)
class BeamSnapshot:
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

    def value(self, value: Value, name: str, times: ArrayLike) -> Floats:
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
        frequency = self.beam.jitter.frequency if self.beam.jitter else 0.0
        number = np.floor((np.atleast_1d(times) - (self.beam.start or 0.0)) * frequency + 1e-6)
        if self._period and frequency:
            number %= max(round(self._period * frequency), 1)
        return derive(key_of("strike"), number.astype(np.int64))

    def _jitter(self, strikes: Key, along: Floats, axis: Floats, times: ArrayLike) -> Floats:
        """Midpoint displacement, as a sum of tents. It is 0 at both ends."""
        total = np.zeros((3, len(along)))
        if (jitter := self.beam.jitter) is None:
            return total
        strength = np.maximum(self.value(jitter.strength, "jitter.strength", times)[0], 0)
        for octave in range(jitter.octaves):
            cell = np.minimum(np.floor(place := along * (1 << octave)), (1 << octave) - 1)
            rng = self._rng.of(derive(strikes, cell + (1 << octave)))
            total += self._turned(rng.direction("jitter"), times) * (
                strength * (1 - abs(2 * (place - cell) - 1))
            )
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

    def at(self, time: float) -> BeamSnapshot:
        beam = self.beam
        pieces = 1 << max(beam.jitter.octaves if beam.jitter else 0, _SMOOTH_OCTAVES)
        share = np.arange(pieces + 1) / pieces
        parts = [each[..., None] for each in (*self.trunk(share, time), np.ones(pieces + 1))]
        if not beam.is_visible_at(time):
            parts = [each[..., :0] for each in parts]
        elif beam.branches:
            parts = [
                np.concatenate(pair, axis=-1)
                for pair in zip(parts, self._branches(share, time), strict=True)
            ]
        points, tangents, along, taper = parts
        return BeamSnapshot(
            points, tangents, along, taper, lambda value, name: self.value(value, name, time)
        )
