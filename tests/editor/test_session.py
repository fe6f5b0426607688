"""The editor with its real worker, but no window."""

import os
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import fxreel
from fxreel.core.workers import Cancelled, TaskControl
from fxreel.editor import exporting, thumbnails
from fxreel.editor.document import EffectDocument
from fxreel.editor.preview import Previewer, Request
from fxreel.editor.session import Session
from fxreel.media.reading.frames import read_frames
from helpers import SMALL, files, read_image, save_image, write

SCENE = """\
duration: 1
output: {size: [96, 64], fps: 10}
camera: {position: [0, 1, 4], orbit: {speed: 40}}
meshes:
  ball: {shape: sphere, position: [1, 0, 0]}
lights:
  sky: {type: ambient, intensity: 0.4}
emitters:
  a: {emit: {rate: 50}, size: 0.4, lifetime: 0.3, material: {texture: a.png}}
  b: {emit: {from: a}, color: red, size: 0.3}
"""


def rendered(source, number, **changes):
    [frame] = fxreel.frames(fxreel.load(source, **changes), frames=range(number, number + 1))
    return frame


def until(session, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        session.tick(0.05)
        time.sleep(0.01)


def viewport_pixels(session):
    until(session, lambda: session.is_idle)
    return session.preview.pixels[..., :3]


@pytest.fixture
def session():
    save_image("a.png", [[[255, 255, 255]]])
    with closing(Session(EffectDocument(Path(write("fx.yaml", SCENE))))) as session:
        viewport_pixels(session)
        yield session


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("campfire", ""),
        ("lake", ""),
        ("character_aura", ""),
        ("arcane_cloud", "loop: true\nstep_rate: 30"),
        ("explosion", "camera: auto\nduration: auto\noutput: {motion_blur: 180, samples: 3}"),
    ],
)
def test_the_preview_matches_render(name, more):
    path = Path(write("fx.yaml", text := f"extend: {name}\n{more}"))
    with closing(Previewer()) as previewer:
        for moment in (1.5, 0.5):
            request = Request(text, path, moment, room=(200, 90))
            draft = previewer.answer(replace(request, is_draft=True)).preview
            final = previewer.answer(request).preview
            assert draft.is_final == (name != "explosion")
    assert np.array_equal(final.pixels[..., :3], rendered(path, 15, size=(160, 90)))


def test_edits_errors_scrubbing_and_a_dead_worker(session):
    assert np.array_equal(viewport_pixels(session), rendered("fx.yaml", 5))
    session.go_to(8)
    session.set(("emitters", "a", "speed"), 2)
    good = rendered("fx.yaml", 8, set={"emitters.a.speed": 2})
    assert np.array_equal(viewport_pixels(session), good)
    state = fxreel.simulate(fxreel.load("fx.yaml"), 0.8).emitters
    assert session.preview.alive == {name: each.alive for name, each in state.items()}

    session.document.commit()
    session.set(("emitters", "a", "lifetime"), -1)
    assert np.array_equal(viewport_pixels(session), good)
    assert "fx.yaml:9: emitters.a.lifetime: must be at least" in session.problem
    session.document.undo()

    session._worker._process.kill()
    viewport_pixels(session)
    assert "died" in session.problem
    session.document.undo()
    session.go_to(3)
    assert np.array_equal(viewport_pixels(session), rendered("fx.yaml", 3))
    assert not session.problem
    session.toggle_play()
    until(session, lambda: session.preview.number < 3)  # round the end


def test_mute_solo_and_the_view_as_camera(session):
    session.muted = {("emitters", "a"), ("lights", "sky")}
    unseen = {"emitters.a.alpha": 0, "lights": None}
    assert np.array_equal(viewport_pixels(session), rendered("fx.yaml", 5, set=unseen))
    session.muted, session.soloed = set(), {("meshes", "ball")}
    assert np.array_equal(viewport_pixels(session), rendered("fx.yaml", 5, set={"emitters": None}))
    assert not session.document.is_dirty

    session.soloed = set()
    session.viewpoint = session.preview.viewpoint.orbited(50, 20).zoomed(0.7)
    seen = viewport_pixels(session)
    session.use_view()
    session.document.save()
    assert abs(seen.astype(int) - rendered("fx.yaml", 5)).mean() < 0.1
    assert abs(seen.astype(int) - rendered(write("old.yaml", SCENE), 5)).mean() > 3


def test_it_follows_the_disk_but_never_drops_unsaved_work(session):
    os.replace(save_image("new.png", [[[0, 255, 0]]]), "a.png")
    green = rendered("fx.yaml", 5)
    until(session, lambda: np.array_equal(viewport_pixels(session), green))
    write("fx.yaml", SCENE + "seed: 4\n")
    until(session, lambda: session.document.given(("seed",)) == 4)
    assert np.array_equal(viewport_pixels(session), rendered("fx.yaml", 5))

    session.set(("seed",), 5)
    write("fx.yaml", SCENE + "seed: 6\n")
    until(session, lambda: session.has_disk_conflict)
    assert session.document.given(("seed",)) == 5


def test_a_slow_preview_is_cancelled_by_the_next_edit(session):
    session.set(("emitters", "a", "emit", "pool"), 100)
    session.set(("prewarm",), 100_000)
    session.tick()
    assert not session.is_current
    session.document.undo()
    session.go_to(2)
    assert np.array_equal(viewport_pixels(session), rendered("fx.yaml", 2))


@pytest.mark.parametrize("kind", exporting.EXPORTS)
def test_export_writes_the_unsaved_text_in_every_format(kind):
    fractions, wanted = [], exporting.Export(kind, "out/fx", size=(32, 24), transparent=True)
    assert not wanted.would_replace
    result = exporting.export(
        TaskControl(fractions.append), SMALL, Path("never saved.yaml"), wanted, 0.2
    )
    assert (fractions[-1], wanted.would_replace) == (1, True)
    if kind == "sprite sheet":
        assert read_image(result.outputs[0]).shape == (2 * 24, 3 * 32, 4)
    else:
        assert len(list(read_frames(result.outputs[0]))) == (1 if "still" in kind else 5)


def test_a_stopped_export_leaves_nothing():
    (control := TaskControl()).is_cancelled = True
    with pytest.raises(Cancelled):
        exporting.export(control, SMALL, Path("fx.yaml"), exporting.Export("mp4 clip", "out/fx"), 0)
    assert files() == []


def test_a_thumbnail_shows_the_whole_of_a_wide_image():
    save_image("wide.png", [[[255, 0, 0], [0, 255, 0], [0, 0, 255]]], zoom=32)
    pixels = thumbnails.draw_thumbnail(TaskControl(), "wide.png", Path())
    assert pixels[48, [10, 48, 86], :3].tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255]]


def test_an_asset_that_changes_while_the_text_is_broken_is_reloaded(session):
    save_image("p.png", [[[255, 0, 0]]])
    text = "duration: 1\nemitters: {a: {size: 1, shape: {type: image, file: p.png}}}\n"
    write("fx.yaml", text + "output: {size: [32, 32]}")
    until(session, lambda: "p.png" in session.document.text)
    assert viewport_pixels(session)[..., 0].any()
    write("fx.yaml", "{")
    until(session, lambda: session.problem)
    save_image("p.png", [[[0, 255, 0]]])
    write("fx.yaml", text + "output: {size: [32, 32]}")
    until(session, lambda: "p.png" in session.document.text)
    assert np.array_equal(viewport_pixels(session), rendered("fx.yaml", session.frame))


def test_an_export_warns_of_any_frame_that_it_would_replace():
    wanted = exporting.Export("png sequence", "out/fx")
    assert not wanted.would_replace
    write("out/fx/0100.png")
    assert wanted.would_replace


def test_an_expression_is_edited_and_a_shader_shows_its_uniforms_and_errors(session):
    code = (
        "shader_type spatial;\nuniform vec3 tint : source_color = vec3(1, 0.5, 0);\n"
        "uniform float gain = 2.0;\nvoid fragment() { ALBEDO = tint * gain; }"
    )
    write("a.gdshader", code)
    session.set(("meshes", "ball", "shader"), "a.gdshader")
    session.set(size := ("emitters", "a", "size"), {"expr": "0.1"})
    session.set((*size, "expr"), "0.3 + 0.1 * rand(0)")
    before, path = viewport_pixels(session), ("meshes", "ball", "uniforms")
    assert session.preview.uniforms == {path: {"tint": [1, 0.5, 0], "gain": 2}}
    for name, default in session.preview.uniforms[path].items():
        session.set((*path, name), default)
    assert np.array_equal(viewport_pixels(session), before)
    session.set((*size, "expr"), "0.3 +")
    viewport_pixels(session)
    assert "emitters.a.size" in session.problem
    session.set((*size, "expr"), "0.3")
    viewport_pixels(session)
    write("a.gdshader", code.replace("* gain", "* gane"))
    until(session, lambda: "a.gdshader:4" in session.problem)
