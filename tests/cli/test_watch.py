import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

from helpers import command, files, read_image, run, save_image, write

BASE = """\
duration: 1
output: {size: [16, 16]}
sprites:
  a: {texture: a.png, height: 2}
"""


@contextmanager
def watching(*arguments):
    """Give a function that waits for the next run to end, and returns its messages."""
    with subprocess.Popen(
        command("render", "--watch", *arguments), stderr=subprocess.PIPE, text=True
    ) as process:
        (deadline := Timer(90, process.kill)).start()

        def next_run():
            said = ""
            while not (line := process.stderr.readline()).startswith("watching"):
                assert line, said
                said += line
            return said

        try:
            yield next_run
            if sys.platform != "win32":
                process.send_signal(signal.SIGINT)
                assert process.wait() == 130
        finally:
            deadline.cancel()
            process.kill()


def shown():
    return read_image("preview.png")[8, 8].tolist()


def test_every_kind_of_save_renders_again_and_errors_do_not_end_it():
    save_image("a.png", [[[255, 255, 255]]])
    write("base.yaml", BASE)
    write("fx.yaml", "extend: base.yaml\n")
    with watching("fx.yaml", "-o", "preview.png") as next_run:
        next_run()
        assert shown() == [255, 255, 255]

        write("fx.yaml", "extend: base.yaml\nsprites: {a: {color: yellow}}\n")
        next_run()
        assert shown() == [255, 255, 0]

        os.replace(save_image("new.png", [[[0, 255, 255]]]), "a.png")
        next_run()
        assert shown() == [0, 255, 0]

        write("base.yaml", BASE.replace("height: 2", "hieght: 2"))
        assert 'base.yaml:4: sprites.a.hieght: unknown key; did you mean "height"' in next_run()
        write("base.yaml", BASE.replace("a.png", "b.png"))
        assert "there is no file b.png" in next_run()
        assert shown() == [0, 255, 0]

        save_image("B.png", [[[255, 0, 255]]])  # which no load has found, in another case
        next_run()
        assert shown() == [255, 0, 0]

        os.rename("fx.yaml", "fx.yaml~")  # as vim saves, but slowly
        assert "there is no such file" in next_run()
        write("fx.yaml", "extend: base.yaml\n")
        next_run()
        assert shown() == [255, 0, 255]


def test_a_save_cancels_a_long_render():
    save_image("a.png", [[[255, 255, 255]]])
    write("fx.yaml", BASE.replace("duration: 1", "duration: 30000"))
    with watching("fx.yaml", "-o", "preview.png", "-o", "null") as next_run:
        deadline = time.monotonic() + 60
        while not list(Path().glob(".fxreel-*")):
            assert time.monotonic() < deadline, "the render never began"
            time.sleep(0.05)
        write("fx.yaml", BASE)
        assert "31/31 frames" in next_run()
    assert files() == ["a.png", "fx.yaml", "preview.png"]


def test_an_error_that_no_save_could_fix_stops_watching():
    assert run("render", "typo.yaml", "--watch", timeout=60).returncode == 2
    assert run("render", "sparks", "--watch", "--json", timeout=60).returncode == 2
