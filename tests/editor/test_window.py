"""The real window."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fxreel
from editor_driver import editing
from helpers import close, read_image, run, write

needs_screen = pytest.mark.skipif(
    not (os.environ.get("CI") or (shutil.which("Xvfb") and shutil.which("xdotool"))),
    reason="needs Xvfb and xdotool",
)

# Half way through, one square is half way through its life.
TEXT = """\
duration: 2   # seconds
blending: srgb
camera: {ortho_height: 2}
emitters:
  a:
    emit: {bursts: [{count: 1}]}
    lifetime: 2
    speed: 0
    size: 1
    over_life:
      size: [[0, 0], [0.5, 0.5], [1, 1]]   # grows
      color: [[0, red], [0.25, red], [1, blue]]
    material: {texture: square}
"""


def square(pixels):
    """Return its height, in units, and its colour."""
    column = pixels[:, pixels.shape[1] // 2]
    return 2 * (column.max(axis=1) > 60).mean(), column[len(column) // 2]


@needs_screen
def test_drag_a_key_move_a_stop_undo_and_save():
    with editing(write("fx.yaml", TEXT)) as editor:
        editor.click("guide")
        height, color = square(editor.viewport_pixels())
        close(height, 0.5, 0.01)
        close(color, [170, 0, 85], 1)

        whole_way = editor.box("key 2")[0] - editor.box("key 0")[0]
        editor.drag("key 1", by=whole_way * [0, 0.4])
        close(square(editor.viewport_pixels())[0], 0.9, 0.03)

        editor.click("over_life/color/keys")
        whole_way = editor.box("color/stop 2")[0] - editor.box("color/stop 0")[0]
        editor.drag("color/stop 1", by=whole_way * 0.5)
        close(square(editor.viewport_pixels())[1], [255, 0, 0], 0)
        editor.drag("color/stop 0", by=whole_way * 0.3)
        assert "[[0, red]" not in editor.until(bool)["text"]

        editor.keys("ctrl+z")
        assert Path("fx.yaml").read_text() == TEXT
        editor.keys("ctrl+s")
        pixels = editor.viewport_pixels()
        editor.keys("ctrl+q", waits=False)
        assert editor.process.wait(30) == 0

    effect = fxreel.load("fx.yaml", size=pixels.shape[1::-1])
    curves = effect.emitters["a"].over_life
    close(curves.size.keys, [[0, 0], [0.5, 0.9], [1, 1]], 0.02)
    close([key[0] for key in curves.color.keys], [0, 0.75, 1], 0.01)
    saved = Path("fx.yaml").read_text()
    changed = [
        new for old, new in zip(TEXT.splitlines(), saved.splitlines(), strict=True) if old != new
    ]
    assert len(changed) == 2 and changed[0].endswith("# grows")
    [frame] = fxreel.frames(effect, frames=range(30, 31))
    assert np.array_equal(pixels, frame)


@needs_screen
def test_the_other_panels_and_the_dialogs():
    with editing(write("fx.yaml", TEXT)) as editor:

        def says(words):
            editor.until(lambda state: words in state["text"])

        editor.click(editor.box("key 0")[0] + [150, -10], times=2)
        editor.box("key 3")
        editor.click("key 2", button=3)
        editor.until(lambda state: "[0.5, 0.5]" not in state["text"] and "key 2" in state["boxes"])
        editor.click("size/Write it another way")
        editor.click("size/random range")
        says("size: {min: 1, max: 1}")
        editor.click("material/texture/image")
        editor.click("material/texture/ring/image")
        says("texture: ring")
        editor.click("lifetime/number")
        editor.type("-1")
        editor.until(lambda state: "fx.yaml:7: emitters.a.lifetime" in state["problem"])
        editor.keys("ctrl+z", "ctrl+d", "F2")
        editor.type("twin")
        says("  twin:\n")
        editor.drag("image", by=(100, 0))
        editor.click(next(n for n in editor.until(bool)["boxes"] if n.endswith("as the camera")))
        says("look_at")

        editor.keys("ctrl+e")
        editor.click("format")
        editor.click("png still")
        editor.click("export")
        editor.until(lambda state: state["notice"] == "Wrote out/fx.png")
        assert read_image("out/fx.png").shape == (720, 1280, 3)

        write("fx.yaml", theirs := TEXT + "seed: 1\n")
        editor.keys("ctrl+q")
        editor.click("Save")
        editor.box("Replace it")
        editor.click("Cancel")
        assert Path("fx.yaml").read_text() == theirs

        editor.process.send_signal(signal.SIGINT)
        assert editor.process.wait(30) == 130
    assert list(fxreel.load("fx_unsaved.yaml").emitters) == ["a", "twin"]


@pytest.mark.parametrize(("display", "words"), [("", "no display"), (":4242", "cannot open")])
@pytest.mark.posix
def test_without_a_display_it_says_so(display, words):
    done = run("edit", "torch", env={"DISPLAY": display, "WAYLAND_DISPLAY": ""})
    assert (done.returncode, words in done.stderr) == (3, True), done.stderr


def test_without_the_extra_it_says_how_to_install_it():
    script = "import sys; sys.modules['imgui_bundle'] = None; import fxreel.__main__"
    done = subprocess.run(
        [sys.executable, "-c", script, "edit", "torch"], capture_output=True, text=True
    )
    assert (done.returncode, "pip install 'imgui-bundle'" in done.stderr) == (2, True)
