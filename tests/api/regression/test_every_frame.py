"""`check` sees the frames between the stored ones, and `compare` sees time."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fxreel
from fxreel.effects import presets
from fxreel.regression import between, subject, values
from helpers import moving, read_image, run, save_image, write

BURSTS = """\
duration: 4
output: {size: [96, 54], fps: 10}
emitters:
  pop:
    emit: {bursts: [{time: 1.1, count: 9}, {time: 2.3, count: 9}, {time: 2.9, count: 9}]}
    lifetime: 0.25
    size: 0.5
    forces: [{type: drag, strength: 1}, {type: gravity, strength: 2}]
    over_life: {color: [[0, white], [0.5, white], [1, orange]]}
"""
FLIPBOOK = """\
duration: 4
output: {size: [96, 54], fps: 10}
emitters:
  a:
    emit: {bursts: [{count: 1}]}
    speed: 0
    size: 2
    lifetime: 4
    material: {texture: cells.png, flipbook: {grid: [20, 1]}}
"""


def checked(text=None, **options):
    if text is not None:
        write("a.yaml", text)
    [result] = fxreel.check("a.yaml", "golden", **options)
    return result


def as_first_release():
    record = json.loads((path := Path("golden/a/golden.json")).read_text())
    for key in ("toolchain", "passes", "sound", "written", "fingerprinted"):
        del record[key]
    path.write_text(json.dumps(record))
    Path("golden/a/fingerprints.png").unlink()


def cells(edit=lambda cell: cell):
    sheet = np.zeros((16, 320, 4), int)
    sheet[4:12, np.arange(320) % 16 < 8] = 200, 120, 40, 255
    sheet[:, 48:64] = edit(sheet[:, 48:64])  # it shows in frames 6 and 7
    save_image("cells.png", sheet)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_burst_between_the_stored_frames_is_missed_when_it_goes(is_old):
    checked(BURSTS, update=True)
    if is_old:
        as_first_release()
    result = checked(BURSTS.replace("{time: 2.3, count: 9}, ", ""), report="report")
    assert result.exit_code == 1 and result.comparison["worst_frame"] in (23, 24, 25)
    assert [cause["name"] for cause in result.causes if cause["kind"] == "effect"] == [
        "emitters.pop.emit.bursts.1"
    ]
    assert {23, 24, 25} <= {diff["frame"] for diff in result.diffs if not diff["passes"]}


def test_an_edit_that_shows_nowhere_passes():
    checked(BURSTS, update=True)
    result = checked(BURSTS + "  far: {position: [0, 500, 0]}\n")
    assert result.status == "same" and "not in any frame" in result.warnings[0]
    assert not checked(BURSTS, rasterizer="gl").warnings


@pytest.mark.parametrize(
    "edit",
    [lambda cell: cell[..., [1, 0, 2, 3]], lambda cell: cell[:, ::-1]],
    ids=["hue", "mirror"],
)
def test_one_changed_flipbook_cell_fails(edit):
    cells()
    checked(FLIPBOOK, update=True)
    cells(edit)
    result = checked(report="report")
    assert result.exit_code == 1 and result.causes[0]["kind"] == "asset"
    assert [diff["frame"] for diff in result.diffs] == [6, 7]
    cells(lambda cell: np.where(cell[..., 3:] == 0, (9, 9, 9, 0), cell))
    assert checked().status == "same"


def test_all_frames_sees_a_change_in_drawing_alone(monkeypatch):
    checked(BURSTS, update=True)
    real = between.Subject.drawn

    def drawn(*arguments, **options):
        for number, frame in real(*arguments, **options):
            frame[:8, :8, :3] += np.uint8(40 * (number == 17))
            yield number, frame

    monkeypatch.setattr(between.Subject, "drawn", drawn)
    assert checked().status == "same"
    assert "in frame 17" in checked(all_frames=True).message
    monkeypatch.setattr(subject, "toolchain", dict)
    assert "in frame 17" in checked().message


def test_an_old_golden_gains_fingerprints_when_asked():
    checked(BURSTS, update=True)
    as_first_release()
    assert "no fingerprints" in checked(all_frames=True).warnings[0]
    assert checked(update=True).status == "same"
    checked(update=True, all_frames=True)
    assert not checked(all_frames=True).warnings


@pytest.mark.parametrize("name", presets.files())
def test_every_preset_can_be_rebuilt_from_its_record(name):
    effect = fxreel.effects.loading.loader.load_file(presets.files()[name])
    recorded = json.loads(json.dumps(values.values_of(effect)))
    assert values.rebuilt(recorded, values.asset_hashes(effect), (), effect) is not None


def test_a_parameter_is_blamed_where_it_is_set_and_colours_are_as_written():
    write("base.yaml", 'params: {tint: "#40c0ff", spare: 1}\n')
    text = "extend: base.yaml\nduration: 1\nemitters:\n  a: {size: 0.5, color: $tint}\n"
    assert not checked(text, update=True, size=(48, 27)).warnings
    write("base.yaml", "params: {tint: gold, spare: 1}\n")
    assert [cause["detail"] for cause in checked().causes if cause["kind"] == "effect"] == [
        'the effect changed: emitters.a.color was "#40c0ff" and is "gold" '
        "(base.yaml:1, the parameter tint)"
    ]
    as_first_release()
    assert 'was "#40c0ff"' in checked().causes[0]["detail"]


def test_an_inserted_force_is_one_change():
    checked(BURSTS, update=True)
    result = checked(BURSTS.replace("forces: [", "forces: [{type: turbulence, strength: 50}, "))
    [cause] = (cause for cause in result.causes if cause["kind"] == "effect")
    assert "emitters.pop.forces.0 was added" in cause["detail"]


@pytest.mark.parametrize("kind", ["apng", "webp", "gif", "mp4", "webm", "mov"])
def test_one_second_is_not_four(kind):
    fxreel.render(moving(fps=8, duration=1), f"fast.{kind}")
    fxreel.render(moving(fps=2, duration=4), f"slow.{kind}")
    verdict = fxreel.compare(f"fast.{kind}", f"slow.{kind}")
    assert not verdict.same and "durations differ: 1 s and 4 s" in verdict.message


def test_a_file_that_merged_equal_frames_is_the_same_clip():
    write("a.yaml", BURSTS)
    fxreel.render("a.yaml", ["frames/", "whole.apng"])
    first, *rest = map(Image.open, sorted(Path("frames").iterdir()))
    first.save("merged.webp", save_all=True, append_images=rest, duration=100, lossless=True)
    with Image.open("merged.webp") as merged:
        assert merged.n_frames < 20
    for other in ("frames", "whole.apng"):
        assert fxreel.compare(other, "merged.webp").same
        assert fxreel.compare("merged.webp", other).frames == 40
    first.save(
        "late.webp", save_all=True, append_images=rest[-1:] + rest[:-1], duration=100, lossless=True
    )
    assert run("compare", "frames", "late.webp").returncode == 1


def test_batch_and_check_take_an_effect_or_a_mapping():
    mapping = moving() | {"name": "m", "seed": np.int64(3)}
    loaded = fxreel.load(write("a.yaml"), size=np.array([32, 18]))
    results = fxreel.batch([mapping, loaded], "reel", formats="gif", frames=[1, 2])
    assert [(each.status, each.frames) for each in results] == [("ok", 2)] * 2
    assert read_image("reel/a.gif").shape[:2] == (18, 32)
    for source in (mapping, loaded):
        fxreel.check(source, "golden", update=True, tolerance=np.float32(2))
        assert fxreel.check(source, "golden")[0].status == "same"
    assert fxreel.check(mapping | {"background": "red"}, "golden")[0].status == "different"
    for wrong in ({"frames": [1, 3]}, {"frames": 3}, {"crf": "low"}):
        with pytest.raises(fxreel.InputError):
            fxreel.batch(mapping, "reel", **wrong)


def test_a_gif_is_forgiven_its_palette_but_not_an_edit():
    def render(outputs, **changes):
        effect = fxreel.load("fireworks", size=(480, 270), **changes)
        fxreel.render(effect, outputs, frames=range(10, 40))

    render(["own/", "a.gif"]), render("other/", seed=1)
    assert fxreel.compare("own", "a.gif").same and fxreel.compare("a.gif", "own").same
    assert not fxreel.compare("other", "a.gif").same
