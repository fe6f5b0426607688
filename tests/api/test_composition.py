"""Every preset under each option that changes how it is drawn.

The other rasterizer is in tests/headless_gl/test_backends.py.
"""

import json
import os
import subprocess
import sys
import warnings

import numpy as np
import OpenEXR
import pytest

import fxreel
from fxreel.effects import presets
from helpers import cheap, close, read_image, sampled

SIZE, LAST = (96, 54), range(2, 3)
BRIEF = {"size": SIZE, "fps": 5, "duration": 0.6}
REFITTED = ".*(one cycle in the loop|the loop jumps)"  # as the loops are cut short here

pytestmark = pytest.mark.filterwarnings(f"ignore:{REFITTED}")


def last(name, transparent=False, **keys):
    effect = fxreel.load(name, **BRIEF, set=cheap(name) | keys)
    [frame] = fxreel.frames(effect, frames=LAST, transparent=transparent)
    return frame.astype(int)


def light(name, frames=LAST, **changes):
    """Unclipped linear frames, without what follows the frame's shape, such as a vignette."""
    bare = {"background": "black", "post": {}, "output.samples": 3}
    bare |= {"output.snap": False, "output.antialias": True, "blending": "linear"}
    effect = fxreel.load(name, **BRIEF | changes, set=cheap(name) | bare)
    fxreel.render(effect, "%d.exr", frames=frames)
    return np.array([read_exr(f"{number}.exr") for number in frames]).mean(axis=0)


def read_exr(path):
    with OpenEXR.File(path) as image:
        return image.channels()["RGB"].pixels.astype(float)


def ninths(frame):
    return frame.reshape(3, SIZE[1] // 3, 3, SIZE[0] // 3, 3).mean(axis=(1, 3))


@pytest.mark.parametrize("name", sampled(presets.files(), 3))
def test_a_transparent_frame_over_black_is_the_render_on_black(name):
    with warnings.catch_warnings(record=True, action="always") as said:
        warnings.filterwarnings("ignore", REFITTED)
        clear = last(name, transparent=True)
    materials = [emitter.material for emitter in fxreel.load(name).emitters.values()]
    multiplies = any(material.blend == "multiply" for material in materials)
    assert [("multiply" in str(each.message)) for each in said][:1] == [True] * multiplies
    if not multiplies and not fxreel.load(name).post.palette:  # which may lack black
        close(clear[..., :3] * clear[..., 3:] / 255, last(name, background="black"), 2)


@pytest.mark.parametrize("name", sampled(presets.files(), 8))
def test_blur_and_supersampling_conserve_energy_and_a_portrait_is_a_centre_crop(name):
    plain, blurred, finer = light(name), light(name, motion_blur=360), light(name, supersample=2)
    # At three times the rate, frames 5 to 7 are the instants that an open shutter samples.
    averaged = light(name, range(5, 8), fps=15)
    assert (blurred != plain).any() == (averaged != plain).any() and (finer != plain).any()
    close(ninths(blurred), ninths(averaged), 0.004, 0.1)
    # Thinner than these pixels are streaks that erode as one, and veins that are clipped to white.
    if name not in ("sword_slash", "rift"):
        close(ninths(finer), ninths(plain), 0.004, 0.1)
    portrait = light(name, size=(32, 54))
    assert portrait.shape == (54, 32, 3)
    assert np.isclose(portrait, plain[:, 32:64], atol=0.004, rtol=0.02).mean() > 0.99


@pytest.mark.parametrize(
    "names", sampled([[*presets.files()][n::6] for n in range(6)], 6), ids=lambda names: names[0]
)
def test_one_frame_by_itself_is_that_of_a_whole_clip_in_a_batch(names):
    effects = [fxreel.load(name, **BRIEF, set=cheap(name)) for name in names[::-1]]
    results = fxreel.batch(effects, "reel", formats=["png"], jobs=1)
    assert [(result.status, result.frames) for result in results] == [("ok", 3)] * len(names)
    for name in names:
        assert np.array_equal(read_image(f"reel/{name}/0002.png"), last(name)), name


LEAKS = """
import ctypes, gc, json, os, sys, threading, psutil, fxreel
from fxreel.headless_gl.gl import context

class Heap(ctypes.Structure):
    _fields_ = [("n", ctypes.c_size_t * 10)]

def held():
    gc.collect()
    with context.current():
        gl = ctypes.CDLL("libGL.so.1")
        kinds = "Texture Buffer Framebuffer Renderbuffer VertexArray Sampler Program Shader Query"
        tests = {kind: getattr(gl, "glIs" + kind) for kind in kinds.split()}
        counts = {kind: sum(test(n) & 1 for n in range(1, 40_000)) for kind, test in tests.items()}
    heap_use = ctypes.CDLL("libc.so.6").mallinfo2  # resident size would also count fragments
    heap_use.restype = Heap
    heap = heap_use().n
    us = psutil.Process()
    counts |= {"files": us.num_fds(), "threads": threading.active_count()}
    counts |= {"children": len(us.children())}
    return counts | {"objects": len(gc.get_objects()), "bytes": heap[4] + heap[7]}

def renders(count):
    for n in range(count):
        name = ["lake", "mesh_burst", "character_aura", "resource_orb", "campfire"][n % 5]
        brief = {"prewarm": 0, "step_rate": 10, "output.samples": 2}
        effect = fxreel.load(
            name, size=(160, 90), fps=2, duration=1, seed=n, set=brief, motion_blur=n % 4 // 3,
            rasterizer=["gl", "splat"][n % 2],
        )
        if n % 4 == 2:
            next(fxreel.frames(effect))  # abandoned
        else:
            fxreel.render(effect, "a.mp4" if n % 20 == 0 else "a.png")
    return held()

renders(40)  # compiles shaders and kernels, and fills the caches
print(json.dumps([renders(20), renders(60)]))
"""


@pytest.mark.thorough
def test_a_hundred_renders_leak_nothing():
    # With threads, llvmpipe queues more scenes on a busy machine, and each keeps its textures.
    command, env = (
        [sys.executable, "-W", "ignore", "-c", LEAKS],
        os.environ | {"LP_NUM_THREADS": "0"},
    )
    early, late = json.loads(subprocess.check_output(command, env=env))
    assert late.pop("bytes") - early.pop("bytes") < 200_000
    assert late.pop("objects") - early.pop("objects") < 60
    assert early["Program"] > 10 and late == early
