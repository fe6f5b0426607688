import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fxreel
from helpers import ROOT, SMALL, files, needs, read_image, run, save_image, slashed, write

LONG = SMALL.replace("duration: 0.5", "duration: 3")
FIVE = [
    "0003.png",
    "0009.png",
    "0015.png",
    "0021.png",
    "0027.png",
    "fingerprints.png",
    "golden.json",
]


def checked(effect="a.yaml", **options):
    return fxreel.check([effect], "golden", **options)[0]


def verdict(**options):
    result = checked(**options)
    return result.status, result.exit_code


def stamps():
    return {name: os.stat(f"golden/a/{name}").st_ino for name in files("golden/a")}


def edit_record(change):
    record = json.loads(Path("golden/a/golden.json").read_text())
    change(record)
    write("golden/a/golden.json", json.dumps(record))


def test_check_from_missing_through_same_to_different():
    write("a.yaml", LONG)
    assert verdict() == ("missing", 1) and files() == ["a.yaml"]
    assert verdict(update=True) == ("ok", 0) and files("golden/a") == FIVE
    assert verdict(exact=True) == verdict(frames=range(9, 10)) == ("same", 0)
    assert "frame counts differ: 30 and 3" in checked(duration=0.3).message
    assert "sizes differ" in checked(size=(8, 8)).message
    assert verdict(every=2) == ("missing", 1)

    write("a.yaml", LONG.replace("orange", '"#ffad00"'))
    assert (verdict(), verdict(tolerance=30)) == (("different", 1), ("same", 0))
    Path("golden/a/0003.png").unlink()
    assert verdict() == ("missing", 1)
    for name in ("0003.png", "golden.json"):
        write(f"golden/a/{name}", "damaged")
        assert verdict() == ("failed", 2)
    assert (verdict(update=True), verdict()) == (("ok", 0), ("same", 0))


def test_options_are_remembered_until_they_are_replaced_or_forgotten():
    write("a.yaml", LONG), write("golden/a/notes.txt")
    checked(update=True, every=12, size=(32, 20), transparent=True)
    assert files("golden/a") == [
        "0000.png",
        "0012.png",
        "0024.png",
        "fingerprints.png",
        "golden.json",
        "notes.txt",
    ]
    assert verdict() == verdict(update=True) == ("same", 0)
    checked(update=True, frames=range(4, 6))
    assert files("golden/a")[:3] == ["0004.png", "0005.png", "golden.json"]
    assert read_image("golden/a/0004.png").shape == (20, 32, 4)
    checked(update=True, forget=True)
    assert files("golden/a")[:7] == FIVE and read_image("golden/a/0003.png").shape == (48, 64, 3)


def test_update_rewrites_only_what_fails():
    write("a.yaml", LONG)
    checked(update=True)
    before = stamps()
    write("a.yaml", LONG.replace("orange", '"#ffa600"'))
    assert "has changed, though not in any frame" in checked().warnings[0]
    assert [*map(slashed, checked(update=True).outputs)] == [
        "golden/a/fingerprints.png",
        "golden/a/golden.json",
    ]
    assert not checked().warnings
    assert [name for name, stamp in stamps().items() if stamp != before[name]] == FIVE[5:]
    before = stamps()
    assert verdict(update=True) == ("same", 0) and stamps() == before
    write("a.yaml", LONG + "  late: {emit: {rate: 50, start: 2.4}, position: [2, 0, 0]}")
    checked(update=True)
    assert [name for name, stamp in stamps().items() if stamp != before[name]] == FIVE[4:]


def test_a_short_lived_object_gets_its_own_golden_frame():
    flash = "  flash: {emit: {bursts: [{count: 50, time: 1}]}, lifetime: 0.25, size: 1}\n"
    write("a.yaml", LONG + flash + "sprites: {card: {start: 2.85}}")
    checked(update=True)
    assert files("golden/a") == sorted([*FIVE, "0011.png", "0029.png"])
    write("a.yaml", LONG + "sprites: {card: {start: 2.85}}")
    assert causes() == [("effect", "emitters.flash")]


def test_a_cause_names_its_file_or_option():
    write("lib/base.yaml", "emitters:\n  b:\n    size: 0.3\n    material: {texture: t.png}")
    write("a.yaml", "extend: lib/base.yaml\n" + LONG), save_image("lib/t.png", [[[255, 0, 0]]])
    checked(update=True)
    assert causes(transparent=True) == [("effect", "--transparent")]
    assert "is [8, 8] (--size)" in checked(size=(8, 8)).message
    write("lib/base.yaml", Path("lib/base.yaml").read_text().replace("0.3", "0.6"))
    save_image("lib/t.png", [[[0, 255, 0]]])
    message = slashed(checked().message)
    assert "and is 0.6 (lib/base.yaml:3)" in message and "t.png changed (lib/t.png)" in message
    with pytest.raises(fxreel.InputError, match="size='8x8'"):
        checked(size="8x8")


def test_a_moved_effect_is_pointed_out_and_an_excluded_one_is_no_orphan():
    fxreel.check([write("fx/a.yaml"), write("fx/b.yaml")], "golden", update=True, jobs=1)
    os.renames("fx/a.yaml", "fx/sub/a.yaml")
    [result] = fxreel.check(["fx"], "golden", exclude=["b.*"], prune=True)
    assert result.status == "same" and "a file that has moved" in result.warnings[0]


def causes(**options):
    return [(cause["kind"], cause["name"]) for cause in checked(**options).causes]


def test_a_failure_says_what_changed():
    text = LONG + "    material: {texture: t.png}\n  b: {speed: 2}\n"
    write("a.yaml", text), save_image("t.png", [[[255, 255, 255]]])
    checked(update=True)
    write("a.yaml", text.replace("speed: 2", "speed: 3"))
    assert causes() == [("effect", "emitters.b.speed"), ("simulation", "b")]
    assert (
        "a: the effect changed: emitters.b.speed was 2 and is 3"
        in run("check", "a.yaml", "--golden", "golden").stdout
    )
    write("a.yaml", text.replace("speed: 2", "speed: {min: 2, max: 3}"))
    assert causes() == [("effect", "emitters.b.speed"), ("simulation", "b")]
    write("a.yaml", text.replace("  b:", "  c:"))
    assert causes() == [("effect", "emitters.b")] and "was renamed to c" in checked().message

    write("a.yaml", text), save_image("t.png", [[[255, 0, 255]]])
    assert causes() == [("asset", "t.png")]

    # The rest is what goldens of another fxreel or another driver would hold.
    checked(update=True)
    save_image("golden/a/0009.png", np.zeros((48, 64, 3)))
    edit_record(lambda record: record.update(driver="Voodoo 2"))
    assert causes() == [("drawing", "")] and "the driver was Voodoo 2" in checked().message
    edit_record(lambda record: record["frames"]["9"]["emitters"].update(b="0"))
    assert causes() == [("simulation", "b")]
    edit_record(lambda record: record.update(version=2))
    assert "upgrade fxreel" in checked(update=True).message


@pytest.mark.parametrize(
    ("settings", "same"),
    [
        ("{ignore: [[0.4, 0, 0.2, 0.2]]}", True),
        ("{ignore: [[0, 0.4, 0.2, 0.2]]}", False),
        ("{tolerance: 255}", True),
        ("{tolerance: 255, bias: 1}", False),
    ],
)
def test_an_effect_sets_its_own_tolerances_outside_its_hash(settings, same):
    write("a.yaml", LONG)
    checked(update=True)
    write(
        "a.yaml",
        f"{LONG}sprites: {{clock: {{position: [0, 0.4], height: 0.1}}}}\ncheck: {settings}",
    )
    assert (verdict() == ("same", 0)) == same
    assert same or causes() == [("effect", "sprites.clock")]


def test_orphans_are_reported_and_pruned_but_effects_left_out_are_not():
    fxreel.check([write(f"fx/{name}.yaml") for name in "abcd"], "golden", update=True, jobs=1)
    Path("fx/b.yaml").unlink()
    (
        write("fx/d.yaml", "name: e\n" + SMALL),
        write("golden/b/notes.txt"),
        write("golden/mine/0000.png"),
    )
    for prune, fate in ((False, "orphaned"), (True, "pruned")):
        results = fxreel.check(["fx/a.yaml", "fx/d.yaml"], "golden", prune=prune, jobs=1)
        assert [(r.name, r.status) for r in results[2:]] == [("b", fate), ("d", fate)]
    assert sorted(os.listdir("golden")) == ["a", "b", "c", "mine"]
    assert files("golden/b") == ["notes.txt"]


@pytest.mark.parametrize("changes", [{"seed": 0}, {"set": ["prewarm=1"]}])
def test_update_refuses_changes_to_the_effect(changes):
    with pytest.raises(fxreel.InputError, match="--update refuses"):
        verdict(update=True, **changes)


def test_the_pytest_fixture():
    def pytest_run(*flags):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "suite", *flags]
        return subprocess.run(command, capture_output=True, text=True)

    page = (ROOT / "docs/reference/regression.md").read_text()
    example = page.split("```text\n")[1].partition("```")[0]
    write("suite/effects/fire.yaml")
    write(
        "suite/test_it.py",
        "import sys\n"
        "def test_unused(): assert not {'moderngl', 'fxreel.jobs.job'} & {*sys.modules}\n"
        + example,
    )
    first = pytest_run().stdout
    assert "1 failed, 1 passed" in first and "store them with --fxreel-update" in first
    assert pytest_run("--fxreel-update").returncode == pytest_run().returncode == 0
    write("suite/effects/fire.yaml", SMALL.replace("size: 0.5", "size: 0.6"))
    assert "emitters.a.size was 0.5 and is 0.6" in pytest_run().stdout


@pytest.mark.thorough
def test_the_default_tolerance_on_a_part_of_its_corpus():
    command = [
        sys.executable,
        ROOT / "bench/calibrate.py",
        "blood",
        "--size",
        "256x144",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "| fxreel's default | 0 | 0 |" in done.stdout, done.stdout


@needs("actionlint")
def test_the_github_recipe_and_our_own_workflow_pass_actionlint():
    recipe = (ROOT / "docs/jobs/ci.md").read_text().split("```yml\n")[1].partition("```")[0]
    subprocess.run(
        ["actionlint", write("frames.yml", recipe), ROOT / ".github/workflows/test.yml"], check=True
    )


def test_moved_goldens_are_not_pruned_and_an_emptied_effect_fails():
    fxreel.check([write(f"fx/{name}.yaml") for name in "ab"], "golden", update=True)
    shutil.copytree("golden", "deep/golden")
    assert [result.status for result in fxreel.check(["fx/a.yaml"], "deep/golden", prune=True)] == [
        "same"
    ]
    write("fx/b.yaml", "name: b")
    assert [result.exit_code for result in fxreel.check(["fx"], "golden")] == [0, 2]


def test_two_assets_of_one_name_are_told_apart():
    write("a.yaml", LONG + "    material: {texture: {choose: [r/t.png, b/t.png]}}")
    (
        os.mkdir("r"),
        os.mkdir("b"),
        save_image("r/t.png", [[[255, 0, 0]]]),
        save_image("b/t.png", [[0]]),
    )
    checked(update=True)
    os.rename("r", "x"), os.rename("b", "r"), os.rename("x", "b")
    assert causes() == [("asset", "t.png")]
