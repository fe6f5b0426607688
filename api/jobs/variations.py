"""The combinations of a batch's `--seeds` and `--sweep`, each under its own name."""

import itertools
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fxreel.effects.overrides import Override, parse_assignment
from fxreel.errors import InputError

MAX_COMBINATIONS = 10_000

Sweeps = Mapping[str, Sequence[Any]] | Iterable[str]  # {PATH: values}, or "PATH=a,b,c" texts


@dataclass(frozen=True)
class Variation:
    suffix: str = ""
    overrides: tuple[Override, ...] = ()
    place: str = ""  # its row of a table

    def __add__(self, other: "Variation") -> "Variation":
        return Variation(self.suffix + other.suffix, self.overrides + other.overrides, self.place)


def _parsed(sweep: str) -> tuple[str, Sequence[Any]]:
    path, _, values = (part.strip() for part in sweep.partition("="))
    if not (path and values):
        raise InputError(f"--sweep {sweep}: write PATH=a,b,c, such as emitters.flame.size=0.1,0.2")
    quoted = re.sub(r"(^|[,\[]) *(#[0-9a-fA-F]+)", r'\1"\2"', values)  # here, # is a colour
    return path, parse_assignment(f"{path}=[{quoted}]", f"--sweep {sweep}").value


def file_word(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    # Many scripts write their vowels as marks, which `\w` does not match.
    text = unicodedata.normalize("NFC", text)
    marks = "".join(c for c in text if unicodedata.category(c) in ("Mn", "Mc"))
    return re.sub(rf"[^\w.+{marks}-]+", "_", text).strip("_")


def _label(path: str, paths: list[str]) -> str:
    """Return the shortest end of a path that tells it from the others."""
    parts = path.split(".")
    for start in reversed(range(len(parts))):
        end = ".".join(parts[start:])
        if not parts[start].isdecimal() and sum(f".{p}".endswith(f".{end}") for p in paths) == 1:
            return end
    return path


def variations(seeds: Sequence[int] | None, sweeps: Sweeps | None) -> list[Variation]:
    sweeps = [sweeps] if isinstance(sweeps, str) else sweeps or ()
    axes = list(sweeps.items()) if isinstance(sweeps, Mapping) else [*map(_parsed, sweeps)]
    axes = axes if seeds is None else [("seed", seeds), *axes]
    paths = [path for path, _ in axes]
    if not 0 < (count := math.prod(len(values) for _, values in axes)) <= MAX_COMBINATIONS:
        raise InputError(
            f"--seeds and --sweep make {count:,} combinations; give 1 to {MAX_COMBINATIONS:,}"
        )
    choices = []
    for path, values in axes:
        words = [f"_{file_word(_label(path, paths))}-{file_word(value)}" for value in values]
        if paths.count(path) > 1 or len({word.casefold() for word in words}) < len(words):
            raise InputError(
                f"--sweep or --seeds: two values of {path} would give one file name; "
                "give each once, and plainly"
            )
        choices.append(
            [(w, Override(path, v, f"--sweep {path}")) for w, v in zip(words, values, strict=True)]
        )
    return [
        Variation("".join(word for word, _ in chosen), tuple(change for _, change in chosen))
        for chosen in itertools.product(*choices)
    ]
