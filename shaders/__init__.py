"""GLSL sources. A line `#include "name.glsl"` stands for that file, and `#include <name>` for
text that the renderer generates."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

_INCLUDE = re.compile(r'^#include (?:"(.+)"|<(.+)>)$', re.MULTILINE)


@cache
def _read(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def expanded(name: str, generated: Mapping[str, str]) -> str:
    return _INCLUDE.sub(
        lambda line: expanded(line[1], generated) if line[1] else generated[line[2]], _read(name)
    )
