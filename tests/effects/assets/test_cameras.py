"""Cameras from files. scripts/blender_track.py exported those in track/."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import fxreel
from helpers import close, emitter, write
from models import Gltf
from recordings import clip, counting

TRACK = Path(__file__).with_name("track")
RECORD = json.loads((TRACK / "markers.json").read_text())
SLIDE = "1 0 0 5 0 0 0 90\n2 1 0 5 0 0 0 90\n3 2 0 5 0 0 0 90\n"


def centre_of(frame, near, reach=7):
    left, top = np.maximum(np.rint(near).astype(int) - reach, 0)
    light = frame[top : top + 2 * reach, left : left + 2 * reach, 0]
    rows, columns = np.indices(light.shape) + 0.5
    return left + np.average(columns, weights=light), top + np.average(rows, weights=light)


def marked(camera, marker=(0, 0, 0), size=(100, 100), **effect):
    dots = {"a": emitter(position=marker, size=0.2)}
    output = {"size": size} | effect.pop("output", {})
    return fxreel.load(
        {"camera": camera, "emitters": dots, "output": output, "blending": "srgb"} | effect
    )


@pytest.mark.parametrize("name", RECORD["pixels"])
def test_markers_show_where_blender_projects_them(name):
    rate = {} if name.endswith(".fbx") else {"fps": RECORD["fps"]}
    for index, marker in enumerate(RECORD["markers"]):
        effect = marked({"file": str(TRACK / name)}, marker, RECORD["size"], output=rate)
        assert effect.output.fps == RECORD["fps"]
        for frame, pixels in zip(fxreel.frames(effect), RECORD["pixels"][name], strict=True):
            close(centre_of(frame, pixels[index]), pixels[index], 0.1)


def test_a_chan_plays_at_its_own_rate_or_the_footages_whatever_the_effects():
    write("a.chan", SLIDE)
    own = marked({"file": "a.chan", "fps": 2}, output={"fps": 8})
    close(centre_of(fxreel.frames(own, time=0.75), (35, 50)), (35, 50), 0.1)
    plate = {"type": "video", "file": clip("a.mkv", counting(3), rate=10)}
    for changes in ({}, {"fps": 30}, {"frame_count": 7}):
        effect = marked({"file": "a.chan"}, background=plate, output=changes)
        close(effect.camera.eye_at(0.15)[:, 0], [1.5, 0, 5])


@pytest.mark.parametrize(("order", "ahead"), [("zxy", [0, 1, 0]), ("yxz", [-1, 0, 0])])
def test_a_chans_angles_turn_in_the_order_given(order, ahead):
    write("a.chan", "0 0 0 0 90 90 0")
    camera = marked({"file": "a.chan", "rotation_order": order, "fov": 20}).camera
    close(camera.target_at(0)[:, 0], ahead)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_chan_may_be_saved_in_any_way(encoding):
    Path("A.CHAN").write_bytes(
        ("# tracked\r\n" + SLIDE.replace("\n", " \r\n\r\n")).encode(encoding)
    )
    close(marked({"file": "A.CHAN", "fps": 1}).camera.eye_at(2)[:, 0], [2, 0, 5])


def two_cameras():
    file = Gltf()
    file.json["cameras"] = [
        {"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}},
        {"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 9}},
    ]
    file.json["nodes"] = [
        {"name": name, "camera": n, "translation": [-1, 0, 5]} for n, name in enumerate("ab")
    ]
    file.clip("zoom", 0, "pointer", [2, 3], [2 * np.arctan(0.5), np.pi / 2])
    pointer = {"KHR_animation_pointer": {"pointer": "/cameras/0/perspective/yfov"}}
    file.json["animations"][0]["channels"][0]["target"] = {"path": "pointer", "extensions": pointer}
    return file.save("two.gltf")


@pytest.mark.parametrize(("name", "time", "x"), [("a", 0, 70), ("a", 1, 60), ("b", 0, 75)])
def test_a_gltf_camera_is_chosen_by_name_and_may_zoom(name, time, x):
    frame = fxreel.frames(marked({"file": two_cameras(), "name": name}), time=time)
    close(centre_of(frame, (x, 50)), (x, 50), 0.1)


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("1 0 0 5\n", {}, "line 1 has 4 numbers"),
        (SLIDE + "4 0,5 0 5 0 0 0 90", {}, "line 4 is not all numbers"),
        (SLIDE + SLIDE, {}, "on line 4, frame 1 comes after 3"),
        ("1 nan 0 5 0 0 0 90", {}, "out of range"),
        ("", {}, "no frames"),
        (SLIDE, {"fov": 30}, "is given by the camera's file"),
        (SLIDE, {"position": [0, 0, 1]}, 'together with "position"'),
        ("", {"file": "two.gltf"}, "has the cameras a, b"),
        ("", {"file": "two.gltf", "name": "c"}, "is no camera of that file"),
        ("", {"file": "two.gltf", "name": "a", "fps": 2}, "is for .chan files"),
        ("", {"file": "cut.fbx"}, "cut.fbx: .*export the camera again"),
    ],
)
def test_a_bad_track_is_refused(text, keys, message):
    write("a.chan", text), two_cameras()
    Path("cut.fbx").write_bytes((TRACK / "shot.fbx").read_bytes()[:2000])
    with pytest.raises(fxreel.EffectError, match=message):
        marked({"file": "a.chan"} | keys)


def test_a_track_is_an_asset_and_a_short_one_is_named():
    shutil.copy(TRACK / "shot.chan", "a.chan")
    effect = marked({"file": "a.chan"}, duration=2)
    assert effect.assets == (Path("a.chan"),) and "the camera then stays" in effect.warnings[0]


def test_a_track_that_slips_against_its_plate_is_named_and_can_be_shifted():
    write("a.chan", SLIDE)
    plate = {"type": "video", "file": clip("a.mkv", counting(3), rate=10), "start": 0.1}
    assert "camera.start: 0.1;" in marked({"file": "a.chan"}, background=plate).warnings[0]
    shifted = marked({"file": "a.chan", "start": 0.1}, background=plate)
    assert not shifted.warnings
    close(shifted.camera.eye_at(0.05)[:, 0], [1.5, 0, 5])
