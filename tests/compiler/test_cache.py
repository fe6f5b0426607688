"""Compiled code is kept, mended, shared and bounded."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from fxreel.compiler.loading import job_of
from fxreel.core import cache
from helpers import run, write
from kernels import kernel

_SCRIPT = """
import sys, numpy as np
from fxreel.compiler.kernels import Kernel, compile_ahead
text = "buffer int x[]; void run() { x[0] = GAIN * 21; }"
kernels = [Kernel("a.comp", "run", frozenset([f"GAIN {n}"]), text=text) for n in sys.argv[1:]]
compile_ahead(kernels)
for each in kernels:
    each.bind(x=(x := np.zeros(1, "i4")))()
    print(x[0], end=" ")
print("compiled" if "lark" in sys.modules else "kept")
"""


def started(*gains):
    command = [sys.executable, "-c", _SCRIPT, *map(str, gains)]
    own = os.environ | {"FXREEL_CACHE": "cache", "FXREEL_THREADS": "3"}
    return subprocess.Popen(command, env=own, stdout=subprocess.PIPE, text=True)


def said(*gains):
    return started(*gains).communicate()[0].strip()


def test_a_damaged_entry_mends_itself():
    assert [said(2), said(2)] == ["42 compiled", "42 kept"]
    [entry] = Path("cache/kernels").iterdir()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:400] + bytes([whole[400] ^ 1]) + whole[401:]):
        entry.write_bytes(damaged)
        assert said(2) == "42 compiled" and entry.read_bytes() == whole


def test_runs_share_a_cache_and_helpers_compile_alike():
    gains = range(1, 60)
    expected = " ".join(str(21 * gain) for gain in gains)
    for process in [started(*gains) for _ in range(2)]:
        assert process.communicate()[0].startswith(expected)
    assert said(*gains) == f"{expected} kept"
    assert len([*Path("cache/kernels").iterdir()]) == len(gains)


def test_the_entries_that_were_used_longest_ago_go(monkeypatch):
    monkeypatch.setenv("FXREEL_CACHE", "cache")
    monkeypatch.setattr(cache, "MOST_BYTES", 3500)
    for age, name in enumerate("abc"):
        cache.store_sealed("kind", name, bytes(1000))
        os.utime(cache.folder("kind") / name, (age, age))
    assert cache.fetch_sealed("kind", "a") == bytes(1000)
    cache.store_sealed("kind", "d", bytes(1000))
    assert sorted(entry.name for entry in cache.folder("kind").iterdir()) == ["a", "c", "d"]


def test_the_key_holds_all_that_shapes_the_code_and_no_more(monkeypatch):
    text = "uniform int u_n;\n#ifdef A\n#endif\nvoid run() {} void other() {}"
    plain = kernel(text)
    variants = [
        plain,
        replace(plain, defines={"A"}),
        replace(plain, constants=(("n", 1),)),
        kernel(text + ";"),
    ]
    variants += [kernel(text, "other"), kernel(text, is_relaxed=True)]
    symbols = [job_of(each).symbol for each in variants]
    assert (
        job_of(replace(plain, defines={"UNUSED"}, constants=(("unused", 1),))).symbol == symbols[0]
    )
    for name, value in (("FXREEL_CPU", "x86-64"), ("FXREEL_CHECK_BOUNDS", "0")):
        monkeypatch.setenv(name, value)
        symbols.append(job_of(plain).symbol)
    assert len(set(symbols)) == len(symbols)


@pytest.mark.parametrize("cpu", ["pentium9", "generic"])
def test_a_cpu_that_this_machine_is_not_is_refused(cpu):
    options = "-o", "a.png", "--rasterizer", "splat"
    done = run("render", write("a.yaml"), *options, env={"FXREEL_CPU": cpu})
    assert done.returncode == 2 and f"FXREEL_CPU={cpu}: this machine can run" in done.stderr


def test_a_long_wait_is_explained_once():
    script = "from fxreel.compiler import loading; loading._SILENT_SECONDS = 0\n"
    script += "from fxreel.cli.main import main; main()"
    arguments = "render", write("a.yaml"), "-o", "a.png", "--rasterizer", "splat"
    for count in (1, 0):
        done = subprocess.run(
            [sys.executable, "-c", script, *arguments],
            env=os.environ | {"FXREEL_CACHE": "cache"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 and done.stderr.count("note: compiling for this CPU") == count
