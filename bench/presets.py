"""Milliseconds a frame at 1080p without encoding, of presets or of the scenes in bench/scenes.

With --release, another installed fxreel takes turns with this one.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import fxreel
from fxreel.effects import presets

SCENES = {f"scenes/{path.stem}": path for path in (Path(__file__).parent / "scenes").glob("*.yaml")}


def frame_ms(name: str) -> float:
    """Time twelve frames from a third of the way in, after two that warm up."""
    effect = fxreel.load(SCENES.get(name, name), size=(1920, 1080))
    first = min(effect.frame_count // 3, effect.frame_count - 14)
    stamps: list[float] = []
    frames = range(first, first + 14)
    fxreel.render(
        effect, "null", frames=frames, progress=lambda *_: stamps.append(time.perf_counter())
    )
    return 1000 * (stamps[-1] - stamps[1]) / 12


def tiny_ms(python: str) -> float:
    command = [
        python,
        "-m",
        "fxreel",
        "render",
        str(SCENES["scenes/tiny"]),
        "-o",
        "null",
        "--quiet",
    ]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - started)


def measured(python: str, name: str) -> float:
    if name == "scenes/tiny":  # the whole process, which is mostly start-up
        return statistics.median(tiny_ms(python) for _ in range(5))
    return float(subprocess.check_output([python, __file__, "--here", name]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="presets, or such as scenes/stage; by default all presets"
    )
    parser.add_argument("--release", metavar="PYTHON", help="the other installation's interpreter")
    parser.add_argument("--rounds", type=int, default=1, help="the median of these is shown")
    parser.add_argument("--here", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        print(frame_ms(options.here))
        return
    pythons, rows = [sys.executable, *filter(None, [options.release])], []
    for name in options.names or presets.files():
        turns = [[measured(python, name) for python in pythons] for _ in range(options.rounds)]
        ours, *theirs = map(statistics.median, zip(*turns, strict=True))
        rows.append(ours)
        beside = "".join(f" {value:.0f} | {value / ours:.2f}x |" for value in theirs)
        print(f"| {name} | {ours:.1f} |{beside}", flush=True)
    print(f"| the median | {statistics.median(rows):.1f} |")


if __name__ == "__main__":
    main()
