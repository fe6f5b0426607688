"""Times whole commands with warm caches, as a user waits for them.

python bench/commands.py [JOB...] [--against OTHER/bin/fxreel]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
OURS = Path(sys.executable).with_name("fxreel")
CLIP = "--size 1920x1080 --fps 30 --frames 0-59"
ROWS = 450
TYPICAL = "campfire", "fountain", "portal", "smoke", "torch"
JOBS = {
    "tiny": f"render {BENCH}/scenes/tiny.yaml -o a.mp4",
    **{name: f"render {name} {CLIP} -o a.mp4" for name in TYPICAL},
    "emitters": "render emitters.json -o null",
    "unlike": "render unlike.json -o null",
    "beams": "render beams.json -o null",
    "prewarm": "render prewarm.json -o null",
    "webm": "render explosion --transparent -o a.webm",
    "rows": "batch card.json --data rows.csv -o cards --format png --shard 1/450 --force",
    "fluid": "render bonfire --size 320x320 --set camera.fov=40 -o a.png",
}


def crowd(section: str, count: int = 200) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    for n in range(count):
        x, y = n % 20 * 0.4 - 3.8, n // 20 % 10 * 0.4 - 1.8
        emitter = {
            "position": [x, y, 0],
            "emit": {"rate": 20 + n % 7},
            "lifetime": 0.6,
            "speed": {"min": 0.2, "max": 0.5},
            "size": 0.08,
            "color": [1, n % 10 / 10, 0.2],
            "forces": [{"type": "gravity", "strength": 1}],
            "over_life": {"alpha": [[0, 1], [1, 0]]},
            "material": {"blend": "additive"},
        }
        beam = {"from": [x, y, 0], "to": [x + 0.3, y + 0.3, 0], "width": 0.03}
        parts[f"p{n}"] = (
            emitter if section == "emitters" else beam | {"jitter": {}} if n % 2 else beam
        )
    return {"duration": 2, "output": {"size": [640, 360]}, section: parts}


def unlike(effect: dict[str, Any]) -> dict[str, Any]:
    """Give each emitter a strength, a curve and a material of its own."""
    for n, emitter in enumerate(effect["emitters"].values()):
        emitter["forces"] = [{"type": "gravity", "strength": 1 + n / 100}]
        emitter["over_life"] = {"alpha": [[0, 1], [1 - n / 400, 0]]}
        emitter["material"] = {"blend": "additive", "intensity": 1 + n / 200}
    return effect


def write_inputs(folder: Path) -> None:
    wisps = {
        "emit": {"rate": 4},
        "lifetime": 2,
        "space": "local",
        "rotation": [-90, 0, 0],
        "forces": [{"type": "turbulence"}],
        "trail": {"length": 0.5},
    }
    small = {"duration": 7, "camera": "auto", "output": {"size": [160, 90]}}
    word = {"type": "text", "text": "$word"}
    effects = {
        "emitters": crowd("emitters"),
        "unlike": unlike(crowd("emitters")),
        "beams": crowd("beams"),
        "prewarm": small | {"prewarm": 50, "emitters": {"wisps": wisps}},
        "card": {
            "params": {"word": "A", "logo": "disc"},
            "output": {"size": [64, 64]},
            "emitters": {
                "a": {"emit": {"rate": 99}, "shape": word, "material": {"texture": "$logo"}}
            },
        },
    }
    for name, effect in effects.items():
        (folder / f"{name}.json").write_text(json.dumps(effect))
    picture = (BENCH.parent / "tests/golden/sparks").glob("*.png").__next__().read_bytes()
    for n in range(ROWS):
        (folder / f"{n}.png").write_bytes(picture)
    rows = "".join(f"w{n},{n}.png\n" for n in range(ROWS))
    (folder / "rows.csv").write_text("word,logo\n" + rows)


def seconds(command: list[str], folder: str) -> float:
    began = time.perf_counter()
    env = os.environ | {"PYTHONPATH": str(BENCH / "peers")}
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=[*JOBS], metavar="JOB")
    parser.add_argument("--against", type=Path, help="another fxreel command, timed in turn")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for job in given.jobs:
            programs = {"ours": OURS} | ({"other": given.against} if given.against else {})
            commands = {key: [str(each), *JOBS[job].split()] for key, each in programs.items()}
            if job == "tiny":
                commands["plain"] = [sys.executable, f"{BENCH}/peers/plain.py", "tiny", "a.mp4"]
            times: dict[str, list[float]] = {key: [] for key in commands}
            # The first round fills the caches. Short jobs get more rounds.
            while len(times["ours"]) < 2 or sum(sum(each[1:]) for each in times.values()) < 8:
                for key, command in commands.items():
                    times[key].append(seconds(command, folder))
            best = {key: min(each[1:]) for key, each in times.items()}
            shown = (
                f"{key} {each:.2f} s ({each / best['ours']:.2f})" for key, each in best.items()
            )
            print(f"{job:14}", *shown, sep="  ", flush=True)


if __name__ == "__main__":
    main()
