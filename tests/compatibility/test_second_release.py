"""What fxreel 0.2.0 stored still opens. Never change what is stored here."""

import json
import shutil
from pathlib import Path

import pytest

import fxreel
from helpers import read_image, run


@pytest.fixture(autouse=True)
def version_2():
    shutil.copytree(Path(__file__).with_name("v2"), ".", dirs_exist_ok=True)


def test_the_effect_and_its_packed_model_give_their_state_and_their_goldens_pass():
    record = json.loads(Path("golden/scene/golden.json").read_text())
    for number, state in record["frames"].items():
        assert fxreel.simulate("scene.yaml", int(number) / 5).hash == state["hash"]
    # How its fluid is drawn is a corrected result. That lies to the right of column 60.
    for result in fxreel.check(["scene.yaml"], "golden", passes=["depth"], jobs=1):
        assert result.status == "different" and "only the drawing changed" in str(result.causes)
    for golden, show in (("scene", "color"), ("scene_depth", "depth")):
        frames = fxreel.frames(fxreel.load("scene.yaml", set={"output.show": show}))
        for number, frame in enumerate(frames):
            errors = abs(
                read_image(f"golden/{golden}/{number:04}.png")[..., :3] - frame.astype(int)
            )
            assert errors[:, :60].max() <= 2 and errors[:, 60:].mean() < 2


def test_a_batch_with_a_pass_keeps_its_files_and_its_manifest():
    [old] = json.loads(Path("reel/manifest.json").read_text())["jobs"]
    stored = {name: read_image(f"reel/{name}") for name in ("scene.png", "scene_motion.png")}
    arguments = "batch scene.yaml -o reel --format sheet --pass motion --size 32x18 --force"
    assert run(*arguments.split()).returncode == 0
    [new] = json.loads(Path("reel/manifest.json").read_text())["jobs"]
    assert {key: new[key] for key in old} == old | {"seconds": new["seconds"]}
    for name, pixels in stored.items():
        assert abs(read_image(f"reel/{name}") - pixels).mean() < 0.5
