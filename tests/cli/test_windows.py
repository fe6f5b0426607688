"""What only Windows refuses."""

import os
import subprocess
import sys
from pathlib import Path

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
