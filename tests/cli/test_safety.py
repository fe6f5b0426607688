"""fxreel touches only what is its own, reads only inside the root, and fails well."""

import errno
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

import fxreel
from fxreel.media.files import staging
from helpers import SMALL, command, files, moving, run, save_image, write

PIXEL = [[(1, 2, 3)]]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["manifest.json", "a.mp4"])
def test_a_batch_refuses_to_replace_other_peoples_files(name):
    write(f"reel/{name}", '{"name": "mine"}')
    with pytest.raises(fxreel.InputError, match=f"{name}: was not written by fxreel"):
        fxreel.batch(write("a.yaml"), "reel")
    assert files("reel") == [name]


@pytest.mark.parametrize(
    "kind", ["mp4", "gif", "png", "webm", "mov", "webp", "apng", "exr", "sheet"]
)
def test_a_batch_knows_its_own_files(kind):
    for _ in range(2):
        assert fxreel.batch(write("a.yaml"), "reel", formats=kind, force=True)[0].status == "ok"


def test_a_sequence_keeps_other_peoples_frames():
    fxreel.render(moving(duration=1), "seq/")
    save_image("seq/0007.png", PIXEL)
    assert "they stay" in fxreel.render(moving(), "seq/").warnings[0]
    assert files("seq") == [f"000{n}.png" for n in (0, 1, 2, 3, 4, 7)]
    with pytest.raises(fxreel.InputError, match=r"0007\.png: was not written"):
        fxreel.render(moving(duration=1), "seq/")


@pytest.mark.parametrize("name", ["0000.png", "golden.json"])
def test_an_update_keeps_other_peoples_files(name):
    write(f"golden/a/{name}", '{"mine": 1}')
    [result] = fxreel.check(write("a.yaml"), "golden", update=True)
    assert result.exit_code == 2 and files("golden/a") == [name]


@pytest.mark.parametrize(
    ("link", "target", "arguments"),
    [
        ("out/a.mp4", "file", "render a.yaml"),
        ("out/a.mp4", "file", "batch a.yaml -o out"),
        ("out/a", "", "batch a.yaml -o out --format png"),
        ("out/.fxreel", "", "batch a.yaml -o out"),
        ("out/manifest.json", "new", "batch a.yaml -o out"),
        ("out/matte", "", "render a.yaml -o out/ --alpha matte"),
        ("out/s.json", "new", "render a.yaml --sheet out/s.png"),
        ("out/a", "", "check a.yaml --golden out --update"),
        ("out/index.html", "new", "check a.yaml --golden golden --report out"),
    ],
)
def test_no_link_leads_a_write_out_of_a_folder(link, target, arguments):
    write("a.yaml"), write("outside/file", "mine"), os.mkdir("out")
    os.symlink(Path("outside", target).absolute(), link)
    done = run(*arguments.split())
    assert done.returncode == 2 and "a link leads" in done.stderr
    assert contents("outside") == {Path("outside/file"): b"mine"}


def test_prune_follows_no_link():
    fxreel.check(write("b.yaml"), "outside", update=True)
    os.remove("b.yaml"), os.mkdir("golden"), os.symlink("../outside/b", "golden/b")
    before = contents("outside")
    fxreel.check(write("a.yaml"), "golden", update=True, prune=True)
    assert contents("outside") == before


@pytest.mark.parametrize(
    "store",
    [
        lambda folder: fxreel.render("a.yaml", [f"{folder}/a/", f"{folder}/a.gif"]),
        lambda folder: fxreel.check("a.yaml", folder, update=True),
    ],
)
def test_a_signal_waits_for_the_last_rename(store, monkeypatch):
    write("a.yaml"), store("first")
    write("a.yaml", SMALL.replace("orange", "blue")), store("other")
    real = os.replace
    monkeypatch.setattr(os, "replace", lambda *a: (real(*a), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        store("first")
    assert sorted(contents("first").values()) == sorted(contents("other").values())


@pytest.mark.posix
def test_a_redirected_log_is_written_to():
    fxreel.render(write("a.yaml"), "a.png")
    with open("log", "w") as log:
        print("before", file=log, flush=True)
        subprocess.run(
            command("compare", "a.png", "a.png", "--markdown", "/dev/stdout"), stdout=log
        )
    lines = Path("log").read_text().splitlines()
    assert lines[:2] == ["before", "### fxreel: 1 same"] and lines[-2].startswith("same")


@pytest.mark.posix
def test_a_replaced_file_keeps_its_permissions_and_a_read_only_one_is_refused():
    Path(write("a.gif", "old")).chmod(0o640)
    fxreel.render(moving(), "a.gif")
    assert Path("a.gif").stat().st_mode & 0o777 == 0o640
    Path("a.gif").chmod(0o444)
    with pytest.raises(fxreel.InputError, match="read-only"):
        fxreel.render(moving(), "a.gif")


def test_a_full_disk_leaves_nothing(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(staging, "_try_to_lock", full)
    with pytest.raises(fxreel.MachineError, match="free some space"):
        fxreel.render(moving(), "new/deep/a.gif")
    assert not files()


@pytest.mark.parametrize(
    "text",
    [
        "background: {type: image, file: ../secret.png}",
        "background: {type: image, file: ../absent.png}",
        "emitters: {a: {material: {texture: link.png}}}",
        "emitters: {a: {material: {texture: LINK.PNG}}}",
        "extend: ../secret.yaml",
        "meshes: {m: {file: m.obj}}",
        None,
    ],
)
def test_nothing_is_read_outside_the_root(text):
    (
        save_image("secret.png", PIXEL),
        write("secret.yaml"),
        write("project/b.yaml", "extend: campfire"),
    )
    os.symlink("../secret.png", "project/link.png")
    write("project/m.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    write("project/m.mtl", "newmtl a\nmap_Kd ../secret.png\n")
    write("project/a.yaml", text) if text else os.symlink("../secret.yaml", "project/a.yaml")
    done = run("validate", "project/a.yaml", "project/b.yaml", "--root", "project")
    assert done.returncode == 2 and "outside --root" in done.stderr and "b.yaml: ok" in done.stdout


@pytest.mark.posix
def test_a_newline_in_a_key_or_a_name_forges_no_line():
    write("a.json", '{"emitters": {"x\\n::warning::a": {"y\\n::warning::b": 1}}}')
    write("c\n::warning::c.yaml", "duration: -1"), write("::error::d.yaml", "duration: -1")
    for arguments in (["render", "a.json"], ["batch", ".", "-o", "reel"], ["render", "e\n::e"]):
        done = run(*arguments)
        assert done.returncode and "::" in done.stderr
        assert not [line for line in (done.stdout + done.stderr).splitlines() if line[:2] == "::"]


@pytest.mark.posix
def test_a_closed_or_full_stream_does_not_cost_the_file():
    reader, closed = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full:
        for streams, code in (
            ((closed, closed), 0),
            ((full, subprocess.PIPE), 3),
            ((None, full), 0),
        ):
            arguments = command("render", write("a.yaml"), "-o", "a.gif")
            done = subprocess.run(arguments, stdout=streams[0], stderr=streams[1])
            assert done.returncode == code and b"Traceback" not in (done.stderr or b"")
            assert fxreel.compare("a.gif", "a.gif").frames == 5
            os.remove("a.gif")
    os.close(closed)


def test_what_would_crawl_is_refused_at_once():
    with pytest.raises(fxreel.EffectError, match=r"emitters\.a\.lifetime: a loop first"):
        fxreel.load({"loop": True, "emitters": {"a": {"lifetime": 10_000, "emit": {"rate": 1}}}})
    chain = {"e0": {}} | {f"e{n + 1}": {"emit": {"from": f"e{n}"}} for n in range(1000)}
    with pytest.raises(fxreel.EffectError, match="100 sub-emitters"):
        fxreel.load({"emitters": chain})


def test_framing_says_how_far_it_is(monkeypatch, caplog):
    monkeypatch.setattr("fxreel.framing.camera._REPORT_EVERY", 0)
    monkeypatch.setattr("fxreel.framing.camera._LOG.handlers", [caplog.handler])
    with caplog.at_level("INFO", "fxreel"):
        fxreel.load({"camera": "auto", "duration": 1, "emitters": {"a": {}}})
    assert "camera: auto has seen 50% of the clip" in caplog.text


LATE = [[0, 1], [2, 0]]


@pytest.mark.parametrize(
    ("emitter", "more", "key"),
    [
        ({"material": {"soft": 1}}, {}, "soft"),
        ({"material": {"sort": True}}, {}, "sort"),
        ({}, {"output": {"samples": 4}}, "samples"),
        ({"over_life": {"size": {"between": [1, LATE]}}}, {}, "between.1"),
        ({"material": {"intensity": {"over_life": LATE}}}, {}, "intensity.over_life"),
    ],
)
def test_a_setting_that_does_nothing_warns(emitter, more, key):
    [warning] = fxreel.load({"emitters": {"a": emitter}} | more).warnings
    assert f"{key}: " in warning


def test_a_json_file_gets_no_advice_on_yaml():
    for name, has_advice in (("a.json", False), ("a.yaml", True)):
        with pytest.raises(fxreel.EffectError) as caught:
            fxreel.load(write(name, '{"background": null}'))
        assert ("YAML" in str(caught.value)) == has_advice


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="needs /dev/shm")
def test_a_project_under_dev_is_confined_as_any_other():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        Path(folder, "a.yaml").symlink_to(Path(write("outside.yaml")).resolve())
        with pytest.raises(fxreel.InputError, match="outside the effect's project"):
            fxreel.load(Path(folder, "a.yaml"))


@pytest.mark.parametrize("name", ["project.godot", "fire.gdshader"])
def test_a_file_that_only_goes_with_an_effect_says_what_it_is(name):
    with pytest.raises(fxreel.InputError, match=r"is a (Godot project|shader); name"):
        fxreel.load(write(name, "shader_type spatial;\n[a]: b: c"))
