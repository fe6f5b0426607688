"""What an effect costs, against counts by hand. The frame has 64x64 pixels, each one unit."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import fxreel
from helpers import burst, close, emitter, read_image, run, save_image, sprite, stage, write

FACING = {"shape": "plane", "rotation": [90, 0, 0]}
HIDDEN = {"material": {"visible": False}}
SMOKE = {
    "size": 32,
    "resolution": 8,
    "sources": [{"shape": {"type": "box", "size": 30}, "smoke": 1}],
}


def scene(*emitters, **effect):
    return stage(*emitters, **{"duration": 0.3, "output": {"size": [64, 64], "fps": 10}} | effect)


def peak(*emitters, **effect):
    return fxreel.inspect(scene(*emitters, **effect)).peak


@pytest.mark.parametrize(
    ("effect", "triangles", "pixels"),
    [
        (scene(sprite(16, "ring", count=3, alpha=0)), 6, 3 * 256),
        (scene(sprite(16, position=[32, 32, 0]), sprite(9, position=[0, 0, 600])), 4, 64),
        (scene(sprite(999, angle=30, count=2)), 4, 2 * 4096),
        (scene(meshes={"a": {"shape": "cube", "scale": 20}}), 12, 400),
        (scene(meshes={"a": {"shape": "cube", "scale": 20, "blend": "additive"}}), 12, 800),
        (scene(meshes={"a": FACING | {"scale": 9, "blend": "holdout"}}), 0, 0),
        (scene(meshes={"a": FACING | {"scale": 8, "double_sided": False}}), 2, 64),
        (
            scene(
                meshes={"a": FACING | {"scale": 8, "double_sided": False, "rotation": [-90, 0, 0]}}
            ),
            2,
            0,
        ),
        (scene(emitter(5, size=10, mesh={"shape": "cube"})), 60, 500),
        (scene(beams={"a": {"from": [-20, 0, 0], "to": [20, 0, 0], "width": 10}}), 128, 400),
        (
            scene(
                emitter(
                    velocity=[100, 0, 0],
                    size=4,
                    trail={"length": 0.1, "segments": 2, "width": 1},
                    **HIDDEN,
                )
            ),
            6,  # a part of a segment at either end
            40,
        ),
        (scene(sprites={"a": {"texture": "disc", "height": 0.5}}), 2, 1024),
        (scene(fluids={"a": SMOKE}), 12, 1024),
        (scene(water={"height": -1}, camera={"position": [0, 0, 5], "far": 1e6}), 2, 2048),
    ],
    ids=range(14),
)
def test_triangles_and_fragments_are_those_counted_by_hand(effect, triangles, pixels):
    found = fxreel.inspect(effect).peak
    assert found["triangles"] == triangles
    close(found["overdraw"] * 4096, pixels, 0.01)


def test_a_floor_that_passes_under_the_camera_covers_what_it_draws():
    floor = {"shape": "plane", "scale": 30, "position": [0, -1, 0], "lit": False}
    effect = scene(
        meshes={"a": floor}, camera={"position": [0, 0, 5], "up": [0.3, 1, 0], "near": 3}
    )
    [images] = fxreel.passes(effect, "overdraw", frames=[0])
    drawn = fxreel.frames(effect, time=0)[..., 0]
    counts = images["overdraw"][..., 0]
    assert (counts[drawn == 255] == 1).all() and not counts[drawn == 0].any()
    close(fxreel.inspect(effect).peak["overdraw"], counts.mean(), 1e-6)


@pytest.mark.parametrize("lifetime", [0.02, 0.002])
def test_what_lives_between_two_frames_or_within_a_step_counts(lifetime):
    flash = sprite(8, emit=burst(5000, 0.105), lifetime=lifetime, light={"chance": 1})
    found = fxreel.inspect(scene(flash, sprite(1, count=7)))
    assert found.peak | {"overdraw": 0} == {
        "particles": 5007,
        "triangles": 10014,
        "lights": 5000,
        "overdraw": 0,
        "texture_mb": 0,
    }
    assert found.costliest["particles"] == {"time": 0.105, "part": "emitters.e0", "share": 5000}
    assert max(found.emitters["e0"].alive) == 5000


def test_the_peak_is_that_of_all_emitters_together_whatever_the_rate():
    steady = [
        emitter(emit={"rate": rate}, lifetime={"min": 0.01, "max": 0.09}) for rate in (300, 410)
    ]
    effect = fxreel.load(scene(*steady))
    from fxreel.sim.simulation import Simulation

    simulation = Simulation(effect)
    counts = [
        sum(e.alive for e in simulation.at(t).emitters.values())
        for t in sorted({*np.arange(90) / 300, *np.arange(123) / 410})
    ]
    assert fxreel.inspect(effect).peak["particles"] == max(counts)


def test_lights_count_while_they_shine_and_a_brief_beam_is_seen():
    lights = {
        "sky": {"type": "ambient"},
        "sun": {"type": "directional"},
        "off": {"type": "point", "intensity": 0},
    }
    beam = {
        "from": [0, 0, 0],
        "to": [9, 0, 0],
        "start": 0.11,
        "duration": 0.01,
        "light": {"count": 3},
    }
    assert [
        peak(sprite(), lights=lights, beams=beams)["lights"] for beams in ({}, {"b": beam})
    ] == [1, 4]


def test_each_texture_counts_once_with_its_mipmaps():
    wide, square = (
        save_image(f"{n}.png", np.full((*size, 4), 255))
        for n, size in enumerate([(2, 8), (512, 512)])
    )
    found = peak(
        sprite(9, square),
        sprite(9, square, shape={"type": "image", "file": wide}),
        sprite(9, "disc"),
    )
    close(found["texture_mb"], 4 / 3, 1e-5)
    close(
        peak(meshes={"a": FACING | {"texture": wide}})["texture_mb"] * 2**20,
        4 * (16 + 4 + 2 + 1),
        0.6,
    )


HEAVY = """duration: 0.2
output: {size: [32, 32], fps: 10}
budget: {overdraw: 3}
emitters:
  small: {emit: {bursts: [{count: 2}]}, size: 0.1}
  fog: {emit: {bursts: [{time: 0.1, count: 5}]}, size: 99, alpha: 0.1, speed: 0}
"""


def test_a_failure_names_the_effect_the_figure_the_time_and_the_part_in_every_report():
    write("fx/heavy.yaml", HEAVY), write("fx/light.yaml"), write("fx/broken.yaml", "emitters: 3")
    reports = "--report", "report", "--junit", "a.xml", "--markdown", "a.md"
    done = run(
        "inspect",
        "fx",
        "--exclude",
        "broken*",
        "--budget",
        "overdraw=99",
        "--budget",
        "particles=500",
        *reports,
        "--json",
    )
    heavy, light = json.loads(done.stdout)["jobs"]
    assert (done.returncode, heavy["status"], light["status"]) == (1, "over_budget", "ok")
    [excess] = heavy["over_budget"]
    assert excess | {"value": 0} == {
        "figure": "overdraw",
        "limit": 3,
        "time": 0.1,
        "part": "emitters.fog",
        "share": 5,
        "value": 0,
    }
    said = "at 0.1 s, over its budget of 3; emitters.fog costs most, with 5"
    assert said in ElementTree.parse("a.xml").find(".//testcase[@name='heavy']/failure").text
    assert said in Path("a.md").read_text() and said in (
        page := Path("report/index.html").read_text()
    )
    assert page.count("data:image/png") == 1
    assert run("inspect", "fx").returncode == 2


def test_one_effect_is_held_to_the_budget_that_is_given():
    done = run("inspect", write("a.yaml"), "--budget", "particles=10", "--json")
    found = json.loads(done.stdout)
    assert (
        done.returncode == 1
        and found["peak"]["particles"] == max(found["emitters"]["a"]["alive"]) > 10
    )
    assert "a: particles is" in run("inspect", "a.yaml", "--budget", "particles=10").stdout
    for budget, message in (
        ("particle=1", 'did you mean "particles"'),
        ("lights=-1", "from 0 up"),
        ("3", "KEY=N"),
    ):
        with pytest.raises(fxreel.InputError, match=message):
            fxreel.inspect("a.yaml", budget=budget)


def test_check_holds_an_effect_to_its_budget_and_says_how_its_cost_moved():
    def checked(text, **options):
        return fxreel.check([write("a.yaml", text)], "golden", **options)[0]

    within = HEAVY.replace("overdraw: 3", "overdraw: 6")
    assert checked(within, update=True).exit_code == checked(within).exit_code == 0
    tightened = checked(HEAVY)
    assert (tightened.status, tightened.exit_code) == (
        "over_budget",
        1,
    ) and "moved" not in tightened.message
    grown = checked(within.replace("count: 2", "count: 4").replace("budget: {overdraw: 6}", ""))
    assert (
        grown.status == "different"
        and "particles from 7 to 9, triangles from 14 to 18" in grown.message
    )


def test_the_overdraw_pass_is_stored_with_its_scale():
    effect = scene(sprite(32, count=4), sprite(16))
    done = fxreel.render(effect, "a.png", passes=["overdraw"], time=0)
    assert done.scales["a_overdraw.png"] == {"fragments": 5}
    assert read_image("a_overdraw.png")[32, [0, 20, 32], 0].tolist() == [0, 204, 255]
    shown = fxreel.frames(fxreel.load(effect, set={"output.show": "overdraw"}), time=0)
    assert shown[32, 20].tolist() == [150, 40, 200]


def test_a_flash_stays_in_the_curves_of_a_long_clip():
    flash = sprite(64, emit=burst(1, 5.005), lifetime=0.002)
    rising = emitter(emit={"rate": 400}, lifetime=20, size=0)
    found = fxreel.inspect(stage(flash, rising, duration=12) | {"output": {"fps": 120}})
    assert len(found.times) <= 600
    assert max(map(max, found.overdraw.values())) == found.peak["overdraw"] > 0.1
