"""Completion, in the real bash."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fxreel.media.writing.formats import FORMATS
from helpers import run, write

SCRIPT = """
eval "$(_FXREEL_COMPLETE=bash_source fxreel)"
compopt() { echo "bash's own files"; }
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_fxreel_completion fxreel
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ren", ["render"]),
        ("render torch --tra", ["--transparent"]),
        ("render sm", ["smoke.yaml", "smoke", "smoke_plume"]),
        ("check fx/", ["bash's own files"]),
        ("render torch -o s", ["bash's own files"]),
        ("new a --from tor", ["torch"]),
        ("batch --format web", ["webm", "webp"]),
        ("render torch --quality h", ["high"]),
    ],
)
@pytest.mark.posix
def test_bash_completes(line, offered):
    write("smoke.yaml")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-c", SCRIPT, "bash", "fxreel", *line.split()]
    assert (
        subprocess.check_output(command, env=os.environ | path, text=True).strip().split("\n")
        == offered
    )


def test_the_help_names_every_format():
    text = run("render", "--help").stdout
    assert all(f".{ending}" in text for ending in FORMATS)
