import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import fxreel
from fxreel.cli.commands import run
from helpers import SMALL, command, files, read_image, slashed, write


@pytest.fixture
def cli(capsys):
    def call(line, code=0):
        assert run(line.split()) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in line else printed

    write("a.yaml")
    return call


def test_render_prints_results_to_stdout_and_progress_to_stderr(cli):
    printed = cli("render a.yaml")
    assert slashed(printed.out) == "out/a.mp4\n" and printed.err.startswith("a: 5/5 frames in ")
    assert cli("render a.yaml -o null --quiet") == ("", "")


def test_render_takes_every_change(cli):
    options = "--size 30x20 --fps 20 --duration 2 --seed 4 --set emitters.a.color=red --transparent"
    report = cli(f"render a.yaml -o -seq/ --frames 38-39 {options} --json")
    assert (report["frames"], report["size"], report["fps"]) == (2, [30, 20], 20)
    effect = fxreel.load(
        "a.yaml", size=(30, 20), fps=20, duration=2, seed=4, set={"emitters.a.color": "red"}
    )
    assert np.array_equal(
        read_image("-seq/0039.png"), list(fxreel.frames(effect, transparent=True))[39]
    )
    cli("render a.yaml -o a.mp4 --crf 40")
    assert b"crf=40.0" in Path("a.mp4").read_bytes()


def test_a_terminal_gets_a_bar_with_the_time_left():
    main, terminal = pytest.importorskip("pty", exc_type=ImportError).openpty()
    environment = {k: v for k, v in os.environ.items() if k != "CI"} | {"TERM": "xterm"}
    subprocess.run(
        command("render", write("a.yaml"), "-o", "null"), stderr=terminal, env=environment
    )
    shown = os.read(main, 65536).decode()
    os.close(main), os.close(terminal)
    assert "━" in shown and "left" in shown


def test_simulate(cli):
    report = cli("simulate a.yaml --time 3 -o s.npz --json")
    assert (report["time"], report["hash"]) == (3, fxreel.simulate("a.yaml", 3).hash)
    assert (report["emitters"]["a"]["alive"], report["emitters"]["a"]["born"]) == (200, 800)
    with np.load("s.npz") as arrays:
        shapes = {
            name: arrays[f"a.{name}"].shape
            for name in ("id", "position", "velocity", "age", "lifetime", "size", "color")
        }
        assert arrays["a.id"].tolist() == list(range(600, 800))
    assert list(shapes.values()) == [(200,), (200, 3), (200, 3), (200,), (200,), (200,), (200, 4)]
    assert "a: 200 alive" in cli("simulate a.yaml --time 1").out
    for wrong in ("--time -1", "--time nan", "--time 1e9", "--time 1 -o s.txt"):
        cli(f"simulate a.yaml {wrong}", 2)


def test_batch_check_and_compare(cli):
    write("bad.yaml", "lifetime: 1")
    printed = cli("batch a.yaml bad.yaml -o b --format png --format mp4", 1)
    assert [row.split()[:2] for row in printed.out.splitlines()] == [
        ["effect", "status"],
        ["a", "ok"],
        ["bad", "failed"],
    ]
    assert cli("batch a.yaml -o c --format png --seed 1 --json") == json.loads(
        Path("c/manifest.json").read_text()
    )

    assert "missing" in cli("check a.yaml --golden g", 1).out
    cli("check a.yaml --golden g --update")
    assert cli("check a.yaml --golden g --json")["ok"]
    assert (
        cli("check a.yaml --golden g --seed 1 --json", 1)["jobs"][0]["comparison"][
            "differing_frames"
        ]
        == 5
    )
    cli("check a.yaml bad.yaml --golden g", 2)

    assert cli("compare b/a g/a --exact").out == "same: all 5 frames are identical\n"
    assert cli("compare b/a c/a --report r --json", 1)["report"] == [str(Path("r/index.html"))]


def test_presets_can_be_listed_copied_and_batched(cli):
    listed = cli("list --json")
    [torch] = (each for each in listed if each["name"] == "torch")
    assert torch["description"] == fxreel.load("torch").description
    shown = cli("list").out
    assert all(each["name"] in shown and each["kind"] in shown for each in listed)
    assert len(cli("check --presets --golden none --jobs 1 --json", 1)["jobs"]) == len(listed)

    assert slashed(cli("new fx/mine --from dissolve").out).split() == [
        "fx/mine.yaml",
        "fx/assets/letters.png",
    ]
    assert fxreel.load("fx/mine.yaml").name == "mine"
    assert fxreel.simulate("fx/mine.yaml", 0).hash == fxreel.simulate("dissolve", 0).hash
    assert "already exists" in cli("new a --from torch", 2).err
    assert Path("a.yaml").read_text() == SMALL


def test_validate_schema_and_doctor(cli):
    write("bad.yaml", "sed: 1\nduraton: 2")
    report = cli("validate a.yaml bad.yaml gone.yaml --json", 2)
    assert [len(effect["problems"]) for effect in report["effects"]] == [0, 2, 1]
    assert cli("validate torch").out == "torch: ok\n"
    assert "emitters" in json.loads(cli("schema").out)["properties"]
    report = cli("doctor --json")
    assert report["ok"] and report["gl"]["renderer"] in cli("doctor").out


@pytest.mark.parametrize(
    "line",
    [
        "render",
        "paint",
        "render a.yaml --size big",
        "render a.yaml --frames 3-1",
        "render a.yaml --fps 0",
        "compare a a --exact --tolerance 3",
    ],
)
def test_bad_usage(cli, line):
    printed = cli(line, 2)
    assert printed.err and not printed.out and files() == ["a.yaml"]


def test_errors_as_json_and_tracebacks_only_with_debug(cli):
    assert cli("render gone.yaml --json", 2) == {
        "ok": False,
        "error": "gone.yaml: there is no such file; check the path",
        "exit_code": 2,
    }
    assert "Traceback" not in cli("render gone.yaml", 2).err
    assert "Traceback" in cli("render gone.yaml --debug", 2).err
    assert "Traceback" in cli("--debug render gone.yaml", 2).err


def test_control_characters_from_a_file_are_escaped(cli):
    write("b.yaml", '"\\e[2J": 1')
    write("c.yaml", "name: '[red]x'\n" + SMALL)
    printed = cli("batch b.yaml c.yaml -o o", 1)
    assert "\x1b" not in printed.out + printed.err
    assert "\\x1b[2J" in printed.err and "[red]x" in printed.out
