"""How passes and the files beside a sheet are stored."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import OpenEXR
import pytest

import fxreel
from helpers import close, decode, read_image, run, sprite, stage, write

ALL = ["emission", "motion", "normal", "depth", "six_way"]
IMAGES = [*ALL[:4], "six_way_a", "six_way_b"]


def scene(**more):
    """Three frames. A square moves 3 pixels right and 1 up in each, and a farther glow 6 left."""
    square = sprite(12, position=[-10, 10, 0], velocity=[30, 10, 0], alpha=0.6)
    glow = sprite(
        12,
        material={"blend": "additive", "intensity": 2},
        position=[10, -10, -20],
        velocity=[-60, 0, 0],
    )
    keys = {"duration": 0.3, "blending": "linear", "post": {"tonemap": "filmic", "dither": True}}
    return fxreel.load(stage(square, glow, **keys | more), fps=10)


SQUARE, GLOW = (21, 24), (42, 39)  # a row and a column of each, in the first two frames


def channels(path):
    with OpenEXR.File(str(path), separate_channels=True) as image:
        return {name: each.pixels.astype(float) for name, each in image.channels().items()}


@pytest.mark.parametrize(
    ("name", "stored", "options", "levels"),
    [
        ("a.mp4", "a_motion.mp4", {}, 255),
        ("a.webm", "a_motion.webm", {}, 255),
        ("a.mov", "a_motion.mov", {}, 65535),
        ("a.apng", "a_motion.apng", {"transparent": True}, 255),
        ("d/", "d/motion/%04d.png", {"bit_depth": 16, "alpha": "premultiplied"}, 65535),
    ],
)
def test_motion_comes_back_exactly_by_its_printed_scale(name, stored, options, levels):
    done = fxreel.render(scene(), name, passes="motion", **options)
    scale = done.scales[str(Path(stored))]["pixels"]
    pixels, dtype = ("rgb24", np.uint8) if levels == 255 else ("rgb48be", ">u2")
    vectors = (
        decode(stored, pixels, dtype=dtype)[0].reshape(3, 64, 64, 3)[0] / levels * 2 - 1
    ) * scale
    truth = next(fxreel.passes(scene(), "motion"))["motion"]
    close(scale, 6, 0.01)
    close(vectors[..., :2], truth[..., :2], 1.01 * scale / levels)
    close(vectors[SQUARE][:2], [3, 1], 0.03)
    assert f"pixels={scale}".encode() in Path(stored.replace("%04d", "0001")).read_bytes()


def test_eight_bit_passes_have_no_curve_and_directx_flips_green():
    scales = fxreel.render(scene(), "a.png", time=0, passes=ALL).scales
    near, far = scales["a_depth.png"].values()
    close(far - near, 20, 1)  # each is rounded outwards
    depth = read_image("a_depth.png")[..., 0]
    assert depth[SQUARE] < 8 and depth[GLOW] > 247 and depth[0, 0] == 255
    close(
        read_image("a_emission.png")[GLOW] / 255 * scales["a_emission.png"]["emission_scale"],
        2,
        0.01,
    )
    assert (
        read_image("a_six_way_a.png")[SQUARE][3] == 153
        and read_image("a_six_way_b.png")[GLOW][3] == 255
    )
    fxreel.render(scene(), "b.png", time=0, passes=["motion", "normal"], directx=True)
    for name in ("motion", "normal"):
        up, down = (read_image(f"{stem}_{name}.png") for stem in "ab")
        close(up[..., 1] + down[..., 1], 255, 1)
        close(up[..., ::2], down[..., ::2])


def test_exr_holds_real_units_apart_or_as_layers():
    fxreel.render(scene(), "a.exr", time=0, passes=ALL, transparent=True)
    fxreel.render(scene(), "b.exr", time=0, passes=ALL, transparent=True, multilayer=True)
    layers = channels("b.exr")
    close([layers[name][SQUARE] for name in ("forward.u", "forward.v", "A")], [3, 1, 0.6], 1e-3)
    assert len(layers) == 21 and not Path("b_depth.exr").exists()
    pairs = (
        ("", "R", "R"),
        ("_depth", "R", "depth.Z"),
        ("_normal", "B", "normal.Z"),
        ("_emission", "G", "emission.G"),
    )
    for suffix, channel, layer in (*pairs, ("_six_way_b", "A", "six_way_b.A")):
        close(channels(f"a{suffix}.exr")[channel], layers[layer])


@pytest.mark.parametrize("suffix", [".png", ".exr"])
def test_the_sheets_of_all_passes_share_one_layout_and_bleed(suffix):
    shape = {"transparent": True, "trim": True, "padding": 3, "bleed": True}
    fxreel.render(scene(), sheet=f"s{suffix}", passes=ALL, **shape)
    atlas = json.loads(Path("s.json").read_text())
    meta, first = atlas["meta"], next(iter(atlas["frames"].values()))

    def read(name):
        return (
            read_image(name) / 255
            if suffix == ".png"
            else np.dstack([*map(channels(name).get, "RGBA")])
        )

    sheets = {name: read(meta["passes"][name]["image"]) for name in IMAGES}
    assert first["trimmed"] and {each.shape[:2] for each in sheets.values()} == {
        read(meta["image"]).shape[:2]
    }
    y, x = (
        at - first["spriteSourceSize"][axis] + first["frame"][axis]
        for at, axis in zip(SQUARE, "yx", strict=True)
    )
    motion = sheets["motion"]
    if suffix == ".png":
        scale = meta["passes"]["motion"]
        close(np.multiply(scale["sheet"], motion.shape[1::-1]), scale["pixels"], 1e-3)
        close(np.divide(scale["cell"], scale["sheet"]), meta["flipbook"]["grid"], 1e-3)
        motion[..., :2] = (motion[..., :2] * 2 - 1) * scale["pixels"]
    close(motion[y, x, [0, 1, 3]], [3, 1, 0.6], 0.03)
    close(motion[0, 0, [0, 1, 3]], [3, 1, 0], 0.03)  # in the padding


def test_a_cut_sheet_is_named_and_its_edges_can_fade():
    leaving = fxreel.load(stage(sprite(12, velocity=[100, 0, 0]), duration=0.6), fps=10)
    [warning] = fxreel.render(leaving, sheet="s.png", transparent=True).warnings
    assert "cuts the effect in frames 3;" in warning and "--fade-edges" in warning
    done = fxreel.render(
        leaving, sheet="s.png", transparent=True, fade_edges=4, grid=(6, 1), passes="six_way"
    )
    for name in ("s.png", "s_six_way_a.png"):
        close(read_image(name)[32, 4 * 64 - 5 : 4 * 64, 3], [255, 215, 128, 40, 0], 1)
    assert not done.warnings


def test_aseprite_durations_add_up_and_each_angle_has_a_tag():
    effect = fxreel.load(stage(sprite(), duration=0.1, name="puff"), fps=30)
    done = fxreel.render(
        effect, sheet="s.png", angles=2, sheet_formats=["aseprite", "texturepacker"]
    )
    assert done.outputs == ["s.png", "s.aseprite.json", "s.json"]
    atlas = json.loads(Path("s.aseprite.json").read_text())
    assert [frame["duration"] for frame in atlas["frames"].values()] == [33, 34, 33] * 2
    tags = [
        (tag["name"], tag["from"], tag["to"], tag["repeat"]) for tag in atlas["meta"]["frameTags"]
    ]
    assert tags == [("puff_000deg", 0, 2, "1"), ("puff_180deg", 3, 5, "1")]


LOADER = """extends SceneTree
func _init():
    var frames = load("res://s.tres")
    var name = frames.get_animation_names()[-1]
    var last = frames.get_frame(name, 2)
    print("found ", to_json([name, frames.get_frame_count(name), frames.get_animation_speed(name),
        last.get_width(), last.region.position.x, last.margin.position.y, last.atlas.get_width()]))
    quit()
"""


def test_godot_loads_its_sprite_frames():
    effect = scene(name="puff")
    fxreel.render(
        effect, sheet="s.png", transparent=True, trim=True, grid=(3, 1), sheet_formats="godot"
    )
    assert not Path("s.json").exists()
    text, width = Path("s.tres").read_text(), read_image("s.png").shape[1]
    assert text.count("AtlasTexture") == 3 and f"region = Rect2( {width * 2 // 3}, 0," in text
    write("t.tres", "mine")
    with pytest.raises(fxreel.InputError, match="was not written by fxreel"):
        fxreel.render(effect, sheet="t.png", sheet_formats="godot")
    if not (godot := shutil.which("godot3-server")):
        pytest.skip("godot3-server is not installed")
    write("project.godot", "config_version=4\n")
    write("load.gd", LOADER)
    home = {
        "env": os.environ | {"HOME": os.getcwd()},
        "capture_output": True,
        "text": True,
        "timeout": 120,
    }
    subprocess.run([godot, "--editor", "--quit"], **home)  # imports the image
    printed = subprocess.run([godot, "--script", "load.gd"], **home).stdout
    assert json.loads(printed.split("found ")[1].split("\n")[0]) == [
        "puff",
        3,
        10,
        64,
        width * 2 // 3,
        14,
        width,
    ]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.gif", {"passes": "depth"}, "cannot hold the pass depth"),
        ("a.mp4", {"passes": "six_way"}, "cannot hold the pass six_way_a"),
        ("a.png", {"passes": "speed"}, "--pass speed: use one of emission"),
        ("a.png", {"passes": "depth", "multilayer": True}, "is for OpenEXR"),
        ("a.png", {"passes": "depth", "directx": True}, "add --pass motion"),
        ("a.png", {"sheet_formats": "godot"}, "--sheet-format shapes a sprite sheet"),
    ],
)
def test_what_is_refused(name, options, message):
    with pytest.raises(fxreel.InputError, match=message):
        fxreel.render(scene(), name, **options)


FLIER = "duration: 0.2\noutput: {size: [48, 48]}\n"
FLIER += "emitters: {a: {emit: {rate: 90}, size: 1, speed: 4}}\n"


def test_the_commands_take_passes():
    write("a.yaml", FLIER)
    done = run("render", "a.yaml", "--sheet", "s.png", "--pass", "motion", "--only", "a")
    assert (
        done.stdout.split() == ["s.png", "s.json", "s_motion.png"]
        and "s_motion.png: pixels " in done.stderr
    )
    options = {"formats": ["sheet", "png"], "jobs": 1}
    statuses = [
        fxreel.batch("a.yaml", "reel", passes=names, **options)[0].status
        for names in ([], ["depth"], ["depth"])
    ]
    assert (
        statuses == ["ok", "ok", "skipped"]
        and Path("reel/a/depth/0003.png").exists()
        and Path("reel/a_depth.png").exists()
    )


def test_a_check_of_a_pass_sees_what_the_colour_hides():
    still = "duration: 0.1\ncamera: {ortho_height: 4}\nemitters: "
    still += "{a: {emit: {pool: 1}, lifetime: 9, speed: 0, size: 2, position: [0, 0, %d]}}"
    options = {"passes": ["depth"], "size": (32, 32), "jobs": 1}
    fxreel.check(write("a.yaml", still % 0), "gold", update=True, **options)
    results = fxreel.check(write("a.yaml", still % 1), "gold", **options)
    assert {each.name: each.exit_code for each in results} == {"a": 0, "a_depth": 1}
