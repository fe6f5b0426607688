"""Refuses, before any work, an effect that would pass the limits on frames, steps or particles."""

import math
from typing import Any

import numpy as np

from fxreel.effects import limits
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.motion.emission import Triggered
from fxreel.effects.schema.placed import Placed
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values.forms import bounds, form_of
from fxreel.errors import InputError

_COLLISIONS_PER_SECOND = 30  # assumed of each parent; the simulation enforces the real count


def check_clip(effect: Effect) -> None:
    """Raise a SchemaError if the effect's frames cannot all be made."""
    if effect.frame_count < 1:
        fps = effect.output.fps
        raise SchemaError(
            f"is less than one frame at {fps:g} fps; use {1 / fps:.3g} or more", "duration"
        )
    if effect.frame_count > limits.FRAMES:
        raise SchemaError(
            f"makes {effect.frame_count:,} frames and the limit is {limits.FRAMES:,}; "
            "shorten it or lower the frame rate",
            "duration",
        )
    try:
        effect.camera.check_at(np.arange(effect.frame_count) / effect.output.fps)
    except SchemaError as error:
        raise SchemaError(str(error), "camera") from None
    check_simulation(effect, effect.end_time)


def last_birth(effect: Effect) -> float:
    """Return when the last particle without a parent is born, or raise a SchemaError."""
    times = [0.0]
    for name, emitter in effect.emitters.items():
        emit = emitter.emit
        ends = [emit.last_birth]
        if emit.pool or emit.min_alive:
            ends.append(math.inf)
        if emit.per_distance:
            for path in _paths(effect, name):
                is_endless = path.orbit or emitter.anchor
                ends.append(math.inf if is_endless else form_of(path.position).constant_from)
        if emit.parent is None:
            times.append(min(max(ends), math.inf if emit.stop is None else emit.stop))
        if times[-1] == math.inf:
            message = (
                f"is auto, but emitters.{name} never stops; give it emit.stop, or give seconds"
            )
            raise SchemaError(message, "duration")
    for name, fluid in effect.fluids.items():
        for source in fluid.sources:
            fed = (
                max(times) + effect.history_seconds(source.emitter) if source.emitter else math.inf
            )
            times.append(
                min(
                    fed,
                    form_of(source.strength).zero_from,
                    math.inf if source.stop is None else source.stop,
                )
            )
        if max(times) + fluid.fading_seconds == math.inf:
            raise SchemaError(
                f"is auto, but fluids.{name} never clears; give its sources a stop, and it "
                "dissipation and cooling, or give seconds",
                "duration",
            )
    return max(times)


def time_span(effect: Effect) -> tuple[float, float]:
    """Return the times over which values are bounded."""
    if effect.loop:
        return 0.0, effect.duration
    return effect.start_time, last_birth(effect) if effect.is_open_ended else effect.end_time


def check_ending(effect: Effect) -> None:
    """Raise a SchemaError if the end of a `duration: auto` cannot be found."""
    check_simulation(
        effect, last_birth(effect) + max(map(effect.history_seconds, effect.emitters), default=0)
    )


def _check_fluids(effect: Effect, span: float) -> None:
    cells = 0
    for name, fluid in effect.fluids.items():
        cells += math.prod(size := fluid.cells(effect.output.fluid_resolution)[0])
        if cells > limits.FLUID_CELLS:
            raise SchemaError(
                f"makes {' x '.join(map(str, size))} cells; {cells:,} in all would need "
                f"{cells * limits.FLUID_BYTES_A_CELL / 1e9:,.1f} GB, "
                f"and the limit is {limits.FLUID_CELLS:,}; lower it",
                *("fluids", name, "resolution"),
            )
        if span * fluid.step_rate * effect.output.fluid_resolution > limits.STEPS:
            raise SchemaError(
                f"passes the limit of {limits.STEPS:,} steps; lower it", "fluids", name, "step_rate"
            )


def check_simulation(effect: Effect, until: float) -> None:
    """Raise a SchemaError if simulating up to this time is too much."""
    until = effect.period or until
    span = until - effect.start_time
    if span * effect.step_rate > limits.STEPS:
        raise SchemaError(
            f"simulating from {effect.start_time:g} s to {until:g} s takes "
            f"{span * effect.step_rate:,.0f} steps and the limit is {limits.STEPS:,}; "
            "shorten the time or lower step_rate",
            "step_rate",
        )
    run_in = span - until - effect.prewarm
    if (
        effect.loop
        and effect.emitters
        and run_in * effect.step_rate > limits.LOOP_RUN_IN
        and run_in > 100 * until
    ):
        raise SchemaError(
            f"a loop first simulates its longest life, here {run_in:,.0f} s, and the limit is "
            f"{limits.LOOP_RUN_IN:,} steps; shorten it, or for lasting particles use emit.pool "
            "with a lifetime of one period",
            *("emitters", max(effect.emitters, key=effect.history_seconds), "lifetime"),
        )
    _check_fluids(effect, span)
    total = 0.0
    for name in effect.parents_first():
        emitter = effect.emitters[name]
        kept = emitter.max_lifetime + (emitter.trail.length if emitter.trail else 0)
        alive = _births(effect, name, min(kept, span) + 1 / effect.step_rate, span)
        if effect.loop and kept > effect.duration:  # each earlier period's are there too
            in_a_period = _births(effect, name, effect.duration, span)
            alive = max(alive, in_a_period * kept / effect.duration)
        if emitter.emit.pool is not None:
            alive = emitter.emit.pool
        if emitter.emit.max_alive is not None:  # a step's births exist before they are capped
            in_a_step = _births(effect, name, 1 / effect.step_rate, span)
            alive = min(alive, max(emitter.emit.max_alive, in_a_step))
        if emitter.mesh and alive * len(emitter.mesh.model.corners) / 3 > 10 * limits.TRIANGLES:
            raise SchemaError(
                f"{alive:,.0f} of these pass the limit of {10 * limits.TRIANGLES:,} triangles; "
                "emit fewer or use a simpler model",
                *("emitters", name, "mesh"),
            )
        total += alive * (
            emitter.trail.segments * emitter.trail.pieces_in_segment + 1 if emitter.trail else 1
        )
        total += alive * emitter.links.max if emitter.links else 0
        if total > limits.LIVE_PARTICLES:
            raise SchemaError(
                f"up to {total:,.0f} particles could be alive at once and the limit is "
                f"{limits.LIVE_PARTICLES:,}; emit fewer, shorten lifetimes or set max_alive",
                *("emitters", name, "emit"),
            )


def _births(effect: Effect, name: str, interval: float, span: float) -> float:
    """Return an upper bound on the emitter's spawns within any `interval` seconds."""
    emitter = effect.emitters[name]
    factor, is_child = 1.0, emitter.emit.parent is not None
    while emitter.emit.parent is not None:
        emit, parent = emitter.emit, effect.emitters[emitter.emit.parent]
        life = min(parent.max_lifetime, span)
        is_along = emit.rate is not None and not isinstance(emit, Triggered)
        if emit.rate is not None and is_along:
            factor *= bounds(emit.rate)[1] * min(interval, life)
        else:
            if isinstance(emit, Triggered):
                factor *= estimate_spawns(effect, name, interval)
                interval += emit.seconds
            factor *= bounds(emit.count)[1]
            causes: Any = {"collision": parent.colliders, "arrival": parent.seeks}.get(
                emit.when, ()
            )
            if not all(each.die for each in causes):
                factor *= 1 + _COLLISIONS_PER_SECOND * min(interval, life)
        if is_along or emit.when != "birth":
            interval = min(interval + life, span + 1 / effect.step_rate)
        if factor > limits.LIVE_PARTICLES:
            break
        name, emitter = emitter.emit.parent, parent
    return factor * max(
        estimate_spawns(effect, name, interval, capped=is_child), emitter.emit.parent is not None
    )


def estimate_spawns(effect: Effect, name: str, interval: float, capped: bool = False) -> float:
    """Return an upper bound on the spawns without a parent within any `interval` seconds."""
    emit = (emitter := effect.emitters[name]).emit
    if emit.start is not None and emit.stop is not None:
        interval = min(interval, emit.stop - emit.start)
    births = bounds(emit.rate or 0.0)[1] * interval
    if emit.per_distance:
        births += emit.per_distance * sum(_distance(e, interval) for e in _paths(effect, name))
    for burst in emit.bursts:
        births += bounds(burst.count)[1] * burst.most_within(interval)
    if kept := emit.pool or emit.min_alive:
        life = emitter.max_lifetime / 2  # about the mean of a random lifetime
        births += kept * (1 + interval / life)
    if (
        emit.max_alive is not None
        and not (emitter.colliders or emitter.seeks)
        and emitter.fade_rate is None
    ):
        shortest = max(bounds(emitter.lifetime)[0], limits.MIN_LIFETIME)
        births = min(births, emit.max_alive * (1 + interval / shortest)) if capped else births
    return births


def _paths(effect: Effect, name: str) -> list[Placed]:
    emitter, instances = (
        effect.emitters[name],
        map(effect.effects.get, effect.instances_round(name)),
    )
    carriers = [
        effect.carrier,
        *(path for each in instances if each for path in (each, each.carrier)),
    ]
    return [emitter, *filter(None, carriers if emitter.is_carried else ())]


def _distance(path: Placed, interval: float) -> float:
    """Return an upper bound on how far it moves within any `interval` seconds."""
    distance = form_of(path.position).path_length(interval)
    if orbit := path.orbit:
        low, high = bounds(orbit.radius)
        distance += high * math.radians(abs(orbit.speed)) * interval + high - low
    return distance


def check_time(effect: Effect, time: float) -> None:
    """Refuse a time that the effect cannot be simulated to."""
    if not (math.isfinite(time) and time >= 0):
        raise InputError(f"--time {time:g}: give a number of seconds from 0 up")
    try:
        check_simulation(effect, time)
    except SchemaError as error:
        key = ".".join(map(str, error.path))
        raise InputError(f"{effect.origin}: --time {time:g}: {key}: {error}") from error
