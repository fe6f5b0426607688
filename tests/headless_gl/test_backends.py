"""The compiled rasterizer against GL's, which is the reference."""

import subprocess
import sys

import numpy as np
import pytest

import fxreel
from fxreel.effects import presets
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.sprites import Sprites
from fxreel.headless_gl.gl import context, devices
from fxreel.media.metrics import Tolerance, measure
from helpers import close, moving, run, save_image, write

CROWD = {
    "emit": {"pool": 300},
    "shape": {"type": "box", "size": [9, 6, 4]},
    "size": {"between": [0.002, 1.2]},
    "color": {"min": [0, 0, 0, 0.2], "max": [1, 1, 1, 1]},
}
TURNED = CROWD | {
    "angle": {"min": 0, "max": 360},
    "stretch": {"min": [-1.5, 0.02], "max": [1.5, 1.5]},
}
TINY = CROWD | {"size": {"min": 0.01, "max": 0.2}}
LAYERS = [
    {"texture": "noise", "tiling": [3, -1], "scroll": [1, 2], "gain": 1.7},
    {"texture": "odd.png"},
]
MATERIALS = [
    *(
        {"texture": name}
        for name in ("soft_disc", "disc", "square", "glow", "ring", "spark", "odd.png")
    ),
    {"texture": {"choose": ["smoke", "ring", "star"]}, "blend": "additive", "intensity": 0.4},
    {"texture": "smoke", "blend": "premultiplied", "erosion": 0.4},
    {"texture": "smoke", "blend": "multiply"},
    {
        "texture": "flame_sheet",
        "flipbook": {"grid": [4, 4], "interpolate": True, "random_start": True},
    },
    {"layers": LAYERS, "mask": "soft_disc"},
    {"facing": "velocity", "streak": 0.5},
]


@pytest.fixture
def splatted(monkeypatch):
    counts, real = [], CpuBackend.draw

    def draw(backend, batch, context):
        counts.extend([batch.count] if isinstance(batch, Sprites) else [])
        real(backend, batch, context)

    monkeypatch.setattr(CpuBackend, "draw", draw)
    save_image("odd.png", np.random.default_rng(0).integers(0, 256, (23, 37, 4)))
    return counts


def both(effect, number=3, transparent=True, size=(161, 99), **changes):
    for rasterizer in ("gl", "splat"):
        loaded = fxreel.load(effect, rasterizer=rasterizer, size=size, **changes)
        [frame] = fxreel.frames(loaded, frames=range(number, number + 1), transparent=transparent)
        yield frame if transparent else np.dstack([frame, np.full(frame.shape[:2], 255, np.uint8)])


@pytest.mark.parametrize("material", MATERIALS, ids=str)
@pytest.mark.parametrize("crowd", [CROWD, TURNED, TINY], ids=["round", "turned", "tiny"])
def test_every_covered_material_agrees(material, crowd, splatted):
    effect = {"emitters": {"a": crowd | {"material": material}}, "background": "gray"}
    found = measure(*both(effect, transparent=material.get("blend") != "multiply"), Tolerance())
    assert splatted == [300] and found.passes and found.largest.value <= 3


@pytest.mark.parametrize(
    "scene",
    [
        {"blending": "srgb", "post": {"dither": True}},
        {
            "post": {
                "bloom": {"threshold": 0.1},
                "tonemap": "filmic",
                "vignette": 0.6,
                "exposure": 1,
            }
        },
        {"camera": {"ortho_height": 5, "near": 4, "far": 6, "shake": {"strength": 0.2}}},
        {
            "meshes": {
                "m": {"shape": "sphere", "scale": 3},
                "n": {"shape": "cube", "blend": "alpha", "alpha": 0.5},
            }
        },
        {"output": {"supersample": 2}},
        {"water": {"height": -1}, "camera": {"position": [0, 2, 6]}},
    ],
    ids=lambda scene: next(iter(scene)),
)
def test_runs_keep_their_order_among_what_gl_draws(scene, splatted):
    emitters = {
        "behind": CROWD | {"material": {"order": -1, "soft": 0.4}, "trail": {}},
        "tilted": CROWD | {"emit": {"pool": 20}, "material": {"facing": "upright"}},
        "front": TINY | {"material": {"order": 1}},
    }
    found = measure(*both({"emitters": emitters} | scene), Tolerance())
    assert 20 not in splatted and len(splatted) >= 2 and found.passes


def test_a_heap_of_large_sprites_agrees_at_half_size(splatted):
    heap = {"emitters": {"a": CROWD | {"size": 9, "alpha": 0.05}}}
    assert measure(*both(heap), Tolerance()).largest.value <= 1 and splatted


@pytest.mark.parametrize("name", presets.files())
def test_every_preset_agrees(name):
    assert measure(*both(name, 18, False, (256, 144)), Tolerance()).passes


def test_the_choice_rests_on_the_frame_and_threads_change_no_bit(splatted, monkeypatch):
    growing = {"emitters": {"a": TINY | {"emit": {"rate": 200_000}}}, "duration": 0.3}
    effect = fxreel.load(growing, size=(161, 99))
    whole = list(fxreel.frames(effect))
    assert 0 < len(splatted) < 8
    monkeypatch.setenv("FXREEL_THREADS", "5")
    for number in (2, 8):
        close(next(fxreel.frames(effect, frames=range(number, number + 1))), whole[number])


def test_a_small_effect_never_loads_numba_and_a_read_only_install_splats():
    script = (
        "import fxreel, sys; fxreel.render('a.yaml', 'a.gif'); assert 'numba' not in sys.modules"
    )
    write("a.yaml")
    subprocess.run([sys.executable, "-c", script], check=True)
    # With only this locator, which serves IPython, numba finds no place for a cache.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert not run(
        "render", "a.yaml", "-o", "a.png", "--rasterizer", "splat", env=nowhere
    ).returncode


def test_a_gpu_comes_first_unless_another_device_is_chosen(monkeypatch):
    found = [
        devices.Device(0, "Mesa", False),
        devices.Device(1, "a", True),
        devices.Device(2, "b", True),
    ]
    for choice, indices in (("", [1, 2, 0]), ("GPU", [1, 2]), ("cpu", [0]), ("2", [2])):
        monkeypatch.setenv(devices.VARIABLE, choice)
        assert devices.candidates(found) == indices
    monkeypatch.delenv(devices.VARIABLE)
    assert (
        "device 0: " in run("doctor").stdout
        and "llvmpipe" in run("doctor", "--device", "cpu").stdout
    )
    assert run("render", write("a.yaml"), "-o", "null", "--device", "99").returncode == 2


def test_a_gpus_delayed_read_back_gives_the_same_frames(monkeypatch):
    direct = list(fxreel.frames(moving()))
    monkeypatch.setattr(context, "is_software", lambda _: False)
    close(list(fxreel.frames(moving())), direct)
