"""Hashes of each part's state and of its frame on the CPU. `make hashes` stores them."""

import hashlib
import json
import tempfile
import warnings

import fxreel
from parts import PARTS, save_parts


def hashes_of(folder, name):
    effect = fxreel.load(folder / f"{name}.yaml", rasterizer="splat")
    with warnings.catch_warnings(action="ignore", category=fxreel.FxreelWarning):
        [frame] = fxreel.frames(effect, frames=[2])
    return [fxreel.simulate(effect, 0.237).hash, hashlib.sha256(frame).hexdigest()[:32]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = save_parts(scratch)
        lines = (f'  "{name}": {json.dumps(hashes_of(folder, name))}' for name in PARTS)
        print("{", ",\n".join(lines), "}", sep="\n")
