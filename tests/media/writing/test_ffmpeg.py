"""Which ffmpeg runs, and how."""

import os
import sys

import imageio_ffmpeg
import pytest

from fxreel.media.files.ffmpeg import Ffmpeg, executable


def test_it_is_the_one_that_the_library_would_choose(monkeypatch):
    assert os.path.samefile(executable(), imageio_ffmpeg.get_ffmpeg_exe())
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", "another")
    assert executable() == "another"


def test_a_build_that_may_not_be_run_leaves_the_search_to_the_library(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(imageio_ffmpeg, "get_ffmpeg_exe", lambda: "the system's")
    assert executable() == "the system's"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has that policy")
def test_an_encoder_yields_without_losing_its_share():
    with Ffmpeg(["-f", "rawvideo", "-s", "2x2", "-i", "-", "-f", "null", "-"]) as encoder:
        encoder.yield_to_drawing()
        process, ours = encoder._process.pid, os.sched_getscheduler(0)
        assert os.sched_getscheduler(process) == (
            os.SCHED_BATCH if ours == os.SCHED_OTHER else ours
        )
        assert os.getpriority(os.PRIO_PROCESS, process) == os.getpriority(os.PRIO_PROCESS, 0)
