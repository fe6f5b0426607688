"""What was released stays: stored files open, and no command, flag, field, name or key goes.

If one of these fails, mend the product or write a migration. Never change what is stored here.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import fxreel
import surface
from fxreel.regression import subject
from helpers import close, read_image, run
from models import bent


@pytest.fixture(autouse=True)
def version_1():
    shutil.copytree(Path(__file__).with_name("v1"), ".", dirs_exist_ok=True)


def beyond(first, second):
    return {
        name: more for name, facts in first.items() if (more := facts - second.get(name, set()))
    }


@pytest.mark.posix
def test_nothing_that_was_promised_is_gone():
    promised, now = surface.promised(), surface.surface()
    assert not beyond(promised, now), "released names must keep working"
    assert not beyond(now, promised), "these are new; run make surface"


def test_the_effect_gives_its_state_and_its_goldens_pass():
    record = json.loads(Path("golden/scene/golden.json").read_text())
    for number, state in record["frames"].items():
        assert fxreel.simulate("scene.yaml", int(number) / 10).hash == state["hash"]
    [result] = fxreel.check(["scene.yaml"], "golden")
    assert (result.status, result.frames) == ("same", 5)


def test_the_goldens_keep_their_shading_until_it_is_forgotten(monkeypatch):
    used, real, record = [], subject.draw, Path("golden/scene/golden.json")

    def draw(effect, *arguments, **options):
        used.append(effect.output.shading)
        return real(effect, *arguments, **options)

    monkeypatch.setattr(subject, "draw", draw)
    stored = record.read_bytes()
    [result] = fxreel.check(["scene.yaml"], "golden", update=True, jobs=1)
    assert not result.warnings and record.read_bytes() == stored
    fxreel.check(["scene.yaml"], "golden", update=True, forget=True, jobs=1)
    [result] = fxreel.check(["scene.yaml"], "golden", jobs=1)
    assert result.status == "same" and used[0] == "sample" and set(used[1:]) == {"pixel"}


def test_the_goldens_still_name_the_cause_of_a_change():
    [result] = fxreel.check(["scene.yaml"], "golden", set={"meshes.stone.color": "red"})
    assert [(cause["kind"], cause["name"]) for cause in result.causes] == [
        ("effect", "meshes.stone.color")
    ]


def test_the_packed_model_holds_its_skeleton_and_its_clips():
    report = json.loads(run("pack", "arm.fxm", "-o", "again.fxm", "--json").stdout)
    assert "elbow" in report["bones"]
    assert [clip["name"] for clip in report["clips"]][:2] == ["bend", "slide"]
    bending = {"meshes": {"a": {"file": "arm.fxm", "animation": {"clip": "bend"}}}}
    close(fxreel.simulate(bending, 0.5).vertices["a"], bent(45), 1e-4)


def test_a_batch_folder_is_taken_up_and_its_manifest_keeps_its_meaning():
    stored, sheet = json.loads(Path("reel/manifest.json").read_text()), read_image("reel/scene.png")
    done = run("batch", ".", "-o", "reel", "--format", "sheet", "--size", "32x18", "--force")
    assert done.returncode == 0, done.stderr
    now = json.loads(Path("reel/manifest.json").read_text())
    [old], [new] = stored["jobs"], now["jobs"]
    assert now["version"] >= stored["version"] == 1
    assert {key: new[key] for key in old} == old | {"seconds": new["seconds"]}
    assert np.abs(read_image("reel/scene.png") - sheet).mean() < 0.5
