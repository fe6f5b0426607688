"""`camera: auto`, `duration: auto` and `inspect`."""

import json
import warnings

import numpy as np
import pytest

import fxreel
from helpers import burst, close, emitter, read_image, run, sprite, stage

SPRAY = {
    "position": [40, -7, 3],
    "emit": {"rate": 200},
    "shape": {"type": "cone", "angle": 30},
    "speed": 9,
    "acceleration": [3, -9, 0],
    "size": 0.5,
    "material": {"texture": "square"},
    "angle": 45,
}


@pytest.mark.parametrize("size", [(160, 90), (60, 120)])
@pytest.mark.parametrize(
    "camera",
    ["auto", {"position": [3, 4, 1], "fov": 80}, {"ortho_height": 1}, {"orbit": {"speed": 300}}],
    ids=str,
)
def test_an_auto_camera_shows_all_and_wastes_little(camera, size):
    camera = camera if camera == "auto" else camera | {"auto": True}
    effect = fxreel.load({"duration": 1.5, "camera": camera, "emitters": {"a": SPRAY}}, size=size)
    rows, columns = np.nonzero(np.max(list(fxreel.frames(effect)), axis=(0, 3)))
    assert min(rows.min(), columns.min()) > 0
    assert rows.max() < size[1] - 1 and columns.max() < size[0] - 1
    assert max(np.ptp(columns) / size[0], np.ptp(rows) / size[1]) > (
        0.6 if "orbit" in camera else 0.8
    )


def test_an_auto_camera_frames_meshes_and_trails_from_every_angle_at_any_rate():
    comet = emitter(lifetime=0.5, velocity=[0, 0, 30], size=0.5, trail={"length": 1})
    effect = {"duration": 1, "camera": "auto", "emitters": {"a": comet}}
    effect["meshes"] = {"box": {"shape": "cube", "position": [-9, 3, 0]}}
    assert fxreel.load(effect, fps=7).camera == fxreel.load(effect, fps=60).camera
    for name in fxreel.render(fxreel.load(effect, size=(90, 90)), "a.png", angles=4).outputs:
        still = read_image(name)
        assert still.any() and still.sum() == still[1:-1, 1:-1].sum()


@pytest.mark.parametrize(
    ("emitters", "seconds"),
    [
        ({"a": emitter(lifetime=0.73)}, 0.8),
        ({"a": {"emit": burst(5, 1), "lifetime": 0.5}}, 1.5),
        ({"a": {"emit": {"rate": 100, "stop": 1}, "lifetime": 0.25}}, 1.3),
        ({"a": emitter(lifetime=1), "b": {"emit": {"from": "a", "when": "death", "count": 1}}}, 2),
        (
            {
                "a": emitter(
                    velocity=[0, -1, 0],
                    colliders=[{"type": "plane", "position": [0, -0.45, 0], "die": True}],
                )
            },
            0.5,
        ),
    ],
)
def test_an_auto_duration_ends_with_the_last_particle(emitters, seconds):
    close(fxreel.load({"duration": "auto", "emitters": emitters}, fps=10).duration, seconds)


def test_an_endless_emitter_has_no_auto_duration():
    done = run("render", "torch", "--duration", "auto")
    assert done.returncode == 2 and "emitters.flame never stops" in done.stderr


def test_inspect_counts_bounds_and_overdraw():
    half_outside = sprite(32, emit=burst(6, 0.02), position=[32, 0, 0], velocity=[0, 100, 0])
    whole = fxreel.inspect(stage(half_outside, duration=0.05), "plot.png")
    found, times = whole.emitters["e0"], whole.times
    assert found.alive == [6 * (time >= 0.02) for time in times] and found.bounds[0] is None
    close(found.bounds[times.index(0.04)], [32, 2, 0])
    close(found.overdraw, np.array(found.alive) * 16 * 32 / 64**2, 1e-6)
    assert (read_image("plot.png") == [0xFF, 0xA6, 0x57]).all(axis=2).sum() > 500


def test_the_inspect_command():
    assert "|########################|" in run("inspect", "torch").stdout
    report = json.loads(run("inspect", "torch", "--json", "--duration", 0.1).stdout)
    assert report["emitters"]["flame"]["alive"] == [100] * len(report["times"])


def test_keys_can_be_set_on_an_auto_camera():
    camera = fxreel.load("torch", duration=0.1, set=["camera=auto", "camera.fov=20"]).camera
    assert (camera.auto, camera.fov) == (True, 20)


def test_an_auto_camera_leaves_out_a_floor_and_replaces_an_inherited_camera():
    effect = {"duration": 0.5, "camera": "auto", "emitters": {"a": SPRAY}}
    floor = {"meshes": {"floor": {"shape": "plane", "scale": 200}}}
    assert fxreel.load(effect | floor).camera == fxreel.load(effect).camera
    assert fxreel.load({"extend": "comet", "camera": "auto", "duration": 0.1}).camera.auto


def test_an_auto_camera_leaves_out_stragglers_unless_told_to_frame_all():
    cloud = emitter(200, shape={"type": "sphere"}, size=0.3)
    effect = {"duration": 1, "emitters": {"a": cloud, "b": emitter(2, speed=900, size=0.3)}}

    def covered(**camera):
        loaded = fxreel.load(effect | {"camera": {"auto": True} | camera}, size=(64, 64))
        return (fxreel.frames(loaded, time=0.5).max(axis=2) > 20).mean()

    assert covered() > 0.2
    with warnings.catch_warnings(action="ignore"):
        assert covered(frame_all=True) < 0.01


def test_an_auto_camera_closes_in_on_thin_streaks():
    rain = {"emit": {"rate": 40}, "lifetime": 4, "speed": 0, "velocity": [0, -1500, 0], "size": 1}
    rain |= {"shape": {"type": "line", "length": 500}, "stretch": [2, 200]}

    def light(**camera):
        described = {"camera": {"auto": True} | camera, "emitters": {"a": rain}}
        return fxreel.frames(fxreel.load(described, size=(320, 180)), time=3.9).sum()

    assert light() > 2 * light(frame_all=True)


def test_thin_streaks_that_fall_far_are_framed_so_that_they_show():
    rain = {"emit": {"rate": 20}, "shape": {"type": "line", "length": 800}, "lifetime": 10}
    rain |= {"velocity": [-280, -480, 0], "speed": 0, "size": 2, "stretch": [1, 100]}
    effect = {"duration": 11, "blending": "srgb", "camera": {"auto": True, "ortho_height": 480}}
    frame = fxreel.frames(fxreel.load(effect | {"emitters": {"a": rain}}, size=(160, 160)), time=8)
    assert (frame.max(axis=2) > 20).sum() > 100
