"""Counts `check`'s misses and false alarms on random effects, to which no threshold was fitted.

Each edit lasts two frames, between the stored ones. Whether it shows is decided by NVIDIA's FLIP.
"""

import argparse
import copy
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import flip_evaluator
import numpy as np
from PIL import Image

import fxreel
from fxreel.effects.files.yaml_writer import as_yaml

SHOWS_FROM = 0.1  # FLIP's largest error, as in calibrate.py
DRIVERS = {
    "softpipe": {"GALLIUM_DRIVER": "softpipe"},
    "128 bits": {"LP_NATIVE_VECTOR_WIDTH": "128"},
}


def random_effect(rng: np.random.Generator) -> dict[str, Any]:
    """A steady emitter, a flash that recurs, and a flipbook whose cells last two frames each."""

    def color() -> list[float]:
        return [float(channel) for channel in rng.uniform(0.2, 1, 3).round(2)]

    def look() -> dict[str, Any]:
        texture = str(rng.choice(["soft_disc", "smoke", "star", "ring"]))
        material = {"texture": texture, "blend": str(rng.choice(["alpha", "additive"]))}
        return {"size": rng.uniform(0.05, 0.6), "color": color(), "material": material}

    bursts = [{"time": time, "count": int(rng.integers(1, 20))} for time in (0.3, 0.6)]
    card = {"emit": {"bursts": [{"count": 1}]}, "speed": 0, "lifetime": 4, "position": [-2, 0, 0]}
    flipbook = {"texture": "cells.png", "flipbook": {"grid": [20, 1]}}
    return {
        "duration": 4,
        "output": {"size": [320, 180], "fps": 10},
        "background": [channel / 4 for channel in color()],
        "emitters": {
            "steady": look() | {"emit": {"rate": rng.uniform(5, 200)}, "speed": 2},
            "flash": look() | {"emit": {"bursts": bursts}, "lifetime": 0.2, "position": [2, 0, 0]},
            "card": card | {"size": rng.uniform(0.15, 1.2), "material": flipbook},
        },
        "post": {"bloom": {}} if rng.random() < 0.5 else {},
    }


def edits(effect: dict[str, Any], sheet: np.ndarray) -> Iterator[tuple[str, Any, np.ndarray]]:
    for change in ({"count": 0}, {"time": 0.7}):
        edited = copy.deepcopy(effect)
        edited["emitters"]["flash"]["emit"]["bursts"][1] |= change
        yield "a value", edited, sheet
    edited = copy.deepcopy(effect)
    edited["emitters"]["steady"]["material"]["intensity"] = {
        "keys": [[0, 1], [0.59, 0.8], [0.79, 1]],
        "ease": "step",
    }
    yield "a value", edited, sheet
    cell = sheet[:, 48:64]
    for changed in (cell[..., [1, 2, 0, 3]], cell[:, ::-1], cell * [0.8, 0.8, 0.8, 1], cell * 0):
        yield "a flipbook cell", effect, np.hstack([sheet[:, :48], changed, sheet[:, 64:]])


def save(effect: dict[str, Any], sheet: np.ndarray) -> list[np.ndarray]:
    """Return the frames that the edits reach."""
    Path("a.yaml").write_text(as_yaml(effect))
    Image.fromarray(sheet.astype(np.uint8)).save("cells.png")
    return [frame / np.float32(255) for frame in fxreel.frames("a.yaml", frames=range(6, 9))]


def shows(before: np.ndarray, after: np.ndarray) -> bool:
    errors = flip_evaluator.evaluate(
        before, after, "LDR", applyMagma=False, parameters={"ppd": 30.0}
    )
    return bool(errors[0].max() >= SHOWS_FROM)


def trial(rng: np.random.Generator) -> Iterator[tuple[str, bool]]:
    """Yield each kind of case, and whether `check` got it wrong."""
    effect, sheet = random_effect(rng), rng.integers(0, 256, (4, 80, 4)).repeat(4, 0).repeat(4, 1)
    original = save(effect, sheet)
    fxreel.check("a.yaml", "golden", update=True)
    command = [sys.executable, "-m", "fxreel", "check", "a.yaml", "--golden", "golden"]
    for name, driver in DRIVERS.items():
        done = subprocess.run(
            [*command, "--all-frames"], env=os.environ | driver, capture_output=True
        )
        yield f"{name}, --all-frames: false alarms", done.returncode != 0
    [compiled] = fxreel.check("a.yaml", "golden", all_frames=True, rasterizer="splat")
    yield "compiled code, --all-frames: false alarms", compiled.exit_code != 0
    for kind, edited, edited_sheet in edits(effect, sheet):
        is_visible = any(map(shows, original, save(edited, edited_sheet)))
        passes = fxreel.check("a.yaml", "golden")[0].exit_code == 0
        if is_visible:
            yield f"{kind}: misses", passes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effects", type=int, default=8)
    wrong: Counter[str] = Counter()
    cases: Counter[str] = Counter()
    for seed in range(parser.parse_args().effects):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for kind, is_wrong in trial(np.random.default_rng(seed)):
                cases[kind] += 1
                wrong[kind] += is_wrong
    for kind, count in cases.items():
        print(f"| {kind} | {wrong[kind]} of {count} |")


if __name__ == "__main__":
    main()
