import json
import os
import subprocess
import time
from pathlib import Path

import pytest

import fxreel
from helpers import SMALL, command, files, run, save_image, slashed, write

OLD = '{"fxreel": "0.1.0"}'


@pytest.mark.parametrize("jobs", [1, 2])
def test_batch_goes_on_past_a_bad_file_and_writes_a_manifest(jobs):
    write("fx/a.yaml"), write("fx/bad.json", "{"), write("fx/deep/c.YML"), write("fx/notes.txt")
    results = fxreel.batch(
        ["fx", "fx/a.yaml"], "fx/out", formats=["gif", "png"], jobs=jobs, duration=0.2
    )
    assert [(r.name, r.status, r.frames) for r in results] == [
        ("a", "ok", 2),
        ("bad", "failed", 0),
        ("c", "ok", 2),
    ]
    manifest = json.loads(Path("fx/out/manifest.json").read_text())
    assert manifest["jobs"][0]["outputs"] == ["a.gif", "a/%04d.png"]
    assert slashed(manifest["jobs"][1]["message"]).startswith("fx/bad.json:1: ")
    assert [name for name in files("fx/out") if name[0] != "."] == [
        n + e for n in "ac" for e in ("", ".gif", "/0000.png", "/0001.png")
    ] + ["index.html", "manifest.json"]

    fxreel.render(fxreel.load("fx/deep/c.YML", duration=0.2), "alone/")
    assert fxreel.compare("alone", "fx/out/c", exact=True).same
    assert len(fxreel.batch(["fx"], "again", jobs=1, duration=0.1)) == 3  # a manifest is no effect


@pytest.mark.parametrize(
    ("effects", "options", "message"),
    [
        (["a.yaml", "b.yaml"], {}, 'a.yaml and b.yaml are both named "A"'),
        ([], {}, "no effects were given"),
        (["empty"], {}, "holds no"),
        (["a.yaml"], {"formats": ["avi"]}, "--format avi"),
        (["a.yaml"], {"transparent": True}, "cannot hold"),
        (["a.yaml"], {"jobs": 0}, "--jobs 0"),
        (["out/manifest.json"], {}, "is an input"),
    ],
)
def test_a_refused_batch_writes_nothing(effects, options, message):
    write("a.yaml"), write("b.yaml", "name: A\n" + SMALL), write("out/manifest.json", OLD)
    Path("empty").mkdir()
    with pytest.raises(fxreel.InputError, match=message):
        fxreel.batch(effects, "out", **options)
    assert files("out") == ["manifest.json"] and Path("out/manifest.json").read_text() == OLD


def statuses(folder="reel", **options):
    return [
        result.status
        for result in fxreel.batch(["a.yaml"], folder, formats=["gif", "png"], **options)
    ]


def test_a_job_is_skipped_until_something_that_matters_changes(monkeypatch):
    text = SMALL + "    material: {texture: t.png}\n"
    write("a.yaml", text), save_image("t.png", [[[255, 0, 0]]])
    assert statuses() == ["ok"]
    write("a.yaml", f"# a comment\n{text}"), os.rename("reel", "moved")
    assert (
        statuses("moved") == ["skipped"]
        and "data:image/jpeg" in Path("moved/index.html").read_text()
    )
    os.rename("moved", "reel")
    assert statuses(force=True) == ["ok"]
    for change in (
        lambda: write("a.yaml", "seed: 1\n" + text),
        lambda: save_image("t.png", [[[0, 255, 0]]]),
        lambda: Path("reel/a/0003.png").unlink(),
        lambda: Path("reel/a.gif").write_bytes(Path("reel/a.gif").read_bytes()[:-1]),
        lambda: write("reel/.fxreel/a.json", "[]"),
        lambda: monkeypatch.setattr("fxreel.batches.receipts.toolchain", dict),
    ):
        change()
        assert statuses() + statuses() == ["ok", "skipped"]
    assert statuses(bit_depth=16) == ["ok"]


def test_a_killed_batch_resumes_and_leaves_nothing_behind():
    arguments = (
        "batch",
        write("a.yaml"),
        write("b.yaml", SMALL.replace("0.5", "40", 1)),
        "-o",
        "reel",
        "-j",
        1,
    )
    with subprocess.Popen(command(*arguments), stderr=subprocess.DEVNULL) as batch:
        while not Path("reel/.fxreel/a.json").exists():
            assert batch.poll() is None
            time.sleep(0.005)
        batch.kill()
    jobs = json.loads(run(*arguments, "--json").stdout)["jobs"]
    assert [job["status"] for job in jobs] == ["skipped", "ok"]
    assert sorted(os.listdir("reel")) == [
        ".fxreel",
        "a.mp4",
        "b.mp4",
        "index.html",
        "manifest.json",
    ]


def test_shards_partition_the_jobs():
    effects = [write(f"{name}.yaml") for name in "ab"]
    shards = [fxreel.check(effects, "golden", shard=(index, 3)) for index in (1, 2, 3)]
    assert [[result.name for result in shard] for shard in shards] == [["a"], ["b"], []]
    assert run("batch", *effects, "-o", "reel", "--shard", "3/3").returncode == 0
    assert run("batch", *effects, "-o", "reel", "--shard", "0/3").returncode == 2


def test_workers_share_the_cores(monkeypatch):
    started, real = [], subprocess.Popen
    monkeypatch.setenv("FXREEL_THREADS", "6")
    monkeypatch.setattr(
        "subprocess.Popen", lambda *a, **k: started.append(k["env"]) or real(*a, **k)
    )
    fxreel.check([write("a.yaml"), write("b.yaml")], "golden", jobs=2)
    assert {(env["LP_NUM_THREADS"], env["FXREEL_THREADS"]) for env in started} == {("3", "3")}


def test_a_folder_leaves_out_bases_and_what_is_excluded():
    write("fx/common/base.yaml", "duration: 0.1"), write("fx/empty.yaml", "duration: 0.1")
    write("fx/a.yaml", "extend: common/base.yaml\nemitters: {a: {}}")
    for name in ("fx/level.yaml", "fx/config/deep/b.yaml", "fx/sub/_c.yaml"):
        write(name, "camera: 3")
    excluded = ["--exclude", "level.yaml", "--exclude", "config", "--exclude", "_*"]
    done = run("validate", "fx", *excluded)
    assert slashed(done.stdout).splitlines() == ["fx/a.yaml: ok", "fx/empty.yaml: ok"]
    assert "base.yaml: is extended by others" in done.stderr
    done = run("batch", "fx", "-o", "reel", "--size", "8x8", "-j", 1, *excluded[2:])
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "2 ok, 1 failed")
