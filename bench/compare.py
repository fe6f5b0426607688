"""Times `fxreel compare` on two 1080p PNG sequences, beside odiff run on each pair."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fxreel
from run import peak_megabytes


def seconds(commands: list[list[str]]) -> float:
    started = time.perf_counter()
    for command in commands:
        if subprocess.run(command, capture_output=True).returncode not in (0, 1, 22):
            raise SystemExit(f"failed: {command}")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("odiff", help="its native program, from the npm package odiff-bin")
    odiff = parser.parse_args().odiff
    print("| 60 pairs | fxreel, s | odiff, s |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder, ours = Path(name), [sys.executable, "-m", "fxreel", "compare"]
        for clip, seed in (("a", 0), ("same", 0), ("different", 1)):
            effect = fxreel.load("campfire", size=(1920, 1080), duration=2, seed=seed)
            fxreel.render(effect, f"{folder / clip}/")
        for other in ("same", "different"):
            pairs = [
                [odiff, str(f), str(folder / other / f.name)] for f in (folder / "a").iterdir()
            ]
            contenders = [[*ours, str(folder / "a"), str(folder / other)]], pairs
            turns = [[*map(seconds, contenders)] for _ in range(3)]
            cells = (f"{statistics.median(times):.2f}" for times in zip(*turns, strict=True))
            print(f"| {other} | {' | '.join(cells)} |")
        for count in (60, 600):
            (long := folder / str(count)).mkdir()
            for number in range(count):
                (long / f"{number}.png").symlink_to(folder / "a" / f"{number % 30:04d}.png")
            print(f"{count} pairs: {peak_megabytes([*ours, str(long), str(long)]):.0f} MB at most")


if __name__ == "__main__":
    main()
