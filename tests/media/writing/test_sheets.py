import json
import re
from pathlib import Path

import numpy as np
import pytest

import fxreel
from helpers import (
    close,
    extent,
    files,
    moving,
    picture,
    read_image,
    run,
    slashed,
    sprite,
    stage,
    write,
)


def cells(name="s"):
    """Rebuild the frames as an engine would."""
    sheet, atlas = read_image(f"{name}.png"), json.loads(Path(f"{name}.json").read_text())
    assert sheet.shape[1::-1] == tuple(atlas["meta"]["size"].values())
    assert atlas["meta"]["image"] == f"{name}.png"
    for entry in atlas["frames"].values():
        (x, y, w, h), (left, top, _, _) = (
            entry["frame"].values(),
            entry["spriteSourceSize"].values(),
        )
        frame = np.zeros((entry["sourceSize"]["h"], entry["sourceSize"]["w"], sheet.shape[2]), int)
        frame[top : top + h, left : left + w] = sheet[y : y + h, x : x + w]
        yield frame


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({}, (192, 96)),
        ({"grid": (5, 1), "padding": 3}, (350, 54)),
        ({"power_of_two": True}, (256, 128)),
        ({"power_of_two": True, "grid": (3, 3), "transparent": True}, (256, 256)),
        ({"transparent": True, "trim": True, "padding": 1}, (114, 28)),
    ],
)
def test_a_sheet_holds_each_frame_in_time_order(options, size):
    result = fxreel.render(moving(), sheet="s.png", **options)
    assert files() == sorted(result.outputs) == ["s.json", "s.png"]
    assert read_image("s.png").shape[1::-1] == size
    close(list(cells()), list(fxreel.frames(moving(), transparent="transparent" in options)))


def test_bleeding_colours_only_what_cannot_be_seen():
    fxreel.render(moving(), sheet="plain.png", transparent=True, padding=2)
    fxreel.render(moving(), sheet="bled.png", transparent=True, padding=2, bleed=True)
    plain, bled = read_image("plain.png")[:52], read_image("bled.png")[:52]
    seen = plain[..., 3] > 0
    close(bled[..., 3], plain[..., 3])
    close(bled[seen], plain[seen])
    assert not plain[~seen].any() and bled[..., 0].min() == 255 and bled[..., 2].max() == 0


@pytest.mark.parametrize("options", [{}, {"padding": 8}, {"power_of_two": True}])
@pytest.mark.parametrize("blending", ["srgb", "linear"])
def test_a_sheet_plays_as_a_flipbook(options, blending):
    clip = moving((48, 48), post={"bloom": {"strength": 1}})
    fxreel.render(clip, sheet="s.png", transparent=True, **options)
    flipbook = json.loads(Path("s.json").read_text())["meta"]["flipbook"]
    cell = read_image("s.png").shape[1] // flipbook["grid"][0]
    player = sprite(cell, "s.png", {"flipbook": flipbook})
    for number, frame in enumerate(fxreel.frames(clip)):
        close(picture(player, time=number / 10, size=(48, 48), blending=blending), frame, 1)


def test_angles_go_round_the_effect():
    effect = stage(sprite(4, position=[20, 0, 8]), duration=0.02)
    result = fxreel.render(effect, ["a.png", "seq/"], sheet="s.png", angles=4)
    assert {"a_090deg.png", "seq/270deg/%04d.png"} < {*map(slashed, result.outputs)}
    assert read_image("s.png").shape == (4 * 64, 2 * 64, 3)
    assert [extent(cell)[0] + 2 - 32 for cell in cells()][::2] == [20, -8, -20, 8]
    assert extent(read_image("a_180deg.png"))[0] == 10
    animations = json.loads(Path("s.json").read_text())["animations"]
    assert animations["effect_090deg"] == ["effect_090deg_0000", "effect_090deg_0001"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--sheet fire.png", "fire.json: is an input"),
        ("--sheet s.jpg", "end the name with .png"),
        ("--sheet s.png --grid 2x2", "4 cells for 5 frames"),
        ("--sheet s.png --trim", "add --transparent"),
        ("--sheet s.png --size 9000x9000", "limit is 16,384"),
        ("--sheet s.png -o s.png", "written twice"),
        ("--padding 2", "shapes a sprite sheet"),
        ("--bit-depth 16", "is for PNG"),
        ("--angles 0", "give 1 to 64"),
    ],
)
def test_refusals_come_before_any_work(arguments, message):
    done = run("render", write("fire.json", json.dumps(moving())), *arguments.split())
    assert done.returncode == 2 and re.search(message, done.stderr)
    assert files() == ["fire.json"]


def test_a_contact_sheet_draws_twelve_frames_in_order():
    result = fxreel.render(moving((160, 48), duration=6), contact_sheet="c.png")
    assert (result.frames, files()) == (12, ["c.png"])
    sheet, frames = read_image("c.png"), list(fxreel.frames(moving((160, 48), duration=6)))
    close(sheet[36:84, 6:166], frames[2])
    close(sheet[188:236, 504:664], frames[57])
    assert sheet[84:106, 6:166].max() > 150  # its label


def test_a_sheets_json_replaces_only_that_of_another_sheet():
    for _ in range(2):
        fxreel.render(write("a.yaml"), sheet="a.png")
    write("b.json", '{"emitters": {}}')
    with pytest.raises(fxreel.InputError, match=r"b\.json: is not a sheet's JSON"):
        fxreel.render("a.yaml", sheet="b.png")
    assert files() == ["a.json", "a.png", "a.yaml", "b.json"]
