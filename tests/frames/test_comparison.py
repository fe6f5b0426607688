from pathlib import Path

import numpy as np
import pytest

import fxreel
from helpers import read_image, save_image, write


def sequence(folder, numbers, changes=None, size=(8, 12)):
    Path(folder).mkdir()
    for number in numbers:
        frame = np.full((*size, 3), 10 * number)
        frame[2, 5, 1] += (changes or {}).get(number, 0)
        save_image(f"{folder}/f{number}.png", frame)
    return folder


def test_the_worst_frame_and_pixel_are_named_and_pictured():
    a, b = sequence("a", range(12)), sequence("b", range(12), {2: 4, 3: 9, 10: -30})
    verdict = fxreel.compare(a, "b/f%d.png", report="report")
    assert (verdict.same, verdict.frames, verdict.differing_frames) == (False, 12, 2)
    assert (verdict.worst_frame, verdict.worst_pixel, verdict.max_difference) == (10, (5, 2), 30)
    assert "the worst is frame 10" in verdict.message
    difference = read_image("report/difference.png")
    assert np.argwhere(difference[..., 0] == 255).tolist() == [[2, 5]]
    assert [read_image(f"report/{name}.png")[2, 5, 1] for name in ("expected", "actual")] == [
        100,
        70,
    ]
    assert [fxreel.compare(a, b, tolerance=levels).same for levels in (29, 30)] == [False, True]


def test_exact_allows_nothing():
    a, b = sequence("a", [0]), sequence("b", [0], {0: 1})
    assert fxreel.compare(a, b).same and not fxreel.compare(a, b, exact=True).same
    assert fxreel.compare("a/f0.png", a, exact=True).same


def test_alpha_counts_but_invisible_colour_does_not():
    clear, other, faint = ([[[red, 0, 0, alpha]]] for red, alpha in ((0, 0), (255, 0), (0, 9)))
    assert fxreel.compare(save_image("a.png", clear), save_image("b.png", other)).same
    assert not fxreel.compare("a.png", "b.png", exact=True).same
    assert not fxreel.compare("a.png", save_image("c.png", faint)).same


def test_other_sizes_and_counts_are_differences():
    a = sequence("a", range(3))
    for other, message in (
        (sequence("b", range(2)), "frame counts differ: 3 and 2"),
        (sequence("c", range(3), size=(8, 9)), "sizes differ at frame 0: 12x8 and 9x8"),
    ):
        verdict = fxreel.compare(a, other)
        assert (verdict.same, verdict.message) == (False, message)


def test_videos_and_gifs_are_read_frame_by_frame():
    effect = {"duration": 0.2, "background": "#336699", "output": {"size": [32, 32]}}
    fxreel.render(effect, ["a.mp4", "a.gif", "a/"])
    for other in ("a.mp4", "a.gif"):
        verdict = fxreel.compare("a", other)
        assert (verdict.same, verdict.frames) == (True, 6)


@pytest.mark.parametrize(
    "name", ["gone.png", "empty", "empty/%d.png", "bad.png", "bad.mp4", "bad.txt"]
)
def test_nothing_to_compare_is_bad_input(name):
    Path("empty").mkdir()
    for ending in ("png", "mp4", "txt"):
        write(f"bad.{ending}", "not a picture")
    with pytest.raises(fxreel.InputError, match=name):
        fxreel.compare(name, name)


def test_a_report_never_replaces_an_input():
    with pytest.raises(fxreel.InputError, match="is an input"):
        fxreel.compare(save_image("actual.png", [[0]]), save_image("b.png", [[99]]), report=".")
