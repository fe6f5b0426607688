"""The emission module: of a system by itself, and of one that is a sub-emitter."""

import math
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from fxreel.effects import limits
from fxreel.effects.importers.sampled_curves import Varying
from fxreel.effects.importers.translation import range_or_constant
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.system import System

_MOST_UNROLLED = 16  # repeats of a burst within a loop


class _Burst(Struct, frozen=True):
    time: float
    least: int
    most: int
    cycles: int = 1
    interval: float = 1.0

    @property
    def count(self) -> Any:
        return range_or_constant(self.least, self.most)


def _bursts(system: System, module: Fields) -> Iterator[_Burst]:
    """Yield those that fire within the duration."""
    listed = module.items("m_Bursts")
    for index in range(int(min(module.number("m_BurstCount", len(listed)), 64))):
        if "m_Bursts" in module:
            own = listed[index] if index < len(listed) else Fields({})
            ends = Varying.of(own.number("minCount"), own.number("maxCount"))
            time, count = (
                own.number("time"),
                own.curve("countCurve") if "countCurve" in own else ends,
            )
        else:
            own, time, least = (
                Fields({}),
                module.number(f"time{index}"),
                module.number(f"cnt{index}"),
            )
            count = Varying.of(least, max(module.number(f"cntmax{index}"), least))
        if (chance := own.number("probability", 1)) < 1:
            system.approximate("a burst's probability scales its count")
        time, count = max(time, 0) / system.pace, count * max(chance, 0)
        counts = (end.at(time / system.duration).item() for end in (count.low, count.high))
        least, most = sorted(min(max(round(each), 0), limits.LIVE_PARTICLES) for each in counts)
        interval = max(own.number("repeatInterval", 0.01) / system.pace, limits.MIN_LIFETIME)
        fitting = math.ceil((system.duration - time) / interval - 1e-6)
        if most and fitting > 0:
            cycles = min(int(own.number("cycleCount", 1)) or fitting, fitting)
            yield _Burst(time, least, most, max(cycles, 1), interval)


def _rates(system: System, module: Fields) -> tuple[Varying, float]:
    """Return the particles a second, and those for each unit of distance."""
    timed, moved = module.curve("rateOverTime"), module.curve("rateOverDistance")
    if "rate" in module:
        pair = module.curve("rate"), Varying.of(0)
        timed, moved = pair[::-1] if module.number("m_Type") else pair
    return timed.clipped() * system.pace, max(moved.mean, 0)


def _written(system: System, burst: _Burst) -> list[dict[str, Any]]:
    first = {"time": system.start + burst.time, "count": burst.count}
    if not system.loops:
        return [
            first | {"interval": burst.interval, "cycles": burst.cycles}
            if burst.cycles > 1
            else first
        ]
    if burst.cycles > _MOST_UNROLLED:
        if (burst.cycles + 1) * burst.interval < system.duration:
            system.approximate("a burst of many cycles repeats without a pause")
        return [first | {"interval": burst.interval}]
    times = (first["time"] + cycle * burst.interval for cycle in range(burst.cycles))
    return [first | {"time": time, "interval": system.duration} for time in times]


def _cap(system: System, rate: Varying, bursts: list[_Burst]) -> int | None:
    """Return Max Particles, if it can be reached."""
    most, life = max(int(system.main.number("maxNumParticles", 1000)), 0), system.lifetime.peak
    runs = math.ceil(life / system.duration) + 1 if system.loops else 1
    alive = rate.peak * life + runs * sum(each.most * each.cycles for each in bursts)
    return min(most, limits.LIVE_PARTICLES) if alive > most else None


def emission(system: System) -> dict[str, Any] | None:
    """Return `emit`, or None if it never emits by itself."""
    if (module := system.module("Emission")) is None:
        return None
    (rate, per_distance), bursts = _rates(system, module), list(_bursts(system, module))
    is_stream = bool(rate or per_distance)
    if not (is_stream or bursts):
        return None
    if system.fields.curve("startDelay").is_random:
        system.approximate("its start delay is random; the mean is used")
    if rate.is_random:  # Unity draws it anew in each frame
        rate = Varying.of((rate.low + rate.high) * 0.5)
    return {
        "rate": system.over_duration(rate) if rate else None,
        "per_distance": per_distance or None,
        "bursts": [each for burst in bursts for each in _written(system, burst)],
        "start": system.start if is_stream else None,
        "stop": system.start + system.duration if is_stream and not system.loops else None,
        "max_alive": _cap(system, Varying.of(1e9) if per_distance else rate, bursts),
    }


def child_emissions(system: System, parent: System, when: str) -> Iterator[dict[str, Any]]:
    """Yield an `emit` for its bursts, and at a birth another for its rate along the parent."""
    module = system.module("Emission") or Fields({})
    bursts, (rate, per_distance) = list(_bursts(system, module)), _rates(system, module)
    cap = {"max_alive": max(int(system.main.number("maxNumParticles", 1000)), 0)}
    if bursts and when == "birth" and system.loops and system.duration < parent.lifetime.peak:
        system.approximate("as a sub-emitter, it spreads its bursts evenly along its parent's path")
        total = sum((each.least + each.most) / 2 * each.cycles for each in bursts)
        yield {"rate": total / system.duration} | cap
    elif bursts:
        if system.start > 0 or any(each.time or each.cycles > 1 for each in bursts):
            system.approximate("as a sub-emitter, it fires all its bursts at once")
        ends = (
            sum(getattr(each, end) * each.cycles for each in bursts) for end in ("least", "most")
        )
        yield {"when": when, "count": range_or_constant(*ends)} | cap
    if when == "birth" and (rate or per_distance):
        share = 1.0 if system.loops else min(system.duration / parent.lifetime.mean, 1)
        if per_distance or share < 1 or not rate.is_steady:
            system.approximate(
                "as a sub-emitter, it emits at its mean rate for its parent's whole life"
            )
        speed = abs(parent.main.curve("startSpeed", 5).mean) * parent.pace * parent.unit
        yield {"rate": (rate.mean + per_distance * max(speed, 1)) * share} | cap
