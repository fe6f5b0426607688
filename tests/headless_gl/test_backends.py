"""The compiled rasterizer against GL's, which is the reference."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import fxreel
from fxreel.core.images import COLOR, ImageRequest, pass_requests
from fxreel.core.pass_names import PASSES
from fxreel.drawing.frames import draw
from fxreel.effects import presets
from fxreel.effects.schema.fluid import Fluid
from fxreel.headless_gl.cpu import shadows, tiles
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.draw_list.features import union
from fxreel.headless_gl.draw_list.meshes.batches import MeshBatch
from fxreel.headless_gl.draw_list.sprites.batches import Sprites
from fxreel.headless_gl.gl import context, devices
from fxreel.headless_gl.renderer.choice import Backends
from fxreel.headless_gl.renderer.styled import open_renderer
from fxreel.media.comparing.metrics import Tolerance, measure
from fxreel.sim.simulation import Simulation
from helpers import (
    OLD_CPU,
    cheap,
    close,
    moving,
    picture,
    run,
    sampled,
    save_image,
    sprite,
    stage,
    write,
)
from models import bumpy, glowing_tiles
from parity import assert_agree
from recordings import clip, counting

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
RAMP = {"keys": [[0, "transparent"], [0.2, "red"], [0.6, "yellow"]], "ease": "step"}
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
    {"texture": "smoke", "ramp": RAMP},
    {"layers": LAYERS, "ramp": [[0, "navy"], [1, "gold"]]},
]


BALL = {"shape": "sphere", "scale": 1.5, "roughness": 0.5}
FLOOR = {"shape": "plane", "scale": 12, "position": [0, -1, 0], "texture": "noise", "tiling": 3}
SHAPES = [{"texture": name, "gain": 2} for name in ("soft_disc", "disc", "glow", "ring")]
SURFACES = [
    {"color": "teal", "metallic": 1, "rim": {"color": "gold"}},
    {"texture": "noise", "mask": "disc"},
    {"layers": SHAPES, "mask": "spark"},
    {"layers": LAYERS, "lit": False},
    {"wireframe": 2, "shape": "cube"},
    {"texture": "checker.png"},
]
LIGHTS = {
    "sun": {"type": "directional", "position": [2, 5, 3], "shadow": {"softness": 0.1}},
    "lamp": {"type": "point", "position": [-2, 0.5, 2], "color": "orange", "range": 4},
    "spot": {"type": "spot", "position": [2, 3, 1], "intensity": 6},
}
FEW = CROWD | {"emit": {"pool": 25}, "speed": 6}


def row_of(surfaces, **more):
    return {
        f"m{n}": BALL | {"position": [1.2 * n - 3, 0, n % 2]} | surface | more
        for n, surface in enumerate(surfaces)
    }


def emitters_of(*materials, **more):
    return {f"e{n}": FEW | {"material": each} | more for n, each in enumerate(materials)}


EVERY_TRAIL = {
    f"t{n}": FEW | {"trail": {"length": 0.2, "texture": texture}, "material": {"blend": blend}}
    for n, (texture, blend) in enumerate(
        (
            *((name, "additive") for name in ("soft_disc", "disc", "glow", "ring", "spark")),
            ("odd.png", "multiply"),
        )
    )
}
BOLT = {"from": [-3, -1, 0], "to": [3, 1, 1], "width": 0.7, "jitter": {"octaves": 3}, "branches": 2}
BLOOM = {"bloom": {"threshold": 0.3}, "tonemap": "filmic", "dither": True}
SET = {"lights": LIGHTS, "camera": {"position": [0, 2.5, 7], "orbit": {"speed": 20}}}
LAKE = SET | {"water": {"height": -0.8, "texture": "noise"}}
BAKED = {"grid": [4, 4], "motion": "noise", "six_way": "smoke"}
LENS = """shader_type spatial;
render_mode blend_premul_alpha, cull_front, depth_test_disabled;
uniform sampler2D screen : hint_screen_texture, filter_linear_mipmap;
uniform sampler2D depth : hint_depth_texture;
uniform sampler2D image;
void vertex() { VERTEX.x += 0.3 * VERTEX.y; }
void fragment() {
    ALBEDO = textureLod(screen, SCREEN_UV.yx, 1.5).rgb + texture(depth, SCREEN_UV).r;
    EMISSION = vec3(UV, 0.0) * texture(image, UV).a * 0.5;
    ALPHA = 0.5;
}"""
FRAME = """shader_type canvas_item;
void fragment() { COLOR = texture(TEXTURE, vec2(1.0 - UV.x, UV.y)).bgra; }"""
SCENES = {  # together they use all that there is to draw
    "solids": SET | {"meshes": row_of(SURFACES[:4]) | {"floor": FLOOR}},
    "gltf": LAKE
    | {
        "meshes": {
            "a": {"file": "tiles.glb"},
            "b": {"file": "tiles.glb", "alpha": 0.5, "double_sided": False, "position": [2, 0, 0]},
        }
    },
    "outlines": {"meshes": row_of(SURFACES, outline={"width": 2}, highlight={})},
    "gltf outline": {"meshes": {"a": {"file": "tiles.glb", "double_sided": False, "outline": {}}}},
    "reflected solids": LAKE | {"meshes": row_of(SURFACES, cast_shadow=False) | {"b": BALL}},
    "blended": LAKE | {"meshes": row_of(SURFACES, blend="alpha", alpha=0.7)},
    "trails": LAKE | {"emitters": EVERY_TRAIL},
    "materials": LAKE | {"emitters": emitters_of(*MATERIALS, {"layers": SHAPES})},
    "lit and tilted": SET
    | {
        "meshes": {"ball": BALL, "floor": FLOOR},
        "emitters": emitters_of(
            {"lit": True, "texture": "smoke", "soft": 0.5},
            {"facing": "upright"},
            {"facing": "fixed", "normal": [0, 1, 0.3], "texture": "ring"},
            {"distortion": 0.05, "order": 1},
        ),
    },
    "blurred": {
        "output": {"motion_blur": 360, "samples": 2, "supersample": 2},
        "camera": {"depth_of_field": {"aperture": 0.3}},
        "emitters": emitters_of({}, {"texture": "star"}),
        "meshes": {"ball": BALL},
        "post": BLOOM,
    },
    "footage": {
        "background": {"type": "video", "file": "clip.mkv", "loop": True},
        "duration": 1,
        "emitters": emitters_of({}),
        "post": BLOOM,
    },
    "beams": {
        "beams": {
            "a": BOLT | {"layers": SHAPES, "erosion": 0.3, "ramp": RAMP},
            "b": BOLT | {"texture": "checker.png", "filter": "nearest", "tile_length": 1},
        },
        "emitters": {
            "a": FEW | {"trail": {}, "colliders": [{"type": "box", "size": 4, "inside": True}]}
        },
    },
    "pixel art": {
        "output": {"snap": True, "antialias": False},
        "beams": {"a": BOLT | {"texture": "square"}},
        "emitters": emitters_of(
            {"texture": "disc"}, {"texture": "checker.png", "filter": "nearest"}
        ),
    },
    "fluid": SET
    | {
        "fluids": {"a": Fluid.example | {"resolution": 16, "size": 4, "buoyancy": 300}},
        "meshes": {"ball": BALL},
    },
    "reflected fluid": LAKE
    | {
        "fluids": {"a": Fluid.example | {"resolution": 16, "size": 6, "buoyancy": 900}},
        "emitters": emitters_of({"depth_write": True, "texture": "disc"}),
    },
    "baked": SET
    | {
        "emitters": emitters_of(
            {"texture": "flame_sheet", "flipbook": BAKED, "ramp": RAMP}, {"lit": True}
        )
    },
    "depth write": {
        "emitters": emitters_of({"depth_write": True, "texture": "disc"}, {"order": 1}, trail={})
        | {"tilted": FEW | {"material": {"facing": "fixed", "normal": [1, 0, 1]}}}
    },
    "2D sprites": {
        "background": {"type": "gradient", "color": [[0, "navy"], [1, "orange"]]},
        "sprites": {
            "a": {"texture": "ring", "fill": 0.6},
            "b": {"texture": "odd.png", "blend": "multiply", "angle": 30, "fisheye": 1},
        },
    },
    "drawn-on footage": {
        "background": {"type": "video", "file": "clip.mkv", "loop": True},
        "duration": 1,
        "emitters": emitters_of({"blend": "multiply"}, {"distortion": 0.05}),
    },
    "cut-out shadows": SET | {"meshes": row_of(SURFACES) | {"floor": FLOOR}},
    "half size": {"emitters": {"a": CROWD | {"size": 9, "alpha": 0.05}}},
    "shaders": SET
    | {
        "meshes": {
            "a": {"shape": "sphere", "scale": 1.5, "shader": "lens.gdshader"},
            "b": {"file": "bumps.glb"},
        },
        "emitters": emitters_of(
            {
                "shader": "lens.gdshader",
                "uniforms": {"image": "odd.png"},
                "flipbook": {"grid": [2, 2]},
            }
        ),
        "post": {"shader": "frame.gdshader"},
    },
    "shot": SET
    | {
        "background": "gray",
        "meshes": {"floor": {"shape": "plane", "scale": 12, "blend": "shadow"}},
        "emitters": emitters_of({"cast_shadow": True}),
        "post": {"tonemap": "hable"},
    },
    "srgb": {"blending": "srgb", "emitters": emitters_of({}), "post": BLOOM},
}


@pytest.fixture
def splatted(monkeypatch):
    counts, real = [], CpuBackend.draw

    def draw(backend, batch, context):
        counts.extend([batch.count] if isinstance(batch, Sprites) else [])
        real(backend, batch, context)

    monkeypatch.setattr(CpuBackend, "draw", draw)
    save_image("odd.png", np.random.default_rng(0).integers(0, 256, (23, 37, 4)))
    save_image(
        "checker.png", [[(255, 0, 0, 255), (0, 0, 0, 0)], [(0, 0, 0, 0), (0, 9, 255, 255)]], 8
    )
    glowing_tiles("odd.png").save("tiles.glb")
    bumpy(save_image("map.png", [[[128, 128, 255], [200, 90, 220]]], 4)).save("bumps.glb")
    write("lens.gdshader", LENS), write("frame.gdshader", FRAME)
    clip("clip.mkv", counting(3) + 99)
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
                "tonemap": "aces",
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
def test_runs_keep_their_order_in_every_kind_of_scene(scene, splatted):
    has_solids = "meshes" in scene or "water" in scene
    emitters = {
        "behind": CROWD | {"material": {"order": -1, "soft": 0.4 * has_solids}, "trail": {}},
        "tilted": CROWD | {"emit": {"pool": 20}, "material": {"facing": "upright"}},
        "front": TINY | {"material": {"order": 1}},
    }
    found = measure(*both({"emitters": emitters} | scene), Tolerance())
    assert len(splatted) >= 2 and found.passes


def test_a_heap_of_large_sprites_agrees_at_half_size(splatted):
    heap = {"emitters": {"a": CROWD | {"size": 9, "alpha": 0.05}}}
    assert measure(*both(heap), Tolerance()).largest.value <= 1 and splatted


@pytest.mark.parametrize("name", SCENES)
def test_every_kind_of_scene_agrees(name, splatted):
    assert_agree(fxreel.load(SCENES[name]), *both(SCENES[name], 3, name == "srgb", (241, 135)))


def test_the_scenes_use_every_kind_of_batch_and_every_feature(splatted, monkeypatch):
    kinds, features = set(), []

    def note(backend, batch, context):
        kinds.add(type(batch))
        others = context.draw_list, context.draw_list.lighting, getattr(batch, "shader", None)
        features.extend(each.features for each in (batch, *others) if each)

    monkeypatch.setattr(CpuBackend, "draw", note)
    monkeypatch.setattr(Backends, "compile_ahead", lambda *_: None)
    for name, scene in SCENES.items():
        effect = fxreel.load(scene, size=(241, 135), rasterizer="splat")
        with open_renderer(effect, name == "srgb", [COLOR]) as renderer:
            renderer.frame(0.1, Simulation(effect).at)
    of_other_tests = "DATA _LAYER _OUTPUT COVERAGE_ALPHA SAMPLE_SHADING BEFORE_SHADER"
    untried = [each.name for each in ~union(features)]
    assert [name for name in untried if not name.endswith((*of_other_tests.split(),))] == []
    assert kinds == {*Batch.__subclasses__(), *MeshBatch.__subclasses__()} - {MeshBatch}


@pytest.mark.parametrize(
    "name", sampled(["beams", "baked", "lit and tilted", "fluid", "materials", "solids"], 3)
)
def test_the_passes_agree(name, splatted):
    drawn, splat = (
        next(
            fxreel.passes(
                fxreel.load(SCENES[name], size=(96, 54), rasterizer=each), [*PASSES], frames=[3]
            )
        )
        for each in ("gl", "splat")
    )
    for image in drawn:
        first, second = (each[image][..., :3] * each["depth"][..., 3:] for each in (drawn, splat))
        assert abs(first - second).mean() <= 0.002 * abs(first).mean() + 1e-5, image


@pytest.mark.parametrize("name", ["fluid", "solids", "beams"])
def test_depth_is_the_same_without_motion_beside_it(name, splatted):
    effect = fxreel.load(SCENES[name], size=(96, 54), rasterizer="splat")
    alone, beside = (
        next(fxreel.passes(effect, wanted, frames=[3]))["depth"]
        for wanted in (["depth"], ["depth", "motion"])
    )
    assert alone.any() and (alone == beside).all()


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float16"])
@pytest.mark.parametrize("alpha", ["straight", "coverage"])
def test_every_depth_of_output_agrees(dtype, alpha):
    request, images = ImageRequest(dtype=dtype, alpha=alpha), []
    for rasterizer in ("gl", "splat"):
        scene = {"emitters": emitters_of({"intensity": 3}), "post": BLOOM}
        effect = fxreel.load(scene, size=(70, 45), rasterizer=rasterizer)
        with open_renderer(effect, True, [request]) as renderer:
            images.append(renderer.frame(0.1, Simulation(effect).at)[request]())
    drawn, splat = (each / {"uint8": 255, "uint16": 65535, "float16": 1}[dtype] for each in images)
    assert images[1].dtype == dtype and drawn.max() > 0.9
    if alpha == "straight" and dtype != "float16":
        drawn, splat = (each * each[..., 3:] for each in (drawn, splat))
    limit = 1.5 / 255 if dtype == "uint8" else 1e-3
    np.testing.assert_allclose(splat, drawn, 2e-3 * (dtype == "float16"), limit)


def test_sample_shading_gives_meshes_as_gl_does(splatted):
    scene = SET | {"meshes": {"ball": BALL, "floor": FLOOR | {"texture": "odd.png"}}}
    gl, per_sample = both(scene | {"output": {"shading": "sample"}}, transparent=False)
    _, fast = both(scene, transparent=False)
    errors = [np.abs(gl - each.astype(int)).max(axis=2) for each in (per_sample, fast)]
    assert (errors[0] > 1).sum() <= 2 < 20 < (errors[1] > 1).sum()


@pytest.mark.parametrize("name", ["solids", "reflected solids", "outlines", "additive"])
def test_triangles_that_are_drawn_in_chunks_give_the_same_picture(name, splatted, monkeypatch):
    scene = SCENES.get(name) or {"meshes": row_of(SURFACES, blend="additive", alpha=0.4)}
    effect = fxreel.load(
        scene, size=(161, 99), rasterizer="splat", set={"output.shading": "sample"}
    )
    whole = fxreel.frames(effect, time=0.1)
    for module in (tiles, shadows):
        monkeypatch.setattr(module, "MOST_TRIANGLES", 1000)
    close(fxreel.frames(effect, time=0.1), whole, 1)


def test_a_frame_wider_than_a_strip_has_an_unbroken_bloom(splatted):
    scene = {"emitters": {"a": FEW | {"size": 6, "position": [120, 0, 0]}}, "post": BLOOM}
    gl, splat = both(scene, transparent=False, size=(2200, 30))
    assert gl[:, 2048, :3].any()
    close(splat, gl, 1)


_DIGESTS = """
import hashlib, json, sys, fxreel
for scene in json.load(sys.stdin):
    effect = fxreel.load(scene, size=(97, 55), rasterizer="splat")
    fxreel.render(effect, ["a.exr", "a.png"], time=0.1)
    print(*(hashlib.sha256(open(name, "rb").read()).hexdigest() for name in ("a.exr", "a.png")))
assert "moderngl" not in sys.modules
"""


def test_splat_needs_no_opengl_and_gives_the_same_bits_on_every_cpu(splatted):
    smoke = {"emitters": emitters_of({"self_shadow": 2, "texture": "smoke"}), "blending": "srgb"}
    scenes = json.dumps([smoke, *(SCENES[name] for name in ("gltf", "fluid", "beams", "blurred"))])
    native, old = (
        subprocess.check_output(
            [sys.executable, "-c", _DIGESTS], input=scenes, text=True, env=os.environ | cpu
        )
        for cpu in ({}, OLD_CPU)
    )
    assert native == old and len({*native.split()}) == 10


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
@pytest.mark.parametrize(
    "change",
    [
        {},
        {"meshes": {"ball": BALL | {"position": {"keys": [[0, [-1, 0, 0]], [1, [4, 0, 0]]]}}}},
        {"meshes": {"ball": BALL | {"color": {"keys": [[0, "red"], [0.3, "blue"]]}}}},
        {"meshes": {"ball": BALL | {"start": 0.1, "stop": 0.25}}},
        {"meshes": {"ball": BALL | {"layers": LAYERS}}},
        {
            "lights": {
                "sun": LIGHTS["sun"] | {"position": {"keys": [[0, [2, 5, 3]], [1, [-9, 2, 0]]]}}
            }
        },
        {"lights": {"lamp": LIGHTS["lamp"] | {"flicker": {}}}},
        {"camera": {"orbit": {"speed": 40}}},
        {"output": {"motion_blur": 180, "samples": 2}},
    ],
    ids=range(9),
)
def test_what_is_kept_from_earlier_frames_changes_no_bit(change, rasterizer, splatted):
    scene = {
        "duration": 0.4,
        "meshes": {"floor": FLOOR, "ball": BALL},
        "lights": LIGHTS,
        "camera": {"position": [0, 2, 6]},
        "emitters": emitters_of({"soft": 0.5}),
    }
    scene |= {key: scene.get(key, {}) | value for key, value in change.items()}
    effect = fxreel.load(scene, size=(80, 45), fps=10, rasterizer=rasterizer)
    for number, frame in enumerate(list(fxreel.frames(effect))):
        close(next(fxreel.frames(effect, frames=range(number, number + 1))), frame)


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
@pytest.mark.parametrize("size", [3, 10, 37, 300])
def test_a_flipbook_cell_takes_no_colour_from_its_neighbours(size, rasterizer):
    cells = np.tile([255, 0, 0, 255], (5, 5, 1))
    cells[1, 1] = 0, 255, 0, 255
    material = {"flipbook": {"grid": [5, 5]}}
    cell = sprite(size, save_image("cells.png", cells, 100), material, angle=10, lifetime=25)
    output = {"size": [64, 64], "fps": 100, "rasterizer": rasterizer}
    pixels = picture(cell, time=6.5, output=output)
    assert pixels[..., 1].max() == 255 and pixels[..., 0].max() == 0


@pytest.mark.parametrize("rasterizer", ["gl", "splat"])
@pytest.mark.parametrize("size", [5, 40])
def test_a_texture_is_sampled_the_same_whatever_is_beside_it(size, rasterizer, splatted):
    save_image("large.png", np.full((300, 500, 4), 200))
    own, other = sprite(size, "odd.png", angle=20), sprite(2, "large.png", position=[30, 30, 0])
    output = {"size": [64, 64], "fps": 100, "rasterizer": rasterizer}
    alone, beside = picture(own, output=output), picture(own, other, output=output)
    assert alone.any() and beside[:4].any()
    close(beside[4:], alone[4:], 1)


@pytest.mark.parametrize("name", sampled(presets.files(), 6))
def test_every_preset_agrees(name):
    effect = fxreel.load(name)
    frames = both(name, min(18, effect.frame_count // 2), False, (256, 144), set=cheap(name))
    assert_agree(effect, *frames)


def test_the_choice_rests_on_the_frame_and_threads_change_no_bit(splatted, monkeypatch):
    growing = {"emitters": {"a": TINY | {"emit": {"rate": 200_000}}}, "duration": 0.3}
    effect = fxreel.load(growing, size=(161, 99))
    whole = list(fxreel.frames(effect))
    assert 0 < len(splatted) < 8
    monkeypatch.setenv("FXREEL_THREADS", "5")
    for number in (2, 8):
        close(next(fxreel.frames(effect, frames=range(number, number + 1))), whole[number])


def test_a_small_effect_never_loads_llvm_and_a_machine_without_a_cache_splats():
    script = (
        "import fxreel, sys; fxreel.render('a.yaml', 'a.gif'); assert 'llvmlite' not in sys.modules"
    )
    write("a.yaml")
    subprocess.run([sys.executable, "-c", script], check=True)
    nowhere = {"FXREEL_CACHE": "a.yaml/cache"}
    assert not run(
        "render", "a.yaml", "-o", "a.png", "--rasterizer", "splat", env=nowhere
    ).returncode


def test_one_back_end_draws_all_that_shares_a_depth_buffer(splatted):
    emitters = emitters_of({"depth_write": True, "texture": "disc"}, {"order": 2})
    for count, on_the_cpu in ((10, []), (60_000, [25, 60_000, 25])):
        crowd = TINY | {"emit": {"pool": count}, "material": {"order": 1}}
        fxreel.frames(fxreel.load({"emitters": emitters | {"c": crowd}}, size=(64, 36)), time=0.1)
        assert splatted == on_the_cpu


@pytest.mark.posix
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


@pytest.mark.parametrize(
    "preset", sampled(["bouncing_spheres", "campfire", "fireworks", "lake", "character_aura"], 5)
)
def test_another_driver_agrees_within_the_default_tolerance(preset):
    fxreel.render(fxreel.load(preset, size=(160, 90), set={"step_rate": 20}), "a.png", time=0.5)
    arguments = f"render {preset} --size 160x90 --set step_rate=20 --time 0.5 -o b.png".split()
    softpipe = {"GALLIUM_DRIVER": "softpipe", "LIBGL_ALWAYS_SOFTWARE": "1"}
    assert run(*arguments, env=softpipe).returncode == 0
    assert (verdict := fxreel.compare("a.png", "b.png")).same, verdict.message


@pytest.mark.parametrize("material", [{}, {"depth_write": True}])
@pytest.mark.parametrize(
    "background", ["#203040", {"type": "gradient", "color": [[0, "red"], [1, "navy"]]}]
)
def test_gl_leaves_nothing_of_the_frame_before(background, material):
    """It clears only where it has drawn. With bloom, every pixel of that reaches the frame."""
    mover = sprite(8, material=material, position=[-24, 0, 0], velocity=[100, 30, -1], angle=30)
    effect = fxreel.load(
        stage(mover, background=background, duration=0.5, post={"bloom": {}}),
        fps=10,
        rasterizer="gl",
    )
    frames = list(fxreel.frames(effect))
    assert not np.array_equal(frames[1], frames[2])
    for number, frame in enumerate(frames):
        assert np.array_equal(frame, fxreel.frames(effect, time=number / 10))


@pytest.mark.parametrize("blur", [0, 180])
def test_passes_drawn_beside_the_picture_are_those_drawn_before_it(blur, monkeypatch):
    effect = fxreel.load("sword_slash", size=(64, 48), motion_blur=blur)
    requests, times = [COLOR, *pass_requests(["motion", "normal"])], [0.3, 0.4]

    def drawn(threads):
        monkeypatch.setenv("FXREEL_THREADS", threads)
        return [
            each[request]
            for each in draw(effect, times, True, [], requests)
            for request in requests
        ]

    alone = drawn("1")
    assert all(image.any() for image in alone)
    assert all(map(np.array_equal, alone, drawn("4")))
