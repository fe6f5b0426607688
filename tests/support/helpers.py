"""Short ways to build effects and look at their results."""

import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fxreel
from fxreel.media.files import ffmpeg

ROOT = Path(__file__).resolve().parents[2]
SMALL = """\
duration: 0.5
output: {size: [64, 48], fps: 10}
emitters:
  a:
    emit: {rate: 200, start: -1}
    size: 0.5
    color: orange
"""
BEAM = {"beams": {"beam": {"from": [-1, 0, 0], "to": [1, 1, 0]}}}  # for the shape of that type


COARSE = {"output.fluid_resolution": 0.2}


def sampled(cases, every):
    """All of these parameters are tried with --thorough, and otherwise one in so many."""
    slow = [pytest.mark.thorough]
    return [pytest.param(case, marks=slow * bool(n % every)) for n, case in enumerate(cases)]


def cheap(name):
    """Settings that make a preset quick to simulate, where only the drawing is under test."""
    stars = {f"emitters.{part}.emit.bursts.0.count": 9000 for part in ("arms", "disc", "bulge")}
    own = {"galaxy": stars, "strange_attractor": {"prewarm": 1.5}}  # its tracers fade in late
    return COARSE | {"step_rate": 20, "prewarm": 0.5} | own.get(name, {})


def burst(count=1, time=0):
    return {"bursts": [{"time": time, "count": count}]}


def emitter(count=1, **settings):
    """One burst of particles that stay still and alive, unless told otherwise."""
    lasting = {} if "fade_rate" in settings else {"lifetime": 100}
    return {"emit": burst(count), "speed": 0} | lasting | settings


def particles(time=0.0, count=1, effect=None, **settings):
    description = {"emitters": {"a": emitter(count, **settings)}} | (effect or {})
    return fxreel.simulate(description, time).emitters["a"]


def family(time, effect=None, **emitters):
    return fxreel.simulate({"emitters": emitters} | (effect or {}), time).emitters


def assert_uniform(values, low=0.0, high=1.0):
    """Kolmogorov-Smirnov, at a level that chance passes 9,999 times in 10,000."""
    fractions = (np.sort(values) - low) / (high - low)
    assert fractions[0] >= -1e-9 and fractions[-1] <= 1 + 1e-9
    distance = np.abs(fractions - (np.arange(len(fractions)) + 0.5) / len(fractions)).max()
    assert distance < 2.23 / np.sqrt(len(fractions))


def close(actual, expected, atol=1e-9, rtol=0.0):
    assert np.size(actual) > 0
    np.testing.assert_allclose(actual, np.broadcast_to(expected, np.shape(actual)), rtol, atol)


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def sprite(size=20, texture="square", material=None, **settings):
    return emitter(size=size, material={"texture": texture} | (material or {}), **settings)


def stage(*emitters, size=(64, 64), **effect):
    """An effect in which one unit is one pixel, and the origin is the middle of the frame."""
    return {
        "duration": 100,
        "blending": "srgb",
        "output": {"size": list(size), "fps": 100},
        "camera": {"position": [0, 0, 500], "ortho_height": size[1]},
        "emitters": {f"e{index}": each for index, each in enumerate(emitters)},
    } | effect


def picture(*emitters, time=0.0, transparent=False, **effect):
    frame = round(time * 100)
    with warnings.catch_warnings(action="ignore", category=fxreel.FxreelWarning):
        chosen = range(frame, frame + 1)
        [pixels] = fxreel.frames(stage(*emitters, **effect), frames=chosen, transparent=transparent)
    return pixels.astype(int)


def moving(size=(64, 48), fps=10, duration=0.5, **effect):
    """An orange disc that crosses the frame."""
    disc = sprite(16, "disc", color="orange", position=[-20, 0, 0], velocity=[40 / duration, 0, 0])
    return stage(disc, duration=duration, output={"size": list(size), "fps": fps}, **effect)


def decode(path, pixels, *before, dtype=np.uint8):
    """Return what ffmpeg reads from a file, and its log."""
    arguments = ["-i", path, "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", pixels, "-"]
    done = subprocess.run(
        [ffmpeg.executable(), *before, *arguments], capture_output=True, check=True
    )
    return np.frombuffer(done.stdout, dtype) * 1.0, done.stderr.decode()


def extent(pixels):
    """Left, top, right and bottom of what is more than half bright."""
    rows, columns = np.nonzero(pixels.max(axis=2) > 127)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def decoded(levels):
    value = np.asarray(levels) / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def encoded(light):
    light = np.asarray(light, float)
    return 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def save_image(name, pixels, zoom=1):
    array = np.array(pixels, np.uint8).repeat(zoom, axis=0).repeat(zoom, axis=1)
    Image.fromarray(array).save(name)
    return str(name)


def read_image(name):
    with Image.open(name) as image:
        return np.asarray(image).astype(int)


def write(name, text=SMALL):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8", newline="")
    return str(name)


def files(folder="."):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*"))


def slashed(text):
    return text.replace(os.sep, "/")


def command(*arguments):
    return [sys.executable, "-m", "fxreel", *map(str, arguments)]


def needs(program):
    """Skip a test where a program is missing, except in CI."""
    is_missing = not (shutil.which(program) or os.getenv("CI"))
    return pytest.mark.skipif(is_missing, reason=f"needs {program}")


def run(*arguments, env=None, **options):
    """Run the real command in a process of its own."""
    done = subprocess.run(
        command(*arguments), env=os.environ | (env or {}), capture_output=True, text=True, **options
    )
    assert "Traceback" not in done.stderr or "--debug" in arguments
    return done


OLD_CPU = {  # for our kernels, numpy and its BLAS
    "FXREEL_CPU": "x86-64",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Nehalem",
}
EARLIER = f"an earlier output of fxreel 0.1.0 seed=0 effect={'0' * 32}"
