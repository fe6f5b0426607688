"""Finds the instants at which an effect may cost most, also between its frames."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.placed import Timed
from fxreel.sim.particles.arrays import TimeStep
from fxreel.sim.simulation import Simulation
from fxreel.sim.snapshot import Snapshot

_SURGE = 0.25  # once this share of an emitter's particles is new, it is sampled again


def _most_alive(births: Floats, deaths: Floats, begin: float, end: float) -> tuple[int, float]:
    """Return the greatest count from `begin` to `end`, and when it is first reached."""
    is_born, is_dead = (each <= begin + TIME_EPSILON for each in (births, deaths))
    at_first = int(np.count_nonzero(is_born & ~is_dead))
    born = np.sort(births[~is_born & (births <= end + TIME_EPSILON)])
    died = np.sort(deaths[~is_dead & (deaths <= end + 2 * TIME_EPSILON)])
    gains = np.searchsorted(born, born + TIME_EPSILON, "right")
    gains -= np.searchsorted(died, born + TIME_EPSILON, "right")
    if gains.max(initial=0) <= 0:
        return at_first, begin
    return at_first + int(gains.max()), min(float(born[gains.argmax()]), end)


def _between_frames(effect: Effect) -> Iterator[float]:
    """Yield the start and the middle of each part that comes and goes."""
    timed: list[Timed] = [*effect.beams.values(), *effect.meshes.values(), *effect.sprites.values()]
    for part in timed:
        yield (start := part.start or 0.0)
        if part.end is not None:
            yield (start + part.end) / 2


def samples(effect: Effect, frames: Sequence[float], end: float) -> Iterator[Snapshot]:
    """Yield the state at each of the frames' times, and wherever more is going on between them.
    Each holds only until the next."""
    simulation, rate, first = Simulation(effect), effect.step_rate, frames[0]
    due = deque(sorted({*frames, *(t for t in _between_frames(effect) if first < t < end)}))
    record, seen = 0, first
    if due[0] <= 0:
        yield simulation.at(due.popleft(), no_copy=True)
    for index in range(max(math.ceil(first * rate - 1e-6), 1), math.ceil(end * rate - 1e-6) + 1):
        step, instants = TimeStep.of(index, rate), set[float]()
        span = max(step.begin + 3 * TIME_EPSILON, first), min(step.end, end - 3 * TIME_EPSILON)
        following = due[0] if due else math.inf
        if lives := [*simulation.lifespans(index).values()]:
            births, deaths = (np.concatenate(each) for each in zip(*lives, strict=True))
            count, time = _most_alive(births, deaths, *span)
            # While none dies, a later sample has them all.
            if count > record and (
                time > following or ((deaths > time) & (deaths <= following + TIME_EPSILON)).any()
            ):
                record = count
                instants.add(time)
        for births, deaths in lives:
            is_alive = (deaths > span[0]) & (births <= span[1] + TIME_EPSILON)
            if np.count_nonzero(is_alive & (births > seen)) > _SURGE * np.count_nonzero(is_alive):
                instants.add(_most_alive(births, deaths, *span)[1])
        while due and due[0] <= step.end + TIME_EPSILON:
            instants.add(due.popleft())
        for seen in sorted(instants):
            yield simulation.at_wrapped(seen, no_copy=True)
    yield from (simulation.at(time, no_copy=True) for time in due)
