"""A frame that is cleared and read back only where it changed is the one that is drawn afresh."""

from pathlib import Path

import numpy as np
import pytest

import fxreel
from fxreel.core.images import COLOR, Patched
from fxreel.drawing.frames import draw_patched
from fxreel.headless_gl.gl import context, readback
from fxreel.media.writing import video
from helpers import sprite, stage


def crossing(size=(96, 64), **effect):
    """One sprite crosses the frame and leaves it, and a large one flashes up on the way."""
    mover = sprite(9, position=[[0, [-45, -25, 0]], [0.8, [70, 44, 0]]], space="local", alpha=0.7)
    flash = sprite(60, emit={"bursts": [{"time": 0.52, "count": 1}]}, lifetime=0.05, color="red")
    data = stage(mover, flash, size=size, duration=1, **{"background": "#204060"} | effect)
    return fxreel.load(data, fps=20, rasterizer="gl")


def test_a_software_driver_gives_patches_and_begins_anew_when_they_grow_large():
    if not context.describe()["is_software"]:
        pytest.skip("a GPU copies whole frames")
    times = np.arange(20) / 20
    drawn = [each[COLOR] for each in draw_patched(crossing(), times, False, [], [COLOR])]
    patched = [each for each in drawn if isinstance(each, Patched)]
    assert 12 < len(patched) < 20 and len({id(each.base) for each in patched}) > 2
    assert 0 < max(each.patch.size for each in patched) < 96 * 64 * 4 / 3


@pytest.mark.parametrize("size", [(96, 64), (95, 63)])
@pytest.mark.parametrize(
    "background", ["#204060", {"type": "gradient", "color": [[0, "navy"], [1, "teal"]]}]
)
@pytest.mark.parametrize("transparent", [False, True])
@pytest.mark.filterwarnings("ignore:.*nothing was visible")
def test_each_frame_of_a_clip_is_its_still_whatever_became_of_the_ones_before(
    size, background, transparent
):
    effect = crossing(size, background=background)
    for n, frame in enumerate(fxreel.frames(effect, transparent=transparent)):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(readback, "_MOST_PATCHED", 0)
            [still] = fxreel.frames(effect, frames=[n], transparent=transparent)
        assert np.array_equal(frame, still)
        frame[:] = 7


@pytest.mark.parametrize(
    ("size", "is_long", "options"),
    [
        ((96, 64), False, {}),
        ((96, 64), True, {}),
        ((95, 63), False, {}),
        ((96, 64), False, {"enlarge": 2}),
        ((96, 64), False, {"transparent": True, "alpha": "matte"}),
        ((96, 64), False, {"transparent": True, "fade_edges": 8}),
        ((96, 64), False, {"transparent": True}),
    ],
)
def test_files_have_the_same_bytes_with_patches_as_without(monkeypatch, size, is_long, options):
    if is_long:
        monkeypatch.setattr(video, "_WORTH_A_KERNEL", 0)
    clip = "a.webm" if "transparent" in options and "alpha" not in options else "a.mp4"

    def written(folder):
        outputs = [f"{folder}/{name}" for name in (clip, "a.png", "frames/")]
        fxreel.render(crossing(size), outputs, **options)
        return [path.read_bytes() for path in sorted(Path(folder).rglob("*.*"))]

    patched = written("patched")
    monkeypatch.setattr(readback, "_MOST_PATCHED", 0)
    assert len(patched) > 20 and patched == written("whole")


def test_nothing_is_left_behind():
    *before, last = fxreel.frames(crossing())
    assert (last == (0x20, 0x40, 0x60)).all() and (before[8] != last).any()
