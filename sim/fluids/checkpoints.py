"""A fluid's states in the cache, so that another look at it need not simulate it again.

Particles that ride it are simulated each time. So a checkpoint also holds the air's velocity
wherever they asked for it on the way there.
"""

import hashlib
import io
import json
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from fxreel.core import cache
from fxreel.core.exact import Floats
from fxreel.core.toolchain import toolchain
from fxreel.effects.analysis.identity import fluid_state_hash
from fxreel.effects.schema.effect import Effect
from fxreel.sim.fluids.solver import Step
from fxreel.sim.grids.grid import Domain, Grid, Region

MOST_BYTES = 1_000_000_000  # of all checkpoints together
FEWEST_STEPS = 24  # between two...
LEAST_WORK = 4_000_000  # ...and cells times steps, about a second's worth
_MOST_SAMPLE_BYTES = 50_000_000
_KIND = "fluids"


class Checkpoint(Struct, frozen=True):
    steps: int
    ended: float
    states: tuple[Step | None, ...]


def _region(numbers: list[list[int]]) -> Region:
    (x, y, z), (width, height, depth) = numbers
    return Region((x, y, z), (width, height, depth))


class Checkpoints:
    def __init__(self, effect: Effect, name: str, domain: Domain) -> None:
        self._effect, self._name, self._domain = effect, name, domain
        self._samples: dict[bytes, Floats] = {}  # by a hash of the step and the points
        self._sample_bytes = self._work = self._steps_since = 0
        self._goal: int | None = None

    def __deepcopy__(self, _: object) -> None:
        """A copy of a simulation goes on without."""

    @cached_property
    def _prefix(self) -> str:
        key = json.dumps([toolchain(), fluid_state_hash(self._effect), self._name])
        return hashlib.sha256(key.encode()).hexdigest()[:32] + "_"

    @cached_property
    def _stored(self) -> list[int]:
        with suppress(OSError, ValueError):
            names = [each.name for each in cache.folder(_KIND).iterdir()]
            own = (each for each in names if each.startswith(self._prefix))
            return sorted((int(each.removeprefix(self._prefix)) for each in own), reverse=True)
        return []

    @staticmethod
    def _key(steps: int, points: Floats) -> bytes:
        return hashlib.sha256(b"%d " % steps + points.tobytes()).digest()

    def note(self, steps: int, points: Floats, velocity: Floats) -> None:
        self._sample_bytes += velocity.nbytes + 40
        if self._sample_bytes <= _MOST_SAMPLE_BYTES:
            self._samples[self._key(steps, points)] = velocity

    def recalled(self, steps: int, points: Floats) -> Floats:
        return self._samples[self._key(steps, points)]

    def offer(self, state: Checkpoint) -> None:
        """Call this after each step. The state is stored if enough work has gone into it."""
        grids = [each.after for each in state.states if each]
        self._work += sum(grid.cells.size // 8 for grid in grids)
        self._steps_since += 1
        is_due = self._steps_since >= FEWEST_STEPS or state.steps == self._goal
        if not is_due or self._work < LEAST_WORK:
            return
        self._work = self._steps_since = 0
        is_small = sum(grid.cells.nbytes for grid in grids) < MOST_BYTES / 4
        if is_small and self._sample_bytes <= _MOST_SAMPLE_BYTES:
            name = f"{self._prefix}{state.steps}"
            cache.store_sealed(_KIND, name, self._packed(state), MOST_BYTES)

    def _packed(self, state: Checkpoint) -> bytes:
        described: list[Any] = [None] * len(state.states)
        arrays = [np.hstack([np.zeros((3, 0)), *self._samples.values()])]
        for index, step in enumerate(state.states):
            if step is not None:
                grid = step.after
                described[index] = grid.region, step.next_region, grid.ambient, step.has_matter
                arrays += grid.cells, grid.offsets
        counts = {key.hex(): each.shape[1] for key, each in self._samples.items()}
        head = json.dumps([state.ended, described, counts], default=lambda r: (r.low, r.size))
        stream = io.BytesIO()
        stream.write(head.encode() + b"\n")
        for array in arrays:
            np.save(stream, array)
        return stream.getvalue()

    def latest(self, after: int, before: int) -> Checkpoint | None:
        """Return the last one between these steps, if they are far apart."""
        if before - after < FEWEST_STEPS / 2:
            return None
        self._goal = before - 1  # the same instant is the likeliest to be asked for again
        for steps in self._stored:
            if after < steps < before and (
                data := cache.fetch_sealed(_KIND, f"{self._prefix}{steps}")
            ):
                return self._unpacked(steps, io.BytesIO(data))
        return None

    def _unpacked(self, steps: int, stream: io.BytesIO) -> Checkpoint:
        ended, described, counts = json.loads(stream.readline())
        samples = np.split(np.load(stream), np.cumsum([*counts.values()], dtype=int), axis=1)
        self._samples = dict(zip(map(bytes.fromhex, counts), samples, strict=False))
        self._sample_bytes = sum(each.nbytes + 40 for each in samples)
        self._work = self._steps_since = 0

        def step(region: Any, following: Any, ambient: list[float], has_matter: bool) -> Step:
            cells, offsets = np.load(stream), np.load(stream)
            grid = Grid(self._domain, _region(region), cells, offsets, tuple(ambient))
            return Step(grid, grid, following and _region(following), has_matter)

        return Checkpoint(steps, ended, tuple(each and step(*each) for each in described))
