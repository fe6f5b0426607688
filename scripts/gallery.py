"""Writes docs/gallery.md with an image of every preset, and the other pages' rendered images."""

import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import fxreel
from fxreel.effects import presets

DOCS = Path(__file__).resolve().parent.parent / "docs"
TILE, COLUMNS = (400, 225), 3
# Seconds, where half way is not the best moment.
MOMENTS = {"blood": 0.55, "bouncing_spheres": 0.8, "dissolve": 1.3, "explosion": 0.45}
MOMENTS |= {"fireworks": 2.2, "ground_burst": 0.7, "missile_trail": 3.2, "vehicle_dust": 3.4}
MOMENTS |= {"character_aura": 1.3, "lake": 2.2, "mesh_burst": 0.8, "resource_orb": 2.0}
MOMENTS |= {"ember_title": 1.8, "hologram": 2.3, "logo_reveal": 2.4, "visualizer": 1.2}
MOMENTS |= {
    "chain_lightning": 0.8,
    "homing_missiles": 1.7,
    "pixel_explosion": 0.33,
    "sword_slash": 0.33,
    "fireball": 1.1,
    "hero_blast": 1.4,
    "baked_blast": 2.1,
    "burning_word": 2.5,
    "spell_volley": 1.65,
    "splash": 0.85,
}
CLIPS = {"bonfire": (180, 180), "title": (320, 180), "chain_lightning": (320, 180)}  # the README's

HEAD = """\
<!-- Written by `make gallery`. Change the presets, not this page. -->

# Gallery

Render a preset with `fxreel render NAME`, or copy it to edit with `fxreel new mine --from NAME`.

"""


def cell(name: str) -> str:
    effect, enlarge = fxreel.load(name, size=TILE, supersample=2), 1
    if effect.output.snap:
        effect, enlarge = fxreel.load(name, size=(112, 64)), 4
    number = round(MOMENTS.get(name, effect.duration / 2) * effect.output.fps)
    fxreel.render(
        effect,
        DOCS / f"gallery/{name}.webp",
        frames=range(number, number + 1),
        crf=12 * (enlarge == 1),
        enlarge=enlarge,
    )
    link = f"[{name}](../effects/presets/{name}.yaml)"
    return f"![{name}](gallery/{name}.webp)<br>**{link}**<br>{effect.description}"


def table(kind: str, names: list[str]) -> str:
    cells = [*map(cell, names)]
    rows = [" | ".join(cells[start : start + COLUMNS]) for start in range(0, len(cells), COLUMNS)]
    lines = ["| " * COLUMNS + "|", "|---" * COLUMNS + "|", *(f"| {row} |" for row in rows)]
    return "\n".join([f"## {kind}\n", *lines, ""])


def draw_tutorial() -> None:
    text = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    steps: list[np.ndarray] = []
    with tempfile.TemporaryDirectory() as folder:
        for name, effect in re.findall(r"```yaml\n# (\S+)(.*?)```", text, re.DOTALL):
            (file := Path(folder, name)).write_text(effect, encoding="utf-8")
            steps += fxreel.frames(file, frames=range(45, 46))
    Image.fromarray(np.hstack(steps)).save(DOCS / "tutorial.webp", quality=90)


def main() -> None:
    shutil.rmtree(DOCS / "gallery", ignore_errors=True)
    tables = "\n".join(table(kind, names) for kind, names in presets.by_kind().items())
    (DOCS / "gallery.md").write_text(HEAD + tables, encoding="utf-8")
    for name, size in CLIPS.items():
        effect = fxreel.load(name, size=size, fps=20, supersample=2, set={"post.dither": None})
        fxreel.render(effect, DOCS / f"gallery/{name}-clip.webp", crf=25)
    draw_tutorial()


if __name__ == "__main__":
    main()
