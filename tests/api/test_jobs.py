import json
from pathlib import Path

import pytest

import fxreel
from helpers import SMALL, files, write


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
    assert manifest["jobs"][1]["message"].startswith("fx/bad.json:1: ")
    assert files("fx/out") == [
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
    write("a.yaml"), write("b.yaml", "name: A\n" + SMALL), write("out/manifest.json", "{}")
    Path("empty").mkdir()
    with pytest.raises(fxreel.InputError, match=message):
        fxreel.batch(effects, "out", **options)
    assert files("out") == ["manifest.json"] and Path("out/manifest.json").read_text() == "{}"
