"""Times the simulation alone, in particle-steps a second."""

import statistics
import time
from typing import Any

import fxreel
from fxreel.sim.simulation import Simulation

# In two seconds the cloud falls, bounces and comes to rest, so each of those is timed.
FALLING = {
    "position": [0, 2, 0],
    "shape": {"type": "sphere"},
    "forces": [{"type": "gravity"}, {"type": "drag"}, {"type": "turbulence"}],
    "colliders": [{"type": "plane"}],
}


def touching(count: int) -> dict[str, Any]:
    """Spheres that bounce off each other, as densely packed whatever their number."""
    side = 0.25 * count ** (1 / 3)
    return {"shape": {"type": "box", "size": side, "random_direction": 1}, "on_touch": "bounce"}


def seconds_a_step(settings: dict[str, Any], count: int, seconds: float) -> float:
    emitter = settings | {"emit": {"bursts": [{"count": count}]}, "lifetime": 100}
    effect = fxreel.load({"emitters": {"cloud": emitter}})
    simulation = Simulation(effect)
    simulation.at(1 / effect.step_rate)  # births and compilation are left out
    started = time.perf_counter()
    simulation.at(1 / effect.step_rate + seconds)
    return (time.perf_counter() - started) / (seconds * effect.step_rate)


def main() -> None:
    print("| scene | particles | ms a step | million particle-steps a second |\n|---|---|---|---|")
    cases = [("forces and a plane", FALLING, count, 2.0) for count in (100_000, 1_000_000)]
    cases += [("on_touch: bounce", touching(count), count, 0.1) for count in (10_000, 100_000)]
    for label, settings, count, seconds in cases:
        step = statistics.median(seconds_a_step(settings, count, seconds) for _ in range(3))
        print(f"| {label} | {count:,} | {step * 1000:.1f} | {count / step / 1e6:.1f} |", flush=True)


if __name__ == "__main__":
    main()
