"""Prints the presets' state hashes, as tests/sim/state_hashes.json holds them."""

import json

import fxreel
from fxreel.effects import presets

TIME = 1.237  # between two steps, so that interpolation is covered
COARSE = {"output.fluid_resolution": 0.25}  # for speed


def state_hashes() -> dict[str, str]:
    return {
        name: fxreel.simulate(fxreel.load(path, set=COARSE), TIME).hash
        for name, path in presets.files().items()
    }


if __name__ == "__main__":
    print(json.dumps(state_hashes(), indent=2))
