"""What only Windows refuses."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import fxreel
from fxreel.core import cache
from helpers import command, files, write

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.mark.parametrize("name", ["con", "Aux.1", "a:b", "what?"])
def test_a_reserved_name_is_refused(name):
    with pytest.raises(fxreel.InputError, match="Windows allows no file"):
        fxreel.render(fxreel.load(write("a.yaml"), set={"name": name}))
    assert files() == ["a.yaml"]


def test_an_output_that_is_open_elsewhere_is_kept():
    with (
        Path(write("a.gif", "earlier")).open(),
        pytest.raises(fxreel.InputError, match="close the"),
    ):
        fxreel.render(write("a.yaml"), "a.gif")
    assert files() == ["a.gif", "a.yaml"] and Path("a.gif").read_text() == "earlier"


def test_the_cache_is_in_the_local_application_data(monkeypatch):
    for name in ("FXREEL_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    assert cache.folder("a").parts[-4:] == ("AppData", "Local", "fxreel", "a")


def test_a_closed_pipe_changes_no_exit_code():
    reading, closed = os.pipe()
    os.close(reading)
    assert (
        subprocess.run(command("render", write("a.yaml"), "-o", "a.gif"), stdout=closed).returncode
        == 0
    )
    os.close(closed)


# A runner has no console to send a key to, so the command raises the signal itself when asked.
ASKED_TO_STOP = """
import os, signal, threading, time
from fxreel.cli.main import main

def stop():
    while not os.path.exists("stop"):
        time.sleep(0.05)
    signal.raise_signal(getattr(signal, open("stop").read()))

threading.Thread(target=stop, daemon=True).start()
main()
"""


@contextmanager
def under_way(job, outputs):
    write("a.yaml"), write("b.yaml")
    line = [sys.executable, "-c", ASKED_TO_STOP, *job.split()]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            while len(list(Path().rglob(".fxreel-*/file"))) < outputs:
                assert run.poll() is None
                time.sleep(0.05)
            yield run
        finally:
            run.kill()


@pytest.mark.parametrize("name", ["SIGINT", "SIGBREAK"])
@pytest.mark.parametrize("job", ["render a.yaml -o out/a.mp4", "batch a.yaml b.yaml -o out -j 2"])
def test_an_interrupt_leaves_no_process_or_temporary_file(job, name):
    with under_way(f"{job} --duration 5000", 1 + ("batch" in job)) as process:
        helpers = psutil.Process(process.pid).children(recursive=True)
        Path(write("name", name)).rename("stop")
        assert process.communicate(timeout=60)[1].endswith("interrupted\n")
    assert process.returncode == 130 and files() == ["a.yaml", "b.yaml", "stop"]
    assert helpers and not psutil.wait_procs(helpers, 10)[1]


def test_a_worker_that_crashes_fails_only_its_job():
    with under_way("batch a.yaml b.yaml -o out -j 2 --duration 100", 2) as process:
        psutil.Process(process.pid).children()[0].kill()
        table = process.communicate(timeout=120)[0]
    assert process.returncode == 1 and "its worker died" in table and " ok " in table
