"""Against a real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import fxreel
from helpers import EARLIER, ROOT, SMALL, command, files, run, save_image, write
from parts import PARTS, save_parts

pytestmark = pytest.mark.posix  # under Wine, Dask waits for ever for its clock to stand still
TEXTURED = SMALL + "    material: {texture: dot.png}\nmeshes: {m: {shape: cube, scale: 0.3}}\n"


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Dask(ExitStack):
    """Its processes run in another folder than the client, whose files they cannot find."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.log = folder, folder / "log"
        self.start("scheduler", "--port", "0", "--scheduler-file", "s.json")
        until(
            lambda: (folder / "s.json").exists() and (folder / "s.json").read_text().endswith("}")
        )
        self.address = json.loads((folder / "s.json").read_text())["address"]

    def start(self, *arguments, env=None):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with self.log.open("a") as log:
            line = [sys.executable, "-m", "dask", *arguments, *local]
            process = subprocess.Popen(
                line, cwd=self.folder, stderr=log, env=os.environ | (env or {})
            )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def workers(self, count, env=None):
        wanted = self.log.read_text().count("Registered to") + count
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", "."]
        started = [self.start("worker", self.address, *options, env=env) for _ in range(count)]
        until(lambda: self.log.read_text().count("Registered to") >= wanted)
        return started


@pytest.fixture
def dask(tmp_path_factory):
    with Dask(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


def contents(folder):
    names = [name for name in files(folder) if not name.startswith((".", "manifest"))]
    return {name: Path(folder, name).read_bytes() for name in names if Path(folder, name).is_file()}


def test_a_clip_is_the_same_bytes_though_a_worker_dies_midway(dask):
    doomed, _ = dask.workers(2)
    save_image("dot.png", [[[255, 0, 0], [0, 255, 0]]])
    effect = fxreel.load(
        write("a.yaml", TEXTURED), duration=12, motion_blur=90, set=["output.samples=2"]
    )
    fxreel.render(effect, ["here/a.mp4", "here/a/", "here/a.mov"])
    result = fxreel.render(
        effect,
        ["there/a.mp4", "there/a/", "there/a.mov"],
        scheduler=dask.address,
        progress=lambda done, _: done == 20 and doomed.kill(),
    )
    assert doomed.poll() is not None and (result.frames, result.warnings) == (120, [])
    assert contents("there") == contents("here") and len(contents("here")) == 122


@pytest.mark.thorough
def test_a_batch_is_the_same_bytes_though_a_worker_dies_midway(dask):
    doomed, _ = dask.workers(2)
    (
        write("fx/a.yaml", TEXTURED),
        save_image("fx/dot.png", [[[9, 99, 255]]]),
        write("fx/bad.yaml", "{"),
    )
    write("there/a_seed-1/0009.png", EARLIER)
    options = (
        "batch fx character_aura --seeds 1-3 --format gif --format png --size 64x48 --duration 0.2"
        " --set prewarm=0"
    )
    assert run(*options.split(), "-o", "here").returncode == 1
    remote = [*options.split(), "-o", "there", "--scheduler", dask.address]
    with subprocess.Popen(command(*remote), stdout=subprocess.DEVNULL) as client:
        until(lambda: list(Path("there").glob("*.gif")))
        doomed.kill()
    assert client.returncode == 1 and contents("there") == contents("here")
    assert run(*remote).stdout.count("skipped") == 6

    write("long.yaml"), write("effects/a.yaml")
    manual = (
        (ROOT / "docs/reference/clusters.md").read_text().replace("tcp://HOST:8786", dask.address)
    )
    examples = [line.split()[1:] for line in manual.splitlines() if line.startswith("fxreel ")]
    assert [run(*arguments).returncode for arguments in examples] == [0, 0]


def test_every_part_is_the_same_bytes_on_a_cluster(dask):
    dask.workers(1)
    folder = save_parts("parts")
    fxreel.batch([folder], "here", formats=["png"], jobs=1)
    results = fxreel.batch([folder], "there", formats=["png"], scheduler=dask.address)
    assert [each.status for each in results] == ["ok"] * len(PARTS)
    assert contents("there") == contents("here")


def test_a_worker_with_another_version_is_refused(dask):
    write("old/fxreel/__init__.py", "__version__ = '0.0.1'")
    dask.workers(1, {"PYTHONPATH": str(Path("old").absolute())})
    done = run("render", write("a.yaml"), "-o", "a.mp4", "--scheduler", dask.address)
    assert done.returncode == 3 and "has fxreel 0.0.1; install" in done.stderr
    assert not Path("a.mp4").exists()


def test_an_unreachable_scheduler_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = run("batch", write("a.yaml"), "-o", "reel", "--scheduler", address)
    assert done.returncode == 3 and files() == ["a.yaml"]
    assert done.stderr.startswith(f"--scheduler {address}: cannot be reached")
