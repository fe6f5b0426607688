"""A golden hides no change behind an automatic camera, a narrower run or other code."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fxreel
from engines import constant, external, node, prefab, tscn
from foreign import dot, gdx, pex, plist
from fxreel.regression import subject
from helpers import ROOT, SMALL, moving, save_image, write
from parts import BEAM, FLUID, STAGE
from recordings import sound, tones

NEWER_KEYS = "toolchain", "passes", "framing", "sound", "engine"


def checked(source="a.yaml", **options):
    return fxreel.check(source, "golden", jobs=1, **options)


def as_second_release():
    for path in Path("golden").glob("*/golden.json"):
        record = {k: v for k, v in json.loads(path.read_text()).items() if k not in NEWER_KEYS}
        record["frames"] = {n: state | {"parts": {}} for n, state in record["frames"].items()}
        path.write_text(json.dumps(record | {"defaults": {}}))


def hit(scale=1, name="Hit", before="", **more):
    sizes = {f"initial_velocity_{end}": 100 * scale for end in ("min", "max")}
    sizes |= {f"scale_amount_{end}": 20 * scale for end in ("min", "max")}
    still = {"one_shot": True, "spread": 180, "gravity": "Vector2(0, 0)"}
    return tscn(before, node(name, "CPUParticles2D", "", **still, **sizes, **more))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("change", [{"scale": 10}, {"position": "Vector2(90, 0)"}], ids=str)
def test_an_automatic_camera_hides_no_change_of_size_or_place(is_old, change):
    checked(hit(), update=True, size=(64, 36))
    if is_old:
        as_second_release()
    assert checked(hit())[0].status == "same"
    assert checked(hit(**change))[0].status == "different"
    assert checked("a.tscn", update=True)[0].status == "ok"
    assert checked("a.tscn")[0].status == "same" and checked(hit())[0].status == "different"


@pytest.mark.parametrize("camera", ["position: [5, 0, 1]", "fov: 100", "ortho_height: 3"])
def test_the_stored_framing_hides_no_edit_of_the_camera(camera):
    checked(write("a.yaml", SMALL + "camera: auto"), update=True)
    assert (
        checked(write("a.yaml", f"{SMALL}camera: {{auto: true, {camera}}}"))[0].status
        == "different"
    )


def test_an_old_golden_whose_framing_is_lost_asks_for_an_update():
    text = SMALL + "    material: {texture: a.png}\ncamera: auto"
    save_image("a.png", [[(9, 9, 9)]]), checked(write("a.yaml", text), update=True)
    as_second_release(), save_image("a.png", [[(9, 9, 10)]])
    [result] = checked()
    assert result.exit_code == 1 and "--update" in result.message


def test_only_never_narrows_a_golden():
    write("a.yaml", SMALL + "  b: {size: 1}\n"), checked(update=True)
    assert checked(update=True, only="a")[0].exit_code == 2 and checked()[0].status == "same"
    checked(update=True, only="a", forget=True)
    assert checked(only=["a"])[0].status == "same"
    [result] = checked()
    assert result.exit_code == 1 and "was stored with --only a" in result.message
    assert checked(update=True)[0].status == "ok" and checked()[0].status == "same"


def test_remembered_limits_are_said():
    checked(write("a.yaml"), update=True, frames=range(2), duration=0.4)
    assert "stored with --frames 0-1, of 4 and --duration 0.4" in checked()[0].message


@pytest.mark.parametrize("is_old", [False, True])
def test_passes_are_remembered_checked_and_kept(is_old):
    def at(z):
        return write("a.yaml", f"{SMALL}    position: [0, 0, {z}]\ncamera: {{ortho_height: 4}}")

    checked(at(0), update=True, passes=["depth"])
    if is_old:
        as_second_release()
    assert [(r.name, r.status) for r in checked(prune=True)] == [("a", "same"), ("a_depth", "same")]
    assert [each.status for each in checked(at(-30))] == ["same", "different"]
    checked(update=True, prune=True), shutil.move("golden/a_depth", "kept")
    assert [each.status for each in checked()] == ["same", "missing"]
    shutil.move("kept", "golden/a_depth")
    assert [each.status for each in checked(update=True, forget=True, prune=True)] == [
        "ok",
        "pruned",
    ]


def test_the_goldens_of_another_file_are_not_replaced():
    checked(write("one/a.yaml"), update=True)
    assert checked(write("two/a.yaml"), update=True)[0].exit_code == 2
    assert checked("two/a.yaml", update=True, forget=True)[0].status == "ok"


@pytest.mark.parametrize("is_old", [False, True])
def test_a_change_of_sound_fails(is_old):
    sound("a.wav", tones(1, (0, 0.4, 440, 0.5)))
    checked(effect := write("a.yaml", SMALL + "audio: a.wav"), update=True)
    if is_old:
        as_second_release()
    assert checked(set={"audio": False})[0].message.startswith("the sound is gone")
    assert checked(set={"audio": {"file": "a.wav", "start": 0.1}})[0].exit_code == 1
    sound("a.wav", tones(1, (0, 0.4, 440, 0.5), (0.8, 1, 880, 0.5)))  # after the clip's end
    assert checked(effect)[0].exit_code == is_old
    sound("a.wav", tones(1, (0, 0.4, 880, 0.5)))
    assert checked(effect)[0].exit_code == 1


@pytest.mark.parametrize("key", ["driver", "fxreel's code", "numpy", "the rasterizer", None])
def test_every_frame_is_drawn_if_and_only_if_what_draws_has_changed(key, monkeypatch):
    checked(moving(duration=2), update=True)
    record = json.loads((path := Path("golden/effect/golden.json")).read_text())
    if key is not None:
        holder = record if key == "driver" else record["toolchain"]
        assert holder[key]
        holder[key] = "another"
    path.write_text(json.dumps(record))
    counts, real = [], subject.draw
    monkeypatch.setattr(
        subject, "draw", lambda *a, **k: (counts.append(len(a[1])), real(*a, **k))[1]
    )
    assert checked(moving(duration=2))[0].status == "same"
    assert counts == ([5] if key is None else [5, 20])


def test_the_digest_of_the_code_follows_its_files_and_not_their_place():
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "api", "site/fxreel", ignore=ignored)
    for part in ("core", "compiler", "effects", "sim", "shaders", "headless_gl", "media", "cli"):
        shutil.copytree(ROOT / part, f"site/fxreel/{part}", ignore=ignored)
    script = f"import {subject.toolchain.__module__} as m; print(m.code_digest())"

    def digest():
        environment = os.environ | {"PYTHONPATH": "site"}
        return subprocess.check_output(
            [sys.executable, "-c", script], env=environment, text=True
        ).strip()

    assert digest() == subject.toolchain()["fxreel's code"]
    with next(Path("site").rglob("sprite.frag")).open("a") as shader:
        shader.write("\n")
    assert digest() != subject.toolchain()["fxreel's code"]


@pytest.mark.parametrize(
    ("make", "key"),
    [
        (lambda n: hit(amount=n), "a.tscn: Hit: amount was 20 and is 40"),
        (lambda n: plist(maxParticles=n), "a.plist: maxParticles was 20 and is 40"),
        (lambda n: pex(speed=n), "a.pex: speed was 20 and is 40"),
        (lambda n: gdx(Count={"min": 0, "max": n // 10}), "a.p: Fire: Count max was 2 and is 4"),
        (
            lambda n: prefab(main={"startSize": constant(n)}),
            "a.prefab: Puff_ParticleSystem: InitialModule.startSize.scalar was 20 and is 40",
        ),
    ],
    ids=range(5),
)
def test_a_cause_is_given_in_the_engines_own_key(make, key):
    dot(), checked(make(20), update=True, size=(48, 27), duration=1, fps=5)
    [result] = checked(make(40))
    assert result.status == "different" and result.causes[0]["detail"] == key


def test_a_renamed_node_is_named_as_the_cause():
    checked(hit(), update=True, size=(48, 27))
    assert [cause["detail"] for cause in checked(hit(name="Boom"))[0].causes] == [
        "a.tscn: Hit was renamed to Boom",
        "the effect changed: emitters.Hit was renamed to Boom, which gives it other random numbers",
    ]


def test_a_change_in_what_is_not_drawn_is_said():
    shader = external(1, "Shader", "res://a.gdshader")
    write("a.gdshader", "// one"), checked(hit(before=shader), update=True, size=(48, 27))

    def undrawn():
        [result] = checked("a.tscn")
        assert result.status == "same"
        return " ".join(each for each in result.warnings if "does not draw" in each)

    Path("a.tscn").write_bytes(Path("a.tscn").read_bytes().replace(b"\n", b"\r\n"))
    assert not undrawn()
    write("a.gdshader", "// two"), hit(before=shader, light_mask=3)
    assert "light_mask was the default and is 3; a.gdshader changed" in undrawn()
    checked("a.tscn", update=True)
    assert not undrawn()


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(
    ("key", "value"), [("beams.beam.to", [0, 1, 0]), ("fluids.fluid.sources.0.heat", 9)]
)
def test_a_fluid_or_a_beam_is_named_as_the_cause(is_old, key, value):
    effect = STAGE | {"beams": BEAM, "fluids": FLUID}
    checked(effect, update=True)
    if is_old:
        as_second_release()
    causes = checked(effect, set={key: value})[0].causes
    [simulated] = (cause["detail"] for cause in causes if cause["kind"] == "simulation")
    assert simulated.startswith("the simulation of {0} {0} differs".format(key.split(".")[1]))
