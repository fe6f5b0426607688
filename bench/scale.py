"""Ten million particles, PNG encoding, and what a cluster's chunk pays to replay the simulation."""

import io
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image

import fxreel
from fxreel.media.pixels.png import encode_png
from fxreel.sim.simulation import Simulation
from run import fxreel as command
from run import peak_megabytes


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    print("| dust, whole process | s | MB |\n|---|---|---|")
    for count in (1_000_000, 10_000_000):
        line = command("dust", "-o", "null", "--set", f"emitters.dust.emit.bursts.0.count={count}")
        started, megabytes = time.perf_counter(), peak_megabytes(line)
        print(f"| {count:,} | {time.perf_counter() - started:.1f} | {megabytes:.0f} |")

    print("\n| 1080p | PNG, ms | Pillow's default, ms | size beside Pillow's | replay of 1 s, ms |")
    print("|---" * 5 + "|")
    for name in ("campfire", "smoke", "sparks", "torch", "galaxy"):
        effect = fxreel.load(name, size=(1920, 1080))
        [rgb] = fxreel.frames(effect, frames=range(30, 31))
        rgba, theirs = np.dstack([rgb, rgb[..., 0]]), io.BytesIO()
        ours, pillow = (
            partial(encode_png, rgba, False),
            partial(Image.fromarray(rgb).save, theirs, "png"),
        )
        times = min(timed(ours) for _ in range(3)), timed(pillow)
        (simulation := Simulation(effect)).at(1)
        replay = timed(partial(simulation.at, 2))
        cells = f"{1000 * times[0]:.0f} | {1000 * times[1]:.0f} | {len(ours()) / theirs.tell():.2f}"
        print(f"| {name} | {cells} | {1000 * replay:.0f} |")


if __name__ == "__main__":
    main()
