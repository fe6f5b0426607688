"""Bakes the sheets that the preset baked_blast plays, and prints the scales that it must give."""

import tempfile
from pathlib import Path

from PIL import Image

import fxreel
from preset_assets import ASSETS

# The fireball, as a puff that clears.
CHANGES = {
    "camera": {"auto": True, "tight": True, "position": [0, 0, 12], "ortho_height": 6},
    "fluids.blast.material.density": [[1.2, 1], [2.2, 0.25], [2.9, 0]],
    "fluids.blast.resolution": 128,
    "emitters.embers": None,
    "post": None,
}


def main() -> None:
    effect = fxreel.load(
        "fireball", size=(112, 144), fps=12, duration=3, supersample=2, set=CHANGES
    )
    with tempfile.TemporaryDirectory() as folder:
        done = fxreel.render(
            effect,
            sheet=Path(folder, "blast.png"),
            passes=["motion", "six_way"],
            transparent=True,
            fade_edges=3,
            grid=(6, 6),
        )
        for name, mode in (("motion", "RGB"), ("six_way_a", "RGBA"), ("six_way_b", "RGBA")):
            with Image.open(Path(folder, f"blast_{name}.png")) as sheet:
                sheet.convert(mode).save(ASSETS / f"blast_{name}.png", optimize=True)
    print(*done.scales.values())


if __name__ == "__main__":
    main()
