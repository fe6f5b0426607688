"""The fluid solver and the volume renderer, beside Blender's Mantaflow if that is installed."""

import math
import re
import shutil
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import fxreel
from fxreel.effects.schema.effect import Effect
from fxreel.sim.simulation import Simulation

HERE = Path(__file__).parent
PEER_STEPS = 20


def scene(resolution: int = 128, is_full: bool = False) -> Effect:
    """Smoke in two opposite corners leaves nothing to skip."""
    changes: dict[str, object] = {"fluids.fire.resolution": resolution}
    if is_full:
        burner = {
            "shape": {"type": "sphere", "radius": 0.3, "position": [0, 0.5, 0]},
            "smoke": 4,
            "heat": 1,
            "fuel": 1,
        }
        corners = [
            {"shape": {"type": "point", "position": place}, "smoke": 1}
            for place in ([-0.97, 0.03, -0.97], [0.97, 3.97, 0.97])
        ]
        changes["fluids.fire.sources"] = [burner, *corners]
    return fxreel.load(HERE / "scenes" / "fluid.yaml", set=changes)


def step_seconds(effect: Effect, steps: int) -> float:
    simulation, started = Simulation(effect), perf_counter()
    simulation.states_at(steps / 30)
    return (perf_counter() - started) / steps


def frame_seconds(effect: Effect) -> float:
    frames = fxreel.frames(effect)
    next(frames)
    started = perf_counter()
    count = sum(1 for _ in frames)
    return (perf_counter() - started) / count


def mantaflow_seconds() -> float | None:
    command = [
        "blender",
        "-b",
        "--factory-startup",
        "--python",
        str(HERE / "peers" / "mantaflow.py"),
        "--",
        str(PEER_STEPS),
    ]
    for _ in range(8 if shutil.which("blender") else 0):  # Blender 3.4 often fails to start it
        done = subprocess.run(command, capture_output=True, text=True)
        found = re.search(r"seconds a step: (\S+)", done.stdout)
        if found and "getDataPointer" not in done.stdout + done.stderr:
            return float(found[1])
    return None


def peak_bytes(resolution: int, frames: int) -> int:
    """Of a process of its own that simulates and draws a full box."""
    script = (
        "import fluid, fxreel\n"
        f"for _ in fxreel.frames(fluid.scene({resolution}, True), frames=range({frames})): pass\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return 1024 * int(subprocess.check_output([sys.executable, "-c", script], cwd=HERE))


def main() -> None:
    frame_seconds(scene(16, True))  # compiles, on a new machine
    peer, plume, full = mantaflow_seconds(), scene(), scene(is_full=True)
    steps = {
        "the plume's first 20 steps": step_seconds(plume, PEER_STEPS),
        "all its 60": (whole := step_seconds(plume, 60)),
        "with nothing to skip": step_seconds(full, PEER_STEPS),
    }
    print(f"Mantaflow: {peer * 1000:.0f} ms a step" if peer else "Mantaflow did not run")
    for name, seconds in steps.items():
        print(
            f"{name}: {seconds * 1000:.1f} ms a step" + (f", {peer / seconds:.1f}x" if peer else "")
        )
    drawing = frame_seconds(plume) - whole
    print(f"drawing: {drawing * 1000:.1f} ms, or {drawing / whole:.1f} steps")
    empty = peak_bytes(8, 6)
    for resolution, frames in ((128, 6), (128, 60), (276, 6)):
        effect = scene(resolution, True)
        cells = math.prod(effect.fluids["fire"].cells()[0])
        print(
            f"{cells:,} cells, {frames} frames: {step_seconds(effect, 6) / cells * 1e9:.0f} ns and "
            f"{(peak_bytes(resolution, frames) - empty) / cells:.0f} bytes a cell"
        )


if __name__ == "__main__":
    main()
