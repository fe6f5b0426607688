"""GLSL sources. A line `#include "name.glsl"` stands for that file."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path


@cache
def _expanded(name: str) -> str:
    text = (Path(__file__).parent / name).read_text(encoding="utf-8")
    return re.sub(r'^#include "(.+)"$', lambda line: _expanded(line[1]), text, flags=re.MULTILINE)


def source(name: str, features: Iterable[str] = ()) -> str:
    """Return a shader with its includes expanded and each feature `#define`d.

    Software drivers run both sides of every branch, so what a draw does not need is compiled out.
    """
    defines = "".join(f"#define {feature}\n" for feature in sorted(features))
    return f"#version 330 core\n{defines}{_expanded(name)}"
