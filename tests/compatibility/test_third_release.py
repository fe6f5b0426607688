"""What fxreel 0.3.0 stored still opens. Never change what is stored here."""

import json
import shutil
from pathlib import Path

import pytest

import fxreel


@pytest.fixture(autouse=True)
def version_3():
    shutil.copytree(Path(__file__).with_name("v3"), ".", dirs_exist_ok=True)


def test_the_effect_gives_its_state_and_its_goldens_pass():
    effect = fxreel.load("scene.yaml")
    for number, state in json.loads(Path("golden/scene/golden.json").read_text())["frames"].items():
        assert fxreel.simulate(effect, effect.effect_time(int(number) / 5)).hash == state["hash"]
    assert [each.status for each in fxreel.check(["scene.yaml"], "golden")] == ["same"]


def test_its_batch_folder_is_taken_up():
    [old] = json.loads(Path("reel/manifest.json").read_text())["jobs"]
    [new] = fxreel.batch("scene.yaml", "reel", formats="sheet", size=(32, 18))
    assert (new.status, [Path(each).name for each in new.outputs]) == ("ok", old["outputs"])
