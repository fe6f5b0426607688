"""Makes the files that presets read: images and models."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from figure import figure
from fxreel.effects import noise
from fxreel.effects.models import packed

ASSETS = Path(__file__).resolve().parent.parent / "effects" / "presets" / "assets"


def letters() -> Image.Image:
    """The letters FX in round strokes, shading from cyan to magenta."""
    mask = Image.new("L", (1024, 512))
    pen = ImageDraw.Draw(mask)
    strokes = [(130, 70, 130, 442), (130, 70, 420, 70), (130, 250, 360, 250)]
    strokes += [(570, 70, 894, 442), (894, 70, 570, 442)]
    for stroke in strokes:
        pen.line(stroke, fill=255, width=100)
        for end in (stroke[:2], stroke[2:]):
            pen.circle(end, 49, fill=255)
    t = np.linspace(0, 1, 256)[None, :, None]
    color = np.array([30, 210, 255]) * (1 - t) + np.array([255, 70, 200]) * t
    image = Image.fromarray(np.repeat(color, 128, axis=0).astype(np.uint8))
    image.putalpha(mask.resize(image.size, Image.Resampling.BOX))
    return image


def log() -> Image.Image:
    """A charred log, upright, with cracks that glow."""
    x, y = np.meshgrid((np.arange(64) + 0.5) / 32 - 1, (np.arange(256) + 0.5) / 128 - 1)
    bark = noise.fractal(x * 0.5, y * 0.3, 6, 4, "bark")
    width = 0.8 + 0.1 * noise.fractal(x * 0.2, y * 0.5, 4, 3, "outline")
    inside = 1 - (x / width) ** 8 - (y / 0.96) ** 40
    roundness = np.sqrt(np.maximum(1 - (x / width) ** 2, 0))
    cracks = np.clip(1 - 9 * abs(bark), 0, 1) * np.clip(0.7 - y, 0, 1) * roundness
    shade = (0.2 + 0.1 * bark) * (1.5 - roundness)
    color = shade[..., None] * (1, 0.6, 0.4) + cracks[..., None] * (1, 0.38, 0.05)
    planes = np.dstack([color, inside * 2.5]).clip(0, 1)
    return Image.fromarray(np.rint(planes * 255).astype(np.uint8))


def nebula() -> Image.Image:
    """Faint clouds of gas, to stand behind stars."""
    u, v = np.meshgrid(np.arange(480) / 480, np.arange(270) / 480)
    band = np.maximum(1 - (2.4 * (v - 0.5 + 0.4 * u)) ** 2, 0) ** 2
    blue, violet = (np.maximum(0.5 + 0.5 * noise.fractal(u, v, 4, 6, s, 0.6), 0) for s in "bv")
    gas = (blue**2)[..., None] * (6, 20, 40) + (violet**3)[..., None] * (30, 8, 32)
    return Image.fromarray(np.rint((3, 4, 12) + band[..., None] * gas).astype(np.uint8))


def crystal() -> str:
    """A six-sided double pyramid, as OBJ."""
    turns = [math.tau * side / 6 for side in range(6)]
    points = [(0.5 * math.cos(turn), 0.0, -0.5 * math.sin(turn)) for turn in turns]
    lines = [f"v {x:.4f} {y:.4f} {z:.4f}" for x, y, z in (*points, (0, 1, 0), (0, -1, 0))]
    for side in range(1, 7):
        lines += [f"f {side} {side % 6 + 1} 7", f"f {side % 6 + 1} {side} 8"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    ASSETS.mkdir(exist_ok=True)
    letters().save(ASSETS / "letters.png", optimize=True)
    log().save(ASSETS / "log.png", optimize=True)
    nebula().save(ASSETS / "nebula.png", optimize=True)
    (ASSETS / "crystal.obj").write_text(crystal())
    (ASSETS / "figure.fxm").write_bytes(packed.pack(figure()))
