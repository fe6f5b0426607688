"""Every part of an effect with every way to render it. Clusters are in test_cluster.py."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import fxreel
from fxreel.core.pass_names import PASSES
from fxreel.editor.document import EffectDocument
from fxreel.editor.preview import Previewer, Request
from fxreel.effects.files import stamps
from fxreel.effects.values.forms import Form
from fxreel.headless_gl.draw_list.batch import Drawable
from helpers import close, read_image
from parity import assert_agree
from parts import DRAWABLES, FORMS, PARTS, SIZE, save_parts

# A loop names what it cannot repeat, and a pass what it leaves out.
pytestmark = pytest.mark.filterwarnings("ignore::fxreel.FxreelWarning")
FRAME = 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_parts(tmp_path_factory.mktemp("parts"))


def frame(file, transparent=False, **changes):
    effect = fxreel.load(file, **changes) if changes else file
    [pixels] = fxreel.frames(effect, frames=[FRAME], transparent=transparent)
    return pixels.astype(int)


def opaque(pixels):
    return np.dstack([pixels, np.full(pixels.shape[:2], 255)]).astype(np.uint8)


def a_frame_range(file, whole):
    close(frame(file), whole[FRAME])


def transparency(file, whole):
    clear = frame(file, transparent=True)
    close(clear[..., :3] * clear[..., 3:] / 255, frame(file, set={"background": "black"}), 2)


def both_rasterizers(file, whole):
    both = (opaque(frame(file, rasterizer=each)) for each in ("gl", "splat"))
    assert_agree(fxreel.load(file), *both)


def supersampling(file, whole):
    finer = frame(file, supersample=2)
    assert (finer != whole[FRAME]).any()
    close(finer.mean(), whole[FRAME].mean(), 0.5, 0.15)


def motion_blur(file, whole):
    blurred = frame(file, motion_blur=90)
    assert (blurred != whole[FRAME]).any()
    close(blurred.mean(), whole[FRAME].mean(), 0.5, 0.25)


def passes(file, whole):
    [images] = fxreel.passes(file, [*PASSES], frames=[FRAME])
    assert all(np.isfinite(each).all() for each in images.values())
    assert images["depth"].shape[:2] == SIZE[::-1] and images["depth"][..., 3].any()


def a_loop(file, whole):
    effect = fxreel.load(file, set={"loop": True})
    frames = list(fxreel.frames(effect))
    assert (
        np.ptp(frames[FRAME])
        and fxreel.simulate(effect, 0.4).hash == fxreel.simulate(effect, 0).hash
    )
    close(frame(effect), frames[FRAME])


def an_automatic_camera(file, whole):
    assert np.ptp(frame(file, set={"camera": "auto", "background": "black"})) > 20


def an_automatic_duration(file, whole):
    try:
        effect = fxreel.load(file, set={"duration": "auto"})
    except fxreel.InputError as error:
        assert "fluids" in PARTS[file.stem] and "duration" in str(error)
    else:
        assert effect.frame_count > FRAME
        close(frame(effect), whole[FRAME])


def the_editor(file, whole):
    assert [*EffectDocument(file).walk(())]  # each value has a field
    with closing(Previewer()) as previewer:
        answer = previewer.answer(Request(file.read_text(), file, time=FRAME / 10))
    assert not answer.problem and answer.preview.is_final
    close(answer.preview.pixels[..., :3], whole[FRAME])


def watching(file, whole):
    with stamps.recording() as watched:
        frame(file)
    named = [each for each in file.parent.iterdir() if each.name in file.read_text()]
    assert {file, *named} <= {Path(each) for each in watched}


WAYS = [
    a_frame_range,
    transparency,
    both_rasterizers,
    supersampling,
    motion_blur,
    passes,
    a_loop,
    an_automatic_camera,
    an_automatic_duration,
    the_editor,
    watching,
]


def test_the_matrix_has_every_drawable_and_form_of_value():
    fxreel.frames(PARTS["SpriteRun"], time=0)  # which finds the drawables
    ours = [kind for kind in Drawable.__subclasses__() if kind.__module__.startswith("fxreel.")]
    assert ours and {kind.__name__ for kind in ours} <= DRAWABLES.keys()
    assert {
        kind.__name__ for kind in Form.kinds() if kind.__module__.startswith("fxreel.")
    } == FORMS.keys()


@pytest.fixture(scope="module", params=PARTS)
def part(request, folder):
    file = folder / f"{request.param}.yaml"
    whole = [each.astype(int) for each in fxreel.frames(file)]
    assert np.ptp(whole[FRAME]) > 20
    return file, whole


@pytest.mark.parametrize("way", WAYS, ids=lambda way: way.__name__)
def test_every_part_works_with(way, part):
    way(*part)


def test_every_part_is_batched_and_checked(folder):
    results = fxreel.batch([folder], "reel", formats=["png"], jobs=1)
    assert {each.name: each.status for each in results} == dict.fromkeys(PARTS, "ok")
    for name in PARTS:
        close(read_image(f"reel/{name}/{FRAME:04}.png"), frame(folder / f"{name}.yaml"))
    fxreel.check([folder], "golden", update=True, jobs=1)
    assert {each.status for each in fxreel.check([folder], "golden", jobs=1)} == {"same"}
    moved = fxreel.check([folder], "golden", jobs=1, set={"camera": {"position": [2, 1, 3]}})
    assert {each.status for each in moved} == {"different"}
