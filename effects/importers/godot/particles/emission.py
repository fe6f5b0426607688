"""When a node's particles are born. Particle i of n is born i / n of the way through a window at
the start of each cycle."""

import math
from typing import Any

import numpy as np

from fxreel.effects import limits
from fxreel.effects.importers.godot.files.timeline import HORIZON
from fxreel.effects.importers.godot.particles.parameters import Particles
from fxreel.effects.importers.translation import range_or_constant

_MOST_CYCLES = 200  # that an animation starts

Span = tuple[float, float]


def amount(particles: Particles) -> int:
    node = particles.node
    ratio = particles.keyed(lambda: node.number("amount_ratio", 1)).values.max()
    return max(round(node.number("amount", 8) * (ratio or 1) / particles.trail_divisor), 1)


def _window(particles: Particles) -> float:
    """Return the seconds at the start of each cycle in which particles are born."""
    return particles.lifetime * (1 - min(max(particles.node.number("explosiveness"), 0), 1))


def trail_seconds(particles: Particles) -> float:
    """Return how much of its path a particle's trail shows, or 0."""
    if particles.node.flag("trail_enabled"):
        return max(particles.node.number("trail_lifetime", 0.3) / particles.pace, 0.01)
    return _window(particles) / amount(particles) * (1 - 1 / particles.trail_divisor)


def lifetime(particles: Particles) -> Any:
    shortest = particles.lifetime * (1 - particles.process.number("lifetime_randomness"))
    return range_or_constant(max(shortest, limits.MIN_LIFETIME), particles.lifetime)


def emitting_spans(particles: Particles) -> tuple[list[Span], float | None]:
    """Return from when to when it is emitting, and the period after which that repeats."""
    node = particles.node
    if (track := node.tracks.get("emitting")) is None:
        if not (node.flag("emitting", default=True) or node.flag("one_shot")):
            particles.warn("is not emitting until a script says so; it is played")
        return [(0.0, math.inf)], None
    keys = particles.keyed(lambda: node.flag("emitting", default=True))
    spans, track.is_carried = keys.spans(), True
    if not node.flag("one_shot"):
        return spans, keys.period if keys.varies else None
    # A shot switches itself off, so each key that is on starts another.
    again = [time / track.pace for time, on in zip(track.times, track.values, strict=True) if on]
    shots: list[Span] = []
    for on, off in spans:
        for start in (on, *(time for time in again if on < time < off)):
            if not shots or start >= shots[-1][0] + max(_window(particles), 0.002):
                shots.append((start, off))
    return shots, track.period


def _unbroken(particles: Particles, on: float, off: float) -> dict[str, Any]:
    node, count, cycle = particles.node, amount(particles), particles.lifetime
    window, repeats = _window(particles), not node.flag("one_shot")
    start = -node.number("preprocess") / particles.pace * (on == 0)
    if not repeats and start < -0.9 * (cycle + window):
        particles.drop("its preprocess would leave nothing to see, and is dropped")
        start = 0.0
    start = on + max(start, -(2 * cycle + -start % cycle))  # earlier cycles leave no trace
    again, stop = {"interval": cycle} if repeats else {}, {"stop": off} if off < math.inf else {}
    if count == 1 or window < 0.002:
        return {"bursts": [{"time": start, "count": count, **again}], **stop}
    rate, first = count / window, {"time": start, "count": 1}
    if repeats and window == cycle:
        return {"rate": rate, "start": start, "bursts": [first], **stop}
    if not repeats:
        last = min(start + (count - 0.5) / rate, off)
        return {"rate": rate, "start": start, "stop": last, "bursts": [first]}
    # A little over, so that rounding never loses a cycle's last particle.
    keys = [[start, rate * (1 + 1e-5)], [start + (count - 1) / rate, 0], [start + cycle, 0]]
    pulsed = {"keys": keys, "ease": "step", "loop": True}
    return {"rate": pulsed, "start": start, "bursts": [first | again], **stop}


def _cycle_by_cycle(
    particles: Particles, spans: list[Span], period: float | None
) -> dict[str, Any]:
    count, window = amount(particles), _window(particles)
    cycle = math.inf if particles.node.flag("one_shot") else particles.lifetime
    if window == cycle and count > 1:  # an even stream, from each span's start to its end
        count, window, cycle = round(count * HORIZON / window), HORIZON, math.inf
    cycles = [
        (on + n * cycle if n else on, off)
        for on, off in spans
        for n in range(min(math.ceil(min(off - on, HORIZON) / cycle) or 1, _MOST_CYCLES))
    ][:_MOST_CYCLES]
    is_burst, again = count == 1 or window < 0.002, {"interval": period} if period else {}
    bursts = [{"time": on, "count": count if is_burst else 1, **again} for on, _ in cycles]
    if is_burst:
        return {"bursts": bursts}
    rate, steps = count / window, {0.0: 0.0}
    for on, off in cycles:
        steps |= {on: rate * (1 + 1e-5), min(on + (count - 1) / rate, off): 0.0}
    keys = [
        [time, each] for time, each in sorted((steps | {period: 0} if period else steps).items())
    ]
    return {"rate": {"keys": keys, "ease": "step", "loop": bool(period)}, "bursts": bursts}


def emission(particles: Particles) -> dict[str, Any]:
    spans, period = emitting_spans(particles)
    if len(spans) > 1 or period:
        return _cycle_by_cycle(particles, spans, period)
    emit, node = _unbroken(particles, *spans[0]), particles.node
    if (ratio := particles.keyed(lambda: node.number("amount_ratio", 1))).varies:
        if not isinstance(rate := emit.get("rate"), float):
            particles.drop("the animation of amount_ratio is dropped")
            return emit
        emit["rate"] = ratio.mapped(lambda each: rate * each.clip(0) / np.max(each)).written()
    return emit


def last_birth(particles: Particles) -> float:
    spans, period = emitting_spans(particles)
    on, off = spans[-1]
    return (
        math.inf
        if period
        else min(off, on + _window(particles))
        if particles.node.flag("one_shot")
        else off
    )
