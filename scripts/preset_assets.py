"""Makes the files that presets read: images and models."""

import math
import wave
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from figure import figure
from fxreel.effects.assets import noise
from fxreel.effects.assets.models import packed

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


def emblem() -> str:
    """A logo: a ring of six blades round a spark, as SVG."""
    hues = "#ff4d6d", "#ff9e3d", "#ffe14d", "#3ddc97", "#3db8ff", "#a06bff"
    blade = "M0 -96A96 96 0 0 1 75 -60L43 -14A45 45 0 0 0 -16 -42Z"
    parts = [
        f'<path d="{blade}" fill="{hue}" transform="rotate({60 * index})"/>'
        for index, hue in enumerate(hues)
    ]
    parts.append('<path d="M0 -32Q4 -4 32 0Q4 4 0 32Q-4 4 -32 0Q-4 -4 0 -32Z" fill="#fff"/>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-100 -100 200 200">'
    return "\n".join([head, *parts, "</svg>\n"])


def cross() -> Image.Image:
    """Six frames of a plus sign that grows and shrinks, seven pixels a side."""
    x, y = np.meshgrid(*[abs(np.arange(7) - 3)] * 2)
    near, far, sheet = np.minimum(x, y), np.maximum(x, y), np.zeros((7, 6, 7, 4), np.uint8)
    for frame, reach in enumerate((1, 2, 3, 3, 2, 1)):
        sheet[:, frame][(near <= (reach > 1)) & (far <= reach) & (near + far <= reach + 1)] = (
            56,
            184,
            104,
            255,
        )
        sheet[:, frame][(near == 0) & (far <= max(reach - 1, 1))] = 168, 240, 120, 255
        sheet[:, frame][(near == 0) & (far <= reach - 2)] = 255, 248, 232, 255
    return Image.fromarray(sheet.reshape(7, 42, 4))


def beat(rate: int = 16_000) -> bytes:
    """Two bars at 120 beats a minute, as 16-bit samples: drums, a bass and an arpeggio."""
    t, rng = np.arange(rate // 2) / rate, np.random.default_rng(1)
    hiss = np.diff(rng.uniform(-1, 1, len(t) + 1))
    kick = np.sin(math.tau * (50 * t - 3 * np.exp(-30 * t) + 3)) * np.exp(-14 * t)
    snare = (rng.uniform(-1, 1, len(t)) + np.sin(math.tau * 210 * t)) * np.exp(-22 * t)
    track = np.zeros(9 * len(t))

    def tone(semitones: int, decay: float) -> np.ndarray:
        phase = math.tau * 440 * 2 ** (semitones / 12) * t
        return (
            (np.sin(phase) + 0.3 * np.sin(2 * phase)) * np.exp(-decay * t) * np.minimum(t * 400, 1)
        )

    for step in range(32):
        chord = ((0, 3, 7, 12), (-4, 0, 3, 8), (3, 7, 10, 15), (-2, 2, 5, 10))[step // 8]
        sound = 0.16 * tone(chord[(0, 1, 2, 3, 2, 3, 1, 2)[step % 8]], 11)
        sound += 0.55 * kick * (step % 4 == 0) + 0.18 * snare * (step % 8 == 4)
        sound += (0.07 * hiss * np.exp(-45 * t) + 0.12 * tone(chord[0] - 12, 9)) * (step % 4 == 2)
        track[step * rate // 8 :][: len(t)] += sound
    return bytes(np.rint(track[: 8 * len(t)] / abs(track).max() * 28_000).astype("<i2"))


def globe() -> Any:
    """A planet's land and seas, as rows of x, y, z, r, g, b."""
    index = np.arange(count := 14_000)
    y, turn = 1 - (2 * index + 1) / count, index * math.pi * (3 - math.sqrt(5))
    x, z = np.sqrt(1 - y * y) * (np.cos(turn), np.sin(turn))
    height: Any = sum(
        noise.fractal(a * 0.2, b * 0.2, 4, 4, f"globe {n}")
        for n, (a, b) in enumerate(((x, y), (y, z), (z, x)))
    )
    is_land = height > np.quantile(height, 0.55)
    shade = np.clip((height - np.quantile(height, 0.55)) / height.std(), 0, 1)[:, None]
    color = np.where(
        is_land[:, None], (0.3, 1, 0.75) * (1 - shade) + (1, 0.85, 0.45) * shade, (0.1, 0.3, 0.9)
    )
    return np.column_stack([x, y, z, color])[is_land | (index % 3 == 0)].astype(np.float16)


if __name__ == "__main__":
    ASSETS.mkdir(exist_ok=True)
    letters().save(ASSETS / "letters.png", optimize=True)
    log().save(ASSETS / "log.png", optimize=True)
    nebula().save(ASSETS / "nebula.png", optimize=True)
    (ASSETS / "crystal.obj").write_text(crystal())
    (ASSETS / "figure.fxm").write_bytes(packed.pack(figure()))
    (ASSETS / "emblem.svg").write_text(emblem())
    np.save(ASSETS / "globe.npy", globe())
    with wave.open(str(ASSETS / "beat.wav"), "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(beat())
    cross().save(ASSETS / "cross.png", optimize=True)
