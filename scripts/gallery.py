"""Renders docs/presets.jpg: one labelled frame of every preset."""

import math
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import fxreel
from fxreel.effects import presets

TILE, COLUMNS = (400, 225), 4
# Seconds, where half way is not the best moment.
MOMENTS = {"blood": 0.55, "bouncing_spheres": 0.8, "dissolve": 1.3, "explosion": 0.45}
MOMENTS |= {"fireworks": 2.2, "ground_burst": 0.7, "missile_trail": 3.2, "vehicle_dust": 3.4}
MOMENTS |= {"character_aura": 1.3, "lake": 2.2, "mesh_burst": 0.8, "resource_orb": 2.0}


def main() -> None:
    names = list(presets.files())
    sheet = Image.new("RGB", (TILE[0] * COLUMNS, TILE[1] * math.ceil(len(names) / COLUMNS)))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for index, name in enumerate(names):
        effect = fxreel.load(name, size=TILE)
        number = round(MOMENTS.get(name, effect.duration / 2) * effect.output.fps)
        [frame] = fxreel.frames(effect, frames=range(number, number + 1))
        left, top = index % COLUMNS * TILE[0], index // COLUMNS * TILE[1]
        sheet.paste(Image.fromarray(frame), (left, top))
        pen.text((left + 8, top + 5), name, font=font, stroke_width=1, stroke_fill="black")
    sheet.save(Path(__file__).resolve().parent.parent / "docs" / "presets.jpg", quality=88)


if __name__ == "__main__":
    main()
