"""Times first runs, second runs and warm work, in turns with another installation of fxreel.

    python bench/kernels.py OTHER/bin/python [--only first|warm] [--cpu haswell] [NAME ...]

A first run is `fxreel render` of one 1080p frame with empty caches, and its wait is what it takes
longer than the second run. Warm times are medians over ten frames or steps, the best of the turns.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCENES = Path(__file__).resolve().parent / "scenes"
FIRST = "campfire torch lake laser galaxy hologram fireworks character_aura fireball dust stage"
WARM = f"{FIRST} bouncing_spheres lit_smoke explosion portal smoke sparks tiny"
SIMULATED = "fluid fireball sparks dust galaxy"

# It uses only what every version since 0.2 has.
_WORKER = """
import json, statistics, sys, time
import fxreel

def median_gap(steps):
    ends = [time.perf_counter() for _ in steps]
    return statistics.median(b - a for a, b in zip(ends[1:], ends[2:]))

effect = fxreel.load(sys.argv[2], size=(1920, 1080), rasterizer="splat")
first = min(effect.frame_count // 3, 20)
numbers = range(first, min(first + 12, effect.frame_count))
if sys.argv[1] == "frames":
    from fxreel import rendering  # its `draw` yields frames as they go to an encoder
    steps = rendering.draw(effect, map(effect.frame_time, numbers), False, [])
else:
    from fxreel.sim.simulation import Simulation
    steps = map(Simulation(effect).at, map(effect.frame_time, numbers))
print(json.dumps(median_gap(steps)))
"""


def source(name: str) -> str:
    return str(scene) if (scene := SCENES / f"{name}.yaml").exists() else name


def with_caches(folder: Path) -> dict[str, str]:
    return os.environ | dict.fromkeys(("FXREEL_CACHE", "NUMBA_CACHE_DIR"), str(folder))


def runs(python: str, name: str) -> tuple[float, float]:
    """Return the first run's extra wait, and the best of three later runs."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        options = "--size", "1920x1080", "--time", "0.5", "-o", "frame.png", "--quiet"
        for _ in range(4):
            started = time.perf_counter()
            command = [python, "-m", "fxreel", "render", source(name), *options]
            subprocess.run(
                command,
                cwd=folder,
                env=with_caches(Path(folder)),
                check=True,
                stdout=subprocess.DEVNULL,
            )
            seconds.append(time.perf_counter() - started)
    return seconds[0] - min(seconds[1:]), min(seconds[1:])


def warm(pythons: list[str], kind: str, name: str, folder: Path) -> list[float]:
    def once(python: str) -> float:
        command = [python, "-c", _WORKER, kind, source(name)]
        return float(
            json.loads(subprocess.check_output(command, cwd=folder, env=with_caches(folder)))
        )

    turns = [[*map(once, pythons)] for _ in range(2)]
    return [min(times) for times in zip(*turns, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--only", choices=["first", "warm"])
    parser.add_argument("--cpu", help="compile for this CPU")
    parser.add_argument("--cache", type=Path, help="keep the warm runs' caches in this folder")
    given = parser.parse_intermixed_args()
    if given.cpu:
        os.environ |= {
            "FXREEL_CPU": given.cpu,
            "NUMBA_CPU_NAME": given.cpu,
            "NUMBA_CPU_FEATURES": "",
        }
    pythons = [given.other, sys.executable]
    if given.only != "warm":
        print(
            "| effect | first run's wait, s: other | this | share | second run, s: other | this |"
        )
        for name in given.names or FIRST.split():
            (waited, before), (waits, now) = (runs(python, name) for python in pythons)
            cells = (
                f"{waited:.1f} | {waits:.2f} | 1/{waited / waits:.1f} | {before:.2f} | {now:.2f}"
            )
            print(f"| {name} | {cells} |", flush=True)
    if given.only != "first":
        print("| effect | warm | ms: other | this | speed |")
        speeds = []
        with tempfile.TemporaryDirectory() as scratch:
            (folder := given.cache or Path(scratch)).mkdir(exist_ok=True)
            for kind, names in (("frames", WARM), ("simulation", SIMULATED)):
                for name in given.names or names.split():
                    before, now = warm(pythons, kind, name, folder)
                    speeds.append(before / now)
                    cells = f"{1000 * before:.1f} | {1000 * now:.1f} | {speeds[-1]:.2f}"
                    print(f"| {name} | {kind} | {cells} |", flush=True)
        print(f"median speed {statistics.median(speeds):.2f}, least {min(speeds):.2f}")


if __name__ == "__main__":
    main()
