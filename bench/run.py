"""Times fxreel and every installed peer in one run, and prints the ratios.

Contenders take turns, so that a slow spell of the machine falls on all of them alike.
"""

import argparse
import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Container
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCENES = ("sparks", "smoke", "dust")
ROWS = (*SCENES, "stage", "tiny", "memory")
STAGE_SCRIPTS = {"fxreel": "ours", "plain": "stage", "panda": "panda_stage"}
INSTALLED = {
    "plain": True,
    "panda": importlib.util.find_spec("panda3d"),
    "godot": shutil.which("godot3") and shutil.which("xvfb-run"),
    "blender": shutil.which("blender") and shutil.which("xvfb-run"),
}


def script(peer: str, scene: str, output: str) -> list[str]:
    name = "ours" if peer == "fxreel" else peer
    if scene == "stage":
        name = STAGE_SCRIPTS[peer]
    return [sys.executable, str(HERE / "peers" / f"{name}.py"), scene, output]


def fxreel(scene: str, *options: str) -> list[str]:
    effect = str(HERE / "scenes" / f"{scene}.yaml")
    return [sys.executable, "-m", "fxreel", "render", effect, "--quiet", *options]


def frame_ms(peer: str, scene: str) -> float:
    printed = subprocess.check_output(script(peer, scene, "null"), stderr=subprocess.DEVNULL)
    return float(json.loads(printed.splitlines()[-1])["ms_per_frame"])


def process_seconds(peer: str, scene: str, cold: bool = False) -> float:
    """Time a scene to MP4. A cold run finds the driver's shader cache empty."""
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/a.mp4"
        command = fxreel(scene, "-o", output) if peer == "fxreel" else script(peer, scene, output)
        environment = os.environ | ({"MESA_SHADER_CACHE_DIR": folder} if cold else {})
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=environment)
        return time.perf_counter() - started


def peak_megabytes(command: list[str]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return usage.ru_maxrss / 1024


def row(
    label: str,
    peers: list[str],
    rounds: int,
    measure: Callable[[str], float],
    absent: Container[str] = (),
) -> None:
    """Print the median of each contender. Peers that are `absent` do not run, and get a dash."""
    present = [peer for peer in peers if peer not in absent]
    turns = [[measure(peer) for peer in ("fxreel", *present)] for _ in range(rounds)]
    ours, *theirs = map(statistics.median, zip(*turns, strict=True))
    shown = {
        peer: f"{value:.4g} ({value / ours:.2f}x)"
        for peer, value in zip(present, theirs, strict=True)
    }
    cells = "".join(f" {shown.get(peer, '-')} |" for peer in peers)
    print(f"| {label} | {ours:.4g} |{cells}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="+", choices=INSTALLED, help="by default all installed")
    parser.add_argument("--scenes", nargs="+", choices=ROWS)
    parser.add_argument("--rounds", type=int, default=3, help="the median of these is shown")
    options = parser.parse_args()
    peers = options.peers or [peer for peer, installed in INSTALLED.items() if installed]
    scenes = options.scenes or ROWS

    print("In brackets: how many times as fast as that peer fxreel is.\n")
    print(f"| scene | fxreel | {' | '.join(peers)} |\n{'|---' * (len(peers) + 2)}|")
    for scene in (scene for scene in SCENES if scene in scenes):
        row(f"{scene}, ms a frame", peers, options.rounds, partial(frame_ms, scene=scene))
    if "stage" in scenes:
        absent = INSTALLED.keys() - STAGE_SCRIPTS.keys()
        row("stage, ms a frame", peers, options.rounds, partial(frame_ms, scene="stage"), absent)
    for scene in (scene for scene in SCENES if scene in scenes):
        label = f"{scene} to MP4, whole process, s"
        row(label, peers, options.rounds, partial(process_seconds, scene=scene))
    for cache in ("warm", "cold") if "tiny" in scenes else ():
        measure = partial(process_seconds, scene="tiny", cold=cache == "cold")
        row(f"tiny to MP4, whole process, {cache}, s", peers, 3 * options.rounds, measure)
    if "memory" in scenes:
        print("\n| peak memory | MB |\n|---|---|")
        with tempfile.TemporaryDirectory() as folder:
            for scene, seconds in (("dust", "0.5"), ("dust", "5"), ("tiny", "6"), ("tiny", "60")):
                command = fxreel(scene, "--duration", seconds, "-o", f"{folder}/a.mp4")
                print(
                    f"| {scene}, {seconds} s to MP4 | {peak_megabytes(command):.0f} |", flush=True
                )


if __name__ == "__main__":
    main()
