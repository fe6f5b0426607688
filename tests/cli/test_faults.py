"""When the machine fails, the message is clear and the earlier output stays whole."""

import errno
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

import fxreel
from fxreel.cli import commands
from helpers import EARLIER, command, files, run, write


@pytest.fixture(autouse=True)
def earlier_outputs(in_empty_folder):
    write("a.yaml"), write("b.yaml")
    names = [
        write(f"out/{name}", EARLIER) for name in ("a.mp4", "a.gif", "a/0000.png", "a/9999999.png")
    ]
    before = files("out")
    yield
    assert files("out") == before
    assert {Path(name).read_text() for name in names} == {EARLIER}


@pytest.mark.parametrize("output", ["out/a.mp4", "out/a.gif", "out/a/"])
def test_a_disk_that_fills_up(output):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    arguments = "render", "a.yaml", "--size", "256x256", "-o", output
    done = run(*arguments, preexec_fn=limit, env={"MESA_SHADER_CACHE_DISABLE": "true"})
    assert done.returncode == 3 and output in done.stderr


@pytest.mark.parametrize(
    ("number", "code", "hint"),
    [(errno.EACCES, 2, "may write to"), (errno.ENOSPC, 3, "free some space")],
)
def test_an_unwritable_folder(monkeypatch, capsys, number, code, hint):
    def refuse(*_, **__):  # permissions alone would not stop the root user of a CI machine
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "mkdir", refuse)
    assert commands.run(["render", "a.yaml"]) == code
    assert hint in capsys.readouterr().err


@pytest.mark.parametrize(
    "script",
    ["echo broken >&2; exit 1", "cat >/dev/null; echo half >file; exit 1", "cat >/dev/null", None],
)
def test_an_encoder_that_dies_or_is_missing(script):
    if script:
        Path(write("ffmpeg", f"#!/bin/sh\n{script}\n")).chmod(0o755)
    done = run(
        "render",
        "a.yaml",
        "-o",
        "out/a/",
        "-o",
        "out/a.mp4",
        env={"IMAGEIO_FFMPEG_EXE": "./ffmpeg"},
    )
    assert done.returncode == 3 and "ffmpeg" in done.stderr


def test_no_egl():
    broken = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
    done = run("render", "a.yaml", "-o", "a.gif", env=broken)
    assert done.returncode == 0 and done.stderr.count("note: OpenGL cannot be started") == 1
    fxreel.render(fxreel.load("a.yaml", rasterizer="splat"), "b.gif")
    assert fxreel.compare("a.gif", "b.gif", exact=True).same
    done = run("render", "a.yaml", "--rasterizer", "gl", env=broken)
    assert done.returncode == 3 and "apt-get install libegl1" in done.stderr
    done = run("doctor", env=broken)
    assert done.returncode == 3 and "apt-get install libegl1" in done.stdout
    done = run("batch", "a.yaml", "b.yaml", "-o", "other", "--jobs", "2", env=broken)
    assert done.returncode == 0 and done.stderr.count("note: OpenGL cannot be started") == 1
    assert run("check", "a.yaml", "--golden", "g", "--update", env=broken).returncode == 0
    assert run("check", "a.yaml", "--golden", "g").returncode == 0
    assert run("simulate", "a.yaml", "--time", "1", env=broken).returncode == 0


def descendants(pid):
    children = [
        int(c)
        for file in Path(f"/proc/{pid}/task").glob("*/children")
        for c in file.read_text().split()
    ]
    return children + [grandchild for child in children for grandchild in descendants(child)]


def under_way(*arguments, outputs):
    """Start a long job, and return it once its encoders have begun to write."""
    process = subprocess.Popen(
        command(*arguments), stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    while len(list(Path().rglob(".fxreel-*/file"))) < outputs:
        assert process.poll() is None
        time.sleep(0.02)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "job", ["render a.yaml -o out/a.mp4 -o out/a.gif -o out/a/", "batch a.yaml b.yaml -o out -j 2"]
)
def test_an_interrupt_leaves_no_process_or_temporary_file(job, number):
    process = under_way(*job.split(), "--duration", "5000", outputs=1 + ("batch" in job))
    helpers = descendants(process.pid)
    process.send_signal(number)
    assert process.communicate(timeout=60)[1].endswith("interrupted\n")
    assert process.returncode == 130
    assert len(helpers) >= 2 and not any(Path(f"/proc/{pid}").exists() for pid in helpers)


def test_a_worker_that_crashes_fails_only_its_job():
    process = under_way(
        "batch", "a.yaml", "b.yaml", "-o", "other", "-j", "2", "--duration", "40", outputs=2
    )
    os.kill(descendants(process.pid)[0], signal.SIGKILL)
    table = process.communicate(timeout=120)[0]
    assert process.returncode == 1 and "its worker died" in table and " ok " in table
