"""An effect reads only its own project, unless the user says otherwise."""

import os
import re
import shlex
from pathlib import Path

import pytest

import fxreel
from engines import material, system, unity_file, with_meta
from foreign import dot, gdx_emitter
from fxreel.packing import pack_model
from helpers import run, save_image, write

PIXEL = [[(1, 2, 3)]]
TRIANGLE = "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture(autouse=True)
def secrets_beside_a_project(monkeypatch):
    os.makedirs("project/.git"), os.mkdir("project/fx"), os.mkdir("private"), os.mkdir("elsewhere")
    for name in ("private/secret.png", "private/1.png", "project/own.png"):
        save_image(name, PIXEL)
    write("private/secret.yaml", "password: 1"), write("private/secret.csv", "1,2,3")
    os.symlink("../../private/secret.png", "project/fx/link.png")
    write("project/fx/m.obj", TRIANGLE), write("project/fx/m.mtl", "newmtl a\nmap_Kd link.png\n")
    monkeypatch.chdir("elsewhere")


def showing(name):
    return f"background: {{type: image, file: {name}}}"


@pytest.mark.parametrize(
    "text",
    [
        showing("../../private/secret.png"),
        showing("../../private/absent.png"),
        showing("link.png"),
        "params: {p: ../../private/secret.png}\n" + showing("$p"),
        "background: {type: video, file: ../../private}",
        "extend: ../../private/secret.yaml",
        "meshes: {m: {file: m.obj}}",
        "emitters: {a: {shape: {type: points, file: ../../private/secret.csv}}}",
        "post: {palette: ../../private/secret.png}",
        None,
    ],
)
def test_nothing_outside_the_project_is_read(text):
    name = "../project/fx/a.yaml"
    write(name, text) if text else os.symlink("../../private/secret.yaml", name)
    for source in (name, {"extend": name}):
        with pytest.raises(
            fxreel.InputError, match=r"outside the effect's project.* --root "
        ) as caught:
            fxreel.load(source)
        assert "password" not in str(caught.value)


def test_the_refusal_gives_the_options_that_allow_it():
    text = showing("../../private/secret.png") + "\nsprites: {a: {texture: ../own.png}}"
    done = run("validate", name := write("../project/fx/a.yaml", text))
    assert done.returncode == 2 and "private/secret.png" in done.stderr
    assert (
        run("validate", name, *shlex.split(re.search("--root .*", done.stderr)[0])).returncode == 0
    )
    assert run("validate", name, "--root", "/").returncode == 0
    assert run("validate", name, "--root", "../private").returncode == 2


@pytest.mark.parametrize("marker", [".git", "project.godot", "ProjectSettings"])
def test_the_project_is_the_nearest_marked_folder_or_else_the_files_own(marker):
    name = write("../game/fx/a.yaml", showing("../b.png"))
    save_image("../game/b.png", PIXEL)
    with pytest.raises(fxreel.InputError, match="outside"):
        fxreel.load(name)
    write(f"../game/{marker}", "")
    assert fxreel.load(name).inputs[1].name == "b.png"


def test_the_working_folder_counts_if_it_encloses_the_file_and_is_not_home(monkeypatch):
    name = Path(write("../project/fx/a.yaml", showing("../../private/secret.png"))).resolve()
    monkeypatch.chdir("../private")
    with pytest.raises(fxreel.InputError, match="outside"):
        fxreel.load(name)
    monkeypatch.chdir("..")
    fxreel.load(name)
    for home in (".", "private"):
        monkeypatch.setenv("HOME", os.path.abspath(home))
        with pytest.raises(fxreel.InputError, match="outside"):
            fxreel.load(name)


def test_what_the_user_names_may_lie_anywhere():
    name, secret = (
        write("../project/a.yaml", showing("own.png")),
        os.path.abspath("../private/secret.png"),
    )
    write("../private/m.obj", TRIANGLE), write("../private/m.mtl", "newmtl a\nmap_Kd secret.png\n")
    fxreel.load(name, set=[f"background.file={secret}", "meshes.m.file=../private/m.obj"])
    fxreel.load(name, set={"background": {"type": "video", "file": "../private"}})
    fxreel.load({"background": {"type": "image", "file": secret}})
    fxreel.load("logo_reveal", set=[f"params.logo={secret}"], duration=0.1)
    assert run("validate", "/dev/stdin", input="seed: 1").returncode == 0


def test_a_table_a_model_or_a_golden_cannot_name_more():
    name = write(
        "../project/a.yaml", showing("own.png") + "\nduration: 0.1\noutput: {size: [8, 8]}"
    )
    with pytest.raises(fxreel.InputError, match="outside"):
        fxreel.batch(
            name, "reel", data=write("a.csv", "id,background.file\na,../private/secret.png")
        )
    with pytest.raises(fxreel.InputError, match="outside"):
        pack_model("../project/fx/m.obj")
    fxreel.check(name, "../project/golden", update=True)
    os.remove(frame := "../project/golden/a/0000.png")
    os.symlink("../../../private/secret.png", frame)
    assert "outside" in fxreel.check(name, "../project/golden")[0].message


def test_an_engines_file_is_refused_rather_than_drawn_without_its_images():
    os.makedirs("../game/assets/fx"), dot(name="../game/assets/dot.png")
    with pytest.raises(fxreel.InputError, match=r"dot\.png .* --root .*/game/assets$"):
        fxreel.load(write("../game/assets/fx/a.p", gdx_emitter()))
    os.makedirs("../unity/Assets/Fx"), os.makedirs("../unity/Packages/art")
    texture = with_meta(dot(name="../unity/Packages/art/dot.png"))
    renderer = {"m_Materials": [material("../unity/Assets/a.mat", 200, texture)]}
    name = unity_file("../unity/Assets/Fx/a.prefab", system(renderer=renderer))
    with pytest.raises(fxreel.InputError, match=r"--root .*/unity/Packages"):
        fxreel.load(name)
    os.mkdir("../unity/ProjectSettings")
    assert "dot.png" in [path.name for path in fxreel.load(name).inputs]
