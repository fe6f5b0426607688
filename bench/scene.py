"""Times what scenes add: many lights, and loading models. Name model files to time those too."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import fxreel
from fxreel.effects.assets.models import library, packed, primitives
from fxreel.effects.assets.models.sources import Sources


def median_ms(work: Callable[[], object], rounds: int = 7) -> float:
    work()
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def lit_frame_ms(count: int) -> float:
    """A floor of 20 by 20 that fills a 720p frame, under lamps of range 1."""
    places = np.random.default_rng(0).uniform([-10, 0.3, -10], [10, 0.6, 10], (count, 3))
    lamp: dict[str, Any] = {"type": "point", "intensity": 0.2, "range": 1}
    effect = {
        "camera": {"position": [0, 11, 6], "look_at": [0, 0, 1]},
        "meshes": {"floor": {"shape": "plane", "scale": 60}},
        "lights": {str(n): lamp | {"position": place} for n, place in enumerate(places.tolist())},
    }
    frames = fxreel.frames(effect)
    return median_ms(lambda: next(frames), 15)


def write_sphere(path: Path) -> Path:
    model = primitives.primitive("sphere")
    lines = [f"v {x} {y} {z}" for x, y, z in model.vertices.T]
    path.write_text("\n".join([*lines, *(f"f {a} {b} {c}" for a, b, c in model.triangles.T + 1)]))
    return path


def loading_row(path: Path, folder: Path) -> str:
    read = library.IMPORTERS[path.suffix.lower()]
    (folder / "a.fxm").write_bytes(packed.pack(read(Sources(path))))
    source = median_ms(lambda: packed.check(read(Sources(path))))
    fast = median_ms(lambda: library.open_model("a", folder / "a.fxm"), 51)
    return f"| {path.name} | {source:.1f} | {fast:.2f} | {source / fast:.0f}x |"


def main() -> None:
    print("| lights | ms a frame |\n|---|---|")
    for count in (8, 256):
        print(f"| {count} | {lit_frame_ms(count):.0f} |", flush=True)
    print("\n| model | source, ms | packed, ms | gain |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for path in (write_sphere(Path(name, "sphere.obj")), *map(Path, sys.argv[1:])):
            print(loading_row(path, Path(name)), flush=True)


if __name__ == "__main__":
    main()
