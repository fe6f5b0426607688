"""Frames a second of each preset at 1080p, without encoding: twelve from a third of the way in."""

import statistics
import sys
import time

import fxreel
from fxreel.effects import presets


def rate(name: str) -> float:
    effect = fxreel.load(name, size=(1920, 1080))
    first = effect.frame_count // 3
    stamps: list[float] = []
    fxreel.render(
        effect,
        "null",
        frames=range(first, first + 14),
        progress=lambda *_: stamps.append(time.perf_counter()),
    )
    return 12 / (stamps[-1] - stamps[1])


def main() -> None:
    rates = {}
    for name in sys.argv[1:] or presets.files():
        rates[name] = rate(name)
        print(f"| {name} | {rates[name]:.1f} |", flush=True)
    print(f"| the median | {statistics.median(rates.values()):.1f} |")


if __name__ == "__main__":
    main()
